"""The one driver of games. Every command, the library and the page make an agent's moves through here.

    play_game --> play_on --> Agent.play_moves     a stretch of moves of one game, of any agent
    play_versus --> play_on                        two games, each move when it is due
    play_in_bulk -----------> ManyGames.play       a stretch of many games of a compiled or a batched agent

A stretch takes about a twentieth of a second, which leaves Ctrl-C and cancellation their turn.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.bulk import ManyGames
from polystack.agents.usage import Usage
from polystack.arena.running.clock import FightClock
from polystack.cancellation import check_cancelled
from polystack.errors import AgentError
from polystack.game.figures import blank_records, fill_record
from polystack.game.game import Game
from polystack.game.moves.packed import new_log
from polystack.game.versus import SIDES, WIN, Versus
from polystack.kernels.core.layout import Array

Progress = Callable[[int, int], None]  # told the games finished and the moves made since the last call; may raise
LogTaker = Callable[[Array], None]  # given each stretch of moves, as a log

_STRETCH_SECONDS = 0.05


def ignore(*_: object) -> None:
    """Does nothing, in place of a `Progress` or a `LogTaker`."""


class GameDetails(NamedTuple):
    """What cannot be worked out again from a game's seed, if someone's own code played it."""

    usage: Usage | None
    remark: str | None  # on how a program left the game
    moves: bytes  # its actions, each as the family's `stored_action`
    dialogue: str | None  # its last lines, after a fault
    lock_frames: Sequence[int] = ()  # of its moves, under a clock


@dataclass
class Results:
    games: Array  # of `figures.GAME`, in the order of the seeds
    seconds: float = 0.0  # playing time, without start-up
    faults: dict[int, str] = field(default_factory=dict)  # by seed: what the agent did wrong
    details: dict[int, GameDetails] = field(default_factory=dict)  # by seed, where they were asked for
    opponent: "Results | None" = None  # in versus: the other player's, on the same seeds

    @property
    def by_side(self) -> list["Results"]:
        return [self, self.opponent] if self.opponent else [self]


class Pacer:
    """Sizes each stretch by the speed of the last, so that it takes about so many seconds, whatever the agent."""

    def __init__(self, seconds: float = _STRETCH_SECONDS) -> None:
        self.moves = 64
        self._seconds = seconds
        self._started = time.perf_counter()

    def lap(self, made: int) -> None:
        """Note that `made` moves were made since the last lap."""
        now = time.perf_counter()
        self.moves = max(1, min(4 * self.moves, int(made * self._seconds / max(now - self._started, 1e-6))))
        self._started = now


def play_on(
    agent: Agent, game: Game, take: LogTaker, allowed: Callable[[], int], stretch_seconds: float = _STRETCH_SECONDS
) -> None:
    """Let an agent that has joined the game move, until the game is over or `allowed` gives 0.

    `allowed` tells the most moves for the next stretch. An `AgentError` loses no move that was made before it.
    """
    pacer = Pacer(stretch_seconds)
    while not game.over and (most := allowed()) > 0:
        check_cancelled()
        made = 0
        for log in agent.play_moves(game, min(most, pacer.moves)):
            made += len(log)
            take(log)
        pacer.lap(made)


def advance(agent: Agent, game: Game, moves: int) -> Array:
    """Let the agent make so many moves, or fewer if the game ends, and return their log."""
    logs = [new_log()]
    stop = game.board.pieces + moves
    play_on(agent, game, logs.append, lambda: stop - game.board.pieces)
    return np.concatenate(logs)


class _PlayingTime:
    """The first move pays for compiling or for starting a program, so it is timed at the rate of the others."""

    def __init__(self) -> None:
        self.moves = 0
        self._first_made = 0.0
        self._last_made = 0.0

    def add(self, moves: int) -> None:
        self._last_made = time.perf_counter()
        if not self.moves:
            self._first_made = self._last_made
        self.moves += moves

    @property
    def seconds(self) -> float:
        return (self._last_made - self._first_made) * self.moves / (self.moves - 1) if self.moves > 1 else 0.0


def play_game(agent: Agent, game: Game, progress: Progress = ignore, record: LogTaker = ignore) -> Results:
    """Play a game to its end. The agent's fault is one way for it to end."""
    timing = _PlayingTime()

    def take(log: Array) -> None:
        timing.add(len(log))
        record(log)
        progress(0, len(log))

    try:
        with _ending_its_game(agent):
            agent.join_game(game)
            play_on(agent, game, take, lambda: sys.maxsize if timing.moves else 1)
        results = _results_of(game, game.end)
    except AgentError as fault:
        results = _results_of(game, fault.verdict, fault)
    results.seconds = timing.seconds
    progress(1, 0)
    return results


