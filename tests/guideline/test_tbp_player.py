"""`polystack player --protocol tbp`, as another frontend would use it."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from guideline import slow_rules
from guideline.boards import VERSUS, drawn, position_on, ragged, stack_of
from hypothesis import given, settings
from hypothesis import strategies as st

from polystack import Board, Position
from polystack.agents.external import tbp_protocol as protocol
from polystack.errors import ProtocolError

FACINGS = ["north", "east", "south", "west"]
SUGGEST = {"type": "suggest"}
GREEDY = f"{Path(__file__).with_name('attackers.py')}:greedy"
SPY = """
import json, sys
def choose(position):
    print(json.dumps(position[1:]), file=sys.stderr)
    return position.legal_moves()[0]
"""


def start_of(position, **changes):
    return json.loads(protocol.line_of(protocol.start_message(position))) | changes


START = start_of(Position(drawn("####......", "###...####", "####.#####", rules=VERSUS), "t", "oszjl", None, "i"))
SPIN = {"location": {"type": "T", "orientation": "south", "x": 4, "y": 1}, "spin": "full"}


@pytest.fixture
def talk(cli):
    """The run, and the moves of each suggestion."""

    def say(*messages, agent=GREEDY):
        lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in messages]
        run = cli("player", "--protocol", "tbp", "--agent", agent, stdin=b"\r\n".join(lines))
        answers = [json.loads(line) for line in run.out.splitlines()]
        assert run.status == 0 and answers[0]["type"] == "info" and "Traceback" not in run.err
        return run, [answer["moves"] for answer in answers if answer["type"] == "suggestion"]

    return say


def test_it_greets_is_ready_and_finds_a_t_spin(talk):
    run, suggested = talk({"type": "rules"}, {"type": "news"}, START | {"extra": 1}, SUGGEST, {"type": "quit"}, SUGGEST)
    assert json.loads(run.out.splitlines()[1]) == {"type": "ready"} and not run.err
    assert suggested == [[SPIN]]


@pytest.mark.parametrize("agent", ["best@300", "dellacherie", "ctr1"])
def test_any_agent_suggests_a_legal_move_from_any_position(talk, agent):
    random = np.random.default_rng(5)
    positions = [position_on(ragged(random, VERSUS), random) for _ in range(40)]
    positions = [each._replace(queue=each.queue[: number % 6]) for number, each in enumerate(positions)]
    run, suggested = talk(*(message for each in positions for message in (start_of(each), SUGGEST)), agent=agent)
    assert not run.err and [] in suggested
    for position, moves in zip(positions, suggested, strict=True):
        assert bool(moves) == bool(position.legal_moves())
        for move in moves:
            piece, facing, x, y = move["location"].values()
            cells = slow_rules.cells_at(piece.lower(), (x, y, FACINGS.index(facing)))
            assert piece.lower() in (position.piece, position.piece_after_hold)
            assert (cells, move["spin"]) in slow_rules.placements(stack_of(position.board), piece.lower())


def test_it_follows_the_moves_the_queue_and_the_bag(talk, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    start = START | {
        "queue": list("OTSZJLITO"),
        "combo": 2,
        "randomizer": {"type": "seven_bag", "bag_state": list("SZJLI")},
    }
    messages = [start, SUGGEST, {"type": "play", "move": SPIN}, {"type": "new_piece", "piece": "J"}, SUGGEST]
    run, _ = talk(*messages, agent=f"{tmp_path / 'spy.py'}:choose")
    first, second = map(json.loads, run.err.splitlines())
    no_fight = 0, [], None
    assert [*first[:3], sorted(first[3]), *first[4:]] == [
        "o",
        "tszjli",
        None,
        sorted("ojlszit"),
        2,
        [],
        False,
        *no_fight,
    ]
    assert [*second[:3], sorted(second[3]), *second[4:]] == [
        "s",
        "zjlito",
        "o",
        sorted("szjli"),
        3,
        [],
        True,
        *no_fight,
    ]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (b"hello", 'a message is a JSON object with a "type"'),
        (b"\xff\xfe[" * 5000, "a message is a JSON object"),
        (START | {"board": START["board"][:20]}, "length >= 40 - at `$.board`"),
        (START | {"queue": ["T", "X"]}, "`$.queue[1]`"),
        (START | {"combo": -1}, "`$.combo`"),
        (START | {"board": [["I"] * 10, *START["board"][1:]]}, "cannot hold a full row"),
        (START | {"board": START["board"][::-1]}, "cannot hold an empty row below a full cell"),
        (START | {"randomizer": {"type": "seven_bag", "bag_state": ["T", "T"]}}, "each piece at most once"),
        ({"type": "play", "move": {"location": SPIN["location"] | {"y": 0}}}, "overlaps the stack"),
        ({"type": "play", "move": {"location": SPIN["location"] | {"type": "I"}}}, "the piece to place is T or O"),
        ({"type": "stop"}, "suggest needs a position"),
    ],
    ids=range(11),
)
def test_a_wrong_message_is_reported_and_the_next_start_works(talk, wrong, message):
    run, suggested = talk(START, wrong, SUGGEST, START, SUGGEST)
    assert message in run.err and "input line" in run.err
    assert suggested == [[], [SPIN]]


def on_solid_rows(start, count):
    return start | {"board": [["G"] * 10] * count + start["board"][: 40 - count]}


def test_solid_garbage_is_the_floor_and_never_clears(talk):
    spin = SPIN | {"location": SPIN["location"] | {"y": 4}}
    start = on_solid_rows(START, 3)
    left_over = on_solid_rows(start_of(Position(drawn("####......", rules=VERSUS), "o", "szjl", None, "i")), 3)
    run, suggested = talk(start, SUGGEST, {"type": "play", "move": spin}, SUGGEST, left_over, SUGGEST)
    assert not run.err and suggested[0] == [spin] and suggested[1] == suggested[2] != []


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["best@300", "dellacherie"])
def test_a_move_on_solid_garbage_is_legal_there(talk, agent):
    random = np.random.default_rng(6)
    boards = [Board(VERSUS) if number % 4 == 0 else ragged(random, VERSUS) for number in range(40)]
    cases = [(position_on(board, random), int(random.integers(1, 23))) for board in boards if board.height < 18]
    starts = [on_solid_rows(start_of(position), count) for position, count in cases]
    run, suggested = talk(*(message for start in starts for message in (start, SUGGEST)), agent=agent)
    assert not run.err and [] in suggested
    for (position, _), start, moves in zip(cases, starts, suggested, strict=True):
        stack = frozenset((x, y) for y, row in enumerate(start["board"]) for x, cell in enumerate(row) if cell)
        legal = {piece: slow_rules.placements(stack, piece) for piece in (position.piece, position.piece_after_hold)}
        assert bool(moves) == any(legal.values())
        for move in moves:
            piece, facing, x, y = move["location"].values()
            assert (slow_rules.cells_at(piece.lower(), (x, y, FACINGS.index(facing))), move["spin"]) in legal[
                piece.lower()
            ]


# Numba takes its lock to compile a kernel, and also to load one from the cache.
COUNT_KERNELS = """
import sys
from numba.core import event
from polystack.arena.running.player import PlayerOptions
from polystack.arena.running.tbp_player import answer_messages
with event.install_recorder("numba:compiler_lock") as recorder:
    for line in answer_messages(PlayerOptions(sys.argv[1], None, {}, 0), sys.stdin.buffer):
        print(len(recorder.buffer), line)
