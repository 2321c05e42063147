import itertools

import numpy as np
import pandas as pd
import pytest
import scipy

import fastslow as fs

SMALL = np.array([2, 3, 0, 2, 0, 1, 2, 2, 3, 1, 1, 2, 1, 1, 1, 4])


def fibre(design, counts):
    """Every table with the same sufficient statistics, and its probability, by brute force."""
    tables = np.zeros((1, 16), dtype=int)
    for number in range(design.class_count):
        cells = np.flatnonzero(design.classes == number)
        total = counts[cells].sum()
        splits = [
            s for s in itertools.product(range(total + 1), repeat=len(cells)) if sum(s) == total
        ]
        tables = np.repeat(tables, len(splits), axis=0)
        tables[:, cells] = np.tile(splits, (len(tables) // len(splits), 1))
    tables = tables[np.isclose(tables @ design.exponents, counts @ design.exponents).all(axis=1)]
    logs = tables @ design.offset - scipy.special.gammaln(tables + 1).sum(axis=1)
    return fs.PairTables(tables), scipy.special.softmax(logs)


@pytest.mark.parametrize(("test", "field"), [("pearson", "chi2"), ("g2", "g2")])
@pytest.mark.parametrize("name", ["cim", "cdm", "2p3i", "3p2i", "offset"])
def test_p_agrees_with_brute_force(spec_file, name, test, field):
    if name == "offset":
        name = spec_file(
            "person: [a]\nitem: [b]\nlog_weight: (2*correct + 3*correct*fast - fast)*(a - b) + fast"
        )
    fit = fs.fit(fs.PairTable(SMALL), name)
    tables, chances = fibre(fit.design, SMALL)
    exact = chances[getattr(fs.fit(tables, name), field) >= getattr(fit, field) - 1e-7].sum()
    # With alpha at the true p, the sampling does not stop early.
    row = fs.run_test(test, fs.PairTable(SMALL), name, alpha=min(exact, 0.99)).table.iloc[0]
    assert row["p_method"] == ("exact" if row["df"] == 1 else "monte-carlo")
    assert row["p"] == pytest.approx(exact, abs=1e-9 if row["df"] == 1 else 4 * row["p_error"])


@pytest.mark.parametrize("name", ["cim", "cdm"])
def test_small_p_values_agree_with_brute_force(name):
    tables, chances = fibre(fs.installed().model(name).design(), SMALL)
    chi2 = fs.fit(tables, name).chi2
    rows = np.argsort(-chi2)[np.unique(np.geomspace(1, len(chi2) / 10, 50).astype(int))]
    exact = np.array([chances[chi2 >= value - 1e-7].sum() for value in chi2[rows]])
    found = fs.run_test("pearson", fs.PairTables(tables.counts[rows]), name, alpha=0.001).table
    assert exact.min() < 2e-4
    assert (np.abs(found["p"] - exact) < 4.5 * found["p_error"]).all()
    assert (found["p"] < np.maximum(2.5 * exact, 3e-6)).all()


def test_a_sampled_p_does_not_depend_on_the_other_tables():
    sizes = (40, 300, 10**6)
    counts = np.concatenate([fs.simulate("cdm", "pair", persons=n, seed=1).counts for n in sizes])
    together = fs.run_test("pearson", fs.PairTables(counts), "cdm", p="exact").table["p"]
    for own, p in zip(counts, together, strict=True):
        alone = fs.run_test("pearson", fs.PairTable(own), "cdm", p="exact").table["p"][0]
        assert alone == pytest.approx(p, rel=1e-6)


def test_the_reported_error_is_the_spread_over_seeds():
    fit = fs.fit(fs.PairTable(SMALL), "cdm")
    tests = [fs.installed().test("pearson").with_options(seed=seed) for seed in range(80)]
    rows = pd.concat(test.run(fit.data, [fit]).table for test in tests)
    assert rows["p"].std() == pytest.approx(rows["p_error"].mean(), rel=0.3)


def test_the_likelihood_ratio_on_a_sparse_table_agrees_with_brute_force():
    tables, chances = fibre(fs.installed().model("cim").design(), SMALL)
    row = fs.compare(fs.PairTable(SMALL), ["cim", "2p3i"]).ratios.iloc[0]
    ratios = fs.fit(tables, "cim").g2 - fs.fit(tables, "2p3i").g2
    exact = chances[ratios >= row["statistic"] - 1e-7].sum()
    assert row["p"] == pytest.approx(exact, abs=4 * row["p_error"])


def test_exact_p_values_on_chess(shared, chess_trials):
    reference = pd.read_csv(shared / "reference" / "chess_pair_fits.csv")
    reference = reference[reference["model"].isin(["2p3i", "3p2i"])]
    rows = fs.survey(chess_trials, ["2p3i", "3p2i"], deadline=30, timeouts="wrong", p="exact").table
    np.testing.assert_allclose(rows["p"], reference["exact_p"], atol=1e-7)


@pytest.mark.parametrize("name", ["cim", "cdm", "2p3i", "3p2i"])
@pytest.mark.parametrize("persons", [30, 250])
def test_the_default_p_keeps_its_level(name, persons):
    tables = fs.simulate(name, "pair", persons=persons, replicates=400, seed=persons)
    p = fs.run_test("pearson", tables, name).table["p"]
    assert (p < 0.05).mean() < 0.08


def test_exact_and_asymptotic_agree_on_a_large_table():
    table = fs.simulate("cim", "pair", persons=10**10, seed=3)
    exact, asymptotic = (fs.compare(table, ["cim", "3p2i"], p=p).table for p in ("exact", "auto"))
    assert list(asymptotic["p_method"]) == ["asymptotic"] * 2
    np.testing.assert_allclose(exact["p"], asymptotic["p"], atol=0.07)


def test_table_5():
    rows = fs.reproduce("coomans").table.query("source == 'Coomans, Table 5'")
    np.testing.assert_allclose(rows["ours"], [248.11, 147.13], atol=0.005)


def test_error_types_from_trials_agree_with_scipy():
    rng = np.random.default_rng(1)
    frame = fs.simulate("cim", persons=3000, items=3, seed=1).to_frame()
    differs = (frame["item"] == "2") & (frame["rt"] < 10)
    frame["answer"] = rng.binomial(3, 0.5 + 0.15 * differs)
    result = fs.errors(frame, deadline=20)
    wrong = frame[(frame["item"] == "1") & (frame["correct"] == 0)]
    peer = scipy.stats.chi2_contingency(pd.crosstab(wrong["answer"], wrong["rt"] < 10))
    assert result.table["p"][0] == pytest.approx(peer.pvalue)
    assert "on 1 of the 3 items that can be tested: 2." in result.conclusion
    assert result.plot().axes[0].get_title() == "Item 2"
    one = fs.errors(frame, items=2, deadline=20, top=2)
    assert list(one.table["df"]) == [2]
    assert one.ledger.used == one.table[["fast", "slow"]].to_numpy().sum()


def test_sparse_error_types_agree_with_fishers_exact_test():
    counts = pd.DataFrame({"item": 1, "answer": ["a", "b"], "fast": [5, 1], "slow": [1, 5]})
    row = fs.errors(fs.WrongAnswers(counts)).table.iloc[0]
    exact = scipy.stats.fisher_exact([[5, 1], [1, 5]]).pvalue
    assert row["p_method"] == "monte-carlo" and row["p"] == pytest.approx(
        exact, abs=4 * row["p_error"]
    )
