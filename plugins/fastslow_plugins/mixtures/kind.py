"""Experiments as a kind of data."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastslow.core.fits import Fit
from fastslow.core.kinds import DataKind
from fastslow.data.trials import Trials
from fastslow.results.result import Comparison, Evidence
from fastslow_plugins.mixtures.fixed_point import FixedPoint
from fastslow_plugins.mixtures.scenario import ExperimentScenario
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.verdict import Verdict
lazy from fastslow_plugins.mixtures.comparison import report_times


class Experiments(DataKind):
    name = "experiment"
    title = "Models of the response times"
    data = Times
    designs = (ExperimentScenario,)
    tests = (Verdict(),)
    power_tests = (Verdict(), FixedPoint())

    def suits(self, trials: Trials, options: Mapping[str, Any]) -> float:
        """Less than responses to items suit their kinds, and more than any other trials do."""
        return 0.5

    def report(
        self, plain: Comparison, data: Any, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
    ) -> Comparison:
        return report_times(plain, data, fits, evidence)
