"""Rule sets, and the one table of their settings. Importing this is quick, so the command line's help can use it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from polystack.checks import known_keys
from polystack.errors import InputError
from polystack.game.settings.kinds import NAMED_POINTS, Flag, Number, PieceSet, Randomizer, Rate, Score, Setting, Speeds
from polystack.game.settings.pieces import Piece
from polystack.kernels.core.dimensions import MAX_HEIGHT, MAX_PREVIEW, MAX_WIDTH
from polystack.text import shown

if TYPE_CHECKING:
    from polystack.game.families.family import Family
    from polystack.game.scoring import Scoring

MIN_WIDTH = 3
MIN_HEIGHT = 4
MAX_PIECES = 10**18
USUAL_PPS = 3  # pieces a second, in a fight without a clock

# The registry. Each rule set is a `Family` value, which is imported when it is first asked for.
RULE_SETS = {
    "tower": "polystack.game.families.tower:TOWER",
    "farady": "polystack.game.families.classic:FARADY",
    "classic": "polystack.game.families.classic:CLASSIC",
    "guideline": "polystack.game.families.guideline.solo:GUIDELINE",
    "versus": "polystack.game.families.guideline.versus:VERSUS",
    "tetrio": "polystack.game.families.guideline.tetrio:TETRIO",
    "nes": "polystack.game.families.nes.family:NES",
}


def family_named(name: str) -> "Family":
    if not isinstance(name, str) or name not in RULE_SETS:
        message = f"there are no rules named {shown(name)}; choose from {', '.join(RULE_SETS)}"
        raise InputError(message, code="unknown_rules")
    return cast("Family", resolve_name(RULE_SETS[name]))


def rule_sets_where(condition: Callable[["Family"], bool]) -> tuple[str, ...]:
    return tuple(name for name in RULE_SETS if condition(family_named(name)))


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """A rule set: "tower", "farady", "classic", "guideline", "versus", "tetrio" or "nes". Keywords override settings.

    `pieces` is a string of tetromino letters or the path of a piece file. `max_pieces` ends the game after that many.
    `preview` shows so many coming pieces, `hold` allows a swap with a held one, and `randomizer` is "uniform" or "bag".
    `score` is "lines", "nes", or the points for 0, 1, 2, ... rows. "guideline" and the two fights take only
    `max_pieces`, `preview` and `randomizer`. The fights also take `pps`, a clock: the pieces a second of both players, or a
    pair. "nes" takes only `max_pieces`, the first `level`, and an agent's `tap_rate`.
    """

    name: str
    family: "Family" = field(compare=False)  # all that sets this game apart from the others
    # The table of settings. A line here gives the keyword, the option of every command, the environments' argument,
    # the key in stored files and the parameter of the page's link.
    width: int = Number("Columns, from 3 to 32.", MIN_WIDTH, MAX_WIDTH).as_field()
    height: int | None = Number("Rows, from 4 to 60. The tower has no height.", MIN_HEIGHT, MAX_HEIGHT).as_field()
    pieces: tuple[Piece, ...] = PieceSet("Letters out of ojlszit, or a piece file.").as_field()
    max_pieces: int | None = Number("Pieces in a game. The tower's default is 1,000.", 1, MAX_PIECES).as_field()
    preview: int = Number("Coming pieces that are shown, from 0 to 6.", 0, MAX_PREVIEW, default=0).as_field()
    hold: bool = Flag("Allow a swap with a held piece. It needs a preview.", default=False).as_field()
    randomizer: str = Randomizer(
        "bag deals the whole set in a random order, again and again.", default="uniform"
    ).as_field()
    score: str = Score(
        "Where rows clear: lines, nes, or the points for 0, 1, 2, ... rows, as in 1,11,41,91,161.",
        default="lines",
    ).as_field()
    pps: float | tuple[float, float] | None = Speeds(
        "In a fight, play by a clock: the pieces a second of both players, or of each. A late answer places its piece late.",
        is_common=False,
    ).as_field()
    level: int | None = Number("Under nes: the first level, from 0 to 19.", 0, 19, is_common=False).as_field()
    tap_rate: int | None = Rate(
        "Under nes: an agent's taps a second, which are 12, 15, 20 or 30.", (12, 15, 20, 30), is_common=False
    ).as_field()

    def __init__(self, name: str = "classic", **settings: Any) -> None:
        family = family_named(name)
        if unknown := settings.keys() - SETTINGS.keys():
            raise InputError(f"there is no setting {min(unknown)!r}; the settings are {', '.join(SETTINGS)}")
        chosen = family.defaults | {key: value for key, value in settings.items() if value is not None}
        vars(self).update(name=name, family=family)  # the class is frozen
        for key, setting in SETTINGS.items():
            vars(self)[key] = setting.check(key, chosen[key]) if key in chosen else setting.default
        self._check_pieces()
        family.check(self)
        if self.hold and not self.preview:
            message = "hold needs a preview of at least 1, since the first hold brings the next piece"
            raise InputError(message, code="hold_needs_preview")

    def _check_pieces(self) -> None:
        if not self.pieces:
            raise InputError("the piece set is empty", code="piece_letters")
        for piece in self.pieces:
            if self.letters.count(piece.name) > 1:
                raise InputError(f"piece {piece.name} is in the set twice", code="piece_twice", piece=piece.name)
            if all(shape.width > self.width for shape in piece.shapes):
                message = f"piece {piece.name} is wider than the board ({self.width} columns) in every rotation"
                raise InputError(message, code="piece_too_wide", piece=piece.name)

    @property
    def clears(self) -> bool:
        """Whether full rows clear. They do in every game but the tower."""
        return self.height is not None

    @cached_property
    def scoring(self) -> "Scoring":
        return self.family.scoring(self)

    @property
    def has_bag(self) -> bool:
        return self.randomizer == "bag"

    @property
    def speeds(self) -> tuple[float, float]:
        """In a fight, each player's pieces a second."""
        return self.pps if isinstance(self.pps, tuple) else (self.pps or USUAL_PPS,) * 2

    def with_sides_swapped(self) -> "Rules":
        return self.replace(pps=self.speeds[::-1]) if self.pps else self

    @cached_property
    def letters(self) -> str:
        """The pieces' names, in order."""
        return "".join(piece.name for piece in self.pieces)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of an afterstate's features, in order."""
        return self.family.features

    def piece(self, letter: str) -> Piece:
        return self.pieces[piece_number(self, letter)]

    def replace(self, **changes: Any) -> "Rules":
        """The same rules with some settings changed."""
        settings = {key: getattr(self, key) for key in SETTINGS}
        return Rules(self.name, **(settings | changes))

    def __str__(self) -> str:
        return ", ".join(
            [self.name, self.family.describe_size(self), f"pieces {self.letters}", *describe_options(self)]
        )

    def __repr__(self) -> str:
        return f"<Rules: {self}>"


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Rules) if each.metadata}


