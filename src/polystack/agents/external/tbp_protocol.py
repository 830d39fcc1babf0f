"""The messages of the Tetris Bot Protocol (TBP), without any I/O. Each is a line of JSON with a `type`.

    bot         info                ready               suggestion
    frontend          rules                start   suggest          play   new_piece   ...   stop   quit

Unknown types and fields are ignored. A message names a piece's centre and its facing, where polystack has its corner and
its degrees.

In a fight, polystack adds fields that other bots ignore: `ruleset` and `pps` to `rules`, and `FightNews` to `start` and
`suggest`.
"""

from itertools import chain, repeat
from typing import Annotated, Any, Literal, cast, get_args

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from polystack.errors import IllegalMoveError, InputError, ProtocolError
from polystack.game.board import NO_PIECE, Board
from polystack.game.families.guideline.placements import spins_at
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import any_move_of
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.game.situation import LAST_FRAME, Opponent
from polystack.kernels.guideline.geometry import CENTRES, FACINGS, HEIGHT, LETTERS, WIDTH
from polystack.text import printable, quoted

LONGEST_LINE = 1 << 20  # bytes
LONGEST_QUEUE = 10_000

Letter = Literal["I", "O", "T", "L", "J", "S", "Z"]
_Coordinate = Annotated[int, msgspec.Meta(ge=-1000, le=1000)]
_Row = Annotated[
    list[Annotated[str, msgspec.Meta(min_length=1)] | None], msgspec.Meta(min_length=WIDTH, max_length=WIDTH)
]
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**6)]
_GARBAGE = "G"


class Location(msgspec.Struct):
    type: Letter
    orientation: Literal["north", "east", "south", "west"]
    x: _Coordinate
    y: _Coordinate


class TbpMove(msgspec.Struct):
    location: Location
    spin: Literal["none", "mini", "full"] = "none"


class _TbpMessage(msgspec.Struct, tag=str.lower):
    pass


class Info(_TbpMessage):
    name: Any = None
    version: Any = None
    author: Any = None
    features: Any = None  # MisaMino's is null


class Ready(_TbpMessage):
    pass


class Error(_TbpMessage):
    reason: Any = None


class Suggestion(_TbpMessage):
    moves: list[TbpMove]


class RulesMessage(_TbpMessage, tag="rules", omit_defaults=True):
    randomizer: Any = None
    ruleset: Any = None
    pps: Any = None


class Packet(msgspec.Struct):
    rows: Annotated[int, msgspec.Meta(ge=1, le=10**6)]
    delay: Annotated[int, msgspec.Meta(ge=0, le=LAST_FRAME)] = 0  # frames by which the next lock is too early for it


class OpponentNews(msgspec.Struct):
    rows: Annotated[list[Annotated[int, msgspec.Meta(ge=0, lt=1 << WIDTH)]], msgspec.Meta(max_length=HEIGHT)] = []
    pending_garbage: list[Packet] = []
    combo: _Count = 0
    streak: _Count = 0


class FightNews(_TbpMessage, kw_only=True):
    pending_garbage: list[Packet] | UnsetType = UNSET
    streak: _Count | UnsetType = UNSET
    frame: Annotated[int, msgspec.Meta(ge=0, le=LAST_FRAME)] | UnsetType = UNSET
    opponent: OpponentNews | UnsetType = UNSET


class RandomizerState(msgspec.Struct, omit_defaults=True):
    type: str
    bag_state: list[Letter] | None = None


class StartMessage(FightNews, tag="start"):
    queue: Annotated[list[Letter], msgspec.Meta(max_length=LONGEST_QUEUE)]
    board: Annotated[list[_Row], msgspec.Meta(min_length=HEIGHT, max_length=HEIGHT)]
    hold: Letter | None = None
    combo: _Count = 0
    back_to_back: bool = False
    randomizer: RandomizerState | None = None


class Suggest(FightNews):
    pass


class Play(_TbpMessage):
    move: TbpMove


class NewPiece(_TbpMessage, tag="new_piece"):
    piece: Letter


class Stop(_TbpMessage):
    pass


class Quit(_TbpMessage):
    pass


BotMessage = Info | Ready | Error | Suggestion
FrontendMessage = RulesMessage | StartMessage | Suggest | Play | NewPiece | Stop | Quit


def line_of(message: BotMessage | FrontendMessage) -> str:
    return msgspec.json.encode(message).decode()


def parse_from_bot(line: str) -> BotMessage | None:
    """The bot's message, or None for a line that is to be ignored."""
    return cast(BotMessage | None, _parse(line, get_args(BotMessage)))


def parse_from_frontend(line: str) -> FrontendMessage | None:
    return cast(FrontendMessage | None, _parse(line, get_args(FrontendMessage)))


def _parse(line: str, kinds: tuple[Any, ...]) -> Any:
    if not (text := line.strip().strip("\ufeff\x1a")):
        return None
    try:
        data = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or not isinstance(name := data.get("type"), str):
        raise ProtocolError(f'a message is a JSON object with a "type", on one line; found {quoted(text)}')
    kind = next((each for each in kinds if each.__struct_config__.tag == name), None)
    try:
        return kind and msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ProtocolError(f"a wrong {name} message: {printable(str(error)):.200}") from None


def _capitals(pieces: str) -> list[Any]:
    return list(pieces.upper())


