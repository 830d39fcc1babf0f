"""Tuning a linear agent's weights with CMA-ES.

Each generation's candidates get the same pieces and the same number of moves. Where rows clear, a candidate's merit is
its moves for each death. Good agents hardly ever die on a tall board, so the ceiling comes down until they do, and
goes back up as the generations' budget of moves grows.
"""

import json
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cmaes import CMA

from polystack.agents.greedy import TRAINING_SEEDS
from polystack.agents.linear import LinearAgent
from polystack.agents.weights_file import write_weights
from polystack.arena.executors import Executor, Slot, open_executor
from polystack.arena.runner import ENDS, play_seeds
from polystack.errors import InputError
from polystack.files import check_format, check_writable, parse_json, read_text, write_text
from polystack.game.rules import MIN_HEIGHT, Rules, rules_to_json, whole_number
from polystack.kernels.layout import Array

FORMAT = 1

_POPULATION = 32
_FIRST_MOVES, _GROWTH, _MOST_MOVES = 4000, 1.07, 10_000_000  # for each candidate, by generation
_FEW_DEATHS, _MANY_DEATHS = 25, 150  # of the median candidate
_LONGEST_TOWER = 10_000
_PROBE_MOVES = 200_000
_SAVE_SECONDS = 1.0
_STATE = ("mean", "sigma", "C", "p_sigma", "pc", "g")  # what `CMA` learns, each in a member of that name with a `_`


class Trial(NamedTuple):
    weights: dict[str, float]
    rules: Rules
    first_seed: int
    moves: int


class Tally(NamedTuple):
    games: int
    moves: int
    deaths: int
    lines: int
    heights: int


@dataclass
class Checkpoint:
    rules: dict[str, Any]
    seed: int
    height: int | None  # of the board that the candidates play on
    seconds: float = 0.0
    curve: list[tuple[float, float]] = field(default_factory=list)
    optimiser: dict[str, Any] = field(default_factory=dict)


class _TimeUpError(Exception):
    pass


def checkpoint_path(out: Path) -> Path:
    return out.with_name(out.name + ".cma.json")


def tune(
    rules: Rules,
    out: Path,
    minutes: float,
    seed: int,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, str], None] = lambda seconds, status: None,
) -> list[tuple[float, float]]:
    """Tune until `minutes` have been spent in all, keeping the weights so far in `out` and a checkpoint beside it.

    A run that finds a checkpoint goes on from it, with its seed. Returns (seconds, score) for each generation: the
    tower's mean height, or else the mean lines under `rules`, which levels off once 200,000 moves show no death.
    """
    if not 0 < minutes < math.inf:
        raise InputError(f"minutes must be a number above 0, not {minutes}")
    check_writable(out)
    saved, optimiser = _resume(checkpoint_path(out), rules, seed)
    status, kept = "resuming" if saved.curve else "starting", -math.inf
    _play(Slot(), Trial({}, rules, TRAINING_SEEDS, 1))  # compiles, off the clock
    with open_executor(workers, scheduler) as executor, suppress(_TimeUpError):
        started = time.monotonic() - saved.seconds

        def tick() -> None:
            seconds = time.monotonic() - started
            progress(seconds, status)
            if seconds >= 60 * minutes and saved.curve:
                saved.seconds = max(saved.seconds, 60 * minutes)
                raise _TimeUpError

        try:
            while True:
                tick()
                score, status = _generation(optimiser, saved, rules, executor, tick)
                saved.seconds = time.monotonic() - started
                saved.optimiser = {name: np.asarray(getattr(optimiser, f"_{name}")).tolist() for name in _STATE}
                saved.curve.append((saved.seconds, score))
                if saved.seconds - kept >= _SAVE_SECONDS:
                    _save(saved, rules, out)
                    kept = saved.seconds
        finally:
            if saved.curve:
                _save(saved, rules, out)
    return saved.curve


def _generation(
    optimiser: CMA, saved: Checkpoint, rules: Rules, executor: Executor, tick: Callable[[], None]
) -> tuple[float, str]:
    """One step of the search. Returns the score of the weights that it began with, and a line of status."""
    number = optimiser.generation
    dice = np.random.default_rng([saved.seed, number])
    optimiser.reseed_rng(int(dice.integers(2**32)))
    first_seed = TRAINING_SEEDS + int(dice.integers(2**61))
    moves = int(min(_FIRST_MOVES * _GROWTH ** min(number, 1000), _MOST_MOVES))
    points = [optimiser.ask() for _ in range(optimiser.population_size)]
    trials = [Trial(_weights(point, rules), rules.replace(height=saved.height), first_seed, moves) for point in points]
    probe_trial = Trial(_weights(optimiser.mean, rules), rules, first_seed, min(8 * moves, _PROBE_MOVES))
    probe, *tallies = executor.map(_play, [probe_trial, *trials], tick)
    optimiser.tell([(point, _loss(tally, rules)) for point, tally in zip(points, tallies, strict=True)])
    _rescale(optimiser)
    if not rules.clears:
        height = probe.heights / probe.games
        return height, f"generation {number + 1}: height {height:,.1f} after {probe.moves // probe.games:,} pieces"
    lines = probe.lines / max(probe.deaths, 1)
    status = f"generation {number + 1}: {'about' if probe.deaths else 'over'} {lines:,.0f} lines"
    if saved.height != rules.height:
        life = float(np.median([tally.lines / max(tally.deaths, 1) for tally in tallies]))
        status += f", {life:,.0f} on {rules.width} x {saved.height}"
    saved.height = _next_height(saved.height or 0, rules, float(np.median([tally.deaths for tally in tallies])))
    return lines, status


