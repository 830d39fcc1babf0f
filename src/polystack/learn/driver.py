"""The one training loop, for every method: resume, step, note the curve, and save now and then."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from polystack.arena.running.backends import open_executor
from polystack.arena.running.executors import Executor
from polystack.cancellation import Cancelled, check_cancelled
from polystack.errors import InputError
from polystack.files import check_writable
from polystack.learn.checkpoints import Curve
from polystack.learn.job import Saved, TrainingJob, TrainingMethod
from polystack.learn.methods.cma import CmaSearch
from polystack.text import printable

_PLAIN_TRAINING = (
    "a value is learned on random pieces, to survive or to waste little, and the curve shows that game. The agent "
    "then searches what these rules show"
)


def choose_method(job: TrainingJob, name: str = "value") -> TrainingMethod[Any]:
    """`name` is as `--method` has it."""
    family = job.rules.family
    if name == "cma":
        if not family.runs_in_kernels:
            raise InputError(
                f"--method cma does not tune agents for the {job.rules.name} rules; leave it out to learn a value"
            )
        return CmaSearch(job)
    if job.scheduler:
        raise InputError("--scheduler is for --method cma; a value is learned on the cores of one machine")
    if (rules := family.training_rules(job.rules)) != job.rules:
        logging.getLogger("polystack").warning(_PLAIN_TRAINING)
        job = replace(job, rules=rules)
    method: TrainingMethod[Any] = resolve_name(family.trainer_for(rules))(job)
    return method


def train(method: TrainingMethod[Saved]) -> Curve:
    """Train to the end, from the checkpoint if there is one, and return the learning curve.

    However this ends, the checkpoint holds the work so far.
    """
    job = method.job
    check_writable(job.out)
    path = method.checkpoint_type.path_for(job.out)
    if path.exists():
        method.state = method.checkpoint_type.read(path, job.rules)
        minutes = method.state.seconds / 60
        logging.getLogger("polystack").warning("resuming from %s, after %.1f minutes", printable(str(path)), minutes)
    else:
        method.state = method.fresh_state()
    method.check_out()
    method.begin()
    try:
        with open_executor(job.workers, job.scheduler) as executor, suppress(Cancelled):
            _step_until_done(method, executor, path)
    finally:
        method.save(path)
    check_cancelled()  # `Cancelled` also marks the end of its time; a caller's cancellation is raised again here
    method.finish(path)
    return method.state.curve


def _step_until_done(method: TrainingMethod[Any], executor: Executor, path: Path) -> None:
    job = method.job
    state = method.state
    started = time.monotonic() - state.seconds
    saved_at = state.seconds
    status = "resuming" if state.curve else "starting"

    def waiting() -> None:
        seconds = time.monotonic() - started
        job.progress(seconds, status)
        if seconds >= job.seconds and state.curve:
            state.seconds = max(state.seconds, job.seconds)
            raise Cancelled

    while not method.is_done():
        check_cancelled()
        status = method.step(executor, waiting)
        state.seconds = time.monotonic() - started
        if (score := method.curve_point()) is not None:
            state.curve.append((state.seconds, score))
        job.progress(state.seconds, status)
        if state.seconds - saved_at >= state.seconds_between_saves:
            saved_at = state.seconds
            method.save(path)
