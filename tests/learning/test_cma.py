import json
import shutil
from pathlib import Path

import pytest

from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.series import play_seeds
from polystack.errors import InputError
from polystack.game.rules import Rules
from polystack.learn.checkpoints import CmaCheckpoint
from polystack.learn.driver import train
from polystack.learn.job import TrainingJob
from polystack.learn.methods.cma import CmaSearch

pytestmark = pytest.mark.slow

DATA = Path(__file__).parents[1] / "data"
OUT = Path("weights.json")


checkpoint_path = CmaCheckpoint.path_for


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tune(rules, out, minutes, seed, **more):
    return train(CmaSearch(TrainingJob(rules, out, 60 * minutes, seed, **more)))


def tune_until(generation, rules, out=OUT, seed=1, workers=2):
    """Interrupt once that many generations are done, so that nothing depends on the clock."""

    def progress(seconds, status):
        if status.startswith(f"generation {generation}:"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(rules, out, 1000, seed, workers=workers, progress=progress)
    return json.loads(checkpoint_path(out).read_text())


def mean(agent, rules, field):
    return play_seeds(load_agent(agent, rules), range(100)).games[field].mean()


def test_it_learns_a_low_tower():
    rules = Rules("tower", max_pieces=200)
    curve = tune_until(12, rules)["curve"]
    assert len(curve) == 12 and curve[-1][1] < curve[0][1]
    assert mean(OUT, rules, "height") < 95  # a perfect tower is 80


def test_it_lowers_the_ceiling_where_agents_stop_dying():
    assert tune_until(14, Rules())["height"] < 20
    assert mean(OUT, Rules(height=8), "lines") > 5 * mean("ctr4", Rules(height=8), "lines")


def test_it_copes_with_rules_that_nobody_loses():
    assert tune_until(6, Rules(pieces="o", width=4, height=6))["height"] == 4


def test_an_interrupted_run_ends_like_an_unbroken_one():
    rules, unbroken = Rules(height=8), Path("unbroken.json")
    tune_until(2, rules, workers=1)
    tune_until(4, rules, seed=99)
    tune_until(4, rules, unbroken)
    assert OUT.read_text() == unbroken.read_text()


def test_a_checkpoint_of_format_1_resumes():
    shutil.copy(DATA / "cma-checkpoint-1.json", checkpoint_path(OUT))
    assert len(tune(Rules("tower"), OUT, 1e-9, 1)) == 2  # its minutes are spent already
    assert len(tune_until(3, Rules("tower"))["curve"]) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 99}, "upgrade"), ({"rules": {}}, "other rules"), ({"optimiser": {"mean": [1]}}, "damaged")],
)
def test_a_wrong_checkpoint_is_refused_and_kept(change, cause):
    text = json.dumps(json.loads((DATA / "cma-checkpoint-1.json").read_text()) | change)
    checkpoint_path(OUT).write_text(text)
    with pytest.raises(InputError, match=cause):
        tune(Rules("tower"), OUT, 1, 1)
    assert checkpoint_path(OUT).read_text() == text
