"""The library's way to load agents and play games. `polystack` itself exports these names."""

import logging
import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from pathlib import Path

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.external.processes.limits import Limits
from polystack.agents.sources import lookup
from polystack.agents.sources.lookup import AgentSpec
from polystack.arena.reviewing.review import Review, review_game
from polystack.arena.running.driver import Results, ignore, play_game
from polystack.arena.running.executors import count_workers
from polystack.arena.running.series import Series, opponent_for
from polystack.checks import whole_number
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.figures import ENDS
from polystack.game.game import Game, choose_seed
from polystack.game.position import Position, check_position
from polystack.game.records.fumen_writer import fumen_of_game, fumen_of_position
from polystack.game.records.playback import RecordedGame
from polystack.game.rules import MAX_PIECES, Rules, as_rules, most_rows_cleared, other_rules_error
from polystack.game.situation import FRAMES_A_SECOND
from polystack.kernels.core.layout import Array
from polystack.text import shown

MAX_GAMES = 10**7


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """What `play` found. Each array has an entry for each game."""

    seeds: Array
    pieces: Array
    lines: Array
    height: Array
    holes: Array  # the tower's waste
    end: Array  # "overflow", "limit", "illegal", "malformed", "timeout" or "crash"; in a fight also "won"
    faults: dict[int, str]  # by seed: what the agent did wrong
    pieces_per_second: float  # playing time only, without start-up
    score: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # as the rules have it; 1, 0.5 or 0 in a fight
    # [game, k]: the moves that cleared k + 1 rows
    clears: Array = field(default_factory=lambda: np.zeros((0, 0), np.int64))
    attack: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # under the guideline rules
    opponent_faults: dict[int, str] = field(default_factory=dict)  # in a fight, by seed: what the opponent did wrong
    garbage_cleared: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # in a fight: rows
    seconds: Array = field(default_factory=lambda: np.zeros(0))  # in a fight: how long each took, by its own time
    # Under nes: "tetris_rate", "score_at_19", "score_at_29" and "score_at_39", with NaN where a game has none
    extras: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        ends = ", ".join(
            f"{count:,} {end}" for end, count in zip(*np.unique(self.end, return_counts=True), strict=True)
        )
        names = ["pieces", "lines", "height", *(["attack"] if self.attack.any() else [])]
        means = ", ".join(f"{name} {getattr(self, name).mean():,.1f}" for name in names)
        if self.opponent_faults:
            ends += f"; the opponent was at fault in {len(self.opponent_faults):,}"
        return f"<Outcome from seed {self.seeds[0]}: {ends}; mean {means}>"


def load_agent(agent: AgentSpec = "best", rules: Rules | str = "classic", *, sandbox: bool | None = None) -> Agent:
    """An agent for these rules. Use it in a `with` block, or call `close`, if it may be a program.

    `agent` is a built-in name, a model or weights file, "module:callable", "file.py:callable", "cmd:COMMAND",
    "tbp:COMMAND", a function `(board, piece) -> (column, degrees)`, a function of a `position`, a `scorer`, or a `batched`
    function. A zip or a folder runs in the sandbox, unless `sandbox` is False; with True, any named program does.
    """
    chosen = as_rules(rules)
    if isinstance(agent, Agent) and agent.rules != chosen:  # it would come back with another piece limit than this
        raise other_rules_error(agent.name, agent.rules, chosen)
    return lookup.load_agent(agent, chosen, limits=Limits(sandbox=sandbox))


def play(
    agent: AgentSpec = "best",
    rules: Rules | str | Game | None = None,
    *,
    games: int = 1,
    seed: int | None = None,
    max_pieces: int | None = None,
    workers: int = 1,
    opponent: AgentSpec | None = None,
    sandbox: bool | None = None,
) -> Outcome:
    """Play a game for each of the seeds `seed`, `seed + 1`, ... or, given a `Game`, play that one on to its end.

    `agent` is an `Agent`, or what `load_agent` takes. The rules default to the `Agent`'s own, or else "classic".
    Strong agents all but never lose on a large board, so give those `max_pieces`. An agent's fault ends only its
    game, and is kept in `Outcome.faults`, but a scorer's stops a run of seeds with an `AgentError`. Python
    functions and objects use one worker. In a fight, `opponent` is the other player; by default "best".
    Its faults lose it the game, and are kept in `Outcome.opponent_faults`. The first fault of each side is logged.
    """
    if isinstance(rules, Game):
        if not (seed is None and max_pieces is None and isinstance(games, Integral) and games == 1):
            raise InputError("a Game has its own seed and rules, so games, seed and max_pieces do not go with it")
        if opponent is not None:
            raise InputError("a Game is one board, so an opponent does not go with it")
        game = rules
        placed_before = game.board.pieces
        with _loaded(agent, game.rules, sandbox) as player:
            return _outcome(play_game(player, game), game.rules, placed_before)
    if rules is None:
        rules = agent.rules if isinstance(agent, Agent) else "classic"
    chosen = as_rules(rules, max_pieces=max_pieces)
    seeds = _seeds(games, seed)
    other = opponent_for(chosen, opponent)
    if other is not None:  # before the agent's own code runs
        lookup.source_of(other).check_can_run(Limits(sandbox=sandbox))
    with (
        _loaded(agent, chosen, sandbox) as player,
        nullcontext() if other is None else _loaded(other, chosen, sandbox) as rival,
    ):
        if rival is player and not player.runs_in_kernels:
            raise InputError("one Agent cannot play both boards; load it twice")
        return _play_series(player, Series(chosen, seeds, opponent=rival), workers)


