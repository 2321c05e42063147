"""Tests with their times, as a kind of data."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastslow.core.fits import Fit
from fastslow.core.kinds import DataKind
from fastslow.results.result import Comparison, Evidence
from fastslow_plugins.time_models.responses import TimedResponses
from fastslow_plugins.time_models.scenario import TimedTestScenario
from fastslow_plugins.time_models.verdict import VerdictTest
lazy from fastslow_plugins.time_models.comparison import report_times


class TimedTests(DataKind):
    """It is used when its models are named, and never unasked."""

    name = "timed-test"
    title = "Models of accuracy and the times themselves"
    data = TimedResponses
    designs = (TimedTestScenario,)
    power_tests = (VerdictTest(),)

    def report(
        self, plain: Comparison, data: Any, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
    ) -> Comparison:
        return report_times(plain, data, fits)