def _results_of(game: Game, end: str | None, fault: AgentError | None = None) -> Results:
    results = Results(blank_records(range(game.seed, game.seed + 1)), faults={game.seed: str(fault)} if fault else {})
    fill_record(results.games[0], game.board.state, end)
    return results


@contextmanager
def _ending_its_game(agent: Agent) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(AgentError):  # the first trouble is the one to report
            agent.end_game()
        raise
    agent.end_game()


def play_versus(
    agents: Sequence[Agent],
    games: Sequence[Game],
    progress: Progress = ignore,
    record: Callable[[Array, int, int], None] = ignore,
) -> Results:
    """Play two games of one seed against each other.

    `record` is also told the side and the frame. `progress` counts the first side's moves.
    """
    faults = dict[int, AgentError]()
    timing = _PlayingTime()

    @contextmanager
    def noting_fault(side: int) -> Iterator[None]:
        try:
            yield
        except AgentError as fault:
            faults.setdefault(side, fault)

    with ExitStack() as playing:
        for side, agent in enumerate(agents):
            playing.enter_context(noting_fault(side))
            playing.enter_context(_ending_its_game(agent))
            with noting_fault(side):
                agent.join_game(games[side])
        versus = Versus(games)
        clock = FightClock(versus) if games[0].rules.pps else None
        while (points := versus.half_points([side in faults for side in SIDES])) is None:
            pieces = games[0].board.pieces
            for side in versus.due:
                is_late = False
                with noting_fault(side):
                    is_late = not _move_once(agents[side], versus, clock, side, record)
                if not is_late:
                    versus.note_move(side)
            timing.add(games[0].board.pieces - pieces)
            progress(0, games[0].board.pieces - pieces)
        deciding = dict(faults)  # a fault in tidying up afterwards does not change the result
    first, second = (_versus_results(versus, side, points[side], deciding.get(side)) for side in SIDES)
    first.seconds = timing.seconds
    first.opponent = second
    progress(1, 0)
    return first


def _move_once(
    agent: Agent, versus: Versus, clock: FightClock | None, side: int, record: Callable[[Array, int, int], None]
) -> bool:
    """Return whether the side has had its turn, and is not late."""
    game = versus.games[side]
    frame = versus.frames[side]
    if clock is None:
        stop = game.board.pieces + 1
        play_on(agent, game, lambda log: record(log, side, frame), lambda: stop - game.board.pieces)
        return True
    if (log := clock.move(side, lambda copy: advance(agent, copy, 1))) is not None:
        record(log, side, frame)
    return log is not None


def _versus_results(versus: Versus, side: int, points: int, fault: AgentError | None) -> Results:
    game = versus.games[side]
    end = fault.verdict if fault else game.end or "limit"  # which the other side has reached
    results = _results_of(game, "won" if points == WIN else end, fault)
    results.games["frames"] = versus.now
    results.games["half_points"] = points
    return results


def play_in_bulk(player: ManyGames, results: Results, progress: Progress = ignore) -> None:
    """Play the games of blank records. After an interruption they hold what was played, an unfinished game included."""
    games = results.games
    pacer = Pacer()
    while len(games):
        check_cancelled()
        finished, made, faults = player.play(games, pacer.moves)
        results.faults.update(faults)
        pacer.lap(made)
        games = games[finished:]
        progress(finished, made)
