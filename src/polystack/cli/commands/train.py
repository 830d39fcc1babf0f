"""`polystack train`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.cli import options
from polystack.cli.rule_options import RuleOptions, takes_rules
from polystack.cli.timed import budget_seconds, clock_bar, interval_json, interval_text
from polystack.errors import InputError
from polystack.text import printable

if TYPE_CHECKING:
    from polystack.learn.trial import Trial


class MethodName(StrEnum):
    VALUE = "value"
    CMA = "cma"


@takes_rules("classic")
def train(
    *,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the agent goes. Play it with --agent FILE.")],
    minutes: Annotated[
        float, typer.Option(metavar="N", help="Training time in all, that before an interruption included.")
    ] = 5.0,
    method: Annotated[
        MethodName,
        typer.Option(
            metavar="value|cma", help="value: solve or learn the value of boards. cma: tune weights, or your own agent."
        ),
    ] = MethodName.VALUE,
    agent: Annotated[
        str | None,
        typer.Option(
            "--agent",
            metavar="AGENT",
            help="For cma: a Python function with parameters, or a cmd: with the numbers to tune in braces.",
        ),
    ] = None,
    rules: RuleOptions,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, for cma.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Learn an agent for any rules. After Ctrl-C or a kill, the same command goes on from its checkpoint."""
    from polystack.agents.sources.lookup import load_agent
    from polystack.arena.running.executors import count_workers
    from polystack.files import check_writable
    from polystack.learn import driver
    from polystack.learn.job import TrainingJob
    from polystack.learn.methods.cma import CmaSearch
    from polystack.learn.methods.tunable import MarkedNumbers
    from polystack.learn.plot import LEARNING_CURVE, plot_curve
    from polystack.learn.trial import MOST_GAMES, closing_trial, tuning_trial
    from polystack.saving import free_name

    chosen = rules.rules()
    budget = budget_seconds(minutes)
    if agent is not None and method is not MethodName.CMA:
        raise InputError("--agent names an agent to tune, so it goes with --method cma")
    marked = None if agent is None else MarkedNumbers(agent)
    check_writable(out)
    plot = free_name(out.with_name(out.name + ".png"), LEARNING_CURVE)
    seed = options.make_seed(seed, MOST_GAMES)
    threads = count_workers(workers)
    try:
        with clock_bar(budget) as show:
            job = TrainingJob(chosen, out, budget, seed, threads, scheduler, progress=show)
            training = CmaSearch(job, marked) if marked else driver.choose_method(job, method)
            curve = driver.train(training)
    except KeyboardInterrupt:
        typer.echo("polystack: stopped; the same command goes on from here", err=True)
        raise
    plot_curve(plot, curve, training.score_name, training.job.rules)
    typer.echo(printable(f"wrote {out} and its learning curve {plot}; testing it on fresh pieces"), err=True)
    if marked:
        trial = tuning_trial(marked, training.state.optimiser["mean"], job)
    else:
        trial = closing_trial(load_agent(out, chosen), seed, budget, threads)
    typer.echo(_as_json(trial, out, plot) if as_json else _as_text(trial))


def _as_text(trial: "Trial") -> str:
    lines = [f"{trial.measure}:"]
    for name, score in trial.scores:
        lines.append(
            f"  {printable(name)}: {interval_text(score) if score else 'not told yet; try polystack lifetime'}"
        )
    if difference := trial.difference:
        verdict = "a tie so far" if not difference.settled else "lower" if difference.mean < 0 else "higher"
        ends = f"{difference.low:+,.2f} to {difference.high:+,.2f}"
        lines.append(f"  difference on the same pieces: {difference.mean:+,.2f} ({ends}), {verdict}")
    return "\n".join(lines)


def _as_json(trial: "Trial", out: Path, plot: Path) -> str:
    scores = [{"agent": name, **interval_json(score)} for name, score in trial.scores]
    facts = {"out": str(out), "plot": str(plot), "measure": trial.measure, "estimate": trial.is_estimate}
    return json.dumps(facts | {"scores": scores})
