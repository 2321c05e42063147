"""Mixtures of response times: two models, their estimator, three tests and a verdict."""

import fastslow as fs
from fastslow_plugins.mixtures.collinearity import Collinearity
from fastslow_plugins.mixtures.estimator import MaximumLikelihood
from fastslow_plugins.mixtures.fixed_point import FixedPoint
from fastslow_plugins.mixtures.models import Mixture, Shift
from fastslow_plugins.mixtures.shift_ratio import ShiftRatio
from fastslow_plugins.mixtures.verdict import Verdict


@fs.hookimpl
def fastslow_models() -> list[fs.Model]:
    return [Mixture(), Shift()]


@fs.hookimpl
def fastslow_estimators() -> list[fs.Estimator]:
    return [MaximumLikelihood()]


@fs.hookimpl
def fastslow_tests() -> list[fs.Test]:
    return [FixedPoint(), Collinearity(), ShiftRatio(), Verdict()]
