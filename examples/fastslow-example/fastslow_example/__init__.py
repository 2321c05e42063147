"""A plugin that adds a spec, an estimator and a test for pairs, and a new kind of data."""

from pathlib import Path

import fastslow as fs
lazy from fastslow_example.estimator import IterativeScaling
lazy from fastslow_example.ratings.analysis import Calibration
lazy from fastslow_example.ratings.data import Confidence
lazy from fastslow_example.ratings.models import Binomial, Means
lazy from fastslow_example.residual import LargestResidual


@fs.hookimpl
def fastslow_models() -> list[fs.Model]:
    return [
        fs.load_spec(Path(__file__).with_name("speed-bonus.yaml")),
        Binomial("blind", "Confidence ignores accuracy", informed=False),
        Binomial("informed", "Confidence is higher after a right answer", informed=True),
    ]


@fs.hookimpl
def fastslow_estimators() -> list[fs.Estimator]:
    return [IterativeScaling(), Means()]


@fs.hookimpl
def fastslow_tests() -> list[fs.Test]:
    return [LargestResidual()]


@fs.hookimpl
def fastslow_kinds() -> list[fs.DataKind]:
    return [Confidence()]


@fs.hookimpl
def fastslow_analyses() -> list[fs.Analysis]:
    function = "fastslow_example.ratings.analysis:calibration"
    return [fs.Analysis("calibration", "Show how accuracy rises with confidence.", function)]


@fs.hookimpl
def fastslow_results() -> list[type[fs.Result]]:
    return [Calibration]
