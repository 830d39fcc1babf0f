"""Making sure that stored games are still an agent's own, where its identity cannot tell.

The identity of an agent that runs where it lies covers its code, but not the data that it may open. So before its stored
games count, it plays some of them again:

    it plays them as before                             it is unchanged
    it plays otherwise, and a file near it has changed  it has changed
    it plays otherwise, but the same way twice          it has changed, through something farther away
    it plays otherwise each time                        it moves at random, and is taken to be unchanged

It plays its first game again. If a file near it has changed, it plays up to 10, within the 2 seconds of one batch. The files
near it are the nearest 1,000 in each of its folders; see `surroundings`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.plan import SANDBOX, Plan
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.surroundings import Snapshot, changed_files, folders_of, snapshot_of, without_logs
from polystack.arena.comparing.work import Entry, play_batch
from polystack.arena.running.executors import InlineExecutor
from polystack.errors import InputError
from polystack.game.figures import ENDS, FIGURES
from polystack.text import printable

GAMES_REPLAYED = 10  # at most, after a file has changed; otherwise one

_SURROUNDINGS = "surroundings"  # the key under which a store remembers a snapshot for each entrant
_TIMEOUT = ENDS.index("timeout")

_PlayedGame = tuple[Any, bytes | None]  # its figures, and its moves if they are kept


def changed_agent(name: str, store: Store, how: str) -> InputError:
    return InputError(
        f"the agent {name} has changed since it played the games in {store.folder}: "
        f"{how}; give it another name, or choose another folder"
    )


@contextmanager
def checking_stored_games(entries: list[Entry], plan: Plan, store: Store) -> Iterator[None]:
    """Refuse an agent that has changed, and note the files around each for the next run. Games are played in the block.

    Where the stored games were not isolated, an agent that now is may miss what it could read then, so it is checked too.
    """
    entrants = list({entry.name: entry.entrant for entry in entries}.values())
    watched = [entrant for entrant in entrants if store.folder and _runs_where_it_lies(entrant, plan)]
    was_isolated = SANDBOX in store.remembered()
    remembered: dict[str, Snapshot] = store.remembered().get(_SURROUNDINGS, {})
    at_start = _snapshots(watched, entrants)
    for entrant in entrants:
        before = remembered.get(entrant.name, {})
        now = at_start.get(entrant.name, {})
        if entrant.name in at_start or (not was_isolated and entrant.source.is_sandboxed(plan.limits)):
            one_at_each_width = {entry.rules.width: entry for entry in entries if entry.name == entrant.name}
            for entry in one_at_each_width.values():
                changed = changed_files(before, now)
                _check(entry, plan, store, changed, GAMES_REPLAYED if changed else 1)
        now |= {path: None for path, mark in before.items() if mark is None}  # a log is still a log in `at_start`
    store.remember({_SURROUNDINGS: remembered | at_start})
    try:
        yield
    finally:
        at_end = _snapshots(watched, entrants)
        if at_end != at_start:
            kept = {name: without_logs(at_start[name], now) for name, now in at_end.items()}
            store.remember({_SURROUNDINGS: remembered | kept})


def _runs_where_it_lies(entrant: Entrant, plan: Plan) -> bool:
    """The user's own source file runs in a copy, but can still open a file by its full path."""
    source = entrant.source
    runs_in_a_copy = source.is_sandboxed(plan.limits) or (source.is_submission and source.is_someone_elses)
    return not (source.is_compiled or runs_in_a_copy)


def _snapshots(watched: list[Entrant], everyone: list[Entrant]) -> dict[str, Snapshot]:
    """A snapshot for each watched entrant. It leaves out entrants' own files, which identities cover, and lists of them."""
    named = [path for entrant in everyone for path in [*entrant.source.named_paths, entrant.listed_in] if path]
    covered = {path.absolute() for path in named}

    @cache
    def snapshot(folder: Path) -> Snapshot:
        return {name: mark for name, mark in snapshot_of(folder).items() if Path(name).absolute() not in covered}

    return {
        entrant.name: {name: mark for folder in folders_of(entrant.source) for name, mark in snapshot(folder).items()}
        for entrant in watched
    }


def confirm_by_playing(entry: Entry, plan: Plan, store: Store) -> None:
    """Check an agent whose stored identity tells nothing. Its entry has not been given its number yet."""
    _check(replace(entry, number=store.number_of(entry.name, entry.rules.width)), plan, store, [], GAMES_REPLAYED)


def _check(entry: Entry, plan: Plan, store: Store, changed: list[str], games: int) -> None:
    """Play the first stored games again, up to any timeout, which tells of the machine as much as of the agent.

    So does any game under a clock.
    """
    if entry.rules.pps:
        return
    stored: dict[int, _PlayedGame] = {}
    for record in store.games(entry.number, plan.seeds[:games]):
        seed = int(record["seed"])
        if record["end"] == _TIMEOUT or seed != plan.seeds.start + len(stored):
            break
        stored[seed] = (record[FIGURES].item(), store.moves(entry.number, seed))
    if not stored:
        return
    seeds = plan.seeds[: len(stored)]
    again = _play_again(entry, seeds)
    if all(_is_same_game(game, stored[seed]) for seed, game in again.items()):
        return
    if changed:
        how = f"{printable(', '.join(changed[:3]))} beside it is not the same, and it plays a stored game differently"
        raise changed_agent(entry.name, store, how)
    if _play_again(entry, seeds) == again:
        raise changed_agent(entry.name, store, "it plays a stored game differently, so it or what it reads has changed")


def _play_again(entry: Entry, seeds: range) -> dict[int, _PlayedGame]:
    """Each game that fits into one batch, but for any that ends in a timeout."""
    with InlineExecutor() as executor:
        (results,) = executor.map(partial(play_batch, entry), [seeds])
    moves = {seed: details.moves for seed, details in results.details.items()}
    records = results.games[results.games["end"] != _TIMEOUT]
    return {int(each["seed"]): (each[FIGURES].item(), moves.get(int(each["seed"]))) for each in records}


def _is_same_game(game: _PlayedGame, stored: _PlayedGame) -> bool:
    return game[0] == stored[0] and (None in (game[1], stored[1]) or game[1] == stored[1])
