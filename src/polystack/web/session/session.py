"""What one browser tab has on the server, and what each of its requests does."""

import asyncio
import secrets
from collections import deque
from dataclasses import replace
from typing import Any

from polystack.errors import InputError
from polystack.game.game import Game
from polystack.web.boards.cores import Cores
from polystack.web.boards.footage import Footage
from polystack.web.boards.roster import MANUAL
from polystack.web.boards.seat import Seat
from polystack.web.entries.desk import EntryDesk
from polystack.web.entries.judge import judges_lines
from polystack.web.session import messages, requests
from polystack.web.session.advice import Adviser
from polystack.web.session.drawings import game_as_drawn
from polystack.web.session.keeping.earlier import EarlierGames
from polystack.web.session.keeping.reading import Recovered
from polystack.web.session.keeping.states import LiveState, Origin, SessionState
from polystack.web.session.match import LiveMatch, Match, ReplayMatch
from polystack.web.session.messages import Message
from polystack.web.session.setups import Offer, Setup, check_speed
from polystack.web.session.versus import VersusMatch


class Session:
    """It holds up to three matches. The last is on show, and the others wait, paused:

    the match  -->  a replay  -->  practice, which plays on from a move of the replay

    Before a request drops or spoils a game that has been played, all three are set aside in `earlier`.
    """

    def __init__(self, offer: Offer, cores: Cores, link: Any) -> None:
        self.token = secrets.token_urlsafe(18)
        self.changed = asyncio.Event()
        self.outbox: deque[Message] = deque(maxlen=64)
        self.earlier = EarlierGames()
        self._entries = EntryDesk(offer.roster, self._tell)
        self._offer = replace(offer, roster=offer.roster.with_entry(self._entries.start_worker))
        self._cores = cores
        self._adviser = Adviser(offer.roster, self._tell)
        setup, problems = offer.read_link(link)
        self._live = self._new_match(setup)
        self._replay: ReplayMatch | None = None
        self._practice: LiveMatch | None = None
        for problem in problems:
            self._refuse("hello", problem)

    @property
    def match(self) -> Match[Seat]:
        return self._practice or self._replay or self._live

    def _new_match(self, setup: Setup) -> LiveMatch:
        return self._match_from(Game(setup.rules, setup.seed), setup.controllers, setup.speed)

    def _match_from(self, game: Game, controllers: list[str], speed: str) -> LiveMatch:
        kind = VersusMatch if game.rules.family.has_opponent else LiveMatch
        return kind(game, controllers, speed, self._offer.roster, self._cores, self.changed.set)

    def _tell(self, message: Message) -> None:
        self.outbox.append(message)
        self.changed.set()

    def _refuse(self, request: str, error: InputError) -> None:
        self._tell({"type": "refusal", "request": request, **messages.problem(error)})

    def handle(self, message: Message) -> None:
        """Carry out a request, or refuse it and change nothing."""
        try:
            self._carry_out(requests.parse_request(message))
        except InputError as error:
            self._refuse(str(message.get("type"))[:40], error)
        self.changed.set()

    def _carry_out(self, request: requests.Request) -> None:
        match request:
            case requests.NewMatch(setup, paused):
                self._start(self._offer.read(setup), paused)
            case requests.Pause(paused):
                self.match.pause(paused)
            case requests.Step():
                self.match.step()
            case requests.Speed(speed):
                self.match.clock.set(speed=check_speed(speed))
            case requests.Advise(board, agent):
                self._adviser.ask(board, self.match.seat(board), self._offer.roster.check(agent, self.match.rules))
            case requests.BringBack(number):
                state = self.earlier.take(number)
                self.earlier.add(self.state())
                self._resume(state)
            case requests.EntryOutput(run, replies, stop, errors):
                self._entries.take_output(run, replies, stop, errors)
            case requests.CloseReplay():
                self._show(self._replay if self._practice else None)
            case _ if isinstance(request, requests.LiveRequest):
                self._carry_out_live(request, self.live_match())
            case _:
                self._carry_out_on_replay(request)

    def _carry_out_live(self, request: requests.LiveRequest, match: LiveMatch) -> None:
        match request:
            case requests.Control(board, agent):
                self._hand_over(match, board, self._offer.roster.check_controller(agent, match.rules))
            case requests.Press(board, key):
                match.seat(board).press(key)
            case requests.Edit(board, first, cells, piece):
                match.set_position(board, game_as_drawn(match.seat(board).game, first, cells, piece))
                self._tell({"type": "edited", "version": match.seat(board).version})
            case requests.CopyPosition(board):
                match.set_position(1 - board, match.seat(board).game.copy())
            case requests.Undo():
                if match.moves_to_undo > 1:
                    self._set_aside(match)
                match.undo()
            case requests.OpenGame(board):
                self.open_replay(match.footage(board))

    def _hand_over(self, match: LiveMatch, board: int, controller: str) -> None:
        seat = match.seat(board)
        if controller != seat.controller and seat.player in seat.players and not (seat.end or seat.is_unplayed):
            self._set_aside(match)
        match.hand_over(board, controller)

    def _carry_out_on_replay(self, request: requests.ReplayRequest) -> None:
        replay = self._open_replay()
        roster = self._offer.roster
        match request:
            case requests.PlayOn(board, controllers, speed):
                self._play_on(replay, board, roster.check_controllers(controllers, replay.rules), check_speed(speed))
            case requests.Seek(move, by):
                replay.seek(move if by is None else replay.move + by)
            case requests.ReviewReplay(board, agent):
                replay.seat(board).review_by(roster.check(agent, replay.rules), roster)
                replay.lead_with(board)
            case requests.EndComparison():
                self._show_footage(replay.footage.alone(), replay.move)

    def live_match(self) -> LiveMatch:
        if not isinstance(self.match, LiveMatch):
            raise InputError("close the replay first", code="replay_is_open")
        return self.match

    def input_file(self, settings: dict[str, str]) -> bytes:
        """The judge's lines for a setup, which a program can read at home."""
        setup = self._offer.read(settings)
        return "".join(f"{line}\n" for line in judges_lines(Game(setup.rules, setup.seed))).encode()

    def _open_replay(self) -> ReplayMatch:
        if self._replay is None:
            raise InputError("no replay is open", code="no_replay")
        return self._replay

    def _show(self, replay: ReplayMatch | None, practice: LiveMatch | None = None) -> None:
        """Put these in place of the present replay and practice."""
        self.outbox.clear()
        if self._practice:
            self._set_aside(self._practice)
        self._swap(replay, practice)

    def _swap(self, replay: ReplayMatch | None, practice: LiveMatch | None) -> None:
        self.match.pause(True)
        for old in (self._replay, self._practice):
            if old and old is not replay:
                old.close()
        self._replay = replay
        self._practice = practice
        self._adviser.close()
        self.changed.set()

    def open_replay(self, footage: Footage) -> None:
        self._show_footage(footage, 0)

    def compare_replay(self, footage: Footage) -> None:
        """Put it on the free board, beside the replay that is open."""
        first = self._open_replay()
        self._show_footage(first.footage.beside(footage), first.move)

    def _show_footage(self, footage: Footage, move: int) -> None:
        self._show(self._replay_of(footage, move, self.match.clock.speed))

    def _replay_of(self, footage: Footage, move: int, speed: str) -> ReplayMatch:
        replay = ReplayMatch(footage, speed, self.changed.set)
        replay.seek(move)
        return replay

    def _play_on(self, replay: ReplayMatch, board: int, controllers: list[str], speed: str) -> None:
        seat = replay.seat(board)
        if replay.footage.is_versus:
            raise InputError("a versus game cannot be played on from a replay", code="not_in_versus")
        game = seat.replay.game_after(seat.recorded)
        if game.over:
            raise InputError("the game is over at this move", code="game_over")
        practice = self._match_from(game, controllers, speed)
        practice.origin = Origin(board, seat.recorded)
        for each in practice.seats:
            each.continue_from(seat.replay, seat.recorded)
        self._show(replay, practice)

    def _start(self, setup: Setup, paused: bool) -> None:
        self.outbox.clear()
        self._set_aside(self._practice, self._live)
        self._close_matches()
        self._live = self._new_match(setup)
        self._live.pause(paused)

    def state(self) -> SessionState:
        replay = self._replay.state() if self._replay else None
        return SessionState(self._live.state(), replay, self._practice.state() if self._practice else None)

    def _set_aside(self, *at_risk: LiveMatch | None) -> None:
        """Keep the present state if any of these matches has been played. A person whose game it breaks off is told."""
        played = [state for match in at_risk if match and (state := match.state()).has_play]
        if played:
            self.earlier.add(self.state())
        if any(state.is_a_persons and not state.result for state in played):
            self._tell({"type": "set_aside"})

    def restore(self, recovered: Recovered) -> None:
        """Take up the games that the page has stored."""
        self.earlier.states.clear()
        for state in recovered.earlier:
            self.earlier.add(state)
        missing = self._resume(recovered.current) if recovered.current else []
        self._tell({"type": "restored", "is_damaged": recovered.is_damaged, "missing": missing})

    def _resume(self, state: SessionState) -> list[str]:
        """Go on from the state, paused. Return the agents that are no longer on offer, whose boards go to a person."""
        missing: list[str] = []

        def match_from(live: LiveState) -> LiveMatch:
            game = live.seats[0].game
            names = [seat.controller for seat in live.seats]
            controllers = [name if self._offer.roster.offers(name, game.rules) else MANUAL for name in names]
            missing.extend(name[:60] for name in names if name not in controllers and name not in missing)
            match = self._match_from(game, controllers, live.speed)
            match.resume(live)
            return match

        self.outbox.clear()
        self._close_matches()
        self._live = match_from(state.live)
        self._replay = self._replay_of(*state.replay) if state.replay else None
        self._practice = match_from(state.practice) if state.practice else None
        return missing

    def _close_matches(self) -> None:
        self._swap(None, None)
        self._live.close()

    def close(self) -> None:
        self._entries.close()
        self._close_matches()
