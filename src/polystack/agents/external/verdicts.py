"""The judge's verdicts on a program's answers, wherever the program runs: in a process, or in the browser."""

from polystack.agents.external import contest_protocol
from polystack.errors import AgentError, IllegalMoveError, ProtocolError
from polystack.game.moves.forms import AnyMove
from polystack.game.position import Position, action_for
from polystack.text import phrase, quoted

FLUSH_HINT = phrase(
    "If it did print one, flush standard output after every line: "
    "print(..., flush=True) in Python, fflush(stdout) in C, std::endl in C++, flush(output) in Pascal"
)
NEWLINE_HINT = phrase("The answer must end with a newline")
READS_AHEAD = phrase("It reads all its input before it answers, but the next piece comes only after the answer")


def checked_answer(position: Position, line: str) -> AnyMove:
    """The legal move that a line of the contest's protocol gives; or else an `AgentError`."""
    try:
        move = contest_protocol.parse_answer(line, position.board.rules.family.answers_have_rows)
        action_for(position, move)
    except ProtocolError as error:
        raise AgentError("malformed", str(error)) from None
    except IllegalMoveError as error:
        raise AgentError("illegal", str(error)) from None
    return move


def extra_output(extra: str) -> AgentError:
    problem = phrase("each item takes one line in answer, but {extra} came after it", extra=quoted(extra))
    return AgentError("malformed", problem)


def too_much_output(limit: int) -> AgentError:
    return AgentError("malformed", phrase("the program printed more than {limit:,} bytes for one answer", limit=limit))


def describe_fault(number: int, problem: str, sent: list[str], received: str | None, last_errors: list[str]) -> str:
    """What went wrong in a move, with what both sides said."""
    lines = [
        phrase("move {number}: {problem}", number=number, problem=problem),
        phrase("  sent:      {lines}", lines=", ".join(map(quoted, sent[-3:]))),
        phrase("  received:  {line}", line=phrase("nothing") if received is None else quoted(received)),
    ]
    if last_errors:
        lines += [phrase("  its last lines on standard error:"), *(f"    {line}" for line in last_errors)]
    return "\n".join(lines)
