"""`polystack lifetime`."""

import json
from typing import Annotated

import typer

from polystack.cli import options
from polystack.cli.rule_options import RuleOptions, takes_rules
from polystack.cli.terminal import private_stdout
from polystack.cli.timed import budget_seconds, clock_bar, interval_json, interval_text
from polystack.errors import InputError
from polystack.game.rules import rules_to_json
from polystack.text import printable


@takes_rules("classic", leave_out=["max_pieces"])
def lifetime(
    *,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="Any agent but a cmd: program.")] = "best",
    rules: RuleOptions,
    minutes: Annotated[
        float, typer.Option(metavar="N", help="How long to run. Four times as long halves the interval.")
    ] = 1.0,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
    sandbox: options.SandboxOption = None,
) -> None:
    """Estimate the mean lines, or points, of an agent whose games are too long to play out."""
    from polystack.agents.sources.lookup import load_agent
    from polystack.arena.running.executors import count_workers
    from polystack.arena.splitting import estimate_lifetime

    chosen = rules.rules()
    budget = budget_seconds(minutes)
    limits = options.make_limits(sandbox=sandbox)
    with private_stdout(), load_agent(agent, chosen, limits=limits) as player, clock_bar(budget) as show:
        seed = options.make_seed(seed)
        threads = count_workers(workers)
        lines, moves = estimate_lifetime(
            player, seed, budget, workers=threads, progress=lambda seconds: show(seconds, "splitting")
        )
    if lines is None:
        raise InputError(f"{moves:,} moves were too few for an estimate; give it more --minutes")
    if as_json:
        facts = {"agent": agent, "rules": rules_to_json(chosen), "seed": seed, "moves": moves}
        typer.echo(json.dumps({"estimate": interval_json(lines), **facts, "score": chosen.scoring.name}))
    else:
        typer.echo(f"{printable(agent)} on {chosen}")
        typer.echo(f"estimated mean {chosen.scoring.name}: {interval_text(lines)}")
        typer.echo(f"An estimate by multilevel splitting from {moves:,} moves, not a mean of games played out.")
