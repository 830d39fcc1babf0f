"""The pieces of work that a comparison gives to an executor."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from polystack.agents.base import Agent
from polystack.agents.external.processes.limits import Limits
from polystack.agents.identity import INSTALLED, Identity
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.running.driver import Results
from polystack.arena.running.executors import keep
from polystack.arena.running.series import Series
from polystack.errors import AgentError, InputError
from polystack.game.figures import UNFINISHED
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

_BATCH_SECONDS = 2.0  # after this long, a batch hands in the games that it has played
_MESSAGE_LIMIT = 4000


@dataclass(frozen=True)
class Entry:
    """One entrant at one width, and in versus against one opponent. An entry plays every seed of the plan."""

    entrant: Entrant
    rules: Rules
    limits: Limits
    run: str  # keeps a worker of a cluster from using what it loaded for an earlier run
    agent: Agent | None  # as it was loaded in this process; None in work for a cluster
    identity: Identity
    sequence: str | None = None
    games_at_once: int = 1  # that the agent needs for its full speed
    number: int = 0  # in the store, once the entry is recorded there
    opponent: "Entry | None" = None  # in versus: the entry that has the same games from the other side
    is_second: bool = False  # in a fight: whether the opponent was named first

    @property
    def own_rules(self) -> Rules:
        """With this side's speed first."""
        return self.rules.with_sides_swapped() if self.is_second else self.rules

    @property
    def name(self) -> str:
        return self.entrant.name

    @property
    def sides(self) -> list["Entry"]:
        return [self, self.opponent] if self.opponent else [self]

    @property
    def numbers(self) -> list[int]:
        return [side.number for side in self.sides]

    def for_cluster(self) -> "Entry":
        return replace(self, agent=None, opponent=self.opponent and self.opponent.for_cluster())

    @property
    def key(self) -> tuple[Any, ...]:
        return self.run, self.rules, *(side.name for side in self.sides)


Played = list[tuple[Entry, Array]]  # each entry with the records of its games


@dataclass
class _Players:
    """An entry's agents for one thread."""

    agents: list[Agent]  # by side
    own: list[Agent]  # those of them that are closed when the thread turns to another entry

    def close(self) -> None:
        for agent in self.own:
            agent.close()


def identify(entry: Entry) -> Identity | InputError:
    """The agent's identity, or why it cannot be loaded. A guest process that this starts stays for the first games."""
    agent = entry.agent
    assert agent is not None
    try:
        if agent.fork_for_worker():
            keep(entry.key, lambda: _Players([agent], [agent]))
        return agent.stored_identity()
    except (AgentError, InputError) as error:
        return InputError(str(error))


def play_batch(entry: Entry, seeds: range) -> Results:
    """Play these seeds, or as many of the first as fit into a batch's time. The result's `seconds` include start-up."""
    try:
        agent, *others = keep(entry.key, lambda: _players_of(entry)).agents
        started = time.perf_counter()
        series = Series(
            entry.rules,
            seeds,
            sequence=entry.sequence,
            opponent=others[0] if others else None,
            keeps_details=not (agent.runs_in_kernels and entry.rules.family.runs_in_kernels),
            keep_going=lambda: time.perf_counter() - started < _BATCH_SECONDS,
        )
        series.play(agent)
    except InputError as error:
        where = "" if entry.agent else " on a worker of the cluster, which needs the same files as this machine"
        raise InputError(f"cannot play {' against '.join(side.name for side in entry.sides)}{where}: {error}") from None
    return _storable(series.results, time.perf_counter() - started)


def _storable(results: Results, seconds: float) -> Results:
    """The finished games, with messages that are short and valid text."""
    finished = results.games[results.games["end"] != UNFINISHED]
    messages = {
        seed: text[:_MESSAGE_LIMIT].encode(errors="backslashreplace").decode() for seed, text in results.faults.items()
    }
    opponent = results.opponent and _storable(results.opponent, seconds)
    return Results(finished, seconds, messages, results.details, opponent)


def _players_of(entry: Entry) -> _Players:
    """An object that cannot be forked plays itself, and stays open."""
    forks = [side.agent.fork_for_worker() if side.agent else _load_on_cluster(side) for side in entry.sides]
    agents = [fork or side.agent for fork, side in zip(forks, entry.sides, strict=True)]
    return _Players(list(filter(None, agents)), list(filter(None, forks)))


def _load_on_cluster(entry: Entry) -> Agent:
    agent = entry.entrant.source.known_as(entry.identity.parts).load_isolated(entry.rules, entry.limits)
    expected = {part: digest for part, digest in entry.identity.parts.items() if not part.startswith(INSTALLED)}
    with suppress(AgentError):  # one that hangs or dies while it loads will lose its games so
        if part := agent.stored_identity().changed_part(expected):
            agent.close()
            raise InputError(f"{part} is missing, or not what it was when the comparison began")
    return agent
