"""Families of response-time distributions, read from specs and differentiated by SymPy."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, suggest
from fastslow.specs.formula import FUNCTIONS, Formula, numeric
from fastslow.specs.source import Source, read_yaml
from fastslow_specs import FOLDER

FAMILIES = ("normal", "shifted_lognormal", "inverse_gaussian", "exgaussian")
MOST_SHAPES = 3
#: Standard scores on which a density is integrated: dense near the mean, and far into the tails.
SCORES = np.sinh(np.linspace(-5.5, 5.5, 8001))


@attrs.frozen
class Family:
    """A density of z = (time - mean) / sd, with any further parameters of shape."""

    name: str
    title: str
    shapes: tuple[str, ...]
    #: For each shape: its least value, where a fit starts, and its greatest value.
    least: tuple[float, ...]
    start: tuple[float, ...]
    most: tuple[float, ...]
    log_density: Formula

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("mean", "sd", *self.shapes)

    def density(self, time: Floats, values: Sequence[Any]) -> tuple[Floats, list[Floats]]:
        """The density, and its derivative in each parameter. Both are 0 outside the support."""
        with np.errstate(all="ignore"):
            log_density, *scores = _compiled(self)(time, *values)
            density = np.exp(log_density)
            slopes = [density * score for score in scores]
            outside = ~np.isfinite(sum(slopes))
        for array in (density, *slopes):
            array[outside] = 0
        return density, slopes

    def quantile(self, shares: Floats, shapes: Sequence[float]) -> Floats:
        """Quantiles of z."""
        mass = self._mass(shapes)
        return np.asarray(np.interp(shares, (np.cumsum(mass) - mass / 2) / mass.sum(), SCORES))

    def _mass(self, shapes: Sequence[float]) -> Floats:
        mass: Floats = self.density(SCORES, (0.0, 1.0, *shapes))[0] * np.gradient(SCORES)
        return mass

    def check_standard(self) -> None:
        """A formula that is not a density would win or lose every comparison."""
        mass = self._mass(self.start)
        moments = [float(mass @ SCORES**power) for power in range(3)]
        if not np.allclose(moments, [1, 0, 1], atol=0.02):
            raise self.log_density.source.error(
                "log_density must give z an area of 1, a mean of 0 and a mean square of 1, "
                "but they are {:.3g}, {:.3g} and {:.3g}.".format(*moments)
            )


@functools.cache
def _compiled(family: Family) -> Callable[..., list[Any]]:

    time, mean, *shapes = sympy.symbols(f"x:{2 + len(family.shapes)}", real=True)
    sd = sympy.Symbol("sd", positive=True)
    values = {"z": (time - mean) / sd, "pi": sympy.pi}
    values.update(zip(family.shapes, shapes, strict=True))
    log_density = family.log_density.to_sympy(values) - sympy.log(sd)
    parameters = [mean, sd, *shapes]
    return numeric([time, *parameters], [log_density, *map(log_density.diff, parameters)])


class FamilyFile(str):
    """The path of a family's spec. It carries the family: workers may not have the file."""

    family: Family


def family_option(value: Any) -> Any:
    """Checks an option that names a family, and reads the spec if it is a file."""
    if value in (None, "auto", *FAMILIES) or isinstance(value, FamilyFile):
        return value
    path = FamilyFile(value)
    path.family = load_family(value)
    return path


def load_family(family: str) -> Family:
    """A built-in family by name, or the one in a spec file."""
    if isinstance(family, FamilyFile):
        return family.family
    if family in FAMILIES:
        return _built_in(family)
    if not isinstance(family, str | os.PathLike) or Path(family).suffix not in (".yaml", ".yml"):
        hint = suggest(family, FAMILIES)
        raise FastSlowError(f"family cannot be {family!r}. {hint} Or give a .yaml spec file.")
    loaded = parse_family(read_yaml(family))
    loaded.check_standard()
    return loaded


@functools.cache
def _built_in(name: str) -> Family:
    return parse_family(read_yaml(FOLDER / "families" / f"{name}.yaml"))


def parse_family(source: Source) -> Family:
    keys = ("name", "title", "shapes", "log_density")
    spec = source.mapping("A family", keys, required=("name", "log_density"))
    shapes = spec["shapes"].mapping("shapes") if "shapes" in spec else {}
    if len(shapes) > MOST_SHAPES:
        raise spec["shapes"].error(f"a family can have at most {MOST_SHAPES} shapes.")
    functions = {**FUNCTIONS, "erfc": "erfc"}
    ranges = [_range(name, entry, taken=functions) for name, entry in shapes.items()]
    least, start, most = (tuple(values[column] for values in ranges) for column in range(3))
    formula = Formula.parse(spec["log_density"], ["z", "pi", *shapes], functions)
    for unused in sorted({"z", *shapes} - formula.names):
        raise spec["log_density"].error(f"log_density does not use {unused!r}.")
    name = spec["name"].text("name")
    title = spec["title"].text("title") if "title" in spec else name
    return Family(name, title, tuple(shapes), least, start, most, formula)


def _range(name: str, source: Source, taken: dict[str, str]) -> list[float]:
    if not name.isidentifier() or name in ("z", "pi", "mean", "sd", *taken):
        raise source.error(f"{name!r} cannot name a shape. Choose another word.")
    keys = ("least", "start", "most")
    entry = source.mapping(f"The shape {name}", keys, required=keys)
    least, start, most = (entry[key].number(key) for key in keys)
    if not least < start < most:
        raise source.error(f"the shape {name} needs least < start < most.")
    return [least, start, most]
