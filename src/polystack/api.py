"""The library's way to load agents and play games. `polystack` itself exports these names."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np

from polystack.agents import loading
from polystack.agents.base import Agent
from polystack.agents.loading import AgentSpec
from polystack.arena.executors import MAX_WORKERS
from polystack.arena.runner import ENDS, Results, play_game, play_seeds
from polystack.errors import InputError
from polystack.game.game import Game, choose_seed
from polystack.game.rules import Rules, whole_number
from polystack.kernels.layout import Array

MAX_GAMES = 10**7


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """What `play` found. Each array has an entry for each game."""

    seeds: Array
    pieces: Array
    lines: Array
    height: Array
    holes: Array  # the tower's waste
    end: Array  # "overflow", "limit", "illegal", "malformed", "timeout" or "crash"
    faults: dict[int, str]  # by seed: what the agent did wrong
    pieces_per_second: float  # playing time only, without start-up

    def __len__(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        ends = ", ".join(
            f"{count:,} {end}" for end, count in zip(*np.unique(self.end, return_counts=True), strict=True)
        )
        means = ", ".join(f"{name} {getattr(self, name).mean():,.1f}" for name in ("pieces", "lines", "height"))
        return f"<Outcome from seed {self.seeds[0]}: {ends}; mean {means}>"


def load_agent(agent: AgentSpec = "best", rules: Rules | str = "classic") -> Agent:
    """An agent for these rules. Use it in a `with` block, or call `close`, if it may be a program.

    `agent` is a built-in name, a model or weights file, "module:callable", "file.py:callable", "cmd:COMMAND",
    a function `(board, piece) -> (column, degrees)`, or a `scorer`.
    """
    return loading.load_agent(agent, rules if isinstance(rules, Rules) else Rules(rules))


def play(
    agent: AgentSpec = "best",
    rules: Rules | str | Game | None = None,
    *,
    games: int = 1,
    seed: int | None = None,
    max_pieces: int | None = None,
    workers: int = 1,
) -> Outcome:
    """Play a game for each of the seeds `seed`, `seed + 1`, ... or, given a `Game`, play that one on to its end.

    `agent` is an `Agent`, or what `load_agent` takes. The rules default to the `Agent`'s own, or else "classic".
    Strong agents all but never lose on a large board, so give those `max_pieces`. An agent's fault ends only its
    game, and is kept in `Outcome.faults`, but a scorer's stops a run of seeds with an `AgentError`. Only built-in
    agents, weights, models and scorers use several `workers`.
    """
    if isinstance(rules, Game):
        if (games, seed, max_pieces) != (1, None, None):
            raise InputError("a Game has its own seed and rules, so games, seed and max_pieces do not go with it")
        chosen, run = rules.rules, partial(play_game, game=rules)
    else:
        chosen = _choose_rules(agent, rules, max_pieces)
        count, threads = whole_number("games", games, 1, MAX_GAMES), whole_number("workers", workers, 1, MAX_WORKERS)
        first = choose_seed(seed, count)
        run = partial(play_seeds, seeds=range(first, first + count), threads=threads)
    player = load_agent(agent, chosen)
    before = rules.board.pieces if isinstance(rules, Game) else 0
    with nullcontext() if player is agent else player:
        return _outcome(run(player), before)


def _choose_rules(agent: AgentSpec, rules: Rules | str | None, max_pieces: int | None) -> Rules:
    if rules is None:
        rules = agent.rules if isinstance(agent, Agent) else "classic"
    chosen = rules if isinstance(rules, Rules) else Rules(rules)
    return chosen if max_pieces is None else chosen.replace(max_pieces=max_pieces)


def _outcome(results: Results, placed_before: int) -> Outcome:
    games = results.games
    if results.faults:
        seed, fault = next(iter(results.faults.items()))
        logging.getLogger("polystack").warning(
            "The agent was at fault in %d of %d games. Seed %d: %s", len(results.faults), len(games), seed, fault
        )
    placed = int(games["pieces"].sum()) - placed_before
    return Outcome(
        seeds=games["seed"],
        pieces=games["pieces"],
        lines=games["lines"],
        height=games["height"],
        holes=games["holes"],
        end=np.array(ENDS)[games["end"]],
        faults=results.faults,
        pieces_per_second=placed / results.seconds if results.seconds else 0.0,
    )
