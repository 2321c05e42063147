"""The fit of a model, of its items and of its persons."""

import numpy as np
import pytest
from scipy import stats

import fastslow as fs
from fastslow_plugins.after_fit.absolute_fit.moments import squares
from fastslow_plugins.after_fit.absolute_fit.persons import PersonFits

MODELS = {"2p3i": {"deadline": 20}, "hierarchical": {}}


@pytest.mark.parametrize("model", MODELS)
def test_a_true_model_passes_all_three_tests(model, judge):
    fit = fs.fit(fs.simulate(model, persons=600, items=20, seed=2), model, **MODELS[model])
    overall, items, persons = (judge(f"{what}-fit", fit) for what in ("model", "item", "person"))
    assert overall.table["p"][0] > 0.01 and overall.table["low"][0] == 0
    assert not items.table["flagged"].any()
    assert stats.kstest(items.table["p"], "uniform").pvalue > 0.01
    assert 0.02 < persons.table["flagged"].mean() < 0.07


@pytest.mark.parametrize("model", ["cim", "hierarchical"])
def test_a_miskeyed_item_and_random_persons_are_flagged(model, test_data, judge):
    frame, rng = test_data(300, 60, gap=0), np.random.default_rng(0)
    frame["correct"] = np.where(frame["item"] == 25, 1 - frame["correct"], frame["correct"])
    guessed = frame["person"] < 10
    frame.loc[guessed, "correct"] = rng.integers(2, size=guessed.sum())
    fit = fs.fit(frame, model)
    items, persons = judge("item-fit", fit), judge("person-fit", fit)
    key = items.table.set_index("item").loc["25"]
    assert key["flagged"] and key["reversed"] and key["aspect"] == "accuracy"
    assert "Abler persons do worse on 25: check the key" in items.conclusion
    assert persons.table["flagged"][:10].sum() >= 8 and persons.table["flagged"][10:].mean() < 0.07
    assert items.plot().axes and persons.plot().axes


def test_an_item_with_other_times_misfits_in_speed(test_data):
    frame = test_data()
    own = frame["item"] == 3
    frame.loc[own, "rt"] *= np.random.default_rng(0).choice([0.2, 1], own.sum(), p=[0.2, 0.8])
    table = fs.run_test("item-fit", frame, ["hierarchical"]).table
    worst = table.loc[table["rmsea"].idxmax()]
    assert (worst["item"], worst["aspect"], worst["flagged"]) == ("3", "speed", True)


def test_a_comparison_says_when_even_its_best_model_fits_poorly(test_data):
    def second_ability(frame, ability, fast):
        own = np.random.default_rng(5).normal(0, 1.3, frame["person"].nunique())
        return (own[frame["person"]] * (2 * frame["kind"] - 1)).to_numpy()

    result = fs.compare(test_data(extra=second_ability), ["cim", "2p3i"])
    (row,) = result.supplements["model-fit"].table.itertuples()
    assert row.poor and 0.03 < row.low < row.rmsea < row.high
    assert f"fits these data poorly (RMSEA = {f'{row.rmsea:.3f}'[1:]})" in result.conclusion
    assert result.plot("absolute-fit").axes
    assert "poorly" not in fs.compare(test_data(), ["cim", "2p3i"]).conclusion


def test_a_comparison_says_when_absolute_fit_cannot_be_tested(test_data):
    result = fs.compare(test_data(20, 6), ["cim"])
    assert "Too few persons answered the same items" in result.paragraph
    assert "absolute-fit" not in result.figures() and "RMSEA" not in result.methods


def test_a_fit_without_a_population_is_refused(test_data):
    with pytest.raises(fs.FastSlowError, match='estimator="marginal"'):
        fs.run_test("item-fit", test_data(60, 5), ["cim"], estimator="conditional")


def test_moments_keep_their_level_when_a_parameter_is_estimated():
    rng, p = np.random.default_rng(0), []
    for _ in range(600):
        x = rng.standard_normal((200, 12)) + rng.standard_normal((200, 1))
        x -= x.mean()
        p.append(squares(x, x.sum(axis=1, keepdims=True)).chi_squared()[2])
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_a_persons_two_p_values_combine_to_a_uniform_one():
    accuracy, speed = np.random.default_rng(0).random((2, 20_000))
    speed[:100] = np.nan
    p = PersonFits(n=np.ones(20_000), p_accuracy=accuracy, p_speed=speed).p
    assert stats.kstest(p, "uniform").pvalue > 0.01 and (p[:100] == accuracy[:100]).all()
