from pathlib import Path

import pytest

import polystack
from polystack import Rules, play
from polystack.agents.builtin.stand_in import NET, choose_stand_in
from polystack.agents.linear.agent import PUBLISHED
from polystack.game.families.classic import Classic
from polystack.game.families.tower import Tower
from polystack.game.rules import RULE_SETS

PENTOMINOES = Path(__file__).parents[2] / "examples/pentominoes.txt"


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [Rules(pieces=PENTOMINOES), Rules(pieces="sz"), Rules(width=7, height=8, pieces="ojsit")], ids=str
)
@pytest.mark.costly(every=3)
def test_with_other_pieces_no_published_agent_outlives_best(rules):
    ours, *others = (play(name, rules, games=300, seed=0).lines.mean() for name in ("best", *PUBLISHED))
    assert ours >= 0.95 * max(others)


@pytest.mark.parametrize(
    "rules", [Rules("tower", width=7, pieces="ojlszit"), Rules("tower", width=8, pieces="oi")], ids=str
)
def test_with_other_pieces_greedy_builds_no_lower_tower(rules):
    ours, theirs = (play(name, rules, games=10, seed=0).height.mean() for name in ("best", "greedy"))
    assert ours <= 1.002 * theirs


@pytest.mark.slow
def test_a_trial_in_which_no_one_dies_comes_to_an_end():
    assert choose_stand_in(Rules(height=60, pieces="o")) in (NET, *PUBLISHED)


def test_best_says_who_stands_in_and_how_to_train(cli):
    run = cli("play", "--rules", "tower", "--width", 9, "--pieces", "ojlszit", "--max-pieces", 10)
    assert "best plays by its model for the usual ones" in run.err
    assert "polystack train --rules tower --width 9 --pieces ojlszit" in run.err


SNAKES = Classic("snakes", width=10, height=8, pieces="sz")
SNAKE_TOWER = Tower("snake_tower", width=8, pieces="sz", max_pieces=50)
SMALL = Classic("small", width=6, height=6, pieces="ojlszit")


@pytest.mark.parametrize("family", [SNAKES, SNAKE_TOWER, SMALL], ids=lambda family: family.name)
def test_best_plays_a_new_rule_set_as_it_does_those_settings(family, monkeypatch):
    monkeypatch.setitem(RULE_SETS, family.name, f"{__name__}:{family.name.upper()}")
    spelled_out = Rules(family.models_of, **family.defaults)
    scores = [polystack.play("best", rules, games=5, seed=0).score.tolist() for rules in (family.name, spelled_out)]
    assert scores[0] == scores[1]