def as_rules(rules: Rules | str, **settings: Any) -> Rules:
    """Rules from themselves or from their name, with those of the settings that are not None."""
    given = {key: value for key, value in settings.items() if value is not None}
    if not isinstance(rules, Rules):
        return Rules(rules, **given)
    return rules.replace(**given) if given else rules


def piece_number(rules: Rules, letter: str) -> int:
    """A piece's place in the set."""
    number = rules.letters.find(letter) if isinstance(letter, str) and len(letter) == 1 else -1
    if number < 0:
        raise InputError(f"there is no piece {shown(letter)}; the pieces are {', '.join(rules.letters)}")
    return number


def points_of(rules: Rules) -> tuple[int, ...]:
    """For a move that clears 0, 1, 2, ... rows."""
    return NAMED_POINTS.get(rules.score) or tuple(map(int, rules.score.split(",")))


def most_rows_cleared(rules: Rules) -> int:
    """By one move: the length of the longest piece."""
    return max(shape.height for piece in rules.pieces for shape in piece.shapes)


def differ_only_in_length(first: Rules, second: Rules) -> bool:
    """Whether they are the same, but perhaps for `max_pieces`, which no agent and no board depends on."""
    keys = ["name", *(key for key in SETTINGS if key != "max_pieces")]
    return all(getattr(first, key) == getattr(second, key) for key in keys)


