"""Pair tables as a kind of data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastslow.core.fits import Fit
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.data.trials import Trials
from fastslow.results.result import Comparison, Evidence
from fastslow_plugins.pairs.example import example
from fastslow_plugins.pairs.goodness_of_fit import Pearson
from fastslow_plugins.pairs.ratios import LikelihoodRatio
from fastslow_plugins.pairs.scenario import PairScenario
from fastslow_plugins.pairs.tables import PairTable, PairTables
from fastslow_plugins.split_models.data import holds_items
from fastslow_plugins.split_models.scenarios import LogScenario
from fastslow_plugins.split_models.splits import defined_models
lazy from fastslow_plugins.pairs.comparison import report_table
lazy from fastslow_plugins.pairs.count_files import holds_counts, read_tables


class Pairs(DataKind):
    name = "pairs"
    title = "Tables of two items"
    data = PairTables
    designs = (PairScenario, LogScenario)
    tests = (Pearson(), LikelihoodRatio())
    power_tests = (Pearson(),)

    def suits(self, trials: Trials, options: Mapping[str, Any]) -> float:
        """Two items are a pair, unless they are all that there is and an estimator is named."""
        if not holds_items(trials):
            return 0
        if "items" in options:
            return 3 if np.size(options["items"]) == 2 else 1
        return 3 if len(trials.labels("item")) == 2 and options.get("estimator") is None else 1

    def claims(self, source: object, reading: Mapping[str, Any]) -> bool:
        names_columns = reading.keys() & {"rt", "correct", "item", "person"}
        return _is_array(source) or (not names_columns and holds_counts(source, **reading))

    def read(self, source: Any, reading: Mapping[str, Any]) -> PairTables:
        if _is_array(source) and not reading:
            return PairTable(source)
        return read_tables(source, **reading)

    def example(self) -> PairTable:
        return example()

    def usual(
        self, models: Sequence[Model], data: Data | None, options: Mapping[str, Any]
    ) -> Sequence[Model]:
        return defined_models(models, data, options)

    def report(
        self, plain: Comparison, data: Any, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
    ) -> Comparison:
        return report_table(plain, data, fits, evidence)


def _is_array(source: object) -> bool:
    return isinstance(source, np.ndarray) or (
        isinstance(source, list | tuple) and not any(isinstance(row, Mapping) for row in source)
    )
