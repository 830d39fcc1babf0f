"""One agent's games under one rule set, spread over workers, with their recordings."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from pathlib import Path
from typing import TypeVar

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.usage import Usage
from polystack.arena.running.dialogue import keeping_last_lines, saving_dialogue
from polystack.arena.running.driver import GameDetails, Progress, Results, ignore, play_game, play_in_bulk, play_versus
from polystack.arena.running.executors import executor_for
from polystack.cancellation import INTERRUPTIONS
from polystack.errors import InputError
from polystack.files import check_writable
from polystack.game.board import Board
from polystack.game.families.warm_up import warm_up_referee
from polystack.game.figures import ENDS, blank_records, fill_record
from polystack.game.game import Game
from polystack.game.moves.packed import actions_in
from polystack.game.position import Position
from polystack.game.records.writer import recording
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array
from polystack.saving import FileKind, check_not_an_input, check_replaceable

FileNamer = Callable[[Rules, int], Path]  # where the game with this seed goes
Named = TypeVar("Named")

_OPENING_MOVES = 1000
_BATCHES_PER_WORKER = 64  # of games in bulk: so many that the workers finish together


def file_namer(
    path: Path | None, kind: FileKind, variants: Sequence[Rules], seeds: range, inputs: Sequence[Path]
) -> FileNamer | None:
    """A file holds one game, so for several `game.json` becomes `game-7.json`, `game-w10.json` or `game-w10-7.json`.

    Every one of those names is checked now, against the files that are there and the command's `inputs`.
    """
    if path is None:
        return None
    check_writable(path)

    def name(rules: Rules, seed: int) -> str:
        width_part = f"-w{rules.width}" if len(variants) > 1 else ""
        seed_part = f"-{seed}" if len(seeds) > 1 else ""
        return path.stem + width_part + seed_part + path.suffix

    for rules, seed in product(variants, seeds):
        if os.path.lexists(os.path.join(path.parent, name(rules, seed))):  # noqa: PTH118 (there may be a million)
            taken = path.with_name(name(rules, seed))
            check_not_an_input(taken, inputs)
            check_replaceable(taken, kind)
    return lambda rules, seed: path.with_name(name(rules, seed))


def opponent_for(rules: Rules, named: Named | None) -> Named | str | None:
    """The opponent that was named, or else best; None under rules that have no opponent."""
    if rules.family.has_opponent:
        return "best" if named is None else named
    if named is not None:
        raise InputError(
            f"only the versus and tetrio rules have an opponent; to set agents side by side in {rules.name}, use compare"
        )
    return None


def play_seeds(agent: Agent, seeds: range, progress: Progress = ignore, workers: int = 1) -> Results:
    """A game for each seed, under the agent's own rules."""
    series = Series(agent.rules, seeds)
    series.play(agent, progress, workers)
    return series.results


