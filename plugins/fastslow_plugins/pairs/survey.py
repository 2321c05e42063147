"""Fits and tests models on every pair of a test."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.analyses.inputs import Fitting, ModelsLike, Options, find_models, load_data, prepare
from fastslow.base.errors import FastSlowError, check_between, check_choice
from fastslow.base.parallel import parallel_map
from fastslow.cluster.session import using
from fastslow.core.components import Estimator, Test
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.data.partitions import InMemory, Partitions
from fastslow.data.scoring import SPLITS, Scoring
from fastslow.data.trials import Trials
from fastslow.results.references import COOMANS, YEKUTIELI
from fastslow_plugins.pairs import wording
from fastslow_plugins.pairs.selection import pair_tables, with_enough_persons
from fastslow_plugins.pairs.summary import adjust_for_fdr, p_by_model, summarise
from fastslow_plugins.pairs.survey_result import Survey, survey_rows
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow.cluster.logs import is_parquet, read_partitions
lazy from fastslow.reading.trials import READ_OPTIONS

#: Tables fitted together, which bounds the working memory.
BLOCK = 65_536
SWEEP_COLUMNS = ["model", "tested", "rejected", "rate", "fdr_rejected"]


def survey(
    data: Any,
    models: ModelsLike = None,
    *,
    estimator: str | Estimator | None = None,
    p: str = "auto",
    alpha: float = 0.001,
    rule: str | None = None,
    fdr: float = 0.05,
    sweep: bool | Iterable[str | float] = False,
    seed: int = 0,
    scheduler: Any = None,
    registry: Registry | None = None,
    **options: Any,
) -> Survey:
    """Test models on every pair of items that some person answered.

    `data` is trials, a data frame, a file or a batch of tables. Further options are those of
    reading and scoring, and `items`, `most_played` and `min_persons`. `sweep` repeats the summary
    under other splits: those listed, or all the named ones. With a Dask `scheduler` (an address or
    a client), Parquet is read in parts on its workers.
    """
    registry = registry or installed()
    check_between("fdr", fdr, 0, 1)
    if rule is not None:
        check_choice("rule", rule, ["paper"])
    test = registry.test("pearson").with_options(p=p, alpha=alpha, seed=seed)
    given = Options(options)
    fitting = Fitting.plan(find_models(models, registry), estimator, PairTables, given, registry)

    def analyse(tables: PairTables) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = _rows(tables, fitting, test)
        return rows, summarise(rows, p_by_model(rows, rule, p == "exact"), alpha, fdr)

    with using(scheduler, registry) as client:
        source = _source(data, given, client)
        splits = []
        if isinstance(source, Data):
            if sweep:
                raise FastSlowError("A sweep over splits needs trials: tables are already split.")
            least = given.take(["min_persons"]).get("min_persons")
            counted = prepare(source, PairTables, given, "A survey")
            assert isinstance(counted, PairTables)
            tables = with_enough_persons(counted, least)
            rows, summary = analyse(tables)
        else:
            selection = given.take(["items", "most_played", "min_persons"])
            scoring = Scoring.from_options(given.rest())
            given.record |= scoring.options()
            tables = pair_tables(source, scoring, **selection)
            rows, summary = analyse(tables)
            for other in _other_scorings(scoring, sweep):
                same = other.rule == scoring.rule
                part = summary if same else analyse(pair_tables(source, other, **selection))[1]
                splits.append(part.assign(split=str(other.rule))[["split", *SWEEP_COLUMNS]])

    settings = {"p": p, "alpha": alpha, "rule": rule, "fdr": fdr, "seed": seed}
    record = given.record | fitting.record(tables) | settings
    return Survey(
        title=f"Speed-accuracy models on {tables.datasets:,} item pairs",
        conclusion=wording.survey_conclusion(summary, fitting.models, alpha, fdr),
        table=rows,
        tables=tables.select(slice(None)).to_frame().astype({"item_1": str, "item_2": str}),
        splits=pd.concat(splits, ignore_index=True) if splits else pd.DataFrame(),
        notes=wording.survey_notes(fitting.models, rule, can_sweep="split" in record and not sweep),
        methods=wording.survey_methods(fitting.models, record),
        references=(COOMANS, YEKUTIELI),
        options=record,
        ledger=tables.ledger,
        versions=registry.versions(),
    )


def _source(data: Any, options: Options, client: Any) -> Data | Partitions:
    if client is not None and isinstance(data, str | os.PathLike) and is_parquet(data):
        return read_partitions(client, data, options.take(READ_OPTIONS))
    loaded = load_data(data, options)
    if isinstance(loaded, Responses):
        options.given.setdefault("split", 1)
        loaded = Trials(loaded.to_frame(), loaded.ledger)
    return InMemory(loaded) if isinstance(loaded, Trials) else loaded


def _other_scorings(scoring: Scoring, sweep: bool | Iterable[str | float]) -> list[Scoring]:
    if sweep is False:
        return []
    if sweep is True:
        sweep = [split for split in SPLITS if scoring.deadline or split != "half-deadline"]
    listed = [sweep] if isinstance(sweep, str | float | int) else sweep
    return [attrs.evolve(scoring, split=split) for split in dict.fromkeys([scoring.rule, *listed])]


def _rows(tables: PairTables, fitting: Fitting, test: Test) -> pd.DataFrame:
    blocks = [tables.select(slice(at, at + BLOCK)) for at in range(0, tables.datasets, BLOCK)]
    work = partial(_block_rows, fitting, test)
    rows = pd.concat(parallel_map(work, blocks, "Pairs"), ignore_index=True)
    by_model = rows["p"].to_numpy().reshape(tables.datasets, -1).T
    adjusted = np.column_stack(parallel_map(adjust_for_fdr, list(by_model)))
    rows.insert(list(rows).index("p_error") + 1, "p_fdr", adjusted.ravel())
    return rows


def _block_rows(fitting: Fitting, test: Test, tables: PairTables) -> pd.DataFrame:
    return survey_rows(tables, fitting.fit(tables), test)
