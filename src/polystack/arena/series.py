"""One agent's games under one rule set, with their recordings: what `play` and `judge` run."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from polystack.agents.base import Agent, CompiledAgent
from polystack.agents.program import ProgramAgent
from polystack.arena.dialogue import saving_dialogue
from polystack.arena.executors import LocalExecutor, Slot
from polystack.arena.runner import ENDS, Progress, Results, blank_results, fill_results, play_game, summarise
from polystack.files import check_writable
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.replay import recording
from polystack.game.rules import Rules

FileNamer = Callable[[Rules, int], Path]  # where the game with this seed goes


def file_namer(path: Path | None, by_seed: bool, by_width: bool = False) -> FileNamer | None:
    """A file holds one game, so for several `game.json` becomes `game-7.json`, `game-w10.json` or `game-w10-7.json`."""
    if path is None:
        return None
    check_writable(path)
    return lambda rules, seed: path.with_name(
        path.stem + f"-w{rules.width}" * by_width + f"-{seed}" * by_seed + path.suffix
    )


@dataclass
class Series:
    """`results` fills in as the games go on, so it holds what was played however `play` ends."""

    rules: Rules
    seeds: range
    sequence: str | None = None  # the pieces of every game, in place of the seed's
    record: FileNamer | None = None
    dialogue: FileNamer | None = None  # for a program
    results: Results = field(init=False)
    remarks: set[str] = field(init=False, default_factory=set)  # on how a program left its games
    last_board: Board | None = field(init=False, default=None)  # unless the games ran in bulk

    def __post_init__(self) -> None:
        self.results = blank_results(self.seeds)

    def play(self, agent: Agent, progress: Progress, workers: int = 1) -> None:
        """Compiled agents and programs play on up to `workers` threads; any other agent on this one."""
        workers = min(workers, len(self.seeds))
        if isinstance(agent, CompiledAgent) and not self.record and self.sequence is None:
            fill_results(agent, self.results, progress, workers)
        elif isinstance(agent, CompiledAgent | ProgramAgent) and workers > 1:
            self._play_on_threads([agent.fork() for _ in range(workers)], progress)
        else:
            for index in range(len(self.seeds)):
                self._play_one(agent, index, progress, self._add_seconds)

    def _add_seconds(self, seconds: float) -> None:
        self.results.seconds += seconds

    def _play_on_threads(self, agents: list[Agent], progress: Progress) -> None:
        indices, seconds = iter(range(len(self.seeds))), dict.fromkeys(agents, 0.0)
        stopping, lock = threading.Event(), threading.Lock()

        def report(finished: int, made: int) -> None:
            if stopping.is_set():
                raise KeyboardInterrupt
            with lock:
                progress(finished, made)

        def work(_: Slot, agent: Agent) -> None:
            def add_seconds(more: float) -> None:
                seconds[agent] += more
                self.results.seconds = max(seconds.values())

            for index in indices:
                self._play_one(agent, index, report, add_seconds)

        with LocalExecutor(len(agents)) as executor:
            try:
                executor.map(work, agents)
            finally:
                stopping.set()
                for agent in agents:
                    agent.close()  # wakes a thread that waits for a program

    def _play_one(self, agent: Agent, index: int, progress: Progress, add_seconds: Callable[[float], None]) -> None:
        game = Game(self.rules, self.seeds[index], sequence=self.sequence)
        started = time.perf_counter()
        with ExitStack() as files:
            writer = self.record and files.enter_context(
                recording(self.record(self.rules, game.seed), game, agent.name)
            )
            note = files.enter_context(self._listening(agent, game))
            try:
                played = play_game(agent, game, progress, writer.add_log if writer else None)
            except KeyboardInterrupt:
                self.results.games[index] = summarise(game)
                add_seconds(time.perf_counter() - started)
                raise
            self.results.games[index], self.last_board = played.games[0], game.board
            self.results.faults.update(played.faults)
            add_seconds(played.seconds)
            end = ENDS[played.games["end"][0]]
            note(f"end: {end}\n{played.faults.get(game.seed, '')}")
            if writer:
                writer.finish(game.board, end)
        if isinstance(agent, ProgramAgent) and agent.remark and not played.faults:
            self.remarks.add(agent.remark)

    @contextmanager
    def _listening(self, agent: Agent, game: Game) -> Iterator[Callable[[str], None]]:
        """Save a program's dialogue, if that is asked for. Yields a way to add a comment to it."""
        if not (self.dialogue and isinstance(agent, ProgramAgent)):
            yield lambda _: None
            return
        with saving_dialogue(self.dialogue(self.rules, game.seed), agent) as comment:
            comment(f"{self.rules}; {f'seed {game.seed}' if self.sequence is None else 'fixed sequence'}")
            yield comment
