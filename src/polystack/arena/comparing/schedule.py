"""Keeping an executor busy with the games that a store still lacks."""

from collections import deque
from collections.abc import Callable, Sequence

from polystack.arena.comparing.plan import TRIAL_GAMES
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, play_batch
from polystack.arena.running.driver import Results
from polystack.arena.running.executors import Executor
from polystack.game.records import ENDS, blank_records

_BATCH_SECONDS = 0.5
_LARGEST_BATCH = 50_000
_TIMEOUT = ENDS.index("timeout")
_FORFEIT = f"not played, since each of its first {TRIAL_GAMES} games ended in a timeout"


class Backlog:
    """The games that one entry has yet to play, handed out in batches sized by how long the last one took."""

    def __init__(self, entry: Entry, number: int, seeds: range, store: Store) -> None:
        self.entry, self.number = entry, number  # its number in the store
        self._store, self._trial = store, seeds[:TRIAL_GAMES]
        self._stretches = deque(store.missing(number, seeds))
        self._size = 1
        source = entry.entrant.source
        self._on_trial = source.text is not None and not source.is_compiled  # only such an agent has time limits
        self.left = sum(map(len, self._stretches))  # not yet stored

    def take(self, slots: int) -> range | None:
        """The next seeds to play, if any can start now."""
        if not self._stretches or (self._on_trial and self._stretches[0].start not in self._trial):
            return None
        stretch = self._stretches.popleft()
        size = 1 if self._on_trial else max(1, min(self._size, self.left // (2 * slots)))
        if len(stretch) > size:
            self._stretches.appendleft(stretch[size:])
        return stretch[:size]

    def note(self, seeds: range, results: Results) -> None:
        """Take account of a batch that has been stored."""
        played = len(results.games)
        if played < len(seeds):
            self._stretches.appendleft(seeds[played:])
        self.left -= played
        fitting = int(played * _BATCH_SECONDS / max(results.seconds, 1e-6))
        self._size = max(1, min(fitting, 8 * played, _LARGEST_BATCH))
        self.review_trial()

    def review_trial(self) -> None:
        """The verdict rests on stored games alone, so it is the same however the run was divided or interrupted."""
        if not self._on_trial:
            return
        ends = self._store.games(self.number, self._trial)["end"]
        self._on_trial = len(ends) < len(self._trial) and bool((ends == _TIMEOUT).all())
        if len(ends) == len(self._trial) and (ends == _TIMEOUT).all():
            self._store.add((self.number, _forfeits(stretch)) for stretch in self._stretches)
            self.left -= sum(map(len, self._stretches))  # trial games that were stored together may not be noted yet
            self._stretches.clear()


def _forfeits(seeds: range) -> Results:
    results = Results(blank_records(seeds))
    results.games["end"], results.faults = _TIMEOUT, dict.fromkeys(seeds, _FORFEIT)
    return results


def play_all(executor: Executor, backlogs: Sequence[Backlog], store: Store, report: Callable[[], None]) -> None:
    """Play entry after entry, storing each batch as it comes in. `report` is called several times a second."""
    for backlog in backlogs:
        backlog.review_trial()
    while any(backlog.left for backlog in backlogs):
        slots = executor.slots
        for backlog in backlogs:
            while executor.pending < 2 * slots and (seeds := backlog.take(slots)):
                executor.submit((backlog, seeds), play_batch, backlog.entry, seeds)
        finished = executor.collect()
        store.add((backlog.number, results) for (backlog, _), results in finished)
        for (backlog, seeds), results in finished:
            backlog.note(seeds, results)
        report()
