"""Item pairs: their tables, estimator and tests, surveys, and fast against slow errors."""

from fastslow.core.components import Analysis, Checker, Estimator, Test
from fastslow.core.hooks import hookimpl
from fastslow.core.kinds import DataKind
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.pairs.checks import PairChecks
lazy from fastslow_plugins.pairs.comparison import TableComparison
lazy from fastslow_plugins.pairs.error_types import ErrorEvidence, ErrorTypes
lazy from fastslow_plugins.pairs.estimator import Conditional
lazy from fastslow_plugins.pairs.goodness_of_fit import G2, Pearson
lazy from fastslow_plugins.pairs.kind import Pairs
lazy from fastslow_plugins.pairs.ratios import LikelihoodRatio
lazy from fastslow_plugins.pairs.survey_result import Survey


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [Conditional()]


@hookimpl
def fastslow_tests() -> list[Test]:
    return [Pearson(), G2(), LikelihoodRatio(), ErrorTypes()]


@hookimpl
def fastslow_kinds() -> list[DataKind]:
    return [Pairs()]


@hookimpl
def fastslow_analyses() -> list[Analysis]:
    return [
        Analysis(
            "survey",
            "Test models on every pair of items.",
            f"{__name__}.survey:survey",
            frames={"tables": "Save the pairs' counts."},
        ),
        Analysis("errors", "Compare fast and slow wrong answers.", f"{__name__}.errors:errors"),
    ]


@hookimpl
def fastslow_checkers() -> list[Checker]:
    return [PairChecks()]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    return [TableComparison, Survey, ErrorEvidence]