def _weights(point: Array, rules: Rules) -> dict[str, float]:
    """Only the direction matters, so the largest weight is made 1 or -1."""
    return dict(zip(rules.features, (point / (np.abs(point).max() or 1)).round(6).tolist(), strict=True))


def _rescale(optimiser: CMA) -> None:
    """Nothing holds the search to a scale, so in a long run it would drift out of the range of floats."""
    size, spread = float(np.linalg.norm(optimiser.mean)), float(np.trace(optimiser._C)) / optimiser.dim
    optimiser._mean, optimiser._sigma = optimiser.mean / size, optimiser._sigma * math.sqrt(spread) / size
    optimiser._C, optimiser._pc = optimiser._C / spread, optimiser._pc / math.sqrt(spread)


def _loss(tally: Tally, rules: Rules) -> float:
    return (tally.deaths + 0.5) / tally.moves if rules.clears else tally.heights / tally.games


def _next_height(height: int, rules: Rules, deaths: float) -> int:
    lowest = max(MIN_HEIGHT, *(shape.height for piece in rules.pieces for shape in piece.shapes))
    if deaths < _FEW_DEATHS and height > lowest:
        return max(lowest, height - 1 if deaths else height * 3 // 4)
    return min(height + (deaths > _MANY_DEATHS), rules.height or 0)


def _play(slot: Slot, trial: Trial) -> Tally:
    """Play games on successive seeds until about that many moves are made."""
    agent = LinearAgent("candidate", trial.rules, trial.weights)
    tally, length = Tally(0, 0, 0, 0, 0), min(trial.rules.max_pieces or 1, _LONGEST_TOWER)
    while (left := trial.moves - tally.moves) > 0:
        if trial.rules.clears:
            count = max(1, min(2 * tally.games, left * tally.games // (2 * tally.moves or 1)))
            agent.rules = trial.rules.replace(max_pieces=left)
        else:
            count, agent.rules = math.ceil(left / length), trial.rules.replace(max_pieces=length)
        first = trial.first_seed + tally.games
        games = play_seeds(agent, range(first, first + count), slot.check).games
        deaths = games["end"] == ENDS.index("overflow")
        sums = [count, *(int(column.sum()) for column in (games["pieces"], deaths, games["lines"], games["height"]))]
        tally = Tally(*(before + more for before, more in zip(tally, sums, strict=True)))
    return tally


def _save(saved: Checkpoint, rules: Rules, out: Path) -> None:
    weights = _weights(np.array(saved.optimiser["mean"]), rules)
    write_weights(out, weights, method="cma", rules=saved.rules, seed=saved.seed, generations=saved.optimiser["g"])
    write_text(checkpoint_path(out), json.dumps({"format": FORMAT, **asdict(saved)}) + "\n")


def _resume(path: Path, rules: Rules, seed: int) -> tuple[Checkpoint, CMA]:
    optimiser = CMA(np.zeros(len(rules.features)), 1.0, population_size=_POPULATION)
    if not path.exists():
        return Checkpoint(rules_to_json(rules), seed, rules.height), optimiser
    text = read_text(path, "checkpoint", 1 << 26)
    try:
        saved = _restore(parse_json(text), rules, optimiser)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        reason = error if isinstance(error, InputError) else "it is damaged"
        raise InputError(f"cannot resume from {path}: {reason}. Delete it, or train to another file") from None
    logging.getLogger("polystack").warning(
        "resuming from %s, after %.1f minutes with seed %d", path, saved.seconds / 60, saved.seed
    )
    return saved, optimiser


def _restore(data: Any, rules: Rules, optimiser: CMA) -> Checkpoint:
    check_format(data.pop("format"), FORMAT)
    saved = Checkpoint(**data)
    if saved.rules != rules_to_json(rules):
        raise InputError(f"it was made for other rules, {json.dumps(saved.rules):.200}")
    rules.replace(height=saved.height)  # checks it
    saved.seed, saved.seconds = whole_number("the seed", saved.seed, 0, 2**63), float(saved.seconds)
    saved.curve = [(float(seconds), float(score)) for seconds, score in saved.curve]
    for name in _STATE:
        fresh, value = getattr(optimiser, f"_{name}"), np.array(saved.optimiser[name], np.float64)
        if value.shape != np.shape(fresh) or not np.isfinite(value).all():
            raise ValueError(name)
        setattr(optimiser, f"_{name}", value if value.ndim else type(fresh)(value))
    if not (optimiser._sigma > 0 and optimiser.generation > 0 and 0 <= saved.seconds < math.inf):
        raise ValueError("sigma")
    return saved
