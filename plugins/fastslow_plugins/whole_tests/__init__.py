"""Whole tests: the marginal estimator, the equal-abilities test, and the 2PL models."""

from collections.abc import Iterator

from fastslow.core.hooks import hookimpl
from fastslow_specs import FOLDER
lazy from fastslow.core.components import Estimator, Model, Test
lazy from fastslow_plugins.split_models.model import load_spec
lazy from fastslow_plugins.whole_tests.equal_abilities import EqualAbilities
lazy from fastslow_plugins.whole_tests.marginal import Marginal


@hookimpl
def fastslow_models() -> Iterator[Model]:
    for name in ("cim-2pl", "tree-2pl"):
        yield load_spec(FOLDER / "models" / f"{name}.yaml")


@hookimpl
def fastslow_estimators() -> Iterator[Estimator]:
    yield Marginal()


@hookimpl
def fastslow_tests() -> Iterator[Test]:
    yield EqualAbilities()
