"""What every trainer is given, and the checkpoint from which it resumes."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polystack.agents.learned.model import Model
from polystack.agents.learned.model_file import read_archive, write_model
from polystack.errors import InputError
from polystack.files import parse_json
from polystack.game.rules import Rules
from polystack.kernels.layout import Array, aligned_copy

CHECKPOINT_SECONDS = 15.0

Curve = list[tuple[float, float]]  # (seconds trained, score)


@dataclass(frozen=True)
class Job:
    rules: Rules
    out: Path
    seconds: float
    seed: int = 0
    workers: int = 1
    moves: int | None = None  # a budget in place of the seconds; with one worker, the result is then repeatable
    progress: Callable[[float, str], None] = lambda seconds, status: None

    @property
    def checkpoint(self) -> Path:
        return self.out.with_name(self.out.name + ".checkpoint")


class Outcome(NamedTuple):
    model: Model
    curve: Curve
    score_name: str


@dataclass
class Checkpoint:
    """A model whose table is still in single precision, and how far its training has come."""

    model: Model
    visits: Array  # for each row of a net's table
    seconds: float = 0.0
    rounds: int = 0
    curve: Curve = field(default_factory=list)

    def save(self, job: Job) -> None:
        state = json.dumps([self.seconds, self.rounds, self.curve]).encode()
        arrays = {"learning.bin": self.model.table, "visits.bin": self.visits}
        extras = {name: array.astype("<f4").tobytes() for name, array in arrays.items()}
        write_model(job.checkpoint, self.model.quantised(), {"state.json": state, **extras})


def resumed(job: Job) -> Checkpoint | None:
    """The job's checkpoint, if there is one."""
    if not job.checkpoint.exists():
        return None
    try:
        model, members = read_archive(job.checkpoint, job.rules)
        table, visits = (
            np.frombuffer(members[name], "<f4").astype(np.float32) for name in ("learning.bin", "visits.bin")
        )
        seconds, rounds, curve = parse_json(members["state.json"].decode())
        model = replace(model, table=aligned_copy(table.reshape(model.table.shape)))
        visits = visits.reshape(0 if model.is_exact else len(model.table))
        return Checkpoint(model, visits, float(seconds), int(rounds), [(float(x), float(y)) for x, y in curve])
    except (InputError, KeyError, TypeError, ValueError) as error:
        cause = error if isinstance(error, InputError) else f"{job.checkpoint} is damaged"
        raise InputError(f"cannot resume: {cause}. Delete it, or choose another --out") from None
