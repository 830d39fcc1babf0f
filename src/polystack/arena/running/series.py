"""One agent's games under one rule set, spread over workers, with their recordings."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from polystack.agents.base import Agent
from polystack.agents.usage import Usage
from polystack.arena.running.dialogue import keeping_last_lines, saving_dialogue
from polystack.arena.running.driver import GameDetails, Progress, Results, ignore, play_game, play_in_bulk
from polystack.arena.running.executors import executor_for
from polystack.cancellation import INTERRUPTIONS
from polystack.files import check_writable
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.move_log import actions_in
from polystack.game.position import Position
from polystack.game.records import ENDS, blank_records, fill_record
from polystack.game.replay import recording
from polystack.game.rules import Rules

FileNamer = Callable[[Rules, int], Path]  # where the game with this seed goes

_BATCHES_PER_WORKER = 64  # in bulk; enough that the workers finish together


def file_namer(path: Path | None, by_seed: bool, by_width: bool = False) -> FileNamer | None:
    """A file holds one game, so for several `game.json` becomes `game-7.json`, `game-w10.json` or `game-w10-7.json`."""
    if path is None:
        return None
    check_writable(path)

    def name(rules: Rules, seed: int) -> Path:
        width_part, seed_part = f"-w{rules.width}" if by_width else "", f"-{seed}" if by_seed else ""
        return path.with_name(path.stem + width_part + seed_part + path.suffix)

    return name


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
    record: FileNamer | None = None
    dialogue: FileNamer | None = None  # for a program
    keeps_details: bool = False  # of games that do not run in bulk; not together with `dialogue`
    before_game: Callable[[int], None] = ignore  # told the seed, unless the games run in bulk
    keep_going: Callable[[], bool] = lambda: True  # asked after each game, or each batch in bulk

    results: Results = field(init=False)
    remarks: set[str] = field(init=False, default_factory=set)  # on how a program left its games
    usages: list[Usage] = field(init=False, default_factory=list)  # of an agent that has a process
    last_board: Board | None = field(init=False, default=None)  # unless the games ran in bulk

    def __post_init__(self) -> None:
        self.results = Results(blank_records(self.seeds))
        self._lock = threading.Lock()

    def play(self, agent: Agent, progress: Progress = ignore, workers: int = 1) -> None:
        """An agent that cannot be forked plays all the games in this thread."""

        def report(finished: int, made: int) -> None:
            with self._lock:
                progress(finished, made)

        in_bulk = self._prepare_bulk(agent)
        with ExitStack() as opened:
            forks = (agent.fork_for_worker() for _ in range(min(workers, len(self.seeds)) - 1))
            players = [agent, *(opened.enter_context(fork) for fork in forks if fork is not None)]
            size = self._batch_size(agent, len(players)) if in_bulk else 1
            starts = iter(range(0, len(self.seeds), size))  # the workers share this
            executor = opened.enter_context(executor_for(len(players)))
            if in_bulk:
                executor.map(lambda player: self._play_batches(player, starts, size, report), players)
            else:
                executor.map(lambda player: self._play_one_by_one(player, starts, report), players)

    def _prepare_bulk(self, agent: Agent) -> bool:
        """Whether the games can run in bulk. If so, that is compiled now: off the clock, and where Ctrl-C stops it."""
        player = None if self.record or self.sequence is not None else agent.bulk_player(self.rules, self.start)
        if player:
            player.play(self.results.games[:0], 0)
        return player is not None

    def _batch_size(self, agent: Agent, workers: int) -> int:
        """A batched agent is slow while the last games of a batch end, so it gets all its share at once."""
        if workers == 1 or agent.games_at_once > 1:
            return max(1, math.ceil(len(self.seeds) / workers))
        return max(1, len(self.seeds) // (_BATCHES_PER_WORKER * workers))

    def _new_game(self, seed: int) -> Game:
        if self.start is None:
            return Game(self.rules, seed, sequence=self.sequence)
        game = Game.from_position(self.start, seed)
        game._limit = self.rules.max_pieces or game._limit
        return game

    def _note_time(self, seconds: float) -> None:
        """Take in one worker's playing time so far. The series has played as long as the busiest."""
        with self._lock:
            self.results.seconds = max(self.results.seconds, seconds)

    def _play_batches(self, agent: Agent, starts: Iterator[int], size: int, progress: Progress) -> None:
        player, started = agent.bulk_player(self.rules, self.start), time.perf_counter()
        assert player is not None
        try:
            for start in starts:
                play_in_bulk(
                    player, Results(self.results.games[start : start + size], faults=self.results.faults), progress
                )
                if not self.keep_going():
                    break
        finally:
            self._note_time(time.perf_counter() - started)

    def _play_one_by_one(self, agent: Agent, indices: Iterator[int], progress: Progress) -> None:
        seconds, play = 0.0, self._play_for_details if self.keeps_details else self._play_and_save
        for index in indices:
            self.before_game(self.seeds[index])
            game, started = self._new_game(self.seeds[index]), time.perf_counter()
            try:
                played = play(agent, game, progress)
            except INTERRUPTIONS:
                fill_record(self.results.games[index], game.board._state, None)
                self._note_time(seconds + time.perf_counter() - started)
                raise
            self.results.faults.update(played.faults)
            self.results.details.update(played.details)
            self.results.games[index], self.last_board = played.games[0], game.board
            self._note_time(seconds := seconds + played.seconds)
            if not self.keep_going():
                break

    def _play_for_details(self, agent: Agent, game: Game, progress: Progress) -> Results:
        actions = bytearray()
        with keeping_last_lines(agent) as last_lines:
            played = play_game(agent, game, progress, lambda log: actions.extend(actions_in(log)))
        remark, dialogue = (None, last_lines() or None) if played.faults else (agent.exit_remark, None)
        played.details[game.seed] = GameDetails(agent.usage, remark, bytes(actions), dialogue)
        return played

    def _play_and_save(self, agent: Agent, game: Game, progress: Progress) -> Results:
        replay = recording(self.record(self.rules, game.seed), game, agent.name) if self.record else nullcontext()
        with replay as writer, self._listening(agent, game) as comment:
            played = play_game(agent, game, progress, writer.add_log if writer else ignore)
            end = ENDS[played.games["end"][0]]
            comment(f"end: {end}\n{played.faults.get(game.seed, '')}")
            if writer:
                writer.finish(game.board, end)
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
