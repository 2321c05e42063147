import attrs
import numpy as np
import pandas as pd
import pytest

import fastslow as fs

both_estimators = pytest.mark.parametrize("estimator", ["marginal", "conditional"])


def test_conditional_fits_are_ranked_only_with_their_like(responses):
    result = fs.compare(responses("tree", 200, 6), estimator="conditional")
    ranks = result.table.set_index("model")["rank"]
    assert pd.isna(ranks["cdm"])
    assert sorted(ranks[["cim", "2p3i"]]) == sorted(ranks[["3p2i", "tree"]]) == [1, 2]
    assert "likelihood of the same thing" in result.notes[0]


@both_estimators
def test_differences_are_fast_minus_slow(estimator, responses):
    gaps = np.linspace(-1, 2, 6)
    data = responses("2p3i", 4000, 6, difficulty_fast=gaps - 0.5, difficulty_slow=-0.5)
    table = fs.compare(data, ["cim", "2p3i", "tree"], estimator=estimator).differences
    assert set(table["model"]) == {"2p3i", "tree"}
    for name, rows in table.groupby("model"):
        centred = (name, estimator) == ("tree", "conditional")
        assert (rows["centred"] == centred).all()
        assert np.abs((rows["difference"] - gaps + centred * gaps.mean()) / rows["se"]).max() < 3
        assert rows["se"].max() < 0.15


@both_estimators
def test_an_item_without_slow_errors_is_named_and_spoils_nothing(estimator, responses, keep):
    data = responses("tree", 300, 6)
    slow = (data.item == 2) & np.isin(data.category, (1, 2))
    data = attrs.evolve(data, category=np.where(slow, 2, data.category))
    result = fs.compare(data, ["cim", "2p3i", "tree"], estimator=estimator)
    assert result.table["status"].tolist() == ["ok", "boundary", "boundary"]
    lacking = result.items[~np.isfinite(result.items["estimate"])]
    assert lacking[["item", "parameter", "estimate"]].drop_duplicates().to_numpy().tolist() == [
        ["3", "difficulty_slow", -np.inf]
    ]
    assert result.items["se"].max() < 1
    assert (result.differences.query("item == '3'")["difference"] == np.inf).all()
    assert "item 3, difficulty_slow is infinite" in " ".join(result.notes)
    assert 0 <= result.equal_abilities["p"][0] <= 1


@both_estimators
def test_an_item_that_is_never_slow_adds_no_degree_of_freedom(estimator, responses):
    data = responses("cim", 300, 6)
    category = np.where(data.item == 0, 3 * (data.category >= 2), data.category)
    result = fs.compare(attrs.evolve(data, category=category), ["cim", "2p3i"], estimator=estimator)
    assert result.ratios["df"].tolist() == [5]
    assert "item 1, difficulty_slow cannot be estimated" in " ".join(result.notes)


def test_items_that_never_connect_are_named(responses, keep):
    data = responses("cim", 300, 6)
    result = fs.compare(keep(data, (data.person < 150) == (data.item < 3)), ["cim"])
    assert result.table["status"][0] == "ok"
    assert "(1, 2 and 3) and (4, 5 and 6)" in " ".join(result.notes)


@both_estimators
@pytest.mark.parametrize("seed", range(6))
def test_tiny_data_give_a_result_and_no_huge_estimate(estimator, seed, responses):
    data = responses("tree", 4 + 3 * seed, 2 + seed % 3, seed, missing=0.1)
    result = fs.compare(data, estimator=estimator)
    assert np.isfinite(result.table["loglik"]).all()
    assert not (result.items["se"] > 25).any()


@both_estimators
@pytest.mark.parametrize("items", [5, 14])
def test_labels_and_row_order_do_not_matter(estimator, items):
    frame = fs.simulate("tree", persons=200, items=items, seed=3).to_frame()
    shuffled = frame.sample(frac=1, random_state=0).assign(
        person=lambda rows: "p" + rows["person"].astype(str).str[::-1],
        item=lambda rows: (100 - rows["item"].astype(int)).astype(str),
    )
    one, other = (fs.compare(f, ["2p3i", "tree"], estimator=estimator) for f in (frame, shuffled))
    assert other.table["loglik"].tolist() == pytest.approx(one.table["loglik"].tolist(), abs=1e-3)
    assert other.equal_abilities["z"][0] == pytest.approx(one.equal_abilities["z"][0], abs=1e-4)
    a, b = (r.differences.query("model == 'tree'")["difference"].to_numpy() for r in (one, other))
    assert b[::-1] == pytest.approx(a, abs=5e-3)


@both_estimators
def test_reliability_is_the_squared_correlation_with_the_truth(estimator, model):
    rng = np.random.default_rng(0)
    person, item = np.indices((2000, 25)).reshape(2, -1)
    speed, ability = rng.normal(size=(2, 2000))
    values = {"speed": speed[person], "ability_fast": ability[person]}
    values |= {"intensity": 0, "difficulty_fast": np.linspace(-1.5, 1.5, 25)[item]}
    category = fs.draw_categories(model("cim").probabilities(values), rng)
    labels = {"persons": pd.RangeIndex(2000).astype(str), "items": pd.RangeIndex(25).astype(str)}
    data = fs.Responses(person=person, item=item, category=category, **labels)
    fit = fs.fit(data, "cim", estimator=estimator)
    estimates = fit.persons().query("parameter == 'ability_fast'")["estimate"]
    squared = np.corrcoef(estimates, ability)[0, 1] ** 2
    assert fit.reliability()["reliability"][1] == pytest.approx(squared, abs=0.025)


@both_estimators
def test_a_saved_result_prints_and_draws_the_same(estimator, responses, tmp_path):
    result = fs.compare(responses("tree", 150, 6), estimator=estimator)
    result.save(tmp_path / "result.json")
    loaded = fs.load(tmp_path / "result.json")
    assert str(loaded) == str(result)
    points = loaded.plot("difficulties").axes[0].collections
    assert sum(len(own.get_offsets()) for own in points) == 6
    assert len(loaded.plot("abilities").axes[0].collections[0].get_offsets()) > 100
    assert sum(len(axes.patches) for axes in loaded.plot("models").axes) == 5


@both_estimators
def test_the_matrices_data_run(estimator, shared):
    result = fs.compare(shared / "data" / "matrices.csv", ["2p3i", "tree"], estimator=estimator)
    assert result.table["n"].tolist() == [1584, 1584]
    assert set(result.table["status"]) <= {"ok", "boundary"}
    assert result.items["se"].between(0.05, 1).all()


@both_estimators
def test_too_few_or_too_many_items_are_refused(estimator):
    for items, message in ((1, "at least 2"), (4000, "past the limit")):
        person, item = np.indices((3, items)).reshape(2, -1)
        labels = {"persons": pd.Index(list("abc")), "items": pd.RangeIndex(items).astype(str)}
        data = fs.Responses(person=person, item=item, category=person, **labels)
        with pytest.raises(fs.DataError, match=message):
            fs.fit(data, "tree", estimator=estimator)
