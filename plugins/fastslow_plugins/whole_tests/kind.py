"""Whole tests as a kind of data."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastslow.core.fits import Fit
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.data.trials import Trials
from fastslow.results.result import Comparison, Evidence
from fastslow_plugins.split_models.data import holds_items
from fastslow_plugins.split_models.scenarios import WholeTestScenario
from fastslow_plugins.split_models.splits import defined_models
from fastslow_plugins.whole_tests.dependence.evidence import Dependence
from fastslow_plugins.whole_tests.equal_abilities import EqualAbilities
from fastslow_plugins.whole_tests.ratios import LikelihoodRatio
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow_plugins.whole_tests.comparison import report_whole_test


class WholeTests(DataKind):
    name = "whole-test"
    title = "Fast and slow responses to a whole test"
    data = Responses
    designs = (WholeTestScenario,)
    tests = (Dependence(), LikelihoodRatio(), EqualAbilities())

    def suits(self, trials: Trials, options: Mapping[str, Any]) -> float:
        return 2 if holds_items(trials) else 0.1

    def usual(
        self, models: Sequence[Model], data: Data | None, options: Mapping[str, Any]
    ) -> Sequence[Model]:
        return defined_models(models, data, options)

    def report(
        self, plain: Comparison, data: Any, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
    ) -> Comparison:
        return report_whole_test(plain, data, fits, evidence)