def rules_message(rules: Rules) -> RulesMessage:
    return RulesMessage("seven_bag" if rules.has_bag else "uniform", rules.name, rules.pps)


def _fight_news(position: Position) -> dict[str, Any]:
    """The fields of `FightNews`, where there is any."""
    if position.opponent is None and not (position.pending_garbage or position.streak):
        return {}
    opponent = position.opponent or Opponent()
    packets = zip(position.pending_garbage, chain(position.garbage_delays, repeat(0)), strict=False)
    opponents_packets = [Packet(rows) for rows in opponent.pending_garbage]
    return {
        "pending_garbage": [Packet(*packet) for packet in packets],
        "streak": position.hard_clears,
        "frame": position.board.frame,
        "opponent": OpponentNews(list(opponent.rows), opponents_packets, opponent.combo, opponent.streak),
    }


def with_news(position: Position, news: FightNews) -> Position:
    """With the pending garbage and the opponent, as far as the message tells them."""
    if news.pending_garbage is not UNSET:
        delays = tuple(packet.delay for packet in news.pending_garbage)
        position = position._replace(pending_garbage=_rows_of(news.pending_garbage), garbage_delays=delays)
    if (told := news.opponent) is not UNSET:
        position = position._replace(
            opponent=Opponent(tuple(told.rows), _rows_of(told.pending_garbage), told.combo, told.streak)
        )
    return position


def _rows_of(packets: list[Packet]) -> tuple[int, ...]:
    return tuple(packet.rows for packet in packets)


def suggest_message(position: Position) -> Suggest:
    return Suggest(**_fight_news(position))


def start_message(position: Position) -> StartMessage:
    marks = dict(enumerate([None, *LETTERS.upper()]))
    board = [[marks.get(cell, _GARBAGE) for cell in row] for row in position.board.cells.tolist()]
    randomizer = RandomizerState("seven_bag", _capitals(position.bag)) if position.bag else RandomizerState("uniform")
    hold = _capitals(position.hold)[0] if position.hold else None
    queue = _capitals(position.piece + position.queue)
    return StartMessage(
        queue, board, hold, position.combo, position.hard_clears > 0, randomizer, **_fight_news(position)
    )


def new_piece_messages(pieces: str) -> list[NewPiece]:
    return [NewPiece(letter) for letter in _capitals(pieces)]


def solid_rows_in(start: StartMessage) -> int:
    """How many rows there are up to the highest that is all garbage. No piece gets below that one, so it is the floor."""
    return max((number for number, row in enumerate(start.board, 1) if set(row) == {_GARBAGE}), default=0)


def board_in(start: StartMessage, rules: Rules) -> Board:
    """The stack above any solid rows. An impossible stack is an `InputError`."""
    rows = start.board[solid_rows_in(start) :]
    numbers = {None: 0} | {letter: number for number, letter in enumerate(LETTERS.upper(), 1)}
    return Board.from_cells(rules, np.array([[numbers.get(cell, NO_PIECE) for cell in row] for row in rows]))


def bag_in(start: StartMessage) -> str | None:
    """What is left in the bag after the whole queue, or None if the message does not tell."""
    if start.randomizer is None or start.randomizer.type != "seven_bag" or start.randomizer.bag_state is None:
        return None
    bag = "".join(start.randomizer.bag_state).lower()
    if len(set(bag)) < len(bag):
        raise InputError(f"a bag holds each piece at most once, not {quoted(bag.upper())}")
    return bag or LETTERS


def tbp_move(piece: str, placement: Placement) -> TbpMove:
    turn = placement.degrees // 90
    x, y = (CENTRES[LETTERS.index(piece), turn] + (placement.column - 1, placement.row)).tolist()
    return TbpMove(Location(piece.upper(), FACINGS[turn], x, y), placement.spin)  # type: ignore[arg-type]


def raised(move: TbpMove, rows: int) -> TbpMove:
    """The same move so many rows higher."""
    return TbpMove(msgspec.structs.replace(move.location, y=move.location.y + rows), move.spin)


def placement_in(position: Position, move: TbpMove) -> Placement:
    """The legal placement that a move names, with the hold that its piece implies.

    Bots mislabel spins. One that no path gives is replaced by the greatest that one does.
    """
    location = move.location
    board = position.board
    piece = location.type.lower()
    turn = FACINGS.index(location.orientation)
    named = f"{location.type} facing {location.orientation} at ({location.x}, {location.y})"
    if piece not in (position.piece, position.piece_after_hold):
        choices = " or ".join(dict.fromkeys((position.piece + (position.piece_after_hold or "")).upper()))
        raise IllegalMoveError(f"{named} cannot be played, since the piece to place is {choices}")
    x, row = ((location.x, location.y) - CENTRES[LETTERS.index(piece), turn]).tolist()
    spot = Placement(x + 1, 90 * turn, row)
    if not board.is_free(piece, spot.move, row):
        raise IllegalMoveError(f"{named} overlaps the stack, a wall or the floor")
    if not (spins := spins_at(board, LETTERS.index(piece), spot)):
        raise IllegalMoveError(f"no shifts, falls and turns bring {named} to rest")
    placement = any_move_of(spins.get(move.spin) or max(spins.values()))
    assert isinstance(placement, Placement)
    return placement._replace(hold=piece != position.piece)