def describe_apart(first: Rules, second: Rules) -> tuple[str, str]:
    """A description of each of two unequal rules. Where the usual ones would read alike, these add what differs."""
    if str(first) != str(second):
        return str(first), str(second)
    for one, other in zip(first.pieces, second.pieces, strict=True):
        if one != other:
            return _with_drawing(first, one), _with_drawing(second, other)
    return _with_length(first), _with_length(second)


def _with_drawing(rules: Rules, piece: Piece) -> str:
    return f"{rules}, where {piece.name} is {'/'.join(piece.drawing())}"


def _with_length(rules: Rules) -> str:
    return f"{rules}, {f'at most {rules.max_pieces:,} pieces' if rules.max_pieces else 'no piece limit'}"


def other_rules_error(agent: str, made_for: Rules, wanted: Rules) -> InputError:
    ours, theirs = describe_apart(made_for, wanted)
    return InputError(f"the agent {agent} was made for other rules ({ours}); load it for {theirs}")


def _options_in_use(rules: Rules) -> list[str]:
    """An option is in use if it has another value than its default, or if the rule set names it."""
    options = (key for key, setting in SETTINGS.items() if setting.is_option)
    return [key for key in options if getattr(rules, key) != SETTINGS[key].default or key in rules.family.defaults]


def plain_rules(rules: Rules) -> Rules:
    """The same board and pieces, with every option at its default."""
    return rules.replace(**{key: SETTINGS[key].default for key in _options_in_use(rules)})


def describe_options(rules: Rules) -> list[str]:
    values = {key: getattr(rules, key) for key in _options_in_use(rules)}
    changed = {key: value for key, value in values.items() if value != rules.family.defaults.get(key)}
    words = [key if value is True else f"{key} {SETTINGS[key].to_json(value)}" for key, value in changed.items()]
    return [each.replace("_", " ") for each in words]


def settings_to_json(rules: Rules) -> dict[str, Any]:
    """Every setting but the options that are not in use. Checkpoints and result stores compare this exactly."""
    keys = [key for key, setting in SETTINGS.items() if not setting.is_option] + _options_in_use(rules)
    return {key: SETTINGS[key].to_json(getattr(rules, key)) for key in keys}


def settings_from_json(data: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords for `Rules`, from those keys that are settings. It opens no file, so the data may come from anyone."""
    return {key: setting.from_json(data[key]) for key, setting in SETTINGS.items() if data.get(key) is not None}


def rules_to_json(rules: Rules) -> dict[str, Any]:
    """Everything needed to rebuild the rules, with no reference to a file."""
    return {"name": rules.name, **settings_to_json(rules)}


def plain_rules_json(data: Any) -> dict[str, Any]:
    """The JSON of rules as someone typed it, with its keys spelled as `rules_to_json` spells them."""
    found = known_keys(data, ["name", *SETTINGS]) if isinstance(data, Mapping) else {}
    if "name" not in found:
        raise InputError('the rules must be an object with a "name"')
    return found


def rules_from_json(data: Any) -> Rules:
    """The inverse of `rules_to_json`."""
    found = plain_rules_json(data)
    return Rules(found["name"], **settings_from_json(found))


def rules_to_options(rules: Rules, piece_file: str) -> list[str]:
    """The command line's words for these rules. `piece_file` stands for pieces that letters cannot name."""
    words = ["--rules", rules.name]
    for key, value in settings_to_json(rules).items():
        if key in rules.family.fixed:
            continue
        if value is True:
            words.append(option_name(key))
        elif value is not None:
            words += [option_name(key), piece_file if isinstance(value, dict) else str(value)]
    return words


def option_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")
