"""A fight on the page.

A game that two agents begin is played in turns, so it is the command line's game with no late answers. If a person
begins it, each side moves at its own speed, the time is real, and an attack is pending from when it is sent.
"""

import asyncio
import io
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from polystack.errors import InputError
from polystack.game.game import Game
from polystack.game.moves.packed import placement_of
from polystack.game.records.writer import ReplayWriter
from polystack.game.situation import FRAMES_A_SECOND
from polystack.game.versus import WIN, Versus
from polystack.web.boards import jobs
from polystack.web.boards.clock import Turns
from polystack.web.boards.footage import Footage, versus_footage, with_frames
from polystack.web.boards.live_seat import UNTENDED, LiveSeat
from polystack.web.boards.recording import sample_of
from polystack.web.boards.roster import LEVELS, MANUAL
from polystack.web.session.keeping.states import LiveState
from polystack.web.session.match import LiveMatch
from polystack.web.session.result import MatchResult, finisher_of, next_result
from polystack.web.session.turn import Turn

COUNT_FROM = 3
COUNT_SECONDS = 0.7
_LOOK_SECONDS = 0.05  # between two looks at whether the opponent is ready


class VersusSeat(LiveSeat):
    """It makes one move at a time, and on the game as it stands by then, since garbage may have come meanwhile."""

    most_moves_at_once = 1
    is_decided = False
    verdict: str | None = None  # its end as a replay gives it, once the match is decided
    set_time: Callable[[], None] = staticmethod(lambda: None)  # for its next move
    on_move: Callable[[], None] = staticmethod(lambda: None)
    faces_person: Callable[[], bool] = staticmethod(lambda: False)
    take_turn: Callable[[Callable[[], None]], Awaitable[None]] | None = None  # in a game that is played in turns
    wait_until_due: Callable[[], Awaitable[None]] | None = None  # likewise
    _locked: jobs.Stretch | None = None  # a person's move that waits for its turn

    @property
    def end(self) -> str | None:
        """The other board's piece limit ends this one too."""
        return super().end or ("limit" if self.is_decided else None)

    @property
    def player(self) -> str:
        """A person's opponent goes by its level, as in "level:easy"."""
        levels = (name for name, level in LEVELS.items() if level == (self.controller, self._clock.speed))
        level = next(levels, None)
        return f"level:{level}" if level and self.faces_person() else self.controller

    @property
    def result_end(self) -> str | None:
        return self.verdict or super().result_end

    def decide(self, has_won: bool) -> None:
        self.verdict = "won" if has_won else self.result_end
        self.is_decided = True
        self.close()
        self.status = "playing"
        self.falling = None
        self.plan = None

    def hand_to(self, controller: str) -> None:
        if self.is_decided:
            self.controller = controller
        else:
            super().hand_to(controller)

    async def _get_ready(self) -> None:
        if self.wait_until_due:
            await self.wait_until_due()
        self.set_time()

    async def _think(self, moves: int) -> jobs.Stretch:
        await self._get_ready()
        return await super()._think(moves)

    async def _think_flat_out(self) -> jobs.Stretch:
        await self._get_ready()
        return await super()._think_flat_out()

    async def _think_and_show(self, turns: Turns) -> jobs.Stretch:
        await self._get_ready()
        pending = self.game.pending_garbage
        stretch = await super()._think_and_show(turns)
        has_news = self.game.pending_garbage != pending and self._roster.is_compiled(self.controller)
        return await self._think(1) if has_news else stretch

    async def _deliver(self, stretch: jobs.Stretch) -> None:
        if self.take_turn:
            await self.take_turn(partial(self._make, stretch))
        else:
            self._make(stretch)

    def _make_persons_move(self, stretch: jobs.Stretch) -> None:
        if self.take_turn:
            self._locked = stretch
            self.falling = None
            self.plan = placement_of(stretch.log[0])
            self._changed()
        else:
            self._make(stretch)

    async def _let_fall(self) -> None:
        await super()._let_fall()
        while self._locked:
            await self._deliver(self._locked)
            await super()._let_fall()

    def _new_position(self) -> None:
        self._locked = None
        super()._new_position()

    def _apply(self, stretch: jobs.Stretch) -> None:
        game = self.game
        game.board = game.board.copy()
        if len(stretch.log):
            self.set_time()
            self.recording.note_situation(game.situation)
            game.play_log(stretch.log)
        elif stretch.board.overflowed:
            game.give_up()
        super()._apply(stretch._replace(board=game.board, samples=[sample_of(game.board)]))
        if len(stretch.log):
            self.on_move()


