"""Moving a population of boards one piece on, for `arena.splitting`."""

from polystack.kernels.core.layout import Array, Scratch, Tables
from polystack.kernels.core.policy import Policy, choose
from polystack.kernels.core.state import drop, reset
from polystack.kernels.jit import kernel
from polystack.kernels.policies.linear import score_placements
from polystack.kernels.policies.net import evaluate
from polystack.kernels.policies.search import Searcher
from polystack.kernels.policies.views import describe


@kernel
def choose_all(policy: Policy, states: Array, tables: Tables, scratch: Scratch, pieces: Array, actions: Array) -> None:
    for k in range(len(states)):
        actions[k] = choose(policy, (states[k], pieces[k], tables, scratch))


@kernel
def step_all(
    guide: Searcher,
    states: Array,
    tables: Tables,
    scratch: Scratch,
    lane_of: Array,
    pieces: Array,
    actions: Array,
    lines: Array,
    dangers: Array,
) -> None:
    """Make each board's move, and note its lines and the guide's log risk. One that dies is emptied, with -1 lines."""
    for k in range(len(states)):
        state, piece = states[k], pieces[k]
        score_placements(guide.screen, (state, piece, tables, scratch))
        count = describe(guide.viewer, (state, piece, lane_of[piece, actions[k]], tables, scratch, guide.inputs))[0]
        dangers[k] = evaluate(guide.net, guide.inputs, count)
        state.lines = 0
        drop(state, tables.shapes, piece, actions[k])
        lines[k] = state.lines
        if state.over:
            reset(state)
            lines[k] = -1


@kernel
def copy_states(states: Array, parents: Array, copies: Array) -> None:
    for k in range(len(parents)):
        copies[k] = states[parents[k]]
