"""The clock of a fight under `--pps`. Nobody waits for it: an agent's thinking is timed, and counted in the game's frames.

    last lock          due                   an answer within the period locks when it is due,
        |--------------|------->|            and a later one as long after the last lock as it took

An agent is asked when its piece is due, and so sees all that has happened by then. A late one does not see what comes
while it is late.
"""

import math
import time
from collections.abc import Callable

from polystack.game.game import Game
from polystack.game.situation import FRAMES_A_SECOND
from polystack.game.versus import SIDES, Versus
from polystack.kernels.core.layout import Array


class FightClock:
    def __init__(self, versus: Versus) -> None:
        self._versus = versus
        self._last_locks = [0 for _ in SIDES]
        self._late = dict[int, Array]()  # by side: the log of a move that has been chosen and is yet to lock

    def move(self, side: int, play: Callable[[Game], Array]) -> Array | None:
        """Make the move of a side that is due, and return its log; or put it off, and return None.

        `play` makes one move in a game. The first of each side pays for starting up, and is not timed.
        """
        versus = self._versus
        game = versus.games[side]
        if side not in self._late:
            started = time.perf_counter()
            self._late[side] = play(game.copy())
            answered = self._last_locks[side] + math.ceil((time.perf_counter() - started) * FRAMES_A_SECOND)
            if game.board.pieces and answered > versus.frames[side]:
                versus.reschedule(side, answered)
                return None
        log = self._late.pop(side)
        self._last_locks[side] = versus.frames[side]
        game.play_log(log)
        if not len(log):
            game.give_up()
        return log
