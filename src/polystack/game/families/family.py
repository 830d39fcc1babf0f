"""What can differ from one game to another. No code outside this folder asks which game it plays; it asks the family.

`Family` itself is a game of straight drops in which full rows clear, refereed move by move in Python. A new game is a
subclass that overrides what it changes, one value of it for each rule set, and a line in `rules.RULE_SETS`.

Pieces go by their places in the set. Where a family needs code from a higher layer, it names that as "module:name".
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from polystack.checks import whole_number
from polystack.errors import IllegalMoveError, InputError
from polystack.game.afterstates import Afterstates
from polystack.game.board import Board, picture_rows
from polystack.game.game import Game
from polystack.game.movement import Falling
from polystack.game.moves.forms import Move, Placement
from polystack.game.moves.packed import PackedMove, action_of
from polystack.game.rules import MAX_PIECES, SETTINGS, Rules, most_rows_cleared, points_of, rule_sets_where
from polystack.game.scoring import LinesScoring, PointsScoring, Scoring
from polystack.game.settings.kinds import ATTACK, NES_DEALING
from polystack.kernels.core.afterstates import clearing_afterstates
from polystack.kernels.core.dimensions import CLEARING_FEATURES, PIECE_SPAN
from polystack.kernels.core.layout import NO_SPIN, SPINS, Array
from polystack.text import count_of, listed, shown

_TALL = 14  # from this height on, `dt20` outlives `dt10`


class Family:
    def __init__(self, name: str, **defaults: Any) -> None:
        self.name = name
        self.defaults = defaults  # of the settings

    # Settings.

    fixed: tuple[str, ...] = ()  # the settings that must keep their defaults
    own_settings: tuple[str, ...] = ()  # those that it takes beside the common ones
    most_pieces = MAX_PIECES
    chances: tuple[tuple[int, ...], ...] = ()  # [piece][the next], where one piece's chances depend on the last

    def has_setting(self, key: str) -> bool:
        return SETTINGS[key].is_common or key in self.own_settings

    def check(self, rules: Rules) -> None:
        """Refuse settings that the game cannot have."""
        for key in SETTINGS:
            if not self.has_setting(key) and getattr(rules, key) is not None:
                takers = listed(rule_sets_where(lambda family, key=key: family.has_setting(key)))  # type: ignore[misc]
                message = f"the {self.name} rules have no {key} setting; it is for {takers}"
                raise InputError(message, code="no_such_setting", field=key)
        for key in self.fixed:
            if getattr(rules, key) != SETTINGS[key].check(key, self.defaults[key]):
                settable = [each for each in SETTINGS if self.has_setting(each) and each not in self.fixed]
                free = listed([each.replace("_", " ") for each in settable])
                message = f"the {self.name} rules have a fixed {key} setting; only the {free} can be set"
                raise InputError(message, code="fixed_setting", field=key)
        whole_number("max pieces", rules.max_pieces or 1, 1, self.most_pieces)
        if rules.randomizer == NES_DEALING and not self.chances:
            raise InputError("only the nes rules deal as the console does; use uniform or bag", code="unknown_choice")
        if "score" not in self.fixed:
            _check_points(rules)

    def check_takes_sequence(self) -> None:
        """Refuse a fixed order of pieces, if the game needs a seed."""

    def check_takes_fumen(self) -> None:
        """Refuse to be read from a fumen or written as one, if its pages cannot show the game."""

    # Placements.

    features: tuple[str, ...] = CLEARING_FEATURES
    drops: type[Afterstates] = Afterstates  # the afterstates of the straight drops
    spins: tuple[str, ...] = SPINS[:1]

    def afterstates(self, board: Board, piece: int) -> Afterstates:
        """Those of the legal moves."""
        return self.drops(board.rules, board.engine, board.state, piece)

    def legal_moves(self, board: Board, piece: int) -> tuple[Any, ...]:
        return board.engine.moves[piece]

    def legal_actions(self, board: Board, piece: int) -> Array:
        """The legal moves as the kernels number them."""
        return np.array([self.check_move(board, piece, move) for move in self.legal_moves(board, piece)], np.int64)

    def check_move(self, board: Board, piece: int, move: Any) -> int:
        """The action of an agent's move, without its hold; or else an `IllegalMoveError`."""
        return action_of(move, board.rules.pieces[piece], board.rules.width)

    def check_slide(self, board: Board, piece: int, placement: Placement) -> PackedMove:
        """The same for a piece that a person has steered, who may slide it to any place where it rests."""
        letter = board.rules.letters[piece]
        move = placement.move
        row = placement.row
        drop = PackedMove(piece, self.check_move(board, piece, move))
        if not board.is_free(letter, move, row) or board.is_free(letter, move, row - 1):
            raise IllegalMoveError(f"piece {letter} cannot rest in row {shown(row)} of column {move.column}")
        return drop if row == board.copy().place(letter, move) else drop._replace(row=row, spin=NO_SPIN)

    def is_out_of_reach(self, board: Board, piece: int, move: Move) -> bool:
        """Whether a straight drop loses because the piece cannot get there in time."""
        return False

    def overflows(self, board: Board, piece: int, placement: Placement) -> bool:
        """Whether a piece that comes to rest there loses the game."""
        return placement.row + board.rules.pieces[piece].shape(placement.degrees).height > self.ceiling(board)

    # What a move does, and when the game ends.

    runs_in_kernels = False  # whether the compiled loops play exactly this game, so that Python need not referee it
    variant = 0  # which of their rules the guideline game's kernels follow
    counts_streak = False  # or else only whether the last clear was a hard one
    has_opponent = False
    can_be_lost = True
    ends_by_itself = False  # whether even a perfect player's game ends, with no limit on its pieces

    def lock(self, board: Board, move: PackedMove) -> PackedMove:
        """Put a checked move's piece on the board, and return the move with the row where it came to rest."""
        piece, action, row, into_hold, spin = move
        row = board.engine.place(board.state, board.picture, board.engine.tables.shapes, piece, action, row)
        return PackedMove(piece, action, row, into_hold, spin)

    def lock_at_once(self, board: Board, log: Array) -> int:
        """A quicker way to lock a log's first moves, if there is one. Return how many it has made."""
        return 0

    def exchange_garbage(self, game: Game) -> None:
        """After each lock: cancel and raise the game's pending garbage, and note what it sends."""

    def end(self, game: Game) -> str | None:
        """An end other than an overflow of the board or the piece limit: "overflow" for a loss, or else "limit"."""
        return None

    def may_give_up(self, board: Board) -> bool:
        """Whether a player who makes no move here has lost, and is not at fault."""
        return False

    def level_of(self, board: Board) -> int | None:
        return None

    def scoring(self, rules: Rules) -> Scoring:
        return LinesScoring() if rules.score == "lines" else PointsScoring()

    # The stack.

    afterstates_kernel: Any = staticmethod(clearing_afterstates)

    def lane_type(self, rules: Rules) -> DTypeLike:
        """A kernel's vector lane holds one row of the board."""
        return np.int16 if rules.width <= 16 else np.int32

    def feature_range(self, rules: Rules) -> tuple[int, int]:
        """No feature lies outside it. Wells grow with the square of their depth."""
        return 0, rules.width * (picture_rows(rules) + PIECE_SPAN) ** 2

    def cells(self, board: Board) -> Array:
        return board.picture.copy()

    def full_cells(self, board: Board) -> Array:
        """Which cells of its picture are full, as far as the board's state tells."""
        full: Array = board.state["rows"][: len(board.picture), None] >> np.arange(board.rules.width) & 1
        return full

    def set_rows(self, board: Board, full: Array) -> None:
        """Check a stack that was set up by hand, and write its rows into the board's state."""
        if full.all(axis=1).any():
            raise InputError("a position cannot hold a full row: it would have cleared", code="full_row")
        if not full.any(axis=1).all():
            raise InputError("a position cannot hold an empty row below a full cell", code="floating_cell")
        board.state["rows"][: len(full)] = (full @ (1 << np.arange(board.rules.width))).astype(np.int32)

    # How it is shown, and played by keys.

    falling: type[Falling] = Falling
    keys = "farady"  # the page's layout of keys: "farady", "modern" or "console"
    has_half_turn = False

    def has_room(self, board: Board, letter: str) -> bool:
        """Whether the piece can appear."""
        return True

    def visible_rows(self, rules: Rules) -> int | None:
        """The rows below the line that a stack should not pass."""
        return rules.height

    def rows_in_play(self, rules: Rules) -> int:
        """The rows within which a piece is steered."""
        return rules.height or 0

    def ceiling(self, board: Board) -> int:
        """The row above the highest in play."""
        return self.rows_in_play(board.rules)

    def rows_drawn(self, rules: Rules) -> int:
        """In a picture whose size must not change from move to move."""
        return self.rows_in_play(rules)

    def rows_worth_drawing(self, board: Board) -> int:
        """In a single picture."""
        return self.rows_drawn(board.rules)

    def describe_size(self, rules: Rules) -> str:
        return f"{rules.width} x {rules.height}"

    def describe_board(self, board: Board) -> str:
        scoring = board.rules.scoring
        parts = [count_of(board.lines, "line"), f"height {board.height}"]
        parts += [] if board.level is None else [f"level {board.level}"]
        parts += [f"{scoring.result_key} {board.score:,}"] if scoring.result_key else []
        extras = zip(scoring.extras, scoring.extras_in(board.state, board.rules).values(), strict=True)
        parts += [f"{extra.heading}: {value:{extra.format}}" for extra, value in extras if value is not None]
        return ", ".join(parts)

    def describe_games(self, rules: Rules, count: int) -> str:
        return f"{count_of(count, 'game')} of at most {rules.max_pieces:,} pieces"

    # Its agents, and how much work is usual.

    protocols: tuple[str, ...] = ("contest",)  # that can express it; a program whose name tells none speaks the first
    answers_have_rows = False  # whether an answer in the contest's protocol may give the row where the piece rests
    models_of = "classic"  # the rule set on which the models that play it were learned
    other_models: tuple[str, ...] = ()  # the rule sets whose models can play it too
    learned_agent = "polystack.agents.learned.agent:RiskAgent"  # plays by such a model
    trainer = "polystack.learn.methods.risk:RiskFitting"  # makes one from a `TrainingJob`
    takes_effort = False  # whether `best@NODES` sets how far the learned agent searches
    usual_nodes = 50_000  # that effort, where none is given
    usual_games: int | None = None  # in a comparison; None where that depends on the agents' speed
    course_widths: tuple[int, ...] = ()  # of a new course, if not just the default width
    moves_reviewed = 1000  # the last ones of a game, for a feedback page

    def aims_for_points(self, rules: Rules) -> bool:
        """Whether the rules' score has `best` search for points, which is far slower than its usual play."""
        return False

    def shipped_name(self, rules: Rules) -> str:
        """How the names of the files begin among which `best` finds its model."""
        return self.models_of

    def trainer_for(self, rules: Rules) -> str:
        return self.trainer

    def training_rules(self, rules: Rules) -> Rules:
        """Those that the trainer is given."""
        return rules

    def rival(self, rules: Rules) -> str:
        """With the usual pieces, the strongest of the built-in agents that need no model."""
        return "dt20" if (rules.height or 0) >= _TALL else "dt10"

    # Environments and files.

    batched_agent = "polystack.agents.python.batched:OneGameBatchedAgent"  # shows a function what the environment does
    environment_actions: tuple[str, ...] = ("placements",)  # what a step of its environments may be
    batch: str | None = None  # steps its environments' games in compiled code; with None, Python referees each
    observer = "polystack.game.observations.drops:Observer"  # shows a batch's games
    observed: tuple[str, ...] = ("board", "piece", "queue", "hold", "bag", "combo", "back_to_back")  # without a batch
    stored_action = "<u2"  # the type in which a result store keeps each action


def _check_points(rules: Rules) -> None:
    if rules.score == ATTACK:
        raise InputError("only the guideline, versus and tetrio rules count the attack", code="bad_score")
    if len(points_of(rules)) <= (most := most_rows_cleared(rules)):
        message = f"these pieces can clear {most} rows at once, so the score needs points for each of 0 to {most} rows"
        raise InputError(message, code="too_few_points", rows=most)
