"""The speed-accuracy models of Coomans et al. (2016), with their estimator and tests."""

from collections.abc import Iterator

import fastslow as fs
from fastslow_plugins.conditional import Conditional
from fastslow_plugins.likelihood_ratio import LikelihoodRatio
from fastslow_plugins.pairs.error_types import ErrorTypes
from fastslow_plugins.pairs.goodness import G2, Pearson
from fastslow_specs import FOLDER


@fs.hookimpl
def fastslow_models() -> Iterator[fs.Model]:
    for name in ("cim", "cdm", "2p3i", "3p2i"):
        yield fs.load_spec(FOLDER / "models" / f"{name}.yaml", (fs.PairTables, fs.Responses))
    yield fs.load_spec(FOLDER / "models" / "tree.yaml", (fs.Responses,))


@fs.hookimpl
def fastslow_estimators() -> list[fs.Estimator]:
    return [Conditional()]


@fs.hookimpl
def fastslow_tests() -> list[fs.Test]:
    return [Pearson(), G2(), LikelihoodRatio(), ErrorTypes()]
