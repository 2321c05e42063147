"""A real local cluster on loopback has to give the results of a single process."""

import contextlib
import os
import sys
import types

import attrs
import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.cluster import logs

distributed = pytest.importorskip("distributed")
POWER = {"persons": [40, 400], "replicates": 300, "models": ["cim", "2p3i"], "seed": 7}


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(2, **options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def log_folder(tmp_path_factory):
    """A log whose persons are spread over all its files."""
    folder = tmp_path_factory.mktemp("log")
    frame = fs.simulate(
        "2p3i", "log", persons=400, items=7, per_day=4, timeouts=0.04, seed=1
    ).to_frame()
    frame = frame.sample(frac=1, random_state=1).astype({"person": str, "item": str})
    frame.loc[frame.index[:25], "rt"] = np.nan
    for number in range(3):
        frame.iloc[number::3].to_parquet(folder / f"part-{number}.parquet", index=False)
    return folder


def assert_same(found, wanted):
    pd.testing.assert_frame_equal(found.to_frame(), wanted.to_frame())
    assert found.conclusion == wanted.conclusion
    if wanted.ledger:
        assert attrs.evolve(found.ledger, notes=()) == attrs.evolve(wanted.ledger, notes=())


@pytest.mark.parametrize(
    "options",
    [
        {"deadline": 20},
        {"split": "item-median", "most_played": 4},
        {"split": "grand-median", "timeouts": "wrong"},
        {"split": "person-median", "where": "correct>=0"},
    ],
)
def test_a_partitioned_log_gives_the_survey_of_one_process(
    client, log_folder, monkeypatch, options
):
    monkeypatch.setattr(logs, "ROWS_PER_PART", 3000)
    monkeypatch.setattr(logs, "MERGED_AT_ONCE", 2)
    assert_same(
        fs.survey(log_folder, scheduler=client, **options), fs.survey(log_folder, **options)
    )


def test_zeros_labels_and_limits_are_decided_for_the_whole_log(client, log_folder, tmp_path):
    frame = pd.read_parquet(log_folder).assign(limit=20.0)
    frame["rt"] = np.ceil(frame["rt"])
    for number in range(3):
        part = frame.iloc[number::3].copy()
        if number == 0:  # Alone, this file would have true zeros, and items of its own.
            part = part.assign(item=part["item"] + ".0", rt=part["rt"] - 1)
        if number == 1:
            part.iloc[:300, [part.columns.get_loc("rt"), part.columns.get_loc("correct")]] = 0
        part.to_parquet(tmp_path / f"day{number}", index=False)
    options = {"case": "merge", "deadline": "limit", "p": "asymptotic"}
    found = fs.survey(tmp_path, scheduler=client, **options)
    assert_same(found, fs.survey(tmp_path, **options))
    assert found.ledger.left_out["missing"] >= 300 and found.tables["item_2"].nunique() == 6


def test_sampled_p_values_and_a_users_spec_by_address(client, spec_file):
    spec = spec_file("person: [a]\nitem: [b]\nlog_weight: correct * (1 + fast) * (a - b)")
    tables = fs.simulate(spec, "pair", persons=40, replicates=300, seed=1)
    found = fs.survey(tables, spec, scheduler=client.scheduler.address)
    assert (found.table["p_method"] == "monte-carlo").any()
    assert_same(found, fs.survey(tables, spec))


def test_a_family_file_travels_with_the_work(client, spec_file, monkeypatch):
    path = spec_file("name: mine\nlog_density: -z**2/2 - log(2*pi)/2")
    monkeypatch.chdir(path.parent)  # The workers are elsewhere, and cannot find it by its name.
    options = {"family": path.name, "participants": [4, 8], "replicates": 5}
    assert_same(fs.power("mixture", scheduler=client, **options), fs.power("mixture", **options))


OUTSIDE = """
import os, pandas, fastslow as fs

class Where(fs.Test):
    name, accepts = "where", (fs.PairTables,)

    def __init__(self, home):
        self.home = home

    def run(self, data, fits=()):
        p = [float(os.getpid() == self.home)] * data.datasets
        return fs.Evidence(title="", conclusion="", table=pandas.DataFrame({"p": p}))
"""


def test_a_plugin_that_the_workers_lack_runs_there(client, monkeypatch, tmp_path):
    (tmp_path / "outside_plugin.py").write_text(OUTSIDE)
    monkeypatch.syspath_prepend(tmp_path)
    test = __import__("outside_plugin").Where(os.getpid())
    registry = fs.Registry(list(fs.installed().entries))
    registry.add(types.SimpleNamespace(fastslow_tests=fs.hookimpl(lambda: [test])), "outside")
    result = fs.power(
        "cim", "pair", tests="where", replicates=500, scheduler=client, registry=registry
    )
    assert list(result.table["rate"]) == [1]
    del sys.modules["outside_plugin"]


def test_losing_a_worker_changes_nothing(client, tmp_path):
    pearson, marker, home = fs.installed().test("pearson"), tmp_path / "lost", os.getpid()

    @attrs.frozen
    class Fatal(fs.Test):
        name, accepts, needs_fits = "pearson", pearson.accepts, True
        seed: int = 0

        def run(self, data, fits=()):
            if os.getpid() != home and data.persons[0] == 400:
                with contextlib.suppress(FileExistsError):
                    marker.touch(exist_ok=False)
                    os._exit(1)
            return pearson.with_options(seed=self.seed).run(data, fits)

    found = fs.power("2p3i", "pair", tests=Fatal(), scheduler=client, **POWER)
    assert marker.exists()
    assert_same(found, fs.power("2p3i", "pair", **POWER))
