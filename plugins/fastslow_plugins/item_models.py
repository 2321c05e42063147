"""The speed-accuracy models of Coomans et al. (2016), with their estimator and tests."""

from collections.abc import Iterator

from fastslow.core.components import Estimator, Model, Test
from fastslow.core.hooks import hookimpl
from fastslow_plugins.conditional import Conditional
from fastslow_plugins.likelihood_ratio import LikelihoodRatio
from fastslow_plugins.pairs.error_types import ErrorTypes
from fastslow_plugins.pairs.goodness_of_fit import G2, Pearson
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.model import load_spec
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_specs import FOLDER


@hookimpl
def fastslow_models() -> Iterator[Model]:
    for name in ("cim", "cdm", "2p3i", "3p2i"):
        yield load_spec(FOLDER / "models" / f"{name}.yaml", (PairTables, Responses))
    yield load_spec(FOLDER / "models" / "tree.yaml", (Responses,))


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [Conditional()]


@hookimpl
def fastslow_tests() -> list[Test]:
    return [Pearson(), G2(), LikelihoodRatio(), ErrorTypes()]
