"""Mixtures of response times: two models, their estimator, three tests and a verdict."""

from fastslow.core.components import Analysis, Estimator, Test
from fastslow.core.hooks import hookimpl
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.mixtures.collinearity import Collinearity
lazy from fastslow_plugins.mixtures.comparison import TimesComparison
lazy from fastslow_plugins.mixtures.estimator import MaximumLikelihood
lazy from fastslow_plugins.mixtures.fixed_point import FixedPoint
lazy from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
lazy from fastslow_plugins.mixtures.kind import Experiments
lazy from fastslow_plugins.mixtures.levels import MixtureLevels
lazy from fastslow_plugins.mixtures.mixture_result import MixtureResult
lazy from fastslow_plugins.mixtures.models import Mixture, Shift
lazy from fastslow_plugins.mixtures.shift_ratio import ShiftRatio
lazy from fastslow_plugins.mixtures.verdict import Verdict
lazy from fastslow_plugins.mixtures.verdict_result import VerdictEvidence


@hookimpl
def fastslow_models() -> list[Model]:
    return [Mixture(), Shift()]


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [MaximumLikelihood()]


@hookimpl
def fastslow_tests() -> list[Test]:
    return [FixedPoint(), Collinearity(), ShiftRatio(), Verdict()]


@hookimpl
def fastslow_kinds() -> list[DataKind]:
    return [Experiments()]


@hookimpl
def fastslow_analyses() -> list[Analysis]:
    return [
        Analysis(
            "mixture",
            "Do the conditions of an experiment mix two strategies?",
            f"{__name__}.analysis:mixture",
        )
    ]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    return [MixtureResult, MixtureLevels, TimesComparison, FixedPointEvidence, VerdictEvidence]
