"""`polystack train`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.cli import options
from polystack.cli.timed import budget_seconds, clock_bar, interval_json, interval_text
from polystack.errors import InputError, printable

if TYPE_CHECKING:
    from polystack.learn.job import Curve, Job
    from polystack.learn.trial import Trial


class Method(StrEnum):
    VALUE = "value"
    CMA = "cma"


def train(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the agent goes. Play it with --agent FILE.")],
    minutes: Annotated[float, typer.Option(help="Training time in all, that before an interruption included.")] = 5.0,
    method: Annotated[
        Method, typer.Option(help="value: solve or learn the value of boards. cma: tune a linear agent's weights.")
    ] = Method.VALUE,
    rules: options.RulesOption = "classic",
    width: options.WidthOption = None,
    height: options.HeightOption = None,
    pieces: options.PiecesOption = None,
    seed: options.SeedOption = None,
    max_pieces: options.MaxPiecesOption = None,
    workers: options.WorkersOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, for cma.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Learn an agent for any rules. After Ctrl-C or a kill, the same command goes on from its checkpoint."""
    from polystack.agents.loading import load_agent
    from polystack.files import check_writable
    from polystack.learn.job import Job
    from polystack.learn.plot import plot_curve
    from polystack.learn.trial import MOST_GAMES, closing_trial

    chosen, budget = options.make_rules(rules, width, height, pieces, max_pieces), budget_seconds(minutes)
    if scheduler and method is not Method.CMA:
        raise InputError("--scheduler is for --method cma; a value is learned on the cores of one machine")
    check_writable(out)
    plot = out.with_name(out.name + ".png")
    check_writable(plot)
    seed, threads = options.make_seed(seed, MOST_GAMES), options.count_workers(workers)
    try:
        with clock_bar(budget) as show:
            job = Job(chosen, out, budget, seed, threads, progress=show)
            curve, score_name = _tune_weights(job, scheduler) if method is Method.CMA else _learn_values(job)
    except KeyboardInterrupt:
        typer.echo("polystack: stopped; the same command goes on from here", err=True)
        raise
    plot_curve(plot, curve, score_name, chosen)
    typer.echo(printable(f"wrote {out} and its learning curve {plot}; testing it on fresh pieces"), err=True)
    trial = closing_trial(load_agent(out, chosen), seed, budget, threads)
    typer.echo(_as_json(trial, out, plot) if as_json else _as_text(trial))


def _learn_values(job: "Job") -> tuple["Curve", str]:
    from polystack.agents.learned.model_file import write_model
    from polystack.learn.risk import train_risk
    from polystack.learn.tower import train_tower

    if job.checkpoint.exists():
        typer.echo(printable(f"resuming from {job.checkpoint}"), err=True)
    model, curve, score_name = train_risk(job) if job.rules.clears else train_tower(job)
    write_model(job.out, model)
    job.checkpoint.unlink()
    return curve, score_name


def _tune_weights(job: "Job", scheduler: str | None) -> tuple["Curve", str]:
    from polystack.learn.cma import tune

    curve = tune(job.rules, job.out, job.seconds / 60, job.seed, job.workers, scheduler, job.progress)
    return curve, "mean lines in a short probe" if job.rules.clears else "mean height"


def _as_text(trial: "Trial") -> str:
    lines = [f"{trial.measure}:"]
    for name, score in trial.scores:
        lines.append(
            f"  {printable(name)}: {interval_text(score) if score else 'not told yet; try polystack lifetime'}"
        )
    if difference := trial.difference:
        verdict = "a tie so far" if not difference.settled else "lower" if difference.mean < 0 else "higher"
        ends = f"{difference.low:+.2f} to {difference.high:+.2f}"
        lines.append(f"  difference on the same pieces: {difference.mean:+.2f} ({ends}), {verdict}")
    return "\n".join(lines)


def _as_json(trial: "Trial", out: Path, plot: Path) -> str:
    scores = [{"agent": name, **interval_json(score)} for name, score in trial.scores]
    facts = {"out": str(out), "plot": str(plot), "measure": trial.measure, "estimate": trial.is_estimate}
    return json.dumps(facts | {"scores": scores})
