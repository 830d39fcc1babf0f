"""Keeping an executor busy with the games that a store still lacks.

The entries take turns, and the next turn goes to the one that is furthest behind, so a run that is stopped is fair.
"""

import logging
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from polystack.arena.comparing.plan import TRIAL_GAMES
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, play_batch
from polystack.arena.running.driver import Results
from polystack.arena.running.executors import Executor
from polystack.game.figures import ENDS, WON, blank_records
from polystack.game.versus import DRAW, LOSS, WIN

_BATCH_SECONDS = 0.5
_LARGEST_BATCH = 50_000
_TURNS = 25  # for each entry
_LONG_TURN_SECONDS = 5.0  # the shortest turn of an agent that must be started or built anew for each
_LONG_RUN_SECONDS = 120.0
_TIMEOUT = ENDS.index("timeout")
_FORFEIT = f"not played, since each of its first {TRIAL_GAMES} games ended in a timeout"


class Backlog:
    """The games that one entry has yet to play, handed out in batches sized by how long the last one took."""

    def __init__(self, entry: Entry, seeds: range, store: Store) -> None:
        self.entry = entry
        self._store = store
        self._seeds = seeds
        self._stretches = deque(store.missing(entry.number, seeds))  # not yet handed out
        self.left = sum(map(len, self._stretches))  # games not yet stored
        sources = [side.entrant.source for side in entry.sides]
        under_time_limits = [source for source in sources if source.text is not None and not source.is_compiled]
        self._trial = seeds[:TRIAL_GAMES]
        self._on_trial = bool(under_time_limits)  # whether it may yet forfeit, by timing out in every trial game
        self._starts_slowly = any(source.kind != "program" or entry.agent is None for source in under_time_limits)
        self._games_a_turn = math.ceil(len(seeds) / _TURNS)
        self._size = 1  # of the next batch
        self._batches = 0
        self._seconds_a_game = 0.0  # in the last batch
        self._begin_turn(2)  # the first turn is short, so that the run's length is soon known

    def _begin_turn(self, games: int) -> None:
        self.turn = self._stretches[0].start if self._stretches else 0  # the seed that the turn starts from
        self._left_in_turn = games
        self._seconds_in_turn = 0.0

    @property
    def can_start(self) -> bool:
        return bool(self._stretches) and not (self._on_trial and self._stretches[0].start not in self._trial)

    @property
    def seconds_left(self) -> float | None:
        """The time that one worker would need for the rest; None until the entry's speed is known."""
        games = min(self.left, len(self._trial)) if self._on_trial else self.left
        if games and self._batches < 2:  # the first batch pays for starting the agent
            return None
        return games * self._seconds_a_game

    def take(self, slots: int) -> range:
        """The next seeds to play. Ask `can_start` first."""
        stretch = self._stretches.popleft()
        # A batched agent is slow on few games.
        least = min(self.entry.games_at_once, math.ceil(len(self._seeds) / slots))
        size = 1 if self._on_trial else max(least, min(self._size, self._games_a_turn, self.left // (2 * slots)))
        if len(stretch) > size:
            self._stretches.appendleft(stretch[size:])
        self._left_in_turn -= size
        is_too_soon = self._starts_slowly and self._seconds_in_turn < _LONG_TURN_SECONDS
        if self._left_in_turn <= 0 and not is_too_soon:
            self._begin_turn(self._games_a_turn)
        return stretch[:size]

    def rows_of(self, results: Results) -> list[tuple[int, Results]]:
        """Each side's results with its entry's number, as `Store.add` takes them."""
        return list(zip(self.entry.numbers, results.by_side, strict=True))

    def note(self, seeds: range, results: Results) -> None:
        """Take account of a batch that has been stored."""
        played = len(results.games)
        if played < len(seeds):
            self._stretches.appendleft(seeds[played:])
        self.left -= played
        self._seconds_in_turn += results.seconds
        self._seconds_a_game = results.seconds / max(played, 1)
        self._batches += 1
        fitting = int(played * _BATCH_SECONDS / max(results.seconds, 1e-6))
        self._size = max(1, min(fitting, 8 * played, _LARGEST_BATCH))
        self.review_trial()

    def review_trial(self) -> None:
        """Forfeit the remaining games of a side that timed out in every trial game.

        The verdict rests on stored games alone, so it is the same however the run was divided or interrupted.
        """
        if not self._on_trial:
            return
        ends = [self._store.games(number, self._trial)["end"] for number in self.entry.numbers]
        always_late = [bool((each == _TIMEOUT).all()) for each in ends]
        is_over = len(ends[0]) == len(self._trial)
        self._on_trial = any(always_late) and not is_over
        if any(always_late) and is_over:
            self._store.add(row for seeds in self._stretches for row in self.rows_of(_forfeits(seeds, always_late)))
            self.left -= sum(map(len, self._stretches))  # trial games that were stored together may not be noted yet
            self._stretches.clear()


def _forfeits(seeds: range, forfeiting: list[bool]) -> Results:
    """Results for games that are not played. `forfeiting` tells, for each side, whether it forfeits them."""
    sides = [Results(blank_records(seeds)) for _ in forfeiting]
    for results, forfeits in zip(sides, forfeiting, strict=True):
        if forfeits:
            results.games["end"] = _TIMEOUT
            results.faults = dict.fromkeys(seeds, _FORFEIT)
            results.games["half_points"] = DRAW if forfeiting == [True, True] else LOSS
        else:
            results.games["end"] = WON
            results.games["half_points"] = WIN
    return replace(sides[0], opponent=sides[1] if sides[1:] else None)


def play_all(executor: Executor, backlogs: Sequence[Backlog], store: Store, report: Callable[[], None]) -> None:
    """Store each batch as it comes in. `report` is called several times a second."""
    for backlog in backlogs:
        backlog.review_trial()
    has_estimated = False
    while any(backlog.left for backlog in backlogs):
        slots = executor.slots
        while executor.pending < 2 * slots and (ready := [backlog for backlog in backlogs if backlog.can_start]):
            backlog = min(ready, key=lambda each: each.turn)
            seeds = backlog.take(slots)
            executor.submit((backlog, seeds), play_batch, backlog.entry, seeds)
        finished = executor.collect()
        store.add(row for (backlog, _), results in finished for row in backlog.rows_of(results))
        for (backlog, seeds), results in finished:
            backlog.note(seeds, results)
        has_estimated = has_estimated or _tell_time_left(backlogs, slots)
        report()


def _tell_time_left(backlogs: Sequence[Backlog], slots: int) -> bool:
    """Say how long a long run will take, once every entry has shown its speed. Return whether they have."""
    known = [seconds for backlog in backlogs if (seconds := backlog.seconds_left) is not None]
    if len(known) == len(backlogs) and (left := sum(known) / slots) >= _LONG_RUN_SECONDS:
        length = f"{left / 60:.0f} minutes" if left < 7200 else f"{left / 3600:,.1f} hours"
        logging.getLogger("polystack").warning("the remaining games will take about %s", length)
    return len(known) == len(backlogs)
