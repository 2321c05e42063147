"""Groups on one scale, their fast-slow effects, and the items that differ between them."""

import re

import numpy as np
import pytest
from scipy import stats
from scipy.special import log_expit

import fastslow as fs
from fastslow_plugins.after_fit.common import false_discovery
from fastslow_plugins.after_fit.groups.effects import BY_ABILITY, welch


def easier_in_b(frame, ability, fast):
    return 1.3 * ((frame["item"] == 4) & (frame["country"] == "B")).to_numpy()


@pytest.fixture(scope="module")
def unequal(test_data):
    return test_data(700, effects=(0, 1), extra=easier_in_b)


@pytest.mark.parametrize("models", [["cim"], ["hierarchical"]])
def test_a_comparison_names_the_effects_and_the_unfair_item(unequal, models, tmp_path):
    result = fs.compare(unequal, models, group="country")
    groups = result.groups
    assert groups["group"].tolist() == ["A", "B"] and groups["n"].tolist() == [350, 350]
    assert (abs(groups["effect"] - [0, 1]) < 3 * groups["se"]).all()
    assert "differs between the groups" in result.conclusion
    assert "item 4 behaves differently" in result.conclusion
    assert len(re.split(r"\. (?=[A-Z])", result.conclusion)) <= 3
    item = result.supplements["dif"].table.set_index("item").loc["4"]
    assert (item["aspect"], item["highest"]) == ("accuracy", "B")
    assert item["size"] == pytest.approx(1.3, abs=0.65)  # 3 standard errors.
    result.save(tmp_path / "result.json")
    assert fs.load(tmp_path / "result.json").groups.equals(groups)
    assert all(result.plot(name).axes for name in ("groups", "dif"))


def test_groups_that_differ_only_in_ability_show_no_difference(test_data):
    frame = test_data(800, effects=(0.5, 0.5), gap=1.2)
    assert fs.run_test("groups", frame, group="country").table["p"][0] > 0.05
    assert not fs.run_test("dif", frame, group="country").table["flagged"].any()


def test_an_item_that_takes_one_group_longer_is_named(test_data):
    frame = test_data()
    frame.loc[(frame["item"] == 2) & (frame["country"] == "A"), "rt"] *= 1.5
    table = fs.run_test("dif", frame, group="country").table.query("flagged")
    assert table[["item", "aspect", "highest"]].to_numpy().tolist() == [["2", "speed", "B"]]


def test_an_effect_that_follows_ability_is_not_put_down_to_the_groups_alone(test_data):
    frame = test_data(1000, 14, gap=1.2, extra=lambda _, ability, fast: 0.7 * ability * fast)
    result = fs.run_test("groups", frame, group="country")
    assert "as it does with ability" in result.conclusion and BY_ABILITY in result.notes


def test_the_likelihood_of_two_groups_is_that_of_brute_force(test_data, by_brute_force):
    frame = test_data(120, 6).assign(fast=lambda f: f["rt"] < 8)
    fit = fs.fit(frame.drop(columns="fast"), "cim", group="country", split=8)
    intensity, difficulty = fit.items()["estimate"].to_numpy().reshape(2, -1)

    def log_density(own, speed, ability):
        fast, right = (2 * own[name].to_numpy() - 1 for name in ("fast", "correct"))
        return log_expit(fast * (speed - intensity)) + log_expit(right * (ability - difficulty))

    total = 0
    for country, rows in fit.population().groupby("group"):
        mean, sd, (r,) = (rows["estimate"][rows["kind"] == k] for k in rows["kind"].unique())
        covariance = np.outer(sd, sd) * [[1, r], [r, 1]]
        persons = frame[frame["country"] == country].groupby("person")
        total += sum(by_brute_force(own, mean, covariance, log_density)[0] for _, own in persons)
    assert fit.loglik[0] == pytest.approx(total, abs=0.02)


def test_the_gap_between_groups_is_recovered(test_data):
    table = fs.fit(test_data(800), "cim", group="country").population()
    gap = table.query("group == 'B' and kind == 'mean'").set_index("parameter")
    assert (abs(gap["estimate"] - [0, 0.6]) < 3 * gap["se"]).all() and (gap["se"] < 0.12).all()


def test_a_column_that_is_merely_named_group_is_not_used_or_claimed(test_data):
    frame = test_data(100, 5)
    result = fs.compare(frame.rename(columns={"country": "group"}), ["cim"])
    assert result.groups.empty and "group" not in str(result).lower()
    assert result.table["loglik"][0] == fs.fit(frame, "cim").loglik[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name their column"),
        ({"group": "kind"}, "A person belongs to one group"),
        ({"group": "country", "where": "country=A"}, "from 2 to 100 groups"),
    ],
)
def test_groups_that_are_none_are_refused(test_data, options, message):
    with pytest.raises(fs.DataError, match=message):
        fs.run_test("groups", test_data(60, 5), **options)


def test_a_group_too_small_for_an_effect_is_named(test_data):
    frame = test_data()
    frame.loc[frame["person"] < 4, "country"] = "C"
    result = fs.run_test("groups", frame, group="country")
    assert result.groups["effect"].isna().tolist() == [False, False, True]
    assert result.table["df"][0] == 1 and "C are too few" in result.notes[0]


def test_welch_is_that_of_scipy():
    rng = np.random.default_rng(0)
    samples = [rng.normal(0, sd, n) for sd, n in ((1, 12), (2, 30), (3, 9))]
    parts = np.array([(x.mean(), stats.sem(x), len(x) - 1) for x in samples]).T
    statistic, *_, p = welch(*parts)
    assert (statistic, p) == pytest.approx(stats.f_oneway(*samples, equal_var=False))


def test_false_discovery_is_that_of_scipy_and_skips_what_was_not_tested():
    p = np.array([0.01, 0.04, np.nan, 0.04, 0.6, 0.002])
    adjusted, known = false_discovery(p), np.isfinite(p)
    assert adjusted[known] == pytest.approx(stats.false_discovery_control(p[known]))
    assert np.isnan(adjusted[2])
