"""The player's side of the contest."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from polystack.agents.base import Agent
from polystack.agents.external import contest_protocol as protocol
from polystack.agents.sources import load_agent
from polystack.arena.running.driver import advance
from polystack.errors import InputError, ProtocolError
from polystack.files import encoding_of
from polystack.game.game import Game, choose_seed
from polystack.game.moves import move_of
from polystack.game.rules import MAX_CLEARING_PIECES, MAX_TOWER_PIECES, PRESETS, Rules

LINE_LIMIT = 4096


@dataclass(frozen=True)
class PlayerOptions:
    """What the player is told before the game. The `start` line settles the rest."""

    agent: str
    rules: str | None
    settings: dict[str, Any]  # of the rules; None for those that were not given
    seed: int | None

    def rules_for(self, start: protocol.Start) -> Rules:
        size = {side: value for side, value in start._asdict().items() if value is not None}
        for side, started in size.items():
            if self.settings.get(side) not in (None, started):
                raise InputError(f"the {side} is {started} here, but --{side} says {self.settings[side]}")
        settings = self.settings | size
        return Rules(self.rules or _name_of_size(start.width, settings.get("height")), **settings)


def _name_of_size(width: int, height: int | None) -> str:
    if height is None:
        return "tower"
    fitting = (name for name, preset in PRESETS.items() if (preset["width"], preset.get("height")) == (width, height))
    return next(fitting, "classic")


def answer_lines(options: PlayerOptions, stream: Any) -> Iterator[str]:
    """The answer to each `item` line of a buffered binary stream, as soon as the line has come."""
    Rules(options.rules or "classic", **options.settings)  # wrong options fail now
    seed = choose_seed(options.seed)
    playing: tuple[Agent, Game] | None = None
    with ExitStack() as closing:
        for number, line in _numbered_lines(stream):
            try:
                match protocol.parse_request(line), playing:
                    case protocol.Start() as start, None:
                        rules = options.rules_for(start)
                    case protocol.Item(piece), (agent, game):
                        _deal(game, piece)
                    case _:
                        raise ProtocolError("'start' must come once, before the first 'item'")
            except (InputError, ProtocolError) as error:
                raise InputError(f"input line {number}: {error}") from None
            if playing is None:
                playing = agent, game = closing.enter_context(load_agent(options.agent, rules)), _endless(rules, seed)
                agent.join_game(game)
            else:
                yield protocol.pos_line(move_of(advance(agent, game, 1)[0, 1]))
        if playing:
            playing[0].end_game()


def _endless(rules: Rules, seed: int) -> Game:
    """The player is never told how long a game is. The seed serves only an agent that moves at random."""
    return Game(rules.replace(max_pieces=MAX_CLEARING_PIECES if rules.clears else MAX_TOWER_PIECES), seed)


def _deal(game: Game, piece: str) -> None:
    if game.board.overflowed:
        raise InputError("the board has overflowed, so the game is over")
    if game.over:
        raise InputError(f"a game takes at most {game.board.pieces:,} pieces")
    if piece not in game.rules.letters:
        raise InputError(f"there is no piece {piece!r} among {', '.join(game.rules.letters)}; --pieces sets others")
    game._force_piece(piece)


def _numbered_lines(stream: Any) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    text = io.TextIOWrapper(stream, encoding_of(stream.peek(4)), errors="replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1):
            if len(line) > LINE_LIMIT:
                raise InputError(f"input line {number} is longer than {LINE_LIMIT:,} characters")
            if not protocol.is_blank(line):
                yield number, line
    finally:
        text.detach()
