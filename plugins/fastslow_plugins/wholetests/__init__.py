"""Whole tests: the marginal estimator, the equal-abilities test, and the 2PL models."""

from collections.abc import Iterator

import fastslow as fs
from fastslow_plugins.wholetests.equal_abilities import EqualAbilities
from fastslow_plugins.wholetests.marginal import Marginal
from fastslow_specs import FOLDER


@fs.hookimpl
def fastslow_models() -> Iterator[fs.Model]:
    for name in ("cim-2pl", "tree-2pl"):
        yield fs.load_spec(FOLDER / "models" / f"{name}.yaml")


@fs.hookimpl
def fastslow_estimators() -> Iterator[fs.Estimator]:
    yield Marginal()


@fs.hookimpl
def fastslow_tests() -> Iterator[fs.Test]:
    yield EqualAbilities()
