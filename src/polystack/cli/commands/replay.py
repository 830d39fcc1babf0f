"""`polystack replay`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polystack.cli.options import AGENT_HELP, JsonOption, SandboxOption, make_limits
from polystack.cli.progress import ProgressBar
from polystack.cli.terminal import show_board, shows_colour
from polystack.errors import InputError
from polystack.text import count_of, printable

if TYPE_CHECKING:
    from polystack.arena.reviewing.review import Review
    from polystack.game.records.replay import Replay


def replay(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A replay, as `--record` writes it; or a fumen, itself or in a file.")
    ],
    move: Annotated[int | None, typer.Option(min=0, metavar="N", help="Show the board after this many moves.")] = None,
    rows: Annotated[
        int | None,
        typer.Option(min=1, max=2048, metavar="N", help="Rows to draw. By default all, or a tower's top 40."),
    ] = None,
    png: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the board in a PNG file.")] = None,
    svg: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the board in an SVG file.")] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Price every move against an agent's choice, and draw the costliest.")
    ] = False,
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="AGENT", help=f"The reviewer; by default best. {AGENT_HELP}")
    ] = None,
    as_fumen: Annotated[
        bool, typer.Option("--fumen", help="Print the game as a fumen, or with --move the position.")
    ] = False,
    of_opponent: Annotated[bool, typer.Option("--opponent", help="With --fumen: the other board of a fight.")] = False,
    rules: Annotated[
        str | None, typer.Option(metavar="guideline|tetrio", help="For reading a fumen; by default guideline.")
    ] = None,
    as_json: JsonOption = False,
    sandbox: SandboxOption = None,
) -> None:
    """Check every move of a recorded game, and show its board or review its moves."""
    from polystack.game import draw
    from polystack.game.rules import rules_to_json
    from polystack.saving import PICTURE, check_not_an_input, check_replaceable, saving

    if agent is not None and not review:
        raise InputError("--agent names the reviewer, so it needs --review")
    if of_opponent and not as_fumen:
        raise InputError("--opponent chooses the board for --fumen, so it needs that")
    if as_fumen and (review or as_json):
        raise InputError("--fumen prints only the fumen, so it does not go with --review or --json")
    for path in filter(None, (png, svg)):
        check_not_an_input(path, [Path(source)])
        check_replaceable(path, PICTURE)
    checked = _read(source, rules, move, keep_moves=review or as_fumen)
    board = checked.board
    rows = rows or board.rules.family.rows_worth_drawing(board)
    boards = [board, *([checked.opponent.board] if checked.opponent else [])]
    for picture, paint in [(png, draw.to_png), (svg, lambda *view: draw.to_svg(*view).encode())]:
        if picture:
            with saving(picture, PICTURE) as output:
                output.write(paint(draw.joined(boards), rows))
    if as_fumen:
        typer.echo(_fumen_of(checked, move, of_opponent))
        return
    reviewed = _review(checked, agent or "best", sandbox) if review else None
    if as_json:
        about: dict[str, Any] = {"rules": rules_to_json(checked.rules), "seed": checked.seed, "agent": checked.agent}
        about |= {"moves": checked.length, **checked.result}
        about |= checked.rules.scoring.extras_in(checked.last_board.state, checked.rules)
        if other := checked.opponent:
            about["opponent"] = {"agent": other.agent, "moves": other.length, **other.result}
        if checked.fumen:
            about["pages"] = [page.to_json() for page in checked.fumen.pages]
        typer.echo(json.dumps(about | (reviewed.to_json() if reviewed else {})))
        return
    if not (png or svg or (review and move is None)):
        show_board(draw.joined(boards), rows)
    typer.echo(_describe(checked, move))
    if checked.opponent:
        typer.echo(_describe(checked.opponent, move, is_opponent=True))
    if reviewed:
        typer.echo(f"\n{reviewed.to_text(colour=shows_colour())}", color=True)


def _read(source: str, rules: str | None, move: int | None, keep_moves: bool) -> "Replay":
    from polystack.cli.fumens import fumen_in
    from polystack.game.records.replay import read_replay, replay_of_fumen
    from polystack.game.rules import Rules

    if fumen := fumen_in(source):
        return replay_of_fumen(fumen, Rules(rules) if rules else None, move)
    if rules:
        raise InputError("--rules is for a fumen; a replay names its own")
    return read_replay(Path(source), until=move, keep_moves=keep_moves)


def _fumen_of(checked: "Replay", move: int | None, of_opponent: bool) -> str:
    from polystack.game.records.fumen_writer import fumen_of_game, fumen_of_position
    from polystack.game.records.playback import RecordedGame

    if not (side := checked.opponent if of_opponent else checked):
        raise InputError("--opponent is for the replay of a fight, and this game has one board")
    game = RecordedGame.of_replay(side)
    return fumen_of_game(game) if move is None else fumen_of_position(game.game_after(min(move, len(game))))


def _review(checked: "Replay", agent: str, sandbox: bool | None) -> "Review":
    from polystack.agents.sources.lookup import load_agent
    from polystack.arena.reviewing.review import review_game
    from polystack.game.records.playback import RecordedGame

    with load_agent(agent, checked.rules, limits=make_limits(sandbox=sandbox)) as reviewer, ProgressBar() as bar:
        return review_game(
            reviewer, RecordedGame.of_replay(checked), progress=lambda done: bar.show("reviewing", done, checked.length)
        )


def _describe(checked: "Replay", move: int | None, is_opponent: bool = False) -> str:
    board = checked.board
    about = ["on the right" if is_opponent else str(checked.rules)]
    about += [] if checked.seed is None or is_opponent else [f"seed {checked.seed}"]
    about += [f"agent {printable(checked.agent[:200])}"] if checked.agent else []
    about += [f"a fumen of {count_of(len(checked.fumen.pages), 'page')}"] if checked.fumen else []
    figures = board.rules.family.describe_board(board)
    return (
        f"{'; '.join(about)}\n"
        f"{'' if move is None else f'after move {move:,}: '}{count_of(board.pieces, 'piece')}, {figures}\n"
        f"{count_of(checked.length, 'move')} checked, all legal; end: {checked.result['end'] or 'unfinished'}"
    )
