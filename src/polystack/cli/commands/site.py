"""`polystack site`: the page as static files."""

from pathlib import Path
from typing import Annotated

import typer

from polystack.cli.progress import ProgressBar
from polystack.cli.rule_options import RuleOptions, takes_rules


@takes_rules("farady", helps={"rules": "The rule set that the page opens with."})
def site(
    *,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the files.")],
    rules: RuleOptions,
) -> None:
    """Write the page as static files, which play in a browser with nothing to install. It needs the extra `site`."""
    from polystack.web.site import build, engine, tools

    chosen = rules.rules()
    tools.check_installed(*tools.EXTRA)
    build.check_folder(out)
    with ProgressBar(seconds_between_lines=0) as bar:
        for done, (name, step) in enumerate(engine.STEPS.items()):
            bar.show(f"{name} ({done + 1} of {len(engine.STEPS)})", done, len(engine.STEPS))
            step()
        size = build.write_site(out, chosen)
    typer.echo(
        f"wrote the site to {out} ({size / 1e6:.0f} MB). Any web host can serve that folder. To try it here:", err=True
    )
    typer.echo("  run python -m http.server in it, and open http://localhost:8000/", err=True)
