import collections
import itertools

import numpy as np
import pandas as pd
import pytest
import scipy

import fastslow as fs
from fastslow.base import parallel, sorting
from fastslow_plugins.pairs import counting, tally


def random_log(rng, persons, items, days, rows):
    return pd.DataFrame(
        {
            "person": rng.integers(persons, size=rows),
            "item": rng.integers(items, size=rows),
            "correct": rng.integers(2, size=rows),
            "rt": rng.uniform(1, 9, rows),
            "time": np.datetime64("2021-03-01")
            + rng.integers(days * 86400, size=rows).astype("m8[s]"),
        }
    )


def tables_by_hand(log):
    sessions = collections.defaultdict(dict)
    for row in log.sort_values("time", kind="stable").itertuples():
        category = fs.CATEGORIES.index((row.correct, row.rt < 5))
        sessions[row.person, row.time.date()].setdefault(row.item, category)
    cells = {}
    for (person, _), answers in sessions.items():
        for a, b in itertools.combinations(sorted(answers), 2):
            cells.setdefault((a, b, person), 4 * answers[a] + answers[b])
    tables = collections.defaultdict(lambda: [0] * 16)
    for (a, b, _), cell in cells.items():
        tables[a, b][cell] += 1
    return [[str(a), str(b), *counts] for (a, b), counts in sorted(tables.items())]


@pytest.mark.parametrize(
    ("persons", "items", "days", "rows"),
    [(40, 6, 3, 900), (3, 40, 200, 2000), (60, 20_000, 2, 700), (2, 300, 1, 900), (9, 70, 3, 900)],
)
@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize(
    "order", [[], ["person"], ["time"], ["person", "time"], ["person", "item"]]
)
def test_counting_agrees_with_a_plain_loop(
    monkeypatch, persons, items, days, rows, as_if_large, order
):
    if as_if_large:
        monkeypatch.setattr(sorting, "WORTH_HALVING", 50)
        monkeypatch.setattr(sorting, "CORES", 4)
        monkeypatch.setattr(tally, "CACHED", 0)
        monkeypatch.setattr(counting, "SLOTS_PER_ROW", 0)
    monkeypatch.setattr(sorting, "ROWS_AT_ONCE", 200)
    monkeypatch.setattr(parallel, "ROWS_AT_ONCE", 200)
    monkeypatch.setattr(tally, "BUFFER", 500)
    log = random_log(np.random.default_rng(items), persons, items, days, rows)
    log["time"] -= np.timedelta64(18_688 if len(order) == 1 else 0, "D")  # Across 1970.
    found = fs.PairTables.from_trials(fs.read_trials(log.sort_values(order)), split=5)
    assert found.to_frame().to_numpy().tolist() == tables_by_hand(log.sort_values(order))


def test_cloze_tables(shared):
    found = fs.survey(shared / "data" / "cloze_log.csv", "cim", split=8, p="asymptotic")
    labels = {"item_1": str, "item_2": str}
    reference = pd.read_csv(shared / "reference" / "cloze_pair_tables.csv", dtype=labels)
    np.testing.assert_array_equal(found.tables, reference)


@pytest.mark.parametrize(
    ("timeouts", "rates", "kept"),
    [("wrong", [56, 100, 0, 0], [77, 283, 28, 20]), ("drop", [38, 98, 0, 0], [39, 178, 13, 8])],
)
def test_the_chess_row_under_the_papers_rule(chess_trials, timeouts, rates, kept):
    found = fs.survey(chess_trials, deadline=30, timeouts=timeouts, p="asymptotic")
    summary = found.summary(rule="paper")
    assert list((100 * summary["rate"]).round()) == rates and list(summary["tested"]) == kept
    assert (summary[["untestable", "excluded", "tested"]].sum(axis=1) == 780).all()


@pytest.fixture(scope="module")
def frame():
    return fs.simulate("2p3i", persons=300, items=4, timeouts=0.05, seed=2).to_frame()


def test_row_order_units_and_labels_change_nothing(frame):
    changed = frame.sample(frac=1, random_state=1).assign(
        rt=lambda rows: rows["rt"] * 1000,
        person=lambda rows: "p" + rows["person"].astype(str),
        item=lambda rows: 5 - rows["item"].astype(int),
    )
    first, second = (
        fs.survey(data).to_frame().sort_values(["chi2", "loglik"]) for data in (frame, changed)
    )
    columns = ["n", "loglik", "chi2", "df", "p"]
    np.testing.assert_allclose(first[columns], second[columns], atol=1e-7)


def test_compare_on_two_items_gives_that_pairs_rows(frame):
    rows = fs.survey(frame, split="person-median", alpha=0.05).to_frame()
    pair = fs.compare(frame, items=(4, 2), split="person-median")
    own = rows.query("item_1 == '2' and item_2 == '4'")
    np.testing.assert_allclose(pair.table[["chi2", "p"]], own[["chi2", "p"]], atol=1e-7)
    assert pair.ledger.used == 2 * own["n"].iloc[0] and pair.ledger.read == len(frame)


def test_false_discovery_control_agrees_with_scipy(frame):
    rows = fs.survey(frame, "cim").table
    np.testing.assert_allclose(
        rows["p_fdr"], scipy.stats.false_discovery_control(rows["p"], method="by")
    )


def test_the_item_that_drives_misfit_is_named():
    slow = [0, 0, 2.5, 0, 0, 0, 0, 0]
    data = fs.simulate(
        "2p3i", persons=3000, items=8, difficulty_fast=0, difficulty_slow=slow, seed=1
    )
    items = fs.survey(data, "cim", deadline=20).items()
    assert list(items.loc[items["drives_misfit"], "item"]) == ["3"]


def test_a_test_on_many_pairs_names_their_items(frame):
    rows = fs.run_test("g2", frame, ["cim", "cdm"], p="asymptotic").table
    own = rows.query("model == 'cdm' and item_1 == '2' and item_2 == '3'")
    assert list(own["statistic"]) == pytest.approx(fs.fit(frame, "cdm", items=(2, 3)).g2)


def test_the_sweep_equals_separate_surveys(frame):
    splits = fs.survey(frame, deadline=20, p="asymptotic", sweep=True).splits
    other = fs.survey(frame, deadline=20, p="asymptotic", split="grand-median").summary()
    assert splits["split"].nunique() == 4
    assert list(splits.query("split == 'grand-median'")["rejected"]) == list(other["rejected"])


def test_most_played_items_and_a_least_number_of_persons():
    log = fs.simulate("cim", "log", persons=300, items=30, window=5, days=1, seed=1)
    found = fs.survey(log, most_played=5, p="asymptotic")
    played = log.frame.drop_duplicates(["person", "item"])["item"].value_counts()
    assert {*found.tables["item_1"], *found.tables["item_2"]} == set(played.index[:5])
    assert fs.survey(log, min_persons=40, p="asymptotic").table["n"].min() >= 40
    with pytest.raises(fs.DataError, match="No pair has 999 persons"):
        fs.survey(log, min_persons=999)


def test_figures_draw(frame):
    result = fs.survey(frame, p="asymptotic", sweep=[6, 8])
    assert [axes.get_title() for axes in result.plot().axes[:3]] == ["cim", "2p3i", "3p2i"]
    assert len(result.plot("splits").axes[0].lines) == 3
    assert len(result.plot("fit").axes[0].lines) == 4
