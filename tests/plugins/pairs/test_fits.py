import numpy as np
import pandas as pd
import pytest
import scipy

import fastslow as fs

MODELS = ["cim", "cdm", "2p3i", "3p2i"]


def sparse_tables(rng, size, largest=6):
    counts = rng.integers(1, largest, (size, 16))
    return counts * (rng.random((size, 16)) < rng.random((size, 1)))


def poisson_regression(matrix, counts, offset):
    """Plain iteratively reweighted least squares, as in R's glm.fit."""
    mean = counts + 0.5
    for _ in range(60):
        root, working = np.sqrt(mean), np.log(mean) - offset + (counts - mean) / mean
        beta = np.linalg.lstsq(matrix * root[:, None], working * root)[0]
        mean = np.exp(matrix @ beta + offset)
    return mean, beta, np.sqrt(np.diag(np.linalg.pinv(matrix.T * mean @ matrix)))


def test_table_2_and_its_alphas():
    frame = fs.compare(fs.example()).to_frame().set_index("model")
    assert list(frame.index) == MODELS and list(frame["df"]) == [5, 8, 1, 1]
    np.testing.assert_allclose(frame["chi2"], [365.2361, 1139.8571, 0.1980, 47.1862], atol=1e-4)
    np.testing.assert_allclose(frame["g2"], [369.5966, 1177.8548, 0.1980, 47.0743], atol=1e-4)
    shares = fs.example().counts / 18744
    assert frame["loglik"]["2p3i"] == pytest.approx(
        18744 * (shares * np.log(shares)).sum() - 0.099, abs=1e-3
    )

    rows = fs.reproduce("coomans").table.query("source == 'Coomans, Table 2'")
    counts = rows[rows["quantity"].str.contains("expected")]
    assert len(counts) == 64 and (counts["ours"] - counts["printed"]).abs().max() < 0.01
    alphas = rows.loc[rows["quantity"].str.contains("alpha"), "ours"]
    expected = [1.18758, 1.33571, 1.13762, 0.73133, 1.18479, 1.86404, 0.84130]
    np.testing.assert_allclose(alphas, expected, atol=6e-6)


def test_chess_fits_agree_with_the_reference(shared, chess_trials):
    found = fs.survey(chess_trials, deadline=30, timeouts="wrong", p="asymptotic")
    labels = {"item_1": str, "item_2": str}
    tables = pd.read_csv(shared / "reference" / "chess_pair_tables.csv", dtype=labels)
    np.testing.assert_array_equal(found.tables, tables)
    reference = pd.read_csv(shared / "reference" / "chess_pair_fits.csv", dtype=labels)
    rows = found.to_frame()
    np.testing.assert_array_equal(
        rows[[*labels, "model", "df"]], reference[[*labels, "model", "df"]]
    )
    np.testing.assert_allclose(rows[["chi2", "g2"]], reference[["chi2", "g2"]], atol=2e-6)
    np.testing.assert_array_equal(rows["status"] != "ok", reference["boundary"])
    np.testing.assert_array_equal(rows["paper_rule"], reference["cochran"])
    assert (rows["status"] != "ok").sum() == 1361


def random_spec(rng):
    def line(person, item):
        slope, constant = rng.choice([1, 1, 2, -1]), rng.choice([0, 0, 0.5])
        return f"{slope}*({rng.choice(person)} - {rng.choice(item)}) + {constant}"

    head = "person: [s, t, u]\nitem: [b, c, d]\n"
    if rng.random() < 0.5:
        terms = ["correct", "fast", "correct*fast"]
        return (
            head + "log_weight: " + " + ".join(f"{t}*({line(['s', 't'], [*'bcd'])})" for t in terms)
        )
    first, second = rng.permutation(["fast", "correct"])
    nodes = [f"{{outcome: {first}, logit: {line(['s'], ['b'])}}}"] + [
        f"{{outcome: {second}, when: {{{first}: {v}}}, logit: {line([*'stu'], [*'bcd'])}}}"
        for v in (0, 1)
    ]
    return head + f"nodes: [{', '.join(nodes)}]"


@pytest.mark.parametrize("seed", range(25))
def test_random_specs_agree_with_a_poisson_regression(spec_file, seed):
    rng = np.random.default_rng(seed)
    model = fs.load_spec(spec_file(random_spec(rng)))
    design, counts = model.design(), rng.integers(5, 300, 16)
    mean, beta, errors = poisson_regression(design.matrix, counts, design.offset)
    fit = fs.fit(fs.PairTable(counts), model)
    np.testing.assert_allclose(fit.expected[0], mean, rtol=1e-8)
    np.testing.assert_allclose(fit.estimates[0], beta[design.class_count :], atol=1e-8)
    np.testing.assert_allclose(fit.errors[0], errors[design.class_count :], rtol=1e-6)

    # The derivation itself: any population's table has to fit exactly.
    values = {name: rng.exponential(size=9) for name in "stu"}
    chances = model.probabilities(values | {name: rng.normal(size=(2, 1)) for name in "bcd"})
    logs = np.log(chances[:, 0] @ chances[:, 1].T).ravel() - design.offset
    np.testing.assert_allclose(
        design.matrix @ np.linalg.lstsq(design.matrix, logs)[0], logs, atol=1e-9
    )
    check_support(model, sparse_tables(rng, 4))


