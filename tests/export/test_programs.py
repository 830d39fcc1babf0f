"""What exported programs do, checked against the engine and the oracle."""

import ast
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from export.programs import LANGUAGES, Program, needs_compiler, some_pieces
from oracle import TETROMINOES, Position, linear_move

from polystack import Board, Rules
from polystack.agents.base import Parameters
from polystack.agents.builtin.best import agent_of_model
from polystack.agents.learned.model import Stage
from polystack.agents.learned.shipped import shipped_model
from polystack.agents.learned.untrained import tower_model
from polystack.agents.sources.lookup import load_agent
from polystack.export import table_text
from polystack.export.entry import ExportedPlayer, entry_for
from polystack.export.languages import ExportLanguage
from polystack.export.source import source_code

pytestmark = pytest.mark.slow

TOWER = Rules("tower")
PENTOMINOES = Path(__file__).parents[2] / "examples" / "pentominoes.txt"
WIDTHS = range(3, 33)

# Sums of these tie, or not, by how they are rounded.
WEIGHTS = {"landing_height": -0.2, "waste": -0.7, "bumpiness": -0.1, "growth": -0.3, "flats": 0.1, "cliffs": -1e-8}

# The tower's shapes under other names, in another order, and turned.
OTHER_FIGURE = """
a    b    c    d    e    f
#    #.   ##   ###  .#   ##
#    ##   ##   ..#  ##   .#
#    .#             #.   .#
#
"""


@pytest.fixture(scope="module")
def default_program(tmp_path_factory):
    built = {}

    def build(language):
        if language not in built:
            built[language] = Program.of(tmp_path_factory.mktemp("default"), "best", TOWER, language)
        return built[language]

    return build


def engine_moves(agent, letters):
    board, moves = Board(agent.rules), []
    for letter in letters:
        moves.append(agent.choose(board, letter))
        board.place(letter, moves[-1])
    return moves


def height_after(rules, letters, moves):
    board = Board(rules)
    for letter, move in zip(letters, moves, strict=True):
        board.place(letter, move)
    return max(board.heights)


@pytest.mark.parametrize("language", list(ExportLanguage))
def test_the_default_source_is_small_and_plain(language):
    source = source_code(entry_for("best", TOWER), language)
    assert len(source.replace("\n", "\r\n").encode("ascii")) <= 256_000
    if language == ExportLanguage.PYTHON:
        ast.parse(source, feature_version=(3, 7))
    else:
        assert 10_000 < max(map(len, re.findall(r'^R"\(.*?\)",$', source, re.DOTALL | re.MULTILINE))) < 16_000


@needs_compiler
def test_both_languages_make_the_same_legal_moves_at_every_width(default_program):
    for width in WIDTHS:
        rules = TOWER.replace(width=width)
        letters = some_pieces(rules, 25)
        moves = default_program(ExportLanguage.CPP).moves(width, letters)
        assert default_program(ExportLanguage.PYTHON).moves(width, letters) == moves, width
        assert height_after(rules, letters, moves) < 100 / width + 15


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_judge_accepts_the_default_program(cli, default_program, language):
    run = cli("judge", "--width", "3,32", "--max-pieces", 20, "--seed", 0, "--", *default_program(language).command)
    assert run.status == 0, run.err


@pytest.mark.parametrize("language", LANGUAGES)
def test_lines_are_read_leniently(default_program, language):
    program = default_program(language)
    plain = program.run(b"start 5\nitem j\nitem l\n")
    untidy = program.run(b"\xef\xbb\xbf\r\n  START\t5 \r\n\r\nItem J\r\n \nitem l\x1a")
    assert (untidy.returncode, untidy.stdout, untidy.stdout.count(b"pos")) == (0, plain.stdout, 2)
    assert (program.run(b"").returncode, program.run(b"start 5\n").stdout) == (0, b"")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"item j\n", "line 1: expected 'start WIDTH'"),
        (b"start 10 20\n", "plays only the tower"),
        (b"start ten\n", "line 1: expected 'start WIDTH'"),
        (b"start 99999999999999999999\n", "line 1: expected 'start WIDTH'"),
        (b"\nstart 2\n", "line 2: the width must be from 3 to 32"),
        (b"start 33\n", "the width must be from 3 to 32"),
        (b"start 5\nitem t\n", "line 2: expected 'item LETTER', with one of the letters ojlszi"),
        (b"start 5\nitem o\nstart 5\n", "line 3: expected 'item LETTER'"),
        (b"start 5\nitem \xff\x00\n", "line 2: expected 'item LETTER'"),
        (b"start 5\nitem\n", "line 2: expected 'item LETTER'"),
    ],
)
def test_a_bad_line_ends_the_program_with_status_2(default_program, language, data, message):
    run = default_program(language).run(data)
    assert run.returncode == 2 and message in run.stderr.decode() and run.stderr.count(b"\n") == 1


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_weights_file_makes_the_moves_of_the_engine(tmp_path, language):
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(WEIGHTS))
    rules = TOWER.replace(pieces=PENTOMINOES)
    program = Program.of(tmp_path, path, rules, language)
    for width in (3, 4, 9, 32):
        letters = some_pieces(rules.replace(width=width), 200)
        assert program.moves(width, letters) == engine_moves(load_agent(path, rules.replace(width=width)), letters)


