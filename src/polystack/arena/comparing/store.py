"""A comparison's games in SQLite. Each batch goes in whole or not at all, and each game has one row."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self, cast

import numpy as np

from polystack.agents.usage import Usage
from polystack.arena.running.driver import GameDetails, Results
from polystack.errors import InputError
from polystack.files import make_folder
from polystack.game.figures import ENDS, FIGHT_FIGURES, FIGURES, GAME, GUIDELINE_FIGURES
from polystack.game.scoring import Scoring
from polystack.kernels.core.layout import Array
from polystack.ledger import Ledger
from polystack.locks import try_to_lock

FILE_NAME = "results.sqlite"

FORMAT = 4  # 2 added the options of the rules and sequences, 3 the guideline game, and 4 the sandbox, tetrio and nes

_APPLICATION = int.from_bytes(b"plys")
_END_NAMES = " ".join(f"WHEN {number} THEN '{name}'" for number, name in enumerate(ENDS))
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE entries (id INTEGER PRIMARY KEY, agent TEXT, width INTEGER, fingerprint TEXT, UNIQUE (agent, width));
CREATE TABLE games (
    entry INTEGER, seed INTEGER, pieces INTEGER, lines INTEGER, height INTEGER, cells INTEGER, holes INTEGER,
    ending INTEGER, PRIMARY KEY (entry, seed)
) WITHOUT ROWID;
CREATE TABLE faults (entry INTEGER, seed INTEGER, message TEXT, PRIMARY KEY (entry, seed));
CREATE VIEW results AS
    SELECT agent, width, seed, pieces, lines, height, cells, holes, CASE ending {_END_NAMES} END AS ending, message
    FROM games JOIN entries ON id = games.entry LEFT JOIN faults USING (entry, seed);
COMMIT;
"""
# A store of an older format may lack these. `remembered` holds what can change from run to run, unlike the settings.
# `clears` and `attacks` have rows only where the score is neither the lines nor the height. A win is 2 half points.
# `fights` has rows only for fights, `locks` only for those under a clock, and `points` only for nes games that scored.
_LATER_TABLES = """
CREATE TABLE IF NOT EXISTS details (
    entry INTEGER, seed INTEGER, cpu_seconds REAL, memory_mb REAL, remark TEXT, moves BLOB, dialogue TEXT,
    PRIMARY KEY (entry, seed)
);
CREATE TABLE IF NOT EXISTS remembered (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS clears (
    entry INTEGER, seed INTEGER, one INTEGER, two INTEGER, three INTEGER, four INTEGER, five INTEGER,
    PRIMARY KEY (entry, seed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS attacks (
    entry INTEGER, seed INTEGER, attack INTEGER, half_points INTEGER, PRIMARY KEY (entry, seed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fights (
    entry INTEGER, seed INTEGER, garbage_cleared INTEGER, frames INTEGER, PRIMARY KEY (entry, seed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS points (
    entry INTEGER, seed INTEGER, points INTEGER, at_level_19 INTEGER, at_level_29 INTEGER, at_level_39 INTEGER,
    PRIMARY KEY (entry, seed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS locks (entry INTEGER, seed INTEGER, frames BLOB, PRIMARY KEY (entry, seed));
"""
_ENTER = """
INSERT INTO entries (agent, width, fingerprint) VALUES (?, ?, ?)
ON CONFLICT (agent, width) DO UPDATE SET fingerprint = excluded.fingerprint
"""
_FRAME = "<i8"  # in `locks`
_OF_SEEDS = "WHERE entry = ? AND seed BETWEEN ? AND ?"


