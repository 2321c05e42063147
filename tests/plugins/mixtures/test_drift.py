"""Drift, blocks and practice, and the accuracy that real experiments come with."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fastslow as fs
from fastslow.experiments import Times
from fastslow_plugins.mixtures.drift import Session
from fastslow_plugins.mixtures.replication import Replication, fieller

CLAIMS = ["mixture", "near mixture"]


def in_blocks(rng, participants, delay, datasets=200):
    """Each block has a speed and a spread of its own, and the slower ones are wider."""
    shape = (datasets, participants, 3, 40)
    block = rng.normal(size=(*shape[:3], 1))
    return Times(rng.gamma(3, 50 * np.exp(0.2 * block), shape) + 30 * block + delay(shape))


@pytest.mark.parametrize("participants", [5, 17])
def test_blocks_that_differ_keep_every_error_rate(run, participants):
    rng, weights = np.random.default_rng(0), np.c_[[0.1, 0.5, 0.9]]
    mixed, shifted, alike = (
        run("mixture-verdict", in_blocks(rng, participants, delay)).table
        for delay in (
            lambda s: 250 * (rng.random(s) < weights),
            lambda s: 60 * weights,
            lambda s: 0,
        )
    )
    assert (mixed["verdict"] == "not mixture").mean() < 0.09
    assert shifted["verdict"].isin(CLAIMS).mean() < 0.09
    assert (alike["p_no_effect"] < 0.05).mean() < 0.09
    assert mixed["verdict"].isin(CLAIMS).mean() > 0.85 or participants == 5


def test_runs_allow_for_drift_in_a_few_participants(draw, run):
    times = draw("shift", 100, participants=2, effect=0, order="blocks", wander=0.1)
    with_order, without = (run("mixture-verdict", t).table for t in (times, Times(times.rt)))
    assert (with_order["p_no_effect"] < 0.05).mean() < 0.08
    assert (without["p_no_effect"] < 0.05).mean() > 0.15


def test_drift_costs_nothing_where_conditions_are_interleaved(draw):
    inflation, _ = Session(draw("shift", 30, participants=2, wander=0.1)).inflation()
    assert inflation.mean() < 1.2


@pytest.mark.parametrize("ascending", [True, False])
def test_sorted_rows_are_not_read_as_drift(draw, ascending):
    frame = draw(participants=2, trials=300, effect=300).to_frame()
    result = fs.mixture(frame.sort_values(["person", "condition", "rt"], ascending=ascending))
    assert result.verdict == "mixture"
    assert any("sorted by their time" in note for note in result.notes)


@pytest.mark.parametrize("weights", [(0.1, 0.5, 0.9), (0.9, 0.5, 0.1), (0.5, 0)])
def test_practice_in_a_fixed_order_is_never_a_mixture(draw, run, weights):
    design = {"effect": 300, "weights": weights, "family": "exgaussian", "trials": 60}
    assert "practice" in fs.mixture(draw(order="fixed", practice=0.3, **design)).conclusion
    for fair in ({"order": "fixed"}, {"order": "blocks", "practice": 0.1}):
        assert run("mixture-verdict", draw(**fair, **design)).table["verdict"].item() in CLAIMS


def test_rows_grouped_within_conditions_are_no_practice():
    rng = np.random.default_rng(0)
    person, condition, trial = np.indices((12, 3, 100)).reshape(3, -1)
    rt = rng.gamma(3, 50, len(trial)) + 300 + 250 * (trial < 10 + 40 * condition)
    frame = pd.DataFrame({"person": person, "condition": condition, "rt": rt})
    assert fs.mixture(frame).verdict in CLAIMS


def test_error_rates_unmask_two_changes_in_one_diffusion(draw, run):
    times = draw("shift", 30, drift=(3, 2, 2), boundary=(1.3, 1.3, 1.6), participants=40)
    assert set(run("mixture-verdict", times).table["verdict"]) == {"not mixture"}
    assert run("mixture-verdict", Times(times.rt)).table["verdict"].isin(CLAIMS).mean() > 0.3


@pytest.mark.parametrize("errors", ["drop", "keep"])
def test_a_mixtures_error_rates_lie_on_its_line(draw, errors):
    guesses = {"drift": (0, 2.5), "boundary": (0.5, 1.5), "delay": (200, 300)}
    result = fs.mixture(draw(participants=30, trials=500, **guesses), errors=errors)
    assert result.verdict == "mixture"
    assert result.table["p_accuracy"].item() > 0.05


def test_with_enough_participants_the_test_is_students():
    values = np.random.default_rng(0).normal(0.5, 1, (3, 9))
    t, df = Replication(None).t(values, 0 * values, np.ones(9, bool))
    np.testing.assert_allclose(t, stats.ttest_1samp(values, 0, axis=1).statistic)
    assert (df == 8).all()


def test_fiellers_limits_match_a_search():
    rise, span = np.random.default_rng(0).normal([[[0.3]], [[0.6]]], 0.6, (2, 60, 6))

    def variance_at(share):
        return 6 * (rise - share * span).var(axis=-1, ddof=1), 5

    low, high = fieller(rise.sum(axis=-1), span.sum(axis=-1), variance_at, 0.1)
    shares = np.linspace(0, 1, 501)
    kept = stats.ttest_1samp(rise - shares[:, None, None] * span, 0, axis=-1).pvalue.T > 0.1
    for at in np.flatnonzero(kept.any(axis=-1)):
        assert [low[at], high[at]] == pytest.approx(shares[kept[at]][[0, -1]], abs=0.003)


def test_many_blocks_do_not_add_up_to_a_misfit(run):
    rng, weights = np.random.default_rng(1), np.c_[[0.1, 0.5, 0.9]]
    times = in_blocks(rng, 50, lambda shape: 250 * (rng.random(shape) < weights), datasets=40)
    assert run("mixture-verdict", times).table["verdict"].isin(CLAIMS).mean() > 0.9


def test_the_allowance_for_blocks_hides_no_true_misfit(run):
    rng, shape = np.random.default_rng(0), (10, 40, 3, 150)
    # First the tail grows and then the delay, which bends the line the same way as blocks do.
    rt = rng.normal(np.c_[[450, 450, 490]], 40, shape)
    rt += rng.exponential(np.c_[[70, 110, 110]], shape)
    assert set(run("mixture-verdict", Times(rt)).table["verdict"]) == {"not mixture"}
