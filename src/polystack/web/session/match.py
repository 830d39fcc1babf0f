"""A match: two boards on the same pieces and one clock, or one or two replays."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Generic, TypeVar

from polystack.checks import whole_number
from polystack.errors import InputError
from polystack.game.game import Game
from polystack.game.records.fumen_writer import fumen_of_game, fumen_of_position
from polystack.game.records.playback import RecordedGame
from polystack.game.rules import Rules
from polystack.web.boards.clock import Clock
from polystack.web.boards.cores import Cores
from polystack.web.boards.footage import Footage
from polystack.web.boards.live_seat import LiveSeat, Snapshot
from polystack.web.boards.replay_seat import ReplaySeat
from polystack.web.boards.roster import MANUAL, Roster
from polystack.web.boards.seat import Seat
from polystack.web.session.keeping.states import LiveState, Origin, ReplayState
from polystack.web.session.result import MatchResult, next_result

UNDO_STEPS = 50

SeatKind = TypeVar("SeatKind", bound=Seat, covariant=True)

_numbers = count(1)


class Match(ABC, Generic[SeatKind]):
    """Seats on one clock. A match begins paused."""

    result: MatchResult | None = None
    origin: Origin | None = None
    countdown: int | None = None  # the number on show, while a fight is about to start

    def __init__(self, rules: Rules, seed: int | None, speed: str) -> None:
        self.number = next(_numbers)
        self.rules = rules
        self.seed = seed
        self.clock = Clock(speed, self._has_person)
        self.seats: Sequence[SeatKind] = []
        self.started = False

    def _has_person(self) -> bool:
        return any(seat.controller == MANUAL and seat.falling for seat in self.seats)

    def seat(self, board: int) -> SeatKind:
        return self.seats[whole_number("the board", board, 0, len(self.seats) - 1)]

    def fumen_job(self, board: int, whole_game: bool) -> Callable[[], bytes]:
        """What writes a board's recorded moves, or its position, as a fumen. It can run on another thread."""
        game = self.seat(board).game.copy()
        recorded = self._recorded(board) if whole_game else None
        return lambda: (fumen_of_position(game) if recorded is None else fumen_of_game(recorded)).encode()

    @abstractmethod
    def _recorded(self, board: int) -> RecordedGame: ...

    def pause(self, paused: bool) -> None:
        self.started |= not paused
        if paused != self.clock.paused:
            self.clock.set(paused=paused)

    def step(self) -> None:
        self.started = True
        self.clock.step()

    def close(self) -> None:
        self.clock.set(paused=True)
        for seat in self.seats:
            seat.close()


