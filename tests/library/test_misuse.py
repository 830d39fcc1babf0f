"""The public library under mismatched rules, boards and pieces, and odd values: a right answer or a `PolystackError`.

Kernels do not check their indices, so whatever slipped through here could corrupt the heap.
"""

import functools
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polystack
import polystack.gym
from polystack import Board, Game, InputError, PolystackError, Rules
from polystack.agents.linear.agent import PUBLISHED
from polystack.game.settings.pieces import Piece

# The usual letters for other shapes.
IMPOSTORS = [Piece.from_drawing("o", ["#####"]), Piece.from_drawing("i", ["#.", "@#"]), Piece.from_drawing("q", ["@"])]
RULES = [
    Rules(),
    Rules("farady"),
    Rules("farady", width=10, height=20, max_pieces=7),
    Rules(height=4),
    Rules(height=60),
    Rules(pieces="tiz"),
    Rules(pieces=IMPOSTORS),
    Rules(width=3, height=5),
    Rules("tower"),
    Rules("tower", width=3),
    Rules("tower", width=32),
    Rules("tower", pieces=IMPOSTORS),
]
ODD = [
    *(None, True, 0, -1, 3, 10, 2**70, 1.5, float("nan"), 1j, "", "o", "oo", "tower", "\0", b"o", object(), print),
    *([], [[]], ["o", "j"], [1, 2], [None], (1, 0), (1, 45), (0.0, 0), ("1", "0"), (1, 0, 0), {"a": 1}, {1, 2}),
    *([[1], [1, 0]], ["#.........."], [["#"] * 10], [[None] * 10], [[2**70] + [0] * 9], [[0.5] + [0] * 9], range(3)),
    *(np.int8(4), np.uint64(2**63), np.array(5), np.array([1, 0]), np.zeros(0), np.ones((2, 3, 4)), np.eye(10)[::-1]),
    *(np.eye(10, dtype=np.int8).T * -3, np.eye(10, dtype=">i4") * 999, np.eye(10) * np.nan_to_num(np.inf)),
    *(np.eye(10, dtype=object), np.eye(10, dtype=complex), np.eye(10).astype(str), np.full((1, 10), np.nan)),
    *(np.zeros((9000, 10)), np.ma.array(np.eye(10)), np.zeros(9, "M8[s]"), np.zeros(9, "i4,i4"), Rules("tower")),
]
# Python refuses to write out a number of more than 4,300 digits, in a message too.
HUGE = 10**5000
HOLDING_HUGE = [HUGE, -HUGE, [HUGE], (HUGE, 0), (1, HUGE), {HUGE: HUGE}, [[HUGE] + [0] * 9]]
odd = st.sampled_from(ODD)


@polystack.scorer
def fullest(after):
    return after.heights[-1] - after.landing_height


def lowest(board, piece):
    after = board.afterstates(piece)
    return after.best(-after["landing_height"])


AGENTS = {name: name for name in ("best", "ctr1", "ctr4", "dt10", "greedy")} | {"scorer": fullest, "function": lowest}
CLEARING_AGENTS = [name for name in AGENTS if name != "greedy"]


@functools.cache
def agent_for(name, rules):
    try:
        return polystack.load_agent(AGENTS[name], rules)
    except InputError:
        return None


@st.composite
def agents(draw):
    name = draw(st.sampled_from(list(AGENTS)))
    return name, draw(st.sampled_from([agent for rules in RULES if (agent := agent_for(name, rules))]))


def played(rules, seed):
    """A board after some random moves, and the oracle's position."""
    rng, board, position = random.Random(seed), Board(rules), oracle.Position(rules.width, rules.height)
    for _ in range(rng.randrange(25)):
        piece = rng.choice(rules.pieces)
        move = rng.choice(board.legal_moves(piece.name))
        if not (landing := position.drop(piece.drawing(), move)).overflows:
            board.place(piece.name, move)
            position = landing.after()
    return board, position


def assert_right(name, agent, move, board, position, letter):
    drawing = board.rules.piece(letter).drawing()
    assert move in position.moves(drawing)
    if name != "ctr1" and position.drop(drawing, move).overflows:
        assert all(position.drop(drawing, other).overflows for other in position.moves(drawing))
    if name == "ctr4":
        assert move == oracle.controller_move(position, drawing, name)
    elif name == "dt10":
        assert move == oracle.linear_move(position, drawing, PUBLISHED[name])
    elif name in ("scorer", "function"):
        after = board.afterstates(letter)
        assert move == after.best((after.heights[:, -1] if name == "scorer" else 0) - after["landing_height"])


