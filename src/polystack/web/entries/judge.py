"""Judging one game from what a program printed."""

from polystack.agents.external import contest_protocol, verdicts
from polystack.agents.external.processes.limits import DEFAULT_LIMITS
from polystack.arena.grading.causes import causes_in, clockwise_cause
from polystack.errors import AgentError, InputError
from polystack.game.game import Game
from polystack.game.moves.forms import AnyMove
from polystack.game.moves.packed import log_of, new_log
from polystack.game.rules import Rules
from polystack.text import phrase, printable

MOST_PIECES = 10_000

_OPENING_MOVES = 1000  # in which a program is checked for turning clockwise
_SILENT = phrase("the program gave no answer, and was not computing")
# The verdict for each way in which the page says that a program has stopped.
STOPS = {
    "exited": ("crash", phrase("the program ended before it answered")),
    "crashed": ("crash", phrase("the program failed before it answered")),
    "busy": ("timeout", phrase("the program gave no answer within {seconds:g} s of CPU time in this browser")),
    "unflushed": ("timeout", f"{_SILENT}. {verdicts.FLUSH_HINT}"),
    "no_newline": ("timeout", f"{_SILENT}. {verdicts.NEWLINE_HINT}"),
    "reads_ahead": ("timeout", f"{_SILENT}. {verdicts.READS_AHEAD}"),
    "flooded": verdicts.too_much_output(DEFAULT_LIMITS.output_bytes).args,
    "file_ended": ("crash", phrase("the file of answers ends before the game does")),
    "stopped": ("timeout", phrase("the program was stopped by hand")),
    "not_run": ("crash", phrase("no program is running; open yours with 'Try a bot'")),
}


def can_judge(rules: Rules) -> bool:
    return "contest" in rules.family.protocols and not rules.hold


def judges_lines(game: Game) -> list[str]:
    """All that the judge would send in a new game that goes on to its limit, or to `MOST_PIECES`."""
    if not can_judge(game.rules):
        message = "the page tries a program only under rules with no hold; `polystack judge` takes the others"
        raise InputError(message, code="entry_with_hold")
    count = min(game.limit, MOST_PIECES)
    preview = game.rules.preview
    pieces = game.coming_pieces(count + preview)
    position = game.position
    shown = (position._replace(piece=pieces[n], queue=pieces[n + 1 : n + 1 + preview]) for n in range(count))
    return [contest_protocol.start_line(game.rules), *map(contest_protocol.item_line, shown)]


class Judge:
    """It plays the answers as they come, in a game of its own."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.lines = judges_lines(game)
        self.moves: list[AnyMove] = []
        self.fault: AgentError | None = None
        self._opening = [new_log()]

    @property
    def is_done(self) -> bool:
        return self.fault is not None or self.game.over or len(self.moves) == MOST_PIECES

    def take_reply(self, reply: str) -> None:
        """A reply is all that the program printed for one item."""
        answer, *extra = [line for line in reply.splitlines() if not contest_protocol.is_blank(line)] or [""]
        try:
            move = verdicts.checked_answer(self.game.position, answer)
            if extra:
                raise verdicts.extra_output(extra[0].strip())
        except AgentError as fault:
            self._fail(fault.verdict, fault.message, answer, [])
            return
        made = self.game.make(move)
        self.moves.append(move)
        if len(self.moves) <= _OPENING_MOVES:
            self._opening.append(log_of(made))

    def take_stop(self, how: str, errors: str) -> None:
        """`how` is a key of `STOPS`, and `errors` is the end of the program's standard error."""
        verdict, problem = STOPS[how]
        seconds = DEFAULT_LIMITS.seconds_for_move(is_first=not self.moves)
        last_errors = [printable(line) for line in errors.rstrip().splitlines()[-8:]]
        self._fail(verdict, problem.format(seconds=seconds), None, last_errors)

    def _fail(self, verdict: str, problem: str, received: str | None, last_errors: list[str]) -> None:
        number = len(self.moves) + 1
        sent = self.lines[number if self.moves else 0 : number + 1]
        self.fault = AgentError(verdict, verdicts.describe_fault(number, problem, sent, received, last_errors))

    def likely_causes(self) -> list[str]:
        turned = clockwise_cause(self.game.rules, self._opening)
        return causes_in([str(self.fault)] if self.fault else []) + ([turned] if turned else [])
