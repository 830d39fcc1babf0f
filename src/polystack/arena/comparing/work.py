"""The pieces of work that a comparison gives to an executor."""

import copy
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polystack.agents.base import Agent, CompiledAgent
from polystack.agents.builtin import BUILT_IN
from polystack.agents.limits import Limits
from polystack.agents.loading import PROGRAM_PREFIX, load_agent
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.executors import Slot
from polystack.arena.fingerprints import INSTALLED, Fingerprint, changed_part, of_object
from polystack.arena.hosting.host import Host
from polystack.arena.runner import ENDS, Results, blank_results, play_seeds
from polystack.errors import AgentError, InputError
from polystack.game.rules import Rules

_BATCH_SECONDS = 2.0  # after this long, a hosted agent hands in what it has played
_MESSAGE_LIMIT = 4000


@dataclass(frozen=True)
class Job:
    """One entrant under one set of rules."""

    entrant: Entrant
    rules: Rules
    limits: Limits
    run: str  # keeps a worker of a cluster from using what it loaded for an earlier run
    hosted: bool
    fingerprint: Fingerprint = field(default_factory=dict)
    agent: Agent | None = None  # already loaded, for work in this process
    remote: bool = False


def needs_host(entrant: Entrant) -> bool:
    """Whether it names a program or Python code, and not a built-in agent or a file of numbers."""
    spec = entrant.spec
    if not isinstance(spec, str) or ":" not in spec:
        return False
    return spec.startswith(PROGRAM_PREFIX) or not os.path.exists(Path(entrant.folder, spec))  # noqa: PTH110


def _folder(entrant: Entrant) -> str:
    """A worker on a machine that lacks the entrant's folder looks in its own."""
    return entrant.folder if Path(entrant.folder).is_dir() else str(Path.cwd())


def load_here(entrant: Entrant, rules: Rules) -> Agent:
    spec: Any = entrant.spec
    if isinstance(spec, Agent) and spec.rules.replace(max_pieces=rules.max_pieces) == rules:
        spec = spec.fork() if isinstance(spec, CompiledAgent) else copy.copy(spec)
        spec.rules = rules  # the cap is the comparison's business
    elif isinstance(spec, str) and spec not in BUILT_IN and _folder(entrant) != str(Path.cwd()):
        spec = str(Path(_folder(entrant), spec))
    return load_agent(spec, rules)


def _host(slot: Slot, job: Job) -> Host:
    spec, folder = job.entrant.spec, _folder(job.entrant)
    # Each Python agent gets a clean interpreter, since two students may both have a `helpers.py`.
    key = (job.run, folder) if spec.startswith(PROGRAM_PREFIX) else (job.run, folder, spec, job.rules)
    return slot.keep(key, lambda: Host(folder, slot.check))


def inspect_hosted(slot: Slot, job: Job) -> Fingerprint | str:
    """The agent's fingerprint, or why it cannot be loaded."""
    try:
        return _host(slot, job).load(job.entrant.spec, job.rules, job.limits)
    except InputError as error:
        return str(error)
    except AgentError as error:
        return f"while it was loading, {error}"


def play_batch(slot: Slot, job: Job, seeds: range) -> Results:
    """The games of these seeds, or of the first of them."""
    try:
        results = _play_hosted(slot, job, seeds) if job.hosted else play_seeds(_agent(slot, job), seeds, slot.check)
    except InputError as error:
        where = " on a worker of the cluster, which needs the same files as this machine" * job.remote
        raise InputError(f"cannot play {job.entrant.name}{where}: {error}") from None
    for seed, message in results.faults.items():
        results.faults[seed] = message[:_MESSAGE_LIMIT].encode(errors="backslashreplace").decode()
    return results


def _agent(slot: Slot, job: Job) -> Agent:
    if job.agent is not None and not isinstance(job.agent, CompiledAgent):
        return job.agent

    def build() -> Agent:
        if isinstance(job.agent, CompiledAgent):
            return job.agent.fork()
        agent = load_here(job.entrant, job.rules)
        _check_same(job, of_object(agent))
        return agent

    return slot.keep((job.run, job.entrant.name, job.rules), build)


def _check_same(job: Job, found: Fingerprint) -> None:
    expected = {part: digest for part, digest in job.fingerprint.items() if not part.startswith(INSTALLED)}
    if part := changed_part(expected, found):
        raise InputError(f"{part} is missing, or not what it was when the comparison began")


def _play_hosted(slot: Slot, job: Job, seeds: range) -> Results:
    host, results, started = _host(slot, job), blank_results(seeds), time.perf_counter()
    for index, seed in enumerate(seeds):
        slot.check()
        try:
            found = host.load(job.entrant.spec, job.rules, job.limits)
        except AgentError as error:
            results.games["end"][index], fault = ENDS.index(error.verdict), str(error)
            results.faults[seed] = f"while it was loading, {fault}"
        else:
            if job.remote or not job.entrant.spec.startswith(PROGRAM_PREFIX):  # a program may write to its arguments
                _check_same(job, found)
            results.games[index], complaint = host.play(seed)
            if complaint is not None:
                results.faults[seed] = complaint
        results.seconds = time.perf_counter() - started
        if results.seconds > _BATCH_SECONDS:
            results.games = results.games[: index + 1]
            break
    return results