class VersusMatch(LiveMatch):
    seat_kind = VersusSeat
    seats: Sequence[VersusSeat]
    _counting: asyncio.Task[None] | None = None

    def _seats_are_ready(self) -> None:
        self._order: list[int] = []  # the board of each move on record
        self._turn = Turn(lambda: self._versus.due, self._on_change)
        self._set_timing(in_turns=not self._has_person())
        for side, seat in enumerate(self.seats):
            seat.set_time = partial(self._set_time, side)
            seat.on_move = partial(self._on_move, side)
            seat.faces_person = lambda: self._is_a_fight

    def _set_timing(self, in_turns: bool) -> None:
        self._in_turns = in_turns
        self._versus = Versus([seat.game for seat in self.seats], at_will=not in_turns)
        for side, seat in enumerate(self.seats):
            seat.take_turn = partial(self._turn.take, side) if in_turns else None
            seat.wait_until_due = partial(self._turn.wait_until_due, side) if in_turns else None
        if self.rules.pps and not self.started:
            agents = [pps for pps, seat in zip(self.rules.speeds, self.seats, strict=True) if seat.controller != MANUAL]
            self.clock.set(speed=str(max(agents or self.rules.speeds)))

    def _set_time(self, side: int) -> None:
        if not self._in_turns:
            self._versus.reschedule(side, max(self._versus.now, round(self.clock.seconds * FRAMES_A_SECOND)))

    def hand_over(self, board: int, controller: str) -> None:
        super().hand_over(board, controller)
        if not self.started:
            self._set_timing(in_turns=not self._has_person())

    @property
    def _is_a_fight(self) -> bool:
        """Whether a person faces an agent."""
        return [seat.controller for seat in self.seats].count(MANUAL) == 1

    def state(self) -> LiveState:
        return super().state()._replace(order=list(self._order), in_turns=self._in_turns)

    def resume(self, state: LiveState) -> None:
        super().resume(state)
        self._order = list(state.order or ())
        self._set_timing(state.in_turns)
        self.clock.set(speed=state.speed)
        self.clock.seconds_before = max(self._versus.frames) / FRAMES_A_SECOND
        if self.result and not any(seat.end == UNTENDED for seat in self.seats):
            self._decide(self.result.winner)

    def pause(self, paused: bool) -> None:
        """A fight starts after a countdown, which a pause calls off."""
        if paused or self.started or not self._is_a_fight:
            self._stop_counting()
            super().pause(paused)
        elif not self._counting:
            self.countdown = COUNT_FROM
            self._counting = asyncio.create_task(self._count_down())

    async def _count_down(self) -> None:
        while any(seat.status == "loading" for seat in self.seats):
            await asyncio.sleep(_LOOK_SECONDS)
        for number in range(COUNT_FROM, 0, -1):
            self.countdown = number
            self._changed()
            await asyncio.sleep(COUNT_SECONDS)
        self.started = True
        self.pause(False)
        self._changed()

    def _stop_counting(self) -> None:
        if self._counting:
            self._counting.cancel()
        self._counting = self.countdown = None

    def step(self) -> None:
        self._stop_counting()
        super().step()

    def close(self) -> None:
        self._stop_counting()
        super().close()

    def _on_move(self, side: int) -> None:
        self._versus.note_move(side)
        if not self._is_cut_short:
            self._order.append(side)

    @property
    def _is_cut_short(self) -> bool:
        return any(seat.recording.stopped for seat in self.seats)

    def _next_result(self) -> MatchResult | None:
        if self._turn.is_under_way:
            return self.result
        if self.result or any(seat.end == UNTENDED for seat in self.seats):
            return next_result(self.result, self.seats)
        points = self._versus.half_points([seat.fault is not None for seat in self.seats])
        if points is None:
            return None
        winner = points.index(WIN) if WIN in points else None
        self._decide(winner)
        return MatchResult(winner, True, [finisher_of(seat)._replace(unplayed=False) for seat in self.seats])

    def _decide(self, winner: int | None) -> None:
        for side, seat in enumerate(self.seats):
            seat.decide(side == winner)

    def set_position(self, board: int, game: Game) -> None:
        raise InputError("a position cannot be set up in a fight", code="not_in_versus")

    def _remember(self) -> None:
        """Nothing can be taken back."""

    def footage(self, board: int) -> Footage:
        own = super().footage(board)
        other = self.seat(1 - board)
        games = [other.recording.to_recorded(other.game, other.result_end)]
        games.insert(board, own.games[0])
        return versus_footage(games[0], games[1], list(self._order), self._in_turns)._replace(
            side=board, omission=own.omission
        )

    def replay_job(self, board: int) -> Callable[[], bytes]:
        own = self.seat(board)
        other = self.seat(1 - board)
        stream = io.BytesIO()
        rules = self.rules.with_sides_swapped() if board else self.rules
        writer = ReplayWriter(stream, rules, self.seed, own.recording.names, other.recording.names, self._in_turns)
        logs = [own.recording.log, other.recording.log]
        order = with_frames(
            [side ^ board for side in self._order], [own.recording.situations, other.recording.situations]
        )
        if self._in_turns:
            order.sort(key=lambda move: move[::-1])  # the file's first board moves first in each turn
        result = () if self._is_cut_short else (own.board, own.result_end, (other.board, other.result_end))

        def write() -> bytes:
            writer.add_both(logs, order)
            writer.finish(*result)
            return stream.getvalue()

        return write