class Store:
    """The results in a folder, which one run at a time may hold; or in memory, for a folder of None.

    An entry is one agent at one width. In versus, the games belong to further entries: one agent against another.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        with ExitStack() as opened, self._explaining():
            if folder:
                make_folder(folder)
                opened.enter_context(closing(_lock(folder)))
            self._db = opened.enter_context(closing(sqlite3.connect(folder / FILE_NAME if folder else ":memory:")))
            self._check_format()
            self.ledger = Ledger(self._db, folder)  # of the files beside the store
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turn the database's errors into an `InputError` with advice."""
        try:
            yield
        except (sqlite3.Error, json.JSONDecodeError) as error:
            path = (self.folder or Path()) / FILE_NAME
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                advice = "Is the disk full? The stored games are safe, and the same command resumes"
            elif code == sqlite3.SQLITE_BUSY:
                advice = "Close the program that holds it, and the same command resumes"
            elif code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                advice = "Is the folder read-only, or the disk full?"
            else:
                advice = "It is damaged, or it is not a result store"
            raise InputError(f"cannot use {path}: {error}. {advice}") from None

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._explaining():
            return self._db.execute(query, values).fetchall()

    def _read_named(self, table: str) -> dict[str, Any]:
        with self._explaining():
            return {name: json.loads(text) for name, text in self._db.execute(f"SELECT name, json FROM {table}")}

    def _write_named(self, table: str, values: dict[str, Any]) -> None:
        rows = [(name, json.dumps(value)) for name, value in values.items()]
        self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", rows)

    def _check_format(self) -> None:
        application, version, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables:
            self._db.executescript(_SCHEMA)
        elif application != _APPLICATION:
            raise InputError(f"the {FILE_NAME} in {self.folder} is not a result store of polystack")
        elif version > FORMAT:
            raise InputError(f"the results in {self.folder} have format {version}, which needs a newer polystack")
        self._db.executescript(_LATER_TABLES)

    def forget_if_unplayed(self) -> None:
        """A run that stored no game binds the folder to nothing."""
        with self._explaining(), self._db:
            if not self._rows("SELECT 1 FROM games LIMIT 1"):
                for table in ("settings", "entries", "remembered"):
                    self._db.execute(f"DELETE FROM {table}")

    def predates_ledger(self) -> bool:
        """Whether it was last used in one of the formats 1 to 3, which kept no note of the files beside it."""
        return bool(self.settings()) and not (self.remembered() or self.ledger.paths())

    def settings(self) -> dict[str, Any]:
        return self._read_named("settings")

    def remembered(self) -> dict[str, Any]:
        return self._read_named("remembered")

    def remember(self, values: dict[str, Any]) -> None:
        with self._explaining(), self._db:
            self._write_named("remembered", values)

    def widths(self) -> list[int]:
        return [width for (width,) in self._rows("SELECT DISTINCT width FROM entries ORDER BY width")]

    def identity(self, agent: str, width: int | None = None) -> dict[str, str] | None:
        """The agent's stored identity at this width, or at any if no width is given."""
        rows = self._rows(
            "SELECT fingerprint FROM entries WHERE agent = ? AND width = coalesce(?, width)", agent, width
        )
        with self._explaining():
            return json.loads(rows[0][0]) if rows else None

    def begin(
        self, settings: dict[str, Any], entries: Iterable[tuple[str, int, dict[str, str]]], scoring: Scoring
    ) -> list[int]:
        """Record the settings and each (agent, width, identity). Return the entries' numbers."""
        self._keeps_counts = scoring.name not in ("lines", "height")
        with self._explaining(), self._db:
            self._write_named("settings", settings)
            self._db.execute(f"PRAGMA user_version = {FORMAT}")
            return [self._enter(*entry) for entry in entries]

    def enter_pairs(self, pairs: Iterable[tuple[str, str]], width: int) -> dict[tuple[str, str], int]:
        """Record an entry for each (agent, opponent), and return their numbers. No agent's own name has a line break."""
        with self._explaining(), self._db:
            return {(agent, other): self._enter(f"{agent}\nagainst {other}", width, {}) for agent, other in pairs}

    def _enter(self, agent: str, width: int, identity: dict[str, str]) -> int:
        self._db.execute(_ENTER, (agent, width, json.dumps(identity)))
        return self.number_of(agent, width)

    def set_aside(self, agents: Mapping[str, int], remembered: dict[str, Any]) -> None:
        """Free these agents' names for changed programs. Each one's games stay, under its name and its given number."""
        rows = [(f"{agent}\nreplaced {number}", agent) for agent, number in agents.items()]
        with self._explaining(), self._db:
            self._db.executemany("UPDATE entries SET agent = ? WHERE agent = ?", rows)
            self._write_named("remembered", remembered)

    def number_of(self, agent: str, width: int) -> int:
        """The number of an entry that has been recorded."""
        return int(self._rows("SELECT id FROM entries WHERE agent = ? AND width = ?", agent, width)[0][0])

    def add(self, batches: Iterable[tuple[int, Results]]) -> None:
        with self._explaining(), self._db:
            for entry, results in batches:
                insert = f"INSERT INTO games VALUES ({entry:d}, ?, ?, ?, ?, ?, ?, ?)"
                self._db.executemany(insert, results.games[FIGURES].tolist())
                if self._keeps_counts:
                    attacks = results.games[["seed", *GUIDELINE_FIGURES]].tolist()
                    self._db.executemany(f"INSERT INTO attacks VALUES ({entry:d}, ?, ?, ?)", attacks)
                    clears = np.column_stack([results.games["seed"], results.games["clears"]]).tolist()
                    self._db.executemany(f"INSERT INTO clears VALUES ({entry:d}, ?, ?, ?, ?, ?, ?)", clears)
                self._db.executemany(f"INSERT INTO faults VALUES ({entry:d}, ?, ?)", results.faults.items())
                fights = results.games[results.games["frames"] > 0][["seed", *FIGHT_FIGURES]].tolist()
                self._db.executemany(f"INSERT INTO fights VALUES ({entry:d}, ?, ?, ?)", fights)
                scored = results.games[results.games["points"] > 0]
                points = np.column_stack([scored["seed"], scored["points"], scored["milestones"]]).tolist()
                self._db.executemany(f"INSERT INTO points VALUES ({entry:d}, ?, ?, ?, ?, ?)", points)
                self._add_details(entry, results.details)

    def _add_details(self, entry: int, details: Mapping[int, GameDetails]) -> None:
        for seed, (usage, remark, moves, dialogue, lock_frames) in details.items():
            row = entry, seed, *(usage or (None, None)), remark, moves, dialogue
            self._db.execute("INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            if lock_frames:
                frames = np.array(lock_frames, _FRAME).tobytes()
                self._db.execute("INSERT OR REPLACE INTO locks VALUES (?, ?, ?)", (entry, seed, frames))

    def forget_faults(self, sides: list[int], seeds: range) -> None:
        """Delete the games in which the first side had a fault, from both sides, so that they are played again."""
        faulted = f"WHERE entry IN (?, ?) AND seed IN (SELECT seed FROM faults {_OF_SEEDS})"
        with self._explaining(), self._db:
            for table in ("games", "clears", "attacks", "fights", "points", "locks", "details", "faults"):
                self._db.execute(f"DELETE FROM {table} {faulted}", (sides[0], sides[-1], sides[0], seeds[0], seeds[-1]))

    def missing(self, entry: int, seeds: range) -> list[range]:
        """The stretches of these seeds that have no game yet."""
        with self._explaining():
            rows = self._db.execute(f"SELECT seed FROM games {_OF_SEEDS} ORDER BY seed", (entry, seeds[0], seeds[-1]))
            played = np.fromiter((seed - seeds.start for (seed,) in rows), np.int64)
        fences = np.concatenate([[-1], played, [len(seeds)]])
        return [seeds[int(fences[gap]) + 1 : int(fences[gap + 1])] for gap in np.flatnonzero(np.diff(fences) > 1)]

    def games(self, entry: int, seeds: range) -> Array:
        """Records of `figures.GAME`, in the order of the seeds. See `_LATER_TABLES` for which fields may be 0."""
        select = f"SELECT seed, pieces, lines, height, cells, holes, ending FROM games {_OF_SEEDS} ORDER BY seed"
        chosen = entry, seeds[0], seeds[-1]
        with self._explaining():
            figures = np.fromiter(self._db.execute(select, chosen), [(name, np.int64) for name in FIGURES])
            clears, attacks, fights, points = (
                np.array(self._db.execute(f"SELECT * FROM {table} {_OF_SEEDS}", chosen).fetchall(), np.int64)
                for table in ("clears", "attacks", "fights", "points")
            )
        games = np.zeros(len(figures), GAME)
        games[FIGURES] = figures
        if len(clears):
            games["clears"][np.searchsorted(games["seed"], clears[:, 1])] = clears[:, 2:]
        if len(points):
            games["milestones"][np.searchsorted(games["seed"], points[:, 1])] = points[:, 3:]
        for rows, names in (attacks, GUIDELINE_FIGURES), (fights, FIGHT_FIGURES), (points, ["points"]):
            for column, name in enumerate(names if len(rows) else [], 2):
                games[name][np.searchsorted(games["seed"], rows[:, 1])] = rows[:, column]
        return games

    def first_faults(self, entry: int, seeds: range) -> list[tuple[int, str, str]]:
        """The (seed, verdict, message) of the first game with each verdict."""
        select = f"SELECT min(seed), ending, message FROM faults JOIN games USING (entry, seed) {_OF_SEEDS}"
        rows = self._rows(f"{select} GROUP BY ending", entry, seeds[0], seeds[-1])
        return [(seed, ENDS[end], message) for seed, end, message in rows]

    def usage(self, entry: int, seeds: range) -> Usage | None:
        """The mean CPU time of a game, and the most memory."""
        select = f"SELECT avg(cpu_seconds), max(memory_mb) FROM details {_OF_SEEDS}"
        [(seconds, memory)] = self._rows(select, entry, seeds[0], seeds[-1])
        return None if seconds is None else Usage(seconds, memory)

    def moves(self, entry: int, seed: int) -> bytes | None:
        """The game's actions, each as the family's `stored_action`."""
        return cast(bytes | None, self.first_detail("moves", entry, range(seed, seed + 1)))

    def lock_frames(self, entry: int, seed: int) -> list[int]:
        """The frame of each of those moves, if they were made under a clock."""
        rows = self._rows("SELECT frames FROM locks WHERE entry = ? AND seed = ?", entry, seed)
        return np.frombuffer(rows[0][0], _FRAME).tolist() if rows else []

    def first_detail(self, column: Literal["remark", "moves", "dialogue"], entry: int, seeds: range) -> Any:
        """That field of `GameDetails` from the first of these games that has it, or None."""
        select = f"SELECT {column} FROM details {_OF_SEEDS} AND {column} IS NOT NULL ORDER BY seed LIMIT 1"
        rows = self._rows(select, entry, seeds[0], seeds[-1])
        return rows[0][0] if rows else None


def holds_store(folder: Path | None) -> bool:
    return folder is not None and os.path.exists(folder / FILE_NAME)  # noqa: PTH110 (`Path` raises on a long name)


def _lock(folder: Path) -> sqlite3.Connection:
    if lock := try_to_lock(folder / ".lock"):
        return lock
    if _has_locks(folder):
        raise InputError(f"another comparison is running in {folder}; wait for it, or choose another folder")
    raise InputError(
        f"the file system of {folder} cannot lock files, as on some network shares; choose a folder on a local disk"
    )


def _has_locks(folder: Path) -> bool:
    """SQLite reports a missing lock service as a lock that is taken. No one can be holding a file that is new."""
    probe = folder / f".lock-{secrets.token_hex(4)}"
    try:
        lock = try_to_lock(probe)
        if lock:
            lock.close()
        return lock is not None
    finally:
        with suppress(OSError):
            probe.unlink()