class LiveMatch(Match[LiveSeat]):
    """Both boards start from `game`."""

    seat_kind = LiveSeat

    def __init__(
        self, game: Game, controllers: list[str], speed: str, roster: Roster, cores: Cores, changed: Callable[[], None]
    ) -> None:
        super().__init__(game.rules, game.known_seed, speed)
        self._changed = changed
        self._history: deque[list[Snapshot]] = deque(maxlen=UNDO_STEPS)
        self.seats = [
            self.seat_kind(game.copy(), name, self.clock, self._on_change, roster, cores) for name in controllers
        ]
        self._seats_are_ready()

    def _seats_are_ready(self) -> None:
        """A kind of match that ties its seats together does so here."""

    def _next_result(self) -> MatchResult | None:
        return next_result(self.result, self.seats)

    def state(self) -> LiveState:
        return LiveState(
            [seat.state() for seat in self.seats], self.clock.speed, self.started, self.result, self.origin
        )

    def resume(self, state: LiveState) -> None:
        """Make a new match go on from the state."""
        seats = self.seats
        self.seats = []  # no result is worked out while only one seat has its game
        for seat, each in zip(seats, state.seats, strict=True):
            seat.resume(each)
        self.seats = seats
        self.started = state.started
        self.result = state.result
        self.origin = state.origin
        self._seats_are_ready()

    def footage(self, board: int) -> Footage:
        """The board's game so far."""
        seat = self.seat(board)
        if not seat.recorded:
            raise InputError("this board has no moves on record", code="no_moves")
        return Footage([seat.recording.to_recorded(seat.game, seat.result_end)], board, omission=seat.omission)

    def _recorded(self, board: int) -> RecordedGame:
        seat = self.seat(board)
        if seat.omission == "set_up":
            raise InputError("this board was set up by hand, so only its position can be written", code="only_position")
        footage = self.footage(board)
        return footage.games[footage.subject]

    def replay_job(self, board: int) -> Callable[[], bytes]:
        """What writes the board's game so far as a replay file. It can run on another thread."""
        seat = self.seat(board)
        return partial(seat.recording.copy().to_replay, seat.game.copy(), seat.result_end)

    def _on_change(self) -> None:
        if self.seats:
            if self.result is None:
                self._stop_untended_board()
            self.result = self._next_result()
        self._changed()

    def _stop_untended_board(self) -> None:
        """A person who has played alone should not wait for the other board to fill up by itself."""
        for seat, other in (self.seats, self.seats[::-1]):
            if seat.end and seat.controller == MANUAL and seat.has_had_keys and other.is_unplayed and not other.end:
                other.stop_untended()

    def _settle_result(self) -> None:
        """What is scored after someone has stepped in is not the winner's doing."""
        self.result = self.result and self.result._replace(final=True)

    def hand_over(self, board: int, controller: str) -> None:
        if self.result and self.result.winner == board and controller != self.seat(board).controller:
            self._settle_result()
        self.seat(board).hand_to(controller)

    def pause(self, paused: bool) -> None:
        if self.clock.paused and not paused:
            self._remember()
        super().pause(paused)

    def step(self) -> None:
        self._remember()
        super().step()

    def set_position(self, board: int, game: Game) -> None:
        """Pause, and set the board up as this game stands, unless it stands so already."""
        seat = self.seat(board)
        self.pause(True)
        if not seat.shows(game):
            self._remember()
            self._settle_result()
            seat.set_up(game)

    def _remember(self) -> None:
        if not self._history or not self._stands_at(self._history[-1]):
            self._history.append([seat.snapshot() for seat in self.seats])

    def _stands_at(self, snapshots: list[Snapshot]) -> bool:
        return all(seat.shows(each.game) for seat, each in zip(self.seats, snapshots, strict=True))

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1 or (len(self._history) == 1 and not self._stands_at(self._history[0]))

    @property
    def moves_to_undo(self) -> int:
        """The most pieces that `undo` would take off a board."""
        before = next((each for each in reversed(self._history) if not self._stands_at(each)), [])
        return max(
            (seat.board.pieces - old.game.board.pieces for seat, old in zip(self.seats, before, strict=False)),
            default=0,
        )

    def undo(self) -> None:
        """Put both boards back as they were before the last change by hand, step or stretch of play."""
        self.pause(True)
        if not self.can_undo:
            return
        if self._stands_at(self._history[-1]):
            self._history.pop()
        self._settle_result()
        for seat, snapshot in zip(self.seats, self._history.pop(), strict=True):
            seat.restore(snapshot)


class ReplayMatch(Match[ReplaySeat]):
    """Boards go by the number of the move, unless the footage has the order in which its sides moved at their own speeds.

    Then the moves of the `lead` board count, and the other stands as it did when the lead's next move was made.
    """

    def __init__(self, footage: Footage, speed: str, changed: Callable[[], None]) -> None:
        games = footage.games
        rules = games[0].rules
        if any(game.rules.replace(max_pieces=1) != rules.replace(max_pieces=1) for game in games):
            raise InputError("replays can be compared only under the same rules", code="other_rules")
        super().__init__(rules, games[footage.subject].seed, speed)
        self.footage = footage
        self.lead = footage.subject
        self._changed = changed
        self._followed: int | None = None  # the move at which the board that does not lead was put
        self._others_moves: list[list[int]] = [[], []]  # for each move of each board: those that the other had made
        for side in footage.order or ():
            self._others_moves[side].append(len(self._others_moves[1 - side]))
        self.seats = [ReplaySeat(game, self.clock, self._on_change) for game in games]

    @property
    def _counted(self) -> Sequence[ReplaySeat]:
        return [self.seats[self.lead]] if self.footage.order else self.seats

    @property
    def move(self) -> int:
        return max(seat.recorded for seat in self._counted)

    @property
    def moves(self) -> int:
        return max(len(seat.replay) for seat in self._counted)

    def state(self) -> ReplayState:
        return ReplayState(
            self.footage._replace(side=self.lead) if self.footage.order else self.footage, self.move, self.clock.speed
        )

    def _recorded(self, board: int) -> RecordedGame:
        return self.seat(board).replay

    def seek(self, move: int) -> None:
        self.pause(True)
        for seat in self._counted:
            seat.seek(move)
        self._followed = None
        self._place_follower()

    def lead_with(self, board: int) -> None:
        if self.footage.order and board != self.lead:
            move = self.seat(board).recorded
            self.lead = board
            self.seek(move)

    def _on_change(self) -> None:
        if self.seats:
            self._place_follower()
        self._changed()

    def _place_follower(self) -> None:
        if not self.footage.order:
            return
        follower = self.seats[1 - self.lead]
        made = self._others_moves[self.lead]
        move = made[self.move] if self.move < len(made) else len(follower.replay)
        if move != self._followed:
            self._followed = move
            follower.seek(move, plays_on=False)