@pytest.mark.slow
@settings(max_examples=500)
@given(agents(), st.sampled_from(RULES), st.sampled_from("ojitq"), st.integers(0, 999), st.booleans())
def test_any_agent_on_any_board(named, rules, letter, seed, explains):
    (name, agent), (board, position) = named, played(rules, seed)
    before = pickle.dumps(board)
    try:
        move = agent.explain(board, letter).candidates[0].move if explains else agent.choose(board, letter)
    except PolystackError:
        assert rules != agent.rules or letter not in rules.letters
    else:
        assert_right(name, agent, move, board, position, letter)
    assert pickle.dumps(board) == before


@pytest.mark.slow
@settings(max_examples=300)
@given(agents(), st.sampled_from(RULES), st.integers(0, 999))
def test_a_game_whose_board_was_swapped(named, rules, seed):
    """It goes as it would move by move. Only a board of another size or with other pieces may be refused."""
    name, agent = named
    game = Game(agent.rules, seed)
    game.board, game.limit = played(rules, seed)[0], 30
    twin = game.copy()
    knows_the_pieces = set(agent.rules.pieces) <= set(rules.pieces)
    try:
        is_refused = bool(polystack.play(agent, game).faults)
    except PolystackError:
        is_refused = True
    assert not (
        is_refused and knows_the_pieces and (rules.width, rules.height) == (agent.rules.width, agent.rules.height)
    )
    if not is_refused and name != "ctr1":
        while not twin.over:
            twin.play(agent.choose(twin.board, twin.piece))
        assert str(game.board) == str(twin.board)


@pytest.mark.parametrize("other", [Rules("tower"), Rules("farady"), Rules(width=9), Rules(pieces=IMPOSTORS)], ids=str)
def test_best_refuses_a_board_of_other_rules(other):
    with pytest.raises(InputError, match="made for other rules"):
        polystack.load_agent("best").choose(Board(other), "o")


@pytest.mark.parametrize(
    "other", [Rules(height=8), Rules("farady", width=10), Rules(pieces="oz", max_pieces=5)], ids=str
)
@pytest.mark.parametrize("name", ["best", "ctr1", "ctr4", "dt10", "scorer"])
def test_an_agent_plays_a_board_that_differs_only_in_height_or_in_other_pieces(name, other):
    board, position = played(other, 3)
    agent = agent_for(name, Rules())
    assert_right(name, agent, agent.choose(board, "o"), board, position, "o")


def stepped(make, action):
    env = make()
    env.reset(seed=0)
    return env.step(action)


def single(**keywords):
    return gymnasium.make("polystack/Classic-v0", **keywords)


def vector(**keywords):
    return polystack.gym.PolystackVectorEnv(**{"num_envs": 2} | keywords)


def short_play(agent="ctr1", rules="classic", **keywords):
    return polystack.play(agent, rules, **{"max_pieces": 3} | keywords)


def short_comparison(agents=("ctr1",), rules="classic", **keywords):
    return polystack.compare(agents, rules, **{"games": 2, "workers": 1} | keywords)


def by_keyword(label, function, keywords):
    return {f"{label} {key}": lambda x, key=key: function(**{key: x}) for key in keywords.split()}


CALLS = {
    "Rules": Rules,
    **by_keyword("Rules", Rules, "width height pieces max_pieces size"),
    "Rules.piece": Rules().piece,
    "Board": Board,
    "from_cells rules": lambda x: Board.from_cells(x, []),
    **{f"Board.{name}": lambda x, name=name: getattr(Board(Rules()), name)(x) for name in ("legal_moves", "afterstates")},
    "place piece": lambda x: Board(Rules()).place(x, (1, 0)),
    "place move": lambda x: Board(Rules()).place("o", x),
    "place row": lambda x: Board(Rules("tower")).place("o", (1, 0), row=x),
    "is_free move": lambda x: Board(Rules()).is_free("o", x, 0),
    "is_free row": lambda x: Board(Rules()).is_free("o", (1, 0), x),
    "Afterstates.best": lambda x: Board(Rules()).afterstates("o").best(x),
    "Afterstates[]": lambda x: Board(Rules()).afterstates("o")[x],
    "Game rules": Game,
    "Game seed": lambda x: Game(seed=x).afterstates(),
    "Game sequence": lambda x: Game(sequence=x).afterstates(),
    "Game.play": lambda x: Game().play(x),
    "load_agent": polystack.load_agent,
    "load_agent rules": lambda x: polystack.load_agent("ctr1", x),
    "scorer": polystack.scorer,
    **{f"{name} board": lambda x, name=name: agent_for(name, Rules()).explain(x, "o") for name in CLEARING_AGENTS},
    **{f"{name} piece": lambda x, name=name: agent_for(name, Rules()).choose(Board(Rules()), x) for name in CLEARING_AGENTS},
    "a function's answer": lambda x: short_play(lambda board, piece: x),
    **by_keyword("play", short_play, "agent rules games seed max_pieces workers"),
    "play a game, games": lambda x: polystack.play("ctr1", Game(), games=x),
    **by_keyword("compare", short_comparison, "agents rules games seed widths workers limits"),
    **by_keyword("env", polystack.gym.PolystackEnv, "rules width observation render_mode"),
    **by_keyword("vector", vector, "num_envs autoreset_mode max_episode_steps"),
    "env.step": lambda x: stepped(single, x),
    "vector.step": lambda x: stepped(vector, x),
    "env.reset": lambda x: single().reset(seed=x),
    "vector.reset": lambda x: vector().reset(seed=x),
    "env.reset options": lambda x: single().reset(options=x),
    "env.reset position": lambda x: single().reset(options={"position": x}),
    "vector.reset options": lambda x: vector().reset(options=x),
    "vector.reset mask": lambda x: vector().reset(options={"reset_mask": x}),
}  # fmt: skip


