"""Mixtures of response times: two models, their estimator, three tests and a verdict."""

from fastslow.core.hooks import hookimpl
lazy from fastslow.core.components import Estimator, Model, Test
lazy from fastslow_plugins.mixtures.collinearity import Collinearity
lazy from fastslow_plugins.mixtures.estimator import MaximumLikelihood
lazy from fastslow_plugins.mixtures.fixed_point import FixedPoint
lazy from fastslow_plugins.mixtures.models import Mixture, Shift
lazy from fastslow_plugins.mixtures.shift_ratio import ShiftRatio
lazy from fastslow_plugins.mixtures.verdict import Verdict


@hookimpl
def fastslow_models() -> list[Model]:
    return [Mixture(), Shift()]


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [MaximumLikelihood()]


@hookimpl
def fastslow_tests() -> list[Test]:
    return [FixedPoint(), Collinearity(), ShiftRatio(), Verdict()]
