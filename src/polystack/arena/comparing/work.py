"""The pieces of work that a comparison gives to an executor."""

import time
from contextlib import suppress
from dataclasses import dataclass

from polystack.agents.base import Agent
from polystack.agents.external.limits import Limits
from polystack.agents.identity import INSTALLED, Identity
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.running.driver import Results
from polystack.arena.running.executors import keep
from polystack.arena.running.series import Series
from polystack.errors import AgentError, InputError
from polystack.game.records import UNFINISHED
from polystack.game.rules import Rules

_BATCH_SECONDS = 2.0  # after this long, a batch hands in the games that it has played
_MESSAGE_LIMIT = 4000


@dataclass(frozen=True)
class Entry:
    """One entrant under one set of rules."""

    entrant: Entrant
    rules: Rules
    limits: Limits
    run: str  # keeps a worker of a cluster from using what it loaded for an earlier run
    agent: Agent | None  # as it was loaded in this process; None in work for a cluster
    identity: Identity
    sequence: str | None = None
    games_at_once: int = 1  # as the agent has it

    @property
    def key(self) -> tuple[str, str, Rules]:
        return self.run, self.entrant.name, self.rules


def identify(entry: Entry) -> Identity | InputError:
    """The agent's identity, or why it cannot be loaded. A guest process that this starts stays for the first games."""
    agent = entry.agent
    assert agent is not None
    try:
        return (keep(entry.key, lambda: agent) if agent.fork_for_worker() else agent).stored_identity()
    except (AgentError, InputError) as error:
        return InputError(str(error))


def play_batch(entry: Entry, seeds: range) -> Results:
    """The games of these seeds, or of the first of them. `seconds` is all the time that they took."""
    try:
        agent, started = _agent_for_this_thread(entry), time.perf_counter()
        series = Series(
            entry.rules,
            seeds,
            sequence=entry.sequence,
            keeps_details=not agent.runs_in_kernels,
            keep_going=lambda: time.perf_counter() - started < _BATCH_SECONDS,
        )
        series.play(agent)
    except InputError as error:
        where = "" if entry.agent else " on a worker of the cluster, which needs the same files as this machine"
        raise InputError(f"cannot play {entry.entrant.name}{where}: {error}") from None
    games, faults = series.results.games, series.results.faults
    storable = {seed: text[:_MESSAGE_LIMIT].encode(errors="backslashreplace").decode() for seed, text in faults.items()}
    return Results(games[games["end"] != UNFINISHED], time.perf_counter() - started, storable, series.results.details)


def _agent_for_this_thread(entry: Entry) -> Agent:
    if entry.agent is None:
        return keep(entry.key, lambda: _load_on_cluster(entry))
    fork = entry.agent.fork_for_worker()
    return entry.agent if fork is None else keep(entry.key, lambda: fork)


def _load_on_cluster(entry: Entry) -> Agent:
    agent = entry.entrant.source.load_isolated(entry.rules, entry.limits)
    expected = {part: digest for part, digest in entry.identity.parts.items() if not part.startswith(INSTALLED)}
    with suppress(AgentError):  # one that hangs or dies while it loads will lose its games so
        if part := agent.stored_identity().changed_part(expected):
            agent.close()
            raise InputError(f"{part} is missing, or not what it was when the comparison began")
    return agent
