"""`polystack agents`."""

import json
from typing import Annotated

import typer

from polystack.cli.options import JsonOption
from polystack.cli.rule_options import RULES_METAVAR
from polystack.game.rules import Rules

_OTHERS = """
Any command that takes an agent also takes:
  FILE                   a model, or a JSON file of named weights
  FILE.py:FUNCTION       function(board, piece) -> (column, degrees)
  MODULE:FUNCTION        the same, from a module
  cmd:COMMAND            a program that speaks the contest's protocol
  tbp:COMMAND            a bot of the Tetris Bot Protocol, for guideline and versus
  FILE.toml:NAME         one entrant of an entrants file
  best@NODES             best, or a model, with so many nodes a move, in the modern game or nes"""


def agents(
    rules: Annotated[
        str | None, typer.Option(metavar=RULES_METAVAR, help="List only the agents for this rule set.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the built-in agents and the rules that each can play."""
    from polystack.agents.builtin.catalogue import BUILT_IN
    from polystack.agents.sources.lookup import source_of

    wanted = rules and Rules(rules).name
    rule_sets = {name: source_of(name).plays for name in BUILT_IN}
    names = [name for name in BUILT_IN if not wanted or wanted in rule_sets[name]]
    if as_json:
        listed = [{"name": name, "rules": rule_sets[name], "summary": BUILT_IN[name].summary} for name in names]
        typer.echo(json.dumps({"agents": listed}))
        return
    rows = [("agent", "plays", "how it chooses")]
    rows += [(name, ", ".join(rule_sets[name]), BUILT_IN[name].summary) for name in names]
    name_width, plays_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, plays, summary in rows:
        typer.echo(f"{name:{name_width}}  {plays:{plays_width}}  {summary}")
    typer.echo(_OTHERS)
