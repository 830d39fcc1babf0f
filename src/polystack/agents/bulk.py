"""Many games of a compiled agent in one call of a kernel."""

from functools import cached_property

from polystack.errors import AgentError
from polystack.game.game import MAX_SEED
from polystack.game.move_log import new_log
from polystack.game.records import UNFINISHED, fill_record
from polystack.game.rules import Rules
from polystack.game.tables import empty_states
from polystack.kernels.core import loop
from polystack.kernels.core.layout import Array, Scratch, State, Tables
from polystack.kernels.core.policy import Policy
from polystack.kernels.learning.splitting import choose_all

_NO_LOG = new_log()


class BulkPlayer:
    """It keeps the board of a game that a call leaves unfinished, and the next call goes on with that."""

    def __init__(self, policy: Policy, tables: Tables, scratch: Scratch, rules: Rules) -> None:
        self._policy, self._tables, self._scratch = policy, tables, scratch
        self._rules = rules
        self._limit = rules.max_pieces or MAX_SEED

    @cached_property
    def _state(self) -> State:
        return empty_states(self._rules)[0]

    def play(self, games: Array, moves: int) -> tuple[int, int, AgentError | None]:
        """Play the games of blank records in turn, for at most so many moves, and fill the records in.

        Return the games finished, the moves made, and the fault that ended the last of those games, if one did.
        """
        state, placed_before = self._state, self._state["pieces"]
        try:
            finished, made = loop.play_games(
                self._policy, state, self._tables, self._scratch, games, self._limit, moves, _NO_LOG
            )
        except AgentError as fault:  # from a user's scorer
            finished = int((games["end"] == UNFINISHED).argmax()) + 1
            fill_record(games[finished - 1], state, fault.verdict)
            state["pieces"] = 0
            return finished, int(games["pieces"][:finished].sum() - placed_before), fault
        if finished < len(games) and state["pieces"]:
            fill_record(games[finished], state, None)
        return finished, made, None

    def choose_all(self, states: Array, pieces: Array, actions: Array) -> None:
        """Write down the action for each board and its piece."""
        choose_all(self._policy, states, self._tables, self._scratch, pieces, actions)