@pytest.mark.parametrize("name", CALLS)
def test_an_odd_argument_is_taken_or_refused(name):
    refused = 0
    for value in ODD:
        try:
            result = CALLS[name](value)
            refused += bool(getattr(result, "faults", None))
        except (PolystackError, gymnasium.error.ResetNeeded):
            refused += 1
    assert refused > len(ODD) / 2


def game_from_changed_position(**changes):
    return Game.from_position(Game("versus", 0).position._replace(**changes))


def place_changed_placement(**changes):
    return Board(Rules("guideline")).place("o", polystack.Placement(1, 0, 0)._replace(**changes))


MORE_CALLS = {
    **by_keyword("Rules", Rules, "preview hold randomizer score"),
    **by_keyword("env", polystack.gym.PolystackEnv, "rewards overflow_reward"),
    **by_keyword("guideline env", polystack.gym.GameEnv, "actions overflow_reward"),
    **by_keyword("position", game_from_changed_position, " ".join(polystack.Position._fields)),
    **by_keyword("placement", place_changed_placement, "column degrees row spin"),
    "guideline env.step": lambda x: stepped(polystack.gym.GameEnv, x),
    "rollouts": lambda x: polystack.rollouts("ctr1", Game().position, games=1, pieces=x),
    "review": polystack.review,
    "batched": polystack.batched,
    "as_agent": lambda x: polystack.gym.as_agent(x, single()),
    "a scorer's parameter": lambda x: polystack.scorer(lambda after, holes=4.0: 0).with_parameters(holes=x),
}  # fmt: skip


@pytest.mark.parametrize("name", CALLS | MORE_CALLS)
def test_a_huge_number_is_refused_in_our_own_words(name):
    for value in HOLDING_HUGE:
        try:
            message = str(getattr((CALLS | MORE_CALLS)[name](value), "faults", ""))
        except PolystackError as error:
            message = str(error)
        assert "set_int_max_str_digits" not in message and len(message) < 1000


def test_a_huge_width_is_an_input_error():
    with pytest.raises(InputError, match="width must be a whole number from 3 to 32, not a number too long to show"):
        Rules(width=HUGE)


@pytest.mark.slow
@settings(max_examples=400)
@given(st.sampled_from(RULES), odd, st.sampled_from("oi"))
def test_a_board_from_odd_cells_is_refused_or_holds_them(rules, cells, letter):
    try:
        board = Board.from_cells(rules, cells)
    except InputError:
        return
    full = {(x, y) for y, row in enumerate(cells) for x, cell in enumerate(row) if cell != 0}
    position = oracle.Position(rules.width, rules.height, frozenset(full))
    assert {(x, y) for y, x in np.argwhere(board.cells).tolist()} == full
    assert (board.heights.tolist(), board.holes) == (position.heights(), len(position.holes()))
    if letter in rules.letters:
        after, drawing = board.afterstates(letter), rules.piece(letter).drawing()
        assert after.features[0].tolist() == list(
            oracle.features(position.drop(drawing, after.moves[0].tolist())).values()
        )


def test_pieces_may_be_a_list_of_letters():
    assert Rules(pieces=["o", "J"]) == Rules(pieces="oj")


@pytest.mark.parametrize("rows", [[[1, 0, 0], [1]], ["#..", "#.."], [list("#..")]])
def test_ragged_or_text_rows_are_refused(rows):
    with pytest.raises(InputError, match="each a number"):
        Board.from_cells(Rules(width=3), rows)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["best", "dt10", "scorer"])
@pytest.mark.costly
def test_threads_may_share_an_agent_and_a_pickled_one_plays_the_same(name):
    agent = polystack.load_agent(AGENTS[name], Rules(height=6, max_pieces=300))

    def lines(seed, player=agent):
        return polystack.play(player, games=50, seed=seed).lines.tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lines, range(6))) == list(map(lines, range(6)))
    if name != "scorer":  # whose function pickle cannot find under its name
        assert lines(0, pickle.loads(pickle.dumps(agent))) == lines(0)