"""


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["best@300", "dt10", GREEDY], ids=["best", "dt10", "function"])
def test_nothing_is_compiled_after_ready(agent):
    game = [START, SUGGEST, {"type": "play", "move": SPIN}, {"type": "new_piece", "piece": "I"}, SUGGEST]
    messages = [{"type": "rules"}, *game, on_solid_rows(START, 18), SUGGEST, on_solid_rows(START, 2), SUGGEST]
    lines = "\n".join(map(json.dumps, messages))
    run = subprocess.run([sys.executable, "-c", COUNT_KERNELS, agent], input=lines, capture_output=True, text=True)
    at_info, at_ready, *later = [int(line.split()[0]) for line in run.stdout.splitlines()]
    assert at_info < at_ready and later == [at_ready] * 4, run.stderr


def test_a_line_past_the_limit_is_refused(cli):
    run = cli("player", "--protocol", "tbp", "--agent", "dt10", stdin=b" " * (protocol.LONGEST_LINE + 2))
    assert run.status == 2 and "longer than" in run.err


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.sampled_from([*"IOTG", *FACINGS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "x", "move"]), inner),
    max_leaves=5,
)
SOUND = [
    START,
    SUGGEST,
    {"type": "play", "move": SPIN},
    {"type": "new_piece", "piece": "I"},
    {"type": "suggestion", "moves": [SPIN]},
    {"type": "stop"},
]


@st.composite
def damaged(draw):
    """A sound message, with a value at any depth replaced or not."""
    message = holder = copy.deepcopy(draw(st.sampled_from(SOUND)))
    while draw(st.booleans()):
        key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if isinstance(holder[key], dict | list) and draw(st.booleans()):
            holder = holder[key]
        else:
            holder[key] = draw(JSON)
            break
    return message


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(damaged(), max_size=8))
def test_no_run_of_messages_crashes_it(talk, messages):
    _, suggested = talk(START, *messages, START, SUGGEST)
    assert suggested[-1] == [SPIN]


@settings(max_examples=200)
@given(st.text(max_size=30) | damaged().map(json.dumps) | JSON.map(json.dumps))
def test_a_line_is_a_message_or_ignored_or_a_protocol_error(line):
    for parse in (protocol.parse_from_bot, protocol.parse_from_frontend):
        try:
            message = parse(line)
        except ProtocolError as error:
            assert "\n" not in str(error)
        else:
            assert message is None or json.loads(protocol.line_of(message))["type"] == json.loads(line)["type"]