def check_support(model, counts):
    """A cell is in the support if some table with the same statistics has it positive."""
    fit, matrix = fs.fit(fs.PairTables(counts), model), model.design().matrix
    assert (fit.status != fs.Status.NOT_CONVERGED).all()
    for table, expected, df in zip(counts, fit.expected, fit.df, strict=True):
        most = [
            count or -scipy.optimize.linprog(-unit, A_eq=matrix.T, b_eq=table @ matrix).fun
            for count, unit in zip(table, np.eye(16), strict=True)
        ]
        support = np.array(most) > 1e-7
        np.testing.assert_array_equal(expected > 0, support)
        assert df == support.sum() - np.linalg.matrix_rank(matrix * support[:, None])


@pytest.mark.parametrize("name", MODELS)
def test_supports_agree_with_linear_programs(name):
    check_support(fs.installed().model(name), sparse_tables(np.random.default_rng(1), 25))


@pytest.mark.parametrize("name", [*MODELS, "tree"])
@pytest.mark.parametrize("digits", [0.5, 4, 12])
def test_every_pattern_of_zeros_and_vast_counts(name, digits):
    present = (np.arange(2**16)[:, None] >> np.arange(16)) & 1
    counts = present * np.round(10 ** np.random.default_rng(2).uniform(0, digits, present.shape))
    fit = fs.fit(fs.PairTables(counts), name)
    assert np.isfinite([fit.chi2, fit.g2, fit.loglik]).all() and np.isfinite(fit.expected).all()
    converged = fit.status != fs.Status.NOT_CONVERGED
    assert converged.all()
    gap = (counts - fit.expected) @ fit.design.matrix
    assert (np.abs(gap) <= 1e-9 * (1 + counts.sum(axis=1, keepdims=True))).all()


@pytest.mark.parametrize("name", MODELS)
def test_swapping_the_items_changes_nothing(name):
    counts = sparse_tables(np.random.default_rng(3), 40, largest=12)
    swapped = counts.reshape(-1, 4, 4).transpose(0, 2, 1)
    first, second = (
        fs.run_test("pearson", fs.PairTables(c), name).table for c in (counts, swapped)
    )
    pd.testing.assert_frame_equal(first, second, atol=1e-7)


def test_a_contrast_that_runs_away_is_infinite_and_not_merely_large():
    counts = np.full(16, 9)
    counts[[3, 6]] = 0
    fit = fs.fit(fs.PairTable(counts), "3p2i")
    assert fit.estimates[0, 0] == -np.inf and np.isnan(fit.errors[0, 0])
    row = fs.compare(fs.PairTable(counts), "3p2i").to_frame().iloc[0]
    assert (row["status"], row["df"]) == ("untestable", 0) and np.isnan(row["p"])


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([[1] * 4, [1, 1, -2, 1], [1] * 4, [1] * 4], "-2 in row 2, column 3"),
        ([[1.5] * 4] * 4, "1.5 in row 1, column 1"),
        ([[np.nan] * 4] * 4, "nan in row 1"),
        ([[1e20] * 4] * 4, r"from 0 to 10\^14"),
        ([[1] * 4] * 3, "must be 4 x 4"),
        ([[1] * 4, [1]], "4 rows of 4"),
        ([[0] * 4] * 4, "empty"),
    ],
)
def test_bad_tables(counts, message):
    with pytest.raises(fs.DataError, match=message):
        fs.PairTable(counts)


def test_the_comparison_says_what_it_means():
    result = fs.compare(fs.example())
    assert result.conclusion.startswith("On this table, cim (conditional independence")
    assert "fail, while 2p3i (one ability; fast and slow difficulties) fits." in result.conclusion
    assert "χ²(5, N = 18,744) = 365.24, p < .001" in result.paragraph
    assert "two processes" not in str(result) + result.methods
    points = result.plot("fit").axes[0].lines[0]
    assert list(points.get_xdata()) == list(result.expected["cim"])
    assert list(points.get_ydata()) == list(result.expected["observed"])
    ratios = result.ratios.set_index(["model", "against"])
    assert list(ratios.index) == [("cim", "2p3i"), ("cim", "3p2i"), ("cdm", "2p3i")]
    assert list(ratios["df"]) == [4, 4, 7]
    assert ratios["statistic"].iloc[0] == pytest.approx(369.5966 - 0.1980, abs=1e-3)
    assert (result.residuals["cim"] ** 2).sum() == pytest.approx(365.2361, abs=1e-3)
    one = fs.compare(fs.simulate("cim", "pair", persons=5000, seed=1))
    assert "fails, while cim (conditional independence" in one.conclusion
