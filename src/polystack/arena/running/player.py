"""The player's side of the contest."""

import io
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from polystack.agents.base import Agent
from polystack.agents.external import contest_protocol as protocol
from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance
from polystack.errors import InputError, ProtocolError
from polystack.files import encoding_of
from polystack.game.dealing.supply import Supply
from polystack.game.game import Game, choose_seed
from polystack.game.moves.packed import placement_of
from polystack.game.position import Position
from polystack.game.rules import Rules

LINE_LIMIT = 4096


@dataclass(frozen=True)
class PlayerOptions:
    """What the player is told before the game. The `start` line and the first `item` settle the rest."""

    agent: str
    rules: str | None
    settings: dict[str, Any]  # of the rules; None for those that were not given
    seed: int | None
    limits: Limits = DEFAULT_LIMITS

    def rules_for(self, start: protocol.Start) -> Rules:
        settings = self._agreeing({side: value for side, value in start._asdict().items() if value is not None})
        settings |= {"hold": None} if settings.get("preview") is None else {}  # until an item tells the preview
        return Rules(self.rules or _name_of_size(start.width, settings.get("height")), **settings)

    def with_item(self, item: protocol.Item) -> "PlayerOptions":
        return replace(self, settings=self._agreeing({"preview": len(item.queue), "hold": item.hold is not None}))

    def _agreeing(self, told: dict[str, Any]) -> dict[str, Any]:
        for name, value in told.items():
            if self.settings.get(name) not in (None, value):
                raise InputError(f"the {name} is {value} here, but --{name} says {self.settings[name]}")
        return self.settings | told


def _name_of_size(width: int, height: int | None) -> str:
    if height is None:
        return "tower"
    farady = Rules("farady")
    return farady.name if (width, height) == (farady.width, farady.height) else "classic"


def answer_lines(options: PlayerOptions, stream: Any) -> Iterator[str]:
    """The answer to each `item` line of a buffered binary stream, as soon as the line has come."""
    rules = Rules(options.rules or "classic", **options.settings | {"hold": None})  # wrong options fail now
    if "tbp" in rules.family.protocols:
        raise InputError(
            f"the contest's protocol has no slides or spins; use --protocol tbp for the {options.rules} rules"
        )
    with closing(_Contestant(options)) as contestant:
        for number, line in numbered_lines(stream, LINE_LIMIT):
            try:
                request = protocol.parse_request(line)
                contestant.hear(request)
            except (InputError, ProtocolError) as error:
                raise InputError(f"input line {number}: {error}") from None
            contestant.load_agent()
            if isinstance(request, protocol.Item):
                yield contestant.answer()
        contestant.end_game()


class _Contestant:
    """The player is never told how long a game is. The seed serves only an agent that moves at random."""

    def __init__(self, options: PlayerOptions) -> None:
        self._options = options
        self._seed = choose_seed(options.seed)
        self._start: protocol.Start | None = None
        self._agent: Agent | None = None

    def hear(self, request: protocol.Start | protocol.Item) -> None:
        if isinstance(request, protocol.Start) and self._start is None:
            self._start = request
            self._begin(self._options.rules_for(request))
        elif isinstance(request, protocol.Item) and self._start:
            if not (self._game.board.pieces or self._game.board.overflowed):
                self._begin(self._options.with_item(request).rules_for(self._start))
            self._game.show(self._position_in(request))
        else:
            raise ProtocolError("'start' must come once, before the first 'item'")

    def _begin(self, rules: Rules) -> None:
        self._rules = rules
        self._game = Game(rules.replace(max_pieces=rules.family.most_pieces), self._seed)
        self._supply = Supply.at_start(rules)  # as the items so far have shown it

    def _position_in(self, item: protocol.Item) -> Position:
        game = self._game
        rules = self._rules
        shown = item.piece + item.queue
        known = self._supply.coming
        if game.end == "overflow":
            raise InputError("the board has overflowed, so the game is over")
        if game.over:
            raise InputError(f"the game has reached its limit, with {game.board.pieces:,} pieces")
        if unknown := [piece for piece in shown if piece not in rules.letters]:
            raise InputError(f"there is no piece {unknown[0]!r} among {', '.join(rules.letters)}; --pieces sets others")
        if len(item.queue) != rules.preview or not shown.startswith(known):
            raise InputError(f"an item here has {rules.preview + 1} pieces, of which {known!r} come first")
        if item.hold != (expected := (self._supply.held or protocol.EMPTY_HOLD) if rules.hold else None):
            raise InputError(f"the item must end with 'hold {expected}' here" if expected else "this game has no hold")
        try:
            self._supply = self._supply.adding(shown[len(known) :])
        except InputError as error:
            raise InputError(f"{error}; leave out --randomizer bag if the judge has none") from None
        return game.position.with_supply(self._supply)

    def load_agent(self) -> None:
        """The agent is loaded after `start`, while the judge may be busy, and again if the first item changes the rules."""
        if self._agent is None or self._agent.rules != self._rules:
            self.close()
            self._agent = load_agent(self._options.agent, self._rules, limits=self._options.limits)
            self._agent.join_game(self._game)

    def answer(self) -> str:
        assert self._agent is not None
        heights = self._game.board.heights
        (line,) = advance(self._agent, self._game, 1)
        placement = placement_of(line)
        self._supply = self._supply.after_move(placement.hold)
        shape = self._rules.pieces[line[0]].shape(placement.degrees)
        is_tucked = placement.row != shape.row_on(heights[placement.column - 1 :])
        return protocol.pos_line(placement if is_tucked else placement.whole_move)

    def end_game(self) -> None:
        if self._agent:
            self._agent.end_game()

    def close(self) -> None:
        if self._agent:
            self._agent.close()


def numbered_lines(stream: Any, longest: int) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    text = io.TextIOWrapper(stream, encoding_of(stream.peek(4)), errors="replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if len(line) > longest:
                raise InputError(f"input line {number} is longer than {longest:,} characters")
            if not protocol.is_blank(line):
                yield number, line
    finally:
        text.detach()