@dataclass
class Series:
    """`results` fills in as the games go on, so it holds what was played however `play` ends."""

    rules: Rules
    seeds: range
    _: KW_ONLY
    sequence: str | None = None  # the pieces of every game, in place of the seed's
    start: Position | None = None  # of every game, under `rules`; the seeds then deal what it does not show
    opponent: Agent | None = None  # in versus; without one, no garbage comes
    record: FileNamer | None = None
    dialogue: FileNamer | None = None  # only a program has one
    keeps_details: bool = False  # of games that do not run in bulk; not together with `dialogue`
    before_game: Callable[[int], None] = ignore  # told the seed, unless the games run in bulk
    keep_going: Callable[[], bool] = lambda: True  # asked after each game, or each batch in bulk

    results: Results = field(init=False)
    remarks: set[str] = field(init=False, default_factory=set)  # on how a program left its games
    usages: list[Usage] = field(init=False, default_factory=list)  # of an agent that has a process
    opening: list[Array] = field(init=False, default_factory=list)  # a program's first moves in the first game, as logs
    last_board: Board | None = field(init=False, default=None)  # unless the games ran in bulk

    def __post_init__(self) -> None:
        if self.sequence is not None:
            self.rules.family.check_takes_sequence()
        opponents_results = Results(blank_records(self.seeds)) if self.opponent else None
        self.results = Results(blank_records(self.seeds), opponent=opponents_results)
        self._lock = threading.Lock()

    def play(self, agent: Agent, progress: Progress = ignore, workers: int = 1) -> None:
        """An agent that cannot be forked plays all the games in this thread."""

        def report(finished: int, made: int) -> None:
            with self._lock:
                progress(finished, made)

        in_bulk = self._prepare_bulk(agent)
        self._prepare_opponent()
        with ExitStack() as opened:
            players = [[agent, self.opponent] if self.opponent else [agent]]  # by worker, then by side
            for _ in range(min(workers, len(self.seeds)) - 1):
                forks = [opened.enter_context(fork) for each in players[0] if (fork := each.fork_for_worker())]
                players += [forks] if len(forks) == len(players[0]) else []
            size = self._batch_size(agent, len(players)) if in_bulk else 1
            starts = iter(range(0, len(self.seeds), size))  # the workers share this
            executor = opened.enter_context(executor_for(len(players)))
            if in_bulk:
                executor.map(lambda sides: self._play_batches(sides[0], starts, size, report), players)
            else:
                executor.map(lambda sides: self._play_one_by_one(sides, starts, report), players)

    def _prepare_bulk(self, agent: Agent) -> bool:
        """Whether the games can run in bulk. If so, that is compiled now: off the clock, and where Ctrl-C stops it."""
        is_one_by_one = self.record or self.sequence is not None
        player = None if is_one_by_one else agent.bulk_player(self.rules, self.start)
        if player:
            player.play(self.results.games[:0], 0)
        elif agent.runs_in_kernels:
            agent.load_for_play()
        return player is not None

    def _prepare_opponent(self) -> None:
        """A bot thinks on while the other side moves, and could run out of time or memory while that side compiles."""
        if self.opponent:
            warm_up_referee(self.rules)
            if self.opponent.runs_in_kernels:
                self.opponent.load_for_play()

    def _batch_size(self, agent: Agent, workers: int) -> int:
        """A batched agent is slow while the last games of a batch end, so it gets all its share at once."""
        if workers == 1 or agent.games_at_once > 1:
            return max(1, math.ceil(len(self.seeds) / workers))
        return max(1, len(self.seeds) // (_BATCHES_PER_WORKER * workers))

    def _new_game(self, seed: int) -> Game:
        if self.start is None:
            return Game(self.rules, seed, sequence=self.sequence)
        game = Game.from_position(self.start, seed)
        game.limit = self.rules.max_pieces or game.limit
        return game

    def _note_time(self, seconds: float) -> None:
        """Take in one worker's playing time so far. The series has played as long as the busiest."""
        with self._lock:
            self.results.seconds = max(self.results.seconds, seconds)

    def _play_batches(self, agent: Agent, starts: Iterator[int], size: int, progress: Progress) -> None:
        player = agent.bulk_player(self.rules, self.start)
        started = time.perf_counter()
        assert player is not None
        try:
            for start in starts:
                batch = Results(self.results.games[start : start + size], faults=self.results.faults)
                play_in_bulk(player, batch, progress)
                if not self.keep_going():
                    break
        finally:
            self._note_time(time.perf_counter() - started)

    def _play_one_by_one(self, sides: list[Agent], indices: Iterator[int], progress: Progress) -> None:
        seconds = 0.0
        play = self._play_for_details if self.keeps_details else self._play_and_save
        for index in indices:
            self.before_game(self.seeds[index])
            games = [self._new_game(self.seeds[index]) for _ in sides]
            started = time.perf_counter()
            try:
                played = play(sides, games, progress)
            except INTERRUPTIONS:
                fill_record(self.results.games[index], games[0].board.state, None)
                self._note_time(seconds + time.perf_counter() - started)
                raise
            for kept, new in zip(self.results.by_side, played.by_side, strict=True):
                kept.faults.update(new.faults)
                kept.details.update(new.details)
                kept.games[index] = new.games[0]
            self.last_board = games[0].board
            seconds += played.seconds
            self._note_time(seconds)
            if not self.keep_going():
                break

    def _play_for_details(self, sides: list[Agent], games: list[Game], progress: Progress) -> Results:
        moves = [bytearray() for _ in sides]
        frames = [list[int]() for _ in sides]

        def keep(log: Array, side: int = 0, frame: int = 0) -> None:
            frames[side] += [frame] * len(log) if self.rules.pps else []
            moves[side] += np.array(actions_in(log), self.rules.family.stored_action).tobytes()

        with ExitStack() as listening:
            last_lines = [listening.enter_context(keeping_last_lines(agent)) for agent in sides]
            played = _play_sides(sides, games, progress, keep)
        for agent, results, made, locks, said in zip(sides, played.by_side, moves, frames, last_lines, strict=True):
            remark, dialogue = (None, said() or None) if results.faults else (agent.exit_remark, None)
            results.details[games[0].seed] = GameDetails(agent.usage, remark, bytes(made), dialogue, locks)
        return played

    def _play_and_save(self, sides: list[Agent], games: list[Game], progress: Progress) -> Results:
        agent = sides[0]
        game = games[0]
        names = [each.name for each in sides]
        replay = recording(self.record(self.rules, game.seed), game, *names) if self.record else nullcontext()
        keeps_opening = agent.is_program and game.seed == self.seeds.start
        with replay as writer, self._listening(agent, game) as comment:

            def record(log: Array, side: int = 0, frame: int | None = None) -> None:
                if writer:
                    writer.add_log(log, side, frame)
                if keeps_opening and side == 0 and len(self.opening) < _OPENING_MOVES:
                    self.opening.append(log)

            played = _play_sides(sides, games, progress, record)
            end, *other_end = (ENDS[results.games["end"][0]] for results in played.by_side)
            comment(f"end: {end}\n{played.faults.get(game.seed, '')}")
            if writer:
                writer.finish(game.board, end, (games[1].board, other_end[0]) if other_end else None)
        if agent.exit_remark and not played.faults:
            self.remarks.add(agent.exit_remark)
        if agent.usage:
            self.usages.append(agent.usage)
        return played

    @contextmanager
    def _listening(self, agent: Agent, game: Game) -> Iterator[Callable[[str], None]]:
        """Save a program's dialogue, if that is asked for. Yields a way to add a comment to it."""
        if not self.dialogue:
            yield ignore
            return
        with saving_dialogue(self.dialogue(self.rules, game.seed), agent) as comment:
            comment(f"{self.rules}; {f'seed {game.seed}' if self.sequence is None else 'fixed sequence'}")
            yield comment


def _play_sides(
    sides: Sequence[Agent], games: Sequence[Game], progress: Progress, record: Callable[..., None]
) -> Results:
    if len(sides) == 1:
        return play_game(sides[0], games[0], progress, record)
    return play_versus(sides, games, progress, record)
