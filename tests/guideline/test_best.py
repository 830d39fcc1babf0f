"""The net's inputs, the search and the training."""

import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from guideline.boards import GUIDELINE, VERSUS, drawn, nearly_full, position_on, ragged

import polystack
from polystack import Board, Game, InputError, Placement, Position, Rules
from polystack.agents.learned.guideline_agent import GuidelineAgent
from polystack.agents.learned.guideline_net import guideline_layout, rows_by_family
from polystack.agents.learned.model_file import read_model
from polystack.agents.learned.shipped import shipped_model
from polystack.game.dealing.deal import Deal
from polystack.game.moves.packed import any_move_of
from polystack.kernels.guideline.searching.values import DISCOUNT, VALUE_UNIT
from polystack.learn.checkpoints import ModelCheckpoint
from polystack.learn.driver import choose_method, train
from polystack.learn.job import TrainingJob

DATA = Path(__file__).parents[1] / "data"
ROWS, LETTERS = rows_by_family(is_for_fights=False), "ojlszit"


@pytest.fixture(scope="module")
def model():
    return shipped_model(GUIDELINE)


def clip(number, low, high):
    return max(low, min(high, number))


def slow_board_inputs(cells):
    full = cells[:26] != 0
    heights = [max([y + 1 for y in range(26) if full[y, x]], default=0) for x in range(10)]

    def bits(x, low, count):
        solid = [not 0 <= x < 10 or y < 0 or (y < 26 and full[y, x]) for y in range(low, low + count)]
        return sum(int(bit) << k for k, bit in enumerate(solid))

    empty = [10 - int(full[y].sum()) if y < 26 else 10 for y in range(28)]
    covered = [sum(y < heights[x] and not full[y, x] for x in range(10)) for y in range(26)]
    found = []
    for x, top in enumerate(heights):
        nearly = clip(empty[top] - 1, 0, 3), clip(empty[top + 1] - 3, 0, 3)
        found += [ROWS["surface"][bits(x - 1, top - 1, 5), bits(x + 1, top - 1, 5), *nearly], ROWS["heights"][x, top]]
        if x < 7:
            found.append(ROWS["steps"][x, *(clip(step, -3, 3) + 3 for step in np.diff(heights[x : x + 4]))])
        if holes := [y for y in range(top) if not full[y, x]]:
            y, gaps = holes[-1], sum(y + 1 not in holes for y in holes)
            found.append(ROWS["hole"][bits(x - 1, y - 2, 5), bits(x + 1, y - 2, 5), bits(x, y - 2, 2)])
            found.append(ROWS["cover"][clip(top - y - 2, 0, 7), clip(gaps - 1, 0, 7)])
    for y in range(max(heights)):
        below = (int(covered[y - 1] > 0), int(empty[y - 1] == 1)) if y else (0, 0)
        found.append(ROWS["rows"][empty[y], min(covered[y], 3), *below])
    return [*found, ROWS["top"][0, max(heights)]]


def slow_value(model, position, known, bag):
    """`known` are the pieces after the move that are shown, and `bag` is what follows them."""

    def wait(piece):
        beyond = len(bag) // 2 if piece in bag else len(bag) + 3
        return (
            0
            if position.hold == piece
            else 1 + (known.index(piece) if piece in known else min(len(known) + beyond, 10))
        )

    inputs = slow_board_inputs(position.board.cells)
    inputs += [ROWS["chain"][min(position.combo, 11), int(position.back_to_back)], ROWS["waits"][wait("t"), wait("i")]]
    inputs.append(ROWS["pieces"][LETTERS.index(position.hold) + 1, LETTERS.index(known[0]) + 1 if known else 0])
    value = model.output[-1]
    for rows in (inputs, guideline_layout(is_for_fights=False).mirror[inputs]):
        hidden = model.table[rows].sum(axis=0) * model.scale
        slope = np.clip(hidden, 0, 1)
        value += slope * (hidden - slope / 2) @ model.output[:-1]
    return VALUE_UNIT * value


def slow_score(model, position, move, depth):
    game = Game.from_position(position, 0)
    game.play(move)
    attack, known = game.board.attack - position.board.attack, position.queue
    if depth == 1:
        return attack + DISCOUNT * slow_value(model, game.position, known, position.bag)
    after = game.position._replace(queue=known[1:], bag=position.bag)
    return attack + DISCOUNT * max(
        (slow_score(model, after, each, 1) for each in after.legal_moves()), default=-math.inf
    )


def test_the_value_of_each_move_is_the_oracles(model):
    agent, random = GuidelineAgent("", GUIDELINE, model, 1), np.random.default_rng(6)
    for number in range(16):
        position = position_on((ragged if number % 2 else nearly_full)(random), random)
        position = position._replace(hold=position.hold or "t", queue=position.queue[: number % 6])
        for action, score, _ in agent.search(position, 1)[1].tolist()[::3]:
            assert score == pytest.approx(slow_score(model, position, any_move_of(action), 1), abs=1e-3)


@pytest.mark.parametrize("name", ["guideline", "versus", "tetrio"])
def test_no_position_overflows_the_sums_of_a_shipped_net(name):
    most_inputs = {"surface": 10, "heights": 10, "steps": 7, "hole": 10, "cover": 10, "rows": 26}
    most_inputs |= {"slots": 6, "four_pending": 11, "four_streak": 11}
    model = shipped_model(polystack.Rules(name))
    sizes = np.abs(model.table.astype(int))
    families = rows_by_family(model.fights is not None).items()
    largest = sum(most_inputs.get(family, 1) * sizes[rows.ravel()].max(axis=0) for family, rows in families)
    assert largest.max() <= np.iinfo(np.int16).max


