"""Fits and tests models on every pair of a test."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, Unpack

import attrs
import numpy as np
import pandas as pd

from fastslow.analyses.fitting import Fitting
from fastslow.analyses.inputs import DataLike, load_data, prepare, preparing_options, reader_for
from fastslow.analyses.models import ModelsLike, default_models, find_models
from fastslow.analyses.options import Options, PluginOptions, as_plain
from fastslow.base.errors import FastSlowError, check_between, check_choice, check_count
from fastslow.base.options import Level, Seed, Several
from fastslow.base.parallel import parallel_map
from fastslow.base.progress import working
from fastslow.cluster.session import Scheduler, using
from fastslow.core.components import Estimator, Test
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.data.options import ReadOptions
from fastslow.data.partitions import InMemory, Partitions
from fastslow.data.scoring import SPLITS, Scoring
from fastslow.data.trials import Trials
from fastslow.results.references import COOMANS, PEARSON, YEKUTIELI
from fastslow_plugins.pairs import wording
from fastslow_plugins.pairs.goodness_of_fit import Pearson
from fastslow_plugins.pairs.kind import Pairs
from fastslow_plugins.pairs.pvalues import Method
from fastslow_plugins.pairs.summary import adjust_for_fdr, p_by_model, summarise
from fastslow_plugins.pairs.survey_result import Survey, survey_rows
from fastslow_plugins.pairs.tables import PairOptions, PairTables
from fastslow_plugins.pairs.tally import MAX_PAIRS
from fastslow_plugins.split_models.data import SplitData
from fastslow_plugins.split_models.splits import undefined_notes
lazy from fastslow.cluster.logs import is_parquet, read_partitions

#: Tables fitted together, which bounds the working memory.
BLOCK = 65_536
SWEEP_COLUMNS = ["model", "tested", "rejected", "rate", "fdr_rejected"]


class SurveyOptions(ReadOptions, PairOptions, PluginOptions, total=False):
    """The options of reading, scoring and the choice of pairs, and the estimator's own."""


@working("Surveying")
def survey(
    data: DataLike,
    models: ModelsLike = None,
    *,
    estimator: str | Estimator | None = None,
    p: Method = "auto",
    alpha: Level = 0.001,
    rule: Literal["paper"] | None = None,
    fdr: Level = 0.05,
    sweep: bool | Several[float | str] = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    registry: Registry | None = None,
    **options: Unpack[SurveyOptions],
) -> Survey:
    """Test models on every pair of items that some person answered.

    Args:
        data: Trials, a data frame, a file, a folder or a batch of tables.
        models: Model names or spec files. Default: those of Coomans et al. (2016).
        estimator: What fits them.
        p: How the p of a pair is found.
        alpha: The significance level of a pair.
        rule: Summarise by the paper's rule on expected counts.
        fdr: The false-discovery rate.
        sweep: Repeat the summary under other splits: those listed, or all the named ones.
        seed: The seed of sampled p-values.
        scheduler: A Dask scheduler, on whose workers Parquet is read in parts.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of reading and scoring, and the choice of pairs.

    Returns:
        A row for each pair and model in `table`, and the counts in `tables`.

    Example:
        >>> fs.survey(fs.simulate("cim", items=5, seed=1), deadline=20).summary()
    """
    registry = registry or installed()
    check_between("fdr", fdr, 0, 1)
    if rule is not None:
        check_choice("rule", rule, ["paper"])
    test = Pearson(p=p, alpha=alpha, seed=seed)
    given = Options(options)
    named = find_models(models, registry)

    def analyse(tables: PairTables, fitting: Fitting) -> tuple[pd.DataFrame, pd.DataFrame]:
        check_count("Pairs x models", tables.datasets * len(fitting.models), most=4 * MAX_PAIRS)
        rows = _rows(tables, fitting, test)
        return rows, summarise(rows, p_by_model(rows, rule, p == "exact"), alpha, fdr)

    with using(scheduler, registry) as client:
        source, loaded = _source(data, given, client, registry)
        fitting = Fitting.plan(named, estimator, Pairs(), given, registry, loaded)
        splits = []
        if isinstance(source, Data):
            if sweep:
                raise FastSlowError("A sweep over splits needs trials: tables are already split.")
            least = given.take(["min_persons"]).get("min_persons")
            counted = prepare(source, Pairs(), given, "A survey")
            assert isinstance(counted, PairTables)
            tables = counted.with_enough_persons(least)
            rows, summary = analyse(tables, fitting)
        else:
            own = preparing_options(Pairs(), given)
            scoring = Scoring(**{k: own[k] for k in attrs.fields_dict(Scoring) if k in own})
            given.record |= as_plain(scoring.options())
            tables = PairTables.from_parts(source, {**own})
            rows, summary = analyse(tables, fitting)
            for other in _other_scorings(scoring, sweep):
                part, again = summary, own | {"split": other.rule}
                if other.rule != scoring.rule:
                    usual = Pairs().usual(default_models(Pairs(), registry), loaded, again)
                    refit = fitting if named else attrs.evolve(fitting, models=usual)
                    part = analyse(PairTables.from_parts(source, again), refit)[1]
                name = "by item" if isinstance(other.rule, Mapping) else str(other.rule)
                splits.append(part.assign(split=name)[["split", *SWEEP_COLUMNS]])

    settings = {"p": p, "alpha": alpha, "rule": rule, "fdr": fdr, "seed": seed}
    record = given.record | fitting.record(tables) | settings
    return Survey(
        title=f"Speed-accuracy models on {tables.datasets:,} item pairs",
        conclusion=wording.survey_conclusion(summary, fitting.models, alpha, fdr),
        paragraph=wording.survey_paragraph(summary, fitting.models, alpha, fdr),
        table=rows,
        tables=tables.select(slice(None)).to_frame().astype({"item_1": str, "item_2": str}),
        splits=pd.concat(splits, ignore_index=True) if splits else pd.DataFrame(),
        notes=(
            *undefined_notes(named, loaded, record),
            *wording.survey_notes(rule, can_sweep="split" in record and not sweep),
        ),
        methods=wording.survey_methods(fitting.models, record, tables.ledger),
        references=(COOMANS, PEARSON, YEKUTIELI),
        options=record,
        ledger=tables.ledger,
        versions=registry.versions(),
    )


def _source(
    data: Any, options: Options, client: Any, registry: Registry
) -> tuple[Data | Partitions, Data]:
    """What to count pairs in, and the data as loaded. Trials on a cluster are not at hand."""
    if client is not None and isinstance(data, str | os.PathLike) and is_parquet(data):
        return read_partitions(client, data, reader_for(options)), Trials(pd.DataFrame())
    loaded = load_data(data, options, registry)
    if isinstance(loaded, SplitData) and not isinstance(loaded, PairTables):
        options.given.setdefault("split", 1)
        return InMemory(Trials(loaded.to_frame(), loaded.ledger)), loaded
    return InMemory(loaded) if isinstance(loaded, Trials) else loaded, loaded


def _other_scorings(scoring: Scoring, sweep: bool | Several[float | str]) -> list[Scoring]:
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