def test_a_weights_file_makes_the_moves_of_the_oracle(tmp_path):
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(WEIGHTS))
    letters, position = some_pieces(TOWER, 40), Position(10, None)
    for letter, move in zip(
        letters, Program.of(tmp_path, path, TOWER, ExportLanguage.PYTHON).moves(10, letters), strict=True
    ):
        assert move == linear_move(position, TETROMINOES[letter], WEIGHTS)
        position = position.drop(TETROMINOES[letter], move).after()


@pytest.mark.parametrize(("agent", "pieces"), [("greedy", "ojlszi"), ("best", "to")])
def test_greedy_keeps_its_weights_for_each_width(tmp_path, agent, pieces):
    program = Program.of(tmp_path, agent, TOWER.replace(pieces=pieces), ExportLanguage.PYTHON)
    for width in (3, 8, 21):
        rules = TOWER.replace(width=width, pieces=pieces)
        letters = some_pieces(rules, 150)
        assert program.moves(width, letters) == engine_moves(load_agent("greedy", rules), letters)


def test_another_figure_of_the_shapes_gets_the_learned_player(tmp_path):
    figure = tmp_path / "figure.txt"
    figure.write_text(OTHER_FIGURE)
    rules = TOWER.replace(width=6, pieces=figure)
    letters = some_pieces(rules, 400)
    ours = height_after(rules, letters, Program.of(tmp_path, "best", rules, ExportLanguage.PYTHON).moves(6, letters))
    best, greedy = (
        height_after(rules, letters, engine_moves(load_agent(name, rules), letters)) for name in ("best", "greedy")
    )
    assert abs(ours - best) < abs(ours - greedy)


def noisy_net(rules, widths):
    """Random numbers in every row, so that reading a wrong one shows."""
    model = tower_model(rules, widths, bound=3, roughness_cost=0.05, units=32)
    model.table += np.random.default_rng(1).normal(0, 0.05, model.table.shape).astype(np.float32)
    return replace(model, early_cost=2.0, early_pieces=5.0).quantised()


def unscreened(model, *later_stages):
    """The two screens may pass other moves. Without one, the engine and the program must find the same costs."""
    return replace(model, stages=[Stage(128, 128, 1e6), *later_stages])


def assert_cheapest_moves(program, model, rules, count):
    agent, board, letters = agent_of_model("", rules, model), Board(rules), some_pieces(rules, count)
    for letter, move in zip(letters, program.moves(rules.width, letters), strict=True):
        listed = {each.move: each.values for each in agent.explain(board, letter).candidates}
        assert listed[move]["expected_cost"] == pytest.approx(0, abs=1e-3), (rules, board.pieces)
        board.place(letter, move)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("pieces", ["ojlszi", "jst"], ids=["symmetric", "asymmetric"])
@pytest.mark.costly(every=4)
def test_a_model_makes_the_moves_that_the_engine_finds_cheapest(tmp_path, language, pieces):
    rules = TOWER.replace(pieces=pieces)
    models = [
        unscreened(noisy_net(rules.replace(width=5), [5]), Stage(3, 2, 1.0), Stage(2, 2, 0.5)),
        unscreened(noisy_net(rules, list(range(10, 33)))),
    ]
    if pieces == TOWER.letters:
        models.append(unscreened(shipped_model(rules.replace(width=4)), Stage(3, 3, 1.0)))
    parameters = {width: Parameters(model.screen, model) for model in models for width in model.widths}
    program = Program(tmp_path, source_code(ExportedPlayer("test", rules, parameters), language), language)
    for width, count in {4: 60, 5: 8, 10: 40, 13: 40, 32: 20}.items():
        if width in parameters:
            assert_cheapest_moves(program, parameters[width].model, rules.replace(width=width), count)


def test_the_program_reads_back_any_numbers(default_program):
    names = {"__name__": "entry"}
    exec(default_program(ExportLanguage.PYTHON).source, names)
    numbers = [0, 0, 1, *[0] * 1234, *range(-32768, 32768, 7), *range(-90, 90), 5, 5, 5, 5, 0, 0, 0]
    assert names["decode"]("\r\n".join(table_text.encode(numbers))) == numbers


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_name_of_an_agent_stays_text(tmp_path, language):
    name = 'coding: rot13 """ */ {{ 1 / 0 }}\n#error\rraise SystemExit(3)\u2028\udc80 é ??/ \\'
    entry = replace(entry_for("greedy", TOWER), agent_name=name)
    program = Program(tmp_path, source_code(entry, language), language)
    assert program.moves(10, "oi") == engine_moves(load_agent("greedy", TOWER), "oi")
    assert json.loads(re.search("Agent: (.*)", program.source)[1]) == name


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_deep_pit_lifts_the_screen(tmp_path, language):
    """This screen passes one move, which builds on the highest column. Only the model can bring the others up."""
    rules = TOWER.replace(width=3)
    model = replace(shipped_model(rules), screen={"landing_height": 1.0}, stages=[Stage(1, 1, 0.0)])
    entry = ExportedPlayer("test", rules, {3: Parameters(model.screen, model)})
    program, board = Program(tmp_path, source_code(entry, language), language), Board(rules)
    for move in program.moves(3, "i" * 40):
        board.place("i", move)
    assert max(board.heights) > 2 * model.bound and max(np.abs(np.diff(board.heights))) <= model.bound + 4