def test_a_wide_beam_finds_the_best_pair_of_moves(model):
    agent, random = GuidelineAgent("", GUIDELINE, model, 50_000), np.random.default_rng(7)
    position = position_on(nearly_full(random), random)._replace(piece="o", queue="s", hold="o")
    scores = {move: slow_score(model, position, move, 2) for move in position.legal_moves() if not move.hold}
    assert scores[agent.decide(position)] == pytest.approx(max(scores.values()), abs=1e-3)


def test_a_mirrored_board_has_the_mirrored_inputs():
    random, mirror = np.random.default_rng(8), guideline_layout(is_for_fights=False).mirror
    assert np.array_equal(mirror[mirror], np.arange(len(mirror)))
    for _ in range(10):
        cells = ragged(random).cells
        assert sorted(mirror[slow_board_inputs(cells)]) == sorted(slow_board_inputs(cells[:, ::-1]))


@pytest.mark.parametrize("nodes", [500, 5000, 20_000])
def test_its_effort_is_the_nodes_that_it_is_given(model, nodes):
    agent, game = GuidelineAgent("", VERSUS, model, nodes), Game(VERSUS, 1)
    for _ in range(8):
        assert 0.9 * nodes <= agent.search(game.position, nodes)[0].nodes <= nodes + 150
        game.play(agent.decide(game.position))


@pytest.mark.slow
def test_its_games_repeat_on_any_number_of_workers_and_after_any_other_game():
    outcomes = [polystack.play("best@1500", "guideline", games=4, seed=3, max_pieces=60, workers=n) for n in (1, 2)]
    assert outcomes[0].attack.tolist() == outcomes[1].attack.tolist() and outcomes[0].attack.min() > 20
    assert polystack.play("best@1500", "guideline", seed=6, max_pieces=60).attack[0] == outcomes[0].attack[3]


def test_pieces_beyond_the_preview_change_no_move():
    agent, sequence = polystack.load_agent("best@2000", GUIDELINE), Deal.of_seed(GUIDELINE, 1).pieces(0, 21)
    games = [Game(GUIDELINE, sequence=each) for each in (sequence, sequence[:14] + sequence[14:][::-1])]
    for _ in range(7):
        first, second = (agent.decide(game.position) for game in games)
        assert first == second
        for game in games:
            game.play(first)


def test_it_cancels_garbage_that_would_kill_it():
    agent, random, changed = polystack.load_agent("best@3000", VERSUS), np.random.default_rng(9), 0
    board = drawn(*["#########."] * 15, rules=VERSUS)
    for _ in range(12):
        calm = position_on(board, random)._replace(hold="i", combo=0)
        game = Game.from_position(calm._replace(pending_garbage=(4, 5)), 1)
        move = agent.decide(game.position)
        assert game.play(move) == 4 and not game.over
        changed += agent.decide(calm) != move
    assert changed


def test_it_moves_when_every_move_loses_and_explains_each_move():
    agent = polystack.load_agent("best@500", VERSUS)
    position = Game(VERSUS, 1).position._replace(pending_garbage=(100,))
    assert agent.decide(position) in position.legal_moves()
    explanation = agent.explain(Board(VERSUS), "t", every_move=True)
    assert sorted(move for move, _ in explanation.candidates) == sorted(Board(VERSUS).legal_moves("t"))
    assert explanation.move == agent.choose(Board(VERSUS), "t")


@pytest.mark.parametrize(
    ("name", "rules", "message"),
    [
        ("best@0", "versus", "nodes must be"),
        ("best@99999999999", "versus", "nodes must be"),
        ("best@100", "classic", "under the guideline, versus, tetrio and nes rules"),
        ("dt10@100", "versus", "the effort of best or a model"),
        (DATA / "model-2.zip", "classic", "the guideline, versus and tetrio rules"),
        (DATA / "model-1-clearing.zip", "guideline", "line clearing"),
    ],
)
def test_an_effort_or_a_model_that_does_not_apply_is_refused(name, rules, message):
    with pytest.raises(InputError, match=message):
        polystack.load_agent(name, rules)


def test_the_stored_model_and_checkpoint_open():
    model, saved = read_model(DATA / "model-2.zip", VERSUS), ModelCheckpoint.read(DATA / "checkpoint-2.zip", GUIDELINE)
    assert np.array_equal(saved.model.quantised().table, model.table) and saved.rounds == 3
    position = Position(drawn("#########.", "#########."), "i")
    assert GuidelineAgent("", GUIDELINE, model).decide(position) == Placement(10, 90, 0)


@pytest.mark.slow
@pytest.mark.costly
def test_training_learns_from_nothing_and_resumes(tmp_path, cli):
    job = TrainingJob(VERSUS, tmp_path / "net.zip", math.inf, moves=300_000)

    def interrupt(seconds, status):
        if not status.startswith("starting"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(choose_method(replace(job, progress=interrupt)))
    assert ModelCheckpoint.read(tmp_path / "net.zip.checkpoint", VERSUS).rounds == 1
    shutil.copy(tmp_path / "net.zip.checkpoint", tmp_path / "first.zip")
    train(choose_method(job))
    rules = Rules("guideline", max_pieces=300)
    before, after = (polystack.play(f"{path}@1000", rules, seed=1) for path in (tmp_path / "first.zip", job.out))
    assert after.end[0] == "limit" and after.attack[0] > 1.2 * before.attack[0]
    run = cli("train", "--rules", "guideline", "--out", tmp_path / "quick.zip", "--minutes", 0.005, "--json")
    assert json.loads(run.out)["measure"].startswith("mean attack")