def rollouts(
    agent: AgentSpec,
    position: Position,
    *,
    games: int,
    pieces: int | None = None,
    seed: int | None = None,
    workers: int = 1,
    sandbox: bool | None = None,
) -> Outcome:
    """Play on from one position many times, each with a fresh future, for at most `pieces` more.

    Game k is `Game.from_position(position, seed + k)`. Its figures include what the position's board had already.
    """
    board = check_position(position).board
    rules = board.rules
    limit = rules.max_pieces or MAX_PIECES
    if board.overflowed or board.pieces >= limit:
        raise InputError("the position's game is over")
    if pieces is not None:
        limit = min(limit, board.pieces + whole_number("pieces", pieces, 1, MAX_PIECES))
    start = position._replace(bag=(position.bag or rules.letters) if rules.has_bag else None)
    with _loaded(agent, rules, sandbox) as player:
        return _play_series(player, Series(rules.replace(max_pieces=limit), _seeds(games, seed), start=start), workers)


def _seeds(games: int, seed: int | None) -> range:
    count = whole_number("games", games, 1, MAX_GAMES)
    first = choose_seed(seed, count)
    return range(first, first + count)


def _play_series(player: Agent, series: Series, workers: int) -> Outcome:
    progress = partial(_stop_at_a_fault, series) if player.runs_in_kernels else ignore
    series.play(player, progress, count_workers(workers))
    return _outcome(series.results, series.rules, series.start.board.pieces * len(series.seeds) if series.start else 0)


def review(replay: str | os.PathLike[str], agent: AgentSpec = "best", *, sandbox: bool | None = None) -> Review:
    """Price every move of a replay file against the move that `agent` would have made."""
    if not isinstance(replay, str | os.PathLike):
        raise InputError(f"a review takes the path of a replay file, not {shown(replay)}")
    game = RecordedGame.read(Path(replay))
    with _loaded(agent, game.rules, sandbox) as reviewer:
        return review_game(reviewer, game)


def to_fumen(source: Position | Board | str | os.PathLike[str]) -> str:
    """A position or a board as a fumen of one page, or the game in a replay file with a page for each move."""
    if isinstance(source, str | os.PathLike):
        return fumen_of_game(RecordedGame.read(Path(source)))
    return fumen_of_position(source)


def _loaded(agent: AgentSpec, rules: Rules, sandbox: bool | None) -> AbstractContextManager[Agent]:
    """The agent, which is closed afterwards unless it is the caller's own."""
    player = lookup.load_agent(agent, rules, limits=Limits(sandbox=sandbox))
    return nullcontext(player) if player is agent else player


def _stop_at_a_fault(series: Series, *_: int) -> None:
    if messages := list(series.results.faults.values()):
        raise AgentError("crash", messages[0])


def _log_first_fault(who: str, results: Results) -> None:
    if results.faults:
        seed, fault = next(iter(results.faults.items()))
        logging.getLogger("polystack").warning(
            "The %s was at fault in %d of %d games. Seed %d: %s",
            who,
            len(results.faults),
            len(results.games),
            seed,
            fault,
        )


def _outcome(results: Results, rules: Rules, placed_before: int) -> Outcome:
    games = results.games
    for who, side in zip(("agent", "opponent"), results.by_side, strict=False):
        _log_first_fault(who, side)
    placed = int(games["pieces"].sum()) - placed_before
    return Outcome(
        seeds=games["seed"],
        pieces=games["pieces"],
        lines=games["lines"],
        height=games["height"],
        holes=games["holes"],
        end=np.array(ENDS)[games["end"]],
        faults=results.faults,
        pieces_per_second=placed / results.seconds if results.seconds else 0.0,
        score=rules.scoring.of_records(games, rules),
        clears=games["clears"][:, : most_rows_cleared(rules)],
        attack=games["attack"],
        opponent_faults=results.opponent.faults if results.opponent else {},
        garbage_cleared=games["garbage_cleared"],
        seconds=games["frames"] / FRAMES_A_SECOND,
        extras=dict(
            zip((extra.key for extra in rules.scoring.extras), rules.scoring.extras_of(games, rules), strict=True)
        ),
    )
