"""The distribution-free tests and the verdict, on data with a known truth."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fastslow.experiments import Times
from fastslow_plugins.mixtures.clock import edge_tie_chance, tie_chance
from fastslow_plugins.mixtures.summaries import quantile_points

ENDS = (0, 0.5, 1)
DESIGNS = {
    "weak": {"family": "exgaussian", "effect": 50, "participants": 15, "trials": 60},
    "own orders": {"effect": 120, "trials": 30, "reordered": 1, "effect_sd": 50, "weight_sd": 0.2},
    "small, unequal": {"family": "inverse_gaussian", "effect": 200, "trials": (40, 6, 20)},
    "two clusters": {"effect": 300, "trials": 12, "weights": (0, 0, 0, 0, 1, 1, 1, 1)},
    "messy": {"effect": 80, "trials": 40, "frame": 33.3, "outliers": 0.04, "incomplete": 0.3},
    "one participant": {"family": "shifted_lognormal", "participants": 1, "trials": 150},
}


@pytest.fixture
def share(draw, run):
    def of(verdict, model, replicates=400, **design):
        times = draw(model, replicates, **design)
        return (run("mixture-verdict", times).table["verdict"] == verdict).mean()

    return of


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_wrong_verdicts_are_rare(share, design):
    limit = 0.08  # 5%, and nearly three standard errors.
    assert share("not mixture", "mixture", **design) < limit
    assert share("mixture", "shift", **design) < limit
    assert share("inconclusive", "shift", 100, **{**design, "effect": 0, "effect_sd": 0}) > 0.9


def test_a_clock_as_coarse_as_the_spread_never_makes_a_mixture(draw, run):
    times = draw(
        "shift", 60, family="exgaussian", participants=4, trials=400, effect=100, frame=200
    )
    assert "mixture" not in set(run("mixture-verdict", times).table["verdict"])
    mixed = draw("mixture", effect=300, frame=200)
    assert "too coarsely to test a shift" in run("mixture-verdict", mixed).conclusion
    assert run("shift-ratio", mixed).conclusion.endswith("too coarsely to test a shift.")


@pytest.mark.parametrize("person_sd", [0, 10])
def test_a_clock_coarser_than_the_leading_edge_never_makes_a_mixture(share, person_sd):
    design = {"family": "inverse_gaussian", "effect": 80, "weights": (0, 0.5, 1)}
    sizes = {"participants": 40, "trials": 200, "person_sd": person_sd}
    assert share("mixture", "shift", 40, frame=50, **design, **sizes) == 0
    assert share("mixture", "mixture", 40, frame=1000 / 60, **design, **sizes) > 0.6


def test_the_chance_of_a_tie_at_the_edge_agrees_with_a_count_of_all_pairs(draw):
    times = draw("shift", participants=4, trials=40, frame=60, lost=0.5)
    for condition, chance in enumerate(edge_tie_chance(times)[0][0]):
        cells = zip(times.rt[0, :, condition], times.counts[0, :, condition], strict=True)
        fastest = np.concatenate([rt[: int(np.ceil(count / 6))] for rt, count in cells])
        first, second = np.triu_indices(len(fastest), 1)
        assert chance == pytest.approx(np.mean(fastest[first] == fastest[second]))


def test_the_chance_of_a_tie_agrees_with_a_count_of_all_pairs(draw):
    times = draw("shift", 3, participants=2, trials=20, frame=60, lost=0.5)
    equal = np.triu(times.rt[..., :, None] == times.rt[..., None, :], 1).sum(axis=(1, 2, 3, 4))
    pairs = (times.counts * (times.counts - 1) / 2).sum(axis=(1, 2))
    np.testing.assert_allclose(tie_chance(times), equal / pairs)


def test_clear_effects_get_the_right_verdict(share):
    assert share("mixture", "mixture", 200) >= 0.9
    assert share("not mixture", "shift", 200) >= 0.99


def test_weak_effects_often_get_the_right_verdict(share):
    weak = {"family": "exgaussian", "effect": 60}
    assert share("mixture", "mixture", 200, **weak) > 0.55
    assert share("not mixture", "shift", 200, **weak) > 0.5


def test_clear_effects_need_no_shared_order(share):
    design = {"participants": 6, "trials": 400, "effect": 250, "reordered": 1}
    assert share("mixture", "mixture", 50, **design) > 0.85
    assert share("not mixture", "shift", 50, **design) == 1


def test_a_condition_that_differs_in_spread_alone_is_no_mixture(run):
    noise = np.random.default_rng(0).normal(size=(1, 10, 3, 100))
    times = Times(noise * np.c_[[1, 2.5, 1]] + np.c_[[0, 0.5, 1]])
    assert run("mixture-verdict", times).table["verdict"].item() == "not mixture"


def test_the_ratio_leans_the_right_way_and_not_at_all_without_an_effect(draw, run):
    def ratios(model, effect):
        times = draw(model, 150, family="exgaussian", effect=effect, trials=60, weights=ENDS)
        return run("shift-ratio", times).table["log_ratio"]

    assert (ratios("mixture", 80) > 0).mean() > 0.85
    assert (ratios("shift", 80) < 0).mean() > 0.85
    assert abs(ratios("shift", 0).mean()) < 0.25


@pytest.mark.parametrize("family", [None, "normal"])
@pytest.mark.parametrize(("model", "sign"), [("mixture", 1), ("shift", -1)])
def test_each_participant_has_a_ratio(draw, run, family, model, sign):
    evidence = run("shift-ratio", draw(model, participants=4, effect=400), family=family)
    assert (np.sign(evidence.details["Participants"]["log_ratio"]) == sign).all()
    assert np.sign(evidence.table["log_ratio"].item()) == sign


@pytest.mark.parametrize("participants", [1, 12])
def test_weight_intervals_cover(draw, run, participants):
    design = {"participants": participants, "trials": 600 // participants, "effect": 200}
    batch = draw(replicates=120, weights=(0.9, 0.3, 0.1), **design)
    singles = (batch.select(slice(at, at + 1)) for at in range(batch.datasets))
    tables = [run("collinearity", times).details["Relative weights"] for times in singles]
    middle = pd.DataFrame([table.iloc[1] for table in tables])
    assert tables[0]["weight"].iloc[[0, 2]].tolist() == [1, 0]
    assert middle["weight"].mean() == pytest.approx(0.25, abs=0.015)
    assert 0.89 <= ((middle["low"] < 0.25) & (middle["high"] > 0.25)).mean() < 1


def test_order_statistics_match_an_average_over_all_subsets():
    cells = np.sort(stats.expon.rvs(size=(3, 12), random_state=0))

    def expected(cell, rank, size):
        return np.mean([subset[rank - 1] for subset in itertools.combinations(cell, size)])

    spreads = np.array([expected(cell, 4, 6) - expected(cell, 2, 10) for cell in cells])
    points = quantile_points(Times(cells[None, None]))
    np.testing.assert_allclose(points.at[0, 0, :, 1], spreads / spreads.mean())


@pytest.mark.parametrize("name", ["fixed-point", "collinearity", "shift-ratio", "mixture-verdict"])
def test_a_batch_equals_a_loop(draw, run, name):
    design = {"weights": (0, 1, 0.3, 0.6), "lost": 0.5, "incomplete": 0.2, "outliers": 0.02}
    batch = draw(replicates=4, participants=10, trials=40, groups=2, **design)
    loop = [run(name, batch.select(slice(at, at + 1))).table for at in range(4)]
    pd.testing.assert_frame_equal(run(name, batch).table, pd.concat(loop, ignore_index=True))
