"""A plugin that adds one of each: a spec, an estimator and a test."""

from pathlib import Path

import fastslow as fs
from fastslow_example.estimator import IterativeScaling
from fastslow_example.residual import LargestResidual


@fs.hookimpl
def fastslow_models() -> list[fs.Model]:
    return [fs.load_spec(Path(__file__).with_name("speed-bonus.yaml"))]


@fs.hookimpl
def fastslow_estimators() -> list[fs.Estimator]:
    return [IterativeScaling()]


@fs.hookimpl
def fastslow_tests() -> list[fs.Test]:
    return [LargestResidual()]
