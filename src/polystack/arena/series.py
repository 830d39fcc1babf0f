"""One agent's games under one rule set, with their recordings: what `play` and `judge` run."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from polystack.agents.base import Agent, CompiledAgent
from polystack.agents.limits import NO_LIMITS
from polystack.agents.program import ProgramAgent
from polystack.agents.python import seed_randomness
from polystack.arena.dialogue import saving_dialogue
from polystack.arena.executors import LocalExecutor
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

    def play(self, agent: Agent, progress: Progress, workers: int = 1, spec: str | None = None) -> None:
        """Compiled agents and programs spread over threads. Others spread over processes, which load `spec` anew."""
        workers = min(workers, len(self.seeds))
        in_bulk = not self.record and self.sequence is None
        indices = iter(range(len(self.seeds)))  # the workers share this
        if isinstance(agent, CompiledAgent) and in_bulk:
            fill_results(agent, self.results, progress, workers)
        elif isinstance(agent, CompiledAgent | ProgramAgent) and workers > 1:
            twins = [agent.fork() for _ in range(workers)]
            _run_workers([partial(self._play_here, twin, indices) for twin in twins], progress, twins)
        elif spec and in_bulk and workers > 1:
            _run_workers([partial(self._play_hosted, spec, indices)] * workers, progress, [])
        else:
            self._play_here(agent, indices, progress, reseed=spec is not None)

    def _note_time(self, seconds: float) -> None:
        """Take in one worker's playing time so far. The series has played as long as the busiest."""
        self.results.seconds = max(self.results.seconds, seconds)

    def _play_here(self, agent: Agent, indices: Iterator[int], progress: Progress, reseed: bool = False) -> None:
        seconds = 0.0
        for index in indices:
            if reseed:  # as a worker process does, so that a game is the same wherever it is played
                seed_randomness(self.seeds[index])
            game, started = Game(self.rules, self.seeds[index], sequence=self.sequence), time.perf_counter()
            try:
                played = self._play_and_save(agent, game, progress)
            except KeyboardInterrupt:
                self.results.games[index] = summarise(game)
                self._note_time(seconds + time.perf_counter() - started)
                raise
            self.results.faults.update(played.faults)
            self.results.games[index], self.last_board = played.games[0], game.board
            self._note_time(seconds := seconds + played.seconds)

    def _play_and_save(self, agent: Agent, game: Game, progress: Progress) -> Results:
        replay = recording(self.record(self.rules, game.seed), game, agent.name) if self.record else nullcontext()
        with replay as writer, self._listening(agent, game) as comment:
            played = play_game(agent, game, progress, writer.add_log if writer else None)
            end = ENDS[played.games["end"][0]]
            comment(f"end: {end}\n{played.faults.get(game.seed, '')}")
            if writer:
                writer.finish(game.board, end)
        if isinstance(agent, ProgramAgent) and agent.remark and not played.faults:
            self.remarks.add(agent.remark)
        return played

    def _play_hosted(self, spec: str, indices: Iterator[int], progress: Progress) -> None:
        """The first game pays for loading the kernels, so it is timed at the rate of the later ones, if there are any."""
        from polystack.arena.hosting.host import Host

        first_pieces, later_pieces, first_seconds, later_seconds = 0, 0, 0.0, 0.0
        try:
            with closing(Host(str(Path.cwd()), lambda: progress(0, 0))) as host:
                for index in indices:
                    host.load(spec, self.rules, NO_LIMITS)
                    started = time.perf_counter()
                    self.results.games[index], fault = host.play(self.seeds[index])
                    pieces, seconds = int(self.results.games["pieces"][index]), time.perf_counter() - started
                    if fault:
                        self.results.faults[self.seeds[index]] = fault
                    if first_seconds:
                        later_pieces, later_seconds = later_pieces + pieces, later_seconds + seconds
                    else:
                        first_pieces, first_seconds = pieces, seconds
                    progress(1, pieces)
        finally:
            self._note_time(later_seconds * (1 + first_pieces / later_pieces) if later_pieces else first_seconds)

    @contextmanager
    def _listening(self, agent: Agent, game: Game) -> Iterator[Callable[[str], None]]:
        """Save a program's dialogue, if that is asked for. Yields a way to add a comment to it."""
        if not (self.dialogue and isinstance(agent, ProgramAgent)):
            yield lambda _: None
            return
        with saving_dialogue(self.dialogue(self.rules, game.seed), agent) as comment:
            comment(f"{self.rules}; {f'seed {game.seed}' if self.sequence is None else 'fixed sequence'}")
            yield comment


def _run_workers(workers: list[Callable[[Progress], None]], progress: Progress, agents: Sequence[Agent]) -> None:
    """Run each on a thread. When one fails or Ctrl-C comes, the others get a `KeyboardInterrupt` from `progress`."""
    stopping, reporting = threading.Event(), threading.Lock()

    def report(finished: int, made: int) -> None:
        if stopping.is_set():
            raise KeyboardInterrupt
        with reporting:
            progress(finished, made)

    with LocalExecutor(len(workers)) as executor:
        try:
            executor.map(lambda _, work: work(report), workers)
        finally:
            stopping.set()
            for agent in agents:
                agent.close()  # wakes a thread that waits for a program
