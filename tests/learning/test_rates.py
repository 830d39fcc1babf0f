"""The learning rate of each input."""

import math

import numpy as np
import pytest

from polystack.agents.learned.model_file import read_model
from polystack.agents.learned.shipped import shipped_model
from polystack.kernels.policies.net import FloatTable
from polystack.learn.driver import train
from polystack.learn.job import TrainingJob
from polystack.learn.methods.fitting import slow_common_inputs
from polystack.learn.rebuild import SHIPPED


def table_with(*visits):
    return FloatTable(None, np.array(visits, np.float32), np.ones(len(visits) + 1, np.float32))


def test_a_share_falls_with_the_frequency_and_the_bias_has_the_least():
    floats = table_with(0, 8_000, 500_000, 8_000_000)
    slow_common_inputs(floats)
    expected = [(1 + 1000 * frequency) ** -0.75 for frequency in (0, 1 / 1000, 1 / 16, 1, 1)]
    assert floats.shares == pytest.approx(expected, rel=0.02)


def test_before_any_play_every_input_is_slow():
    floats = table_with(0, 0)
    slow_common_inputs(floats)
    assert floats.shares == pytest.approx([1001**-0.75] * 3)


def test_the_counts_keep_their_ratio_past_the_reach_of_single_precision():
    floats = table_with(0, 0)
    for _ in range(100):
        floats.visits[:] += [10_000, 1_000_000]
        slow_common_inputs(floats)
        assert (floats.visits + 1 > floats.visits).all()
    assert floats.shares[0] == pytest.approx(11**-0.75, rel=0.01)


@pytest.mark.slow
def test_the_net_for_ten_by_ten_learns_at_these_rates_and_searches_as_the_shipped_one(tmp_path):
    (blueprint,) = (each for each in SHIPPED if each.name == "classic-10-10x10-10.zip")
    method = blueprint.trainer(TrainingJob(blueprint.rules, tmp_path / "m", math.inf, moves=12_000))
    train(method)
    shares = method._floats.shares
    assert shares.max() > 5 * shares[method.state.visits.argmax()]
    assert read_model(tmp_path / "m", blueprint.rules).stages == shipped_model(blueprint.rules).stages
