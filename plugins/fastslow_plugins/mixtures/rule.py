"""The mixture's spec in SymPy: its derivatives, and the proof of the fixed point."""

import functools
from collections.abc import Callable
from typing import Any

import attrs
lazy import sympy

from fastslow.specs.formula import Expr, Formula, numeric
from fastslow.specs.source import read_yaml
from fastslow_specs import FOLDER

NAMES = ("fast", "slow", "weight")


@attrs.frozen
class MixtureRule:
    """How two densities and a weight give a condition's density."""

    density: Expr
    #: The density at a time where the two strategies' densities are equal.
    at_crossing: Expr
    #: From the values of `NAMES` to the density and its derivative in each.
    evaluate: Callable[..., list[Any]] = attrs.field(repr=False)

    @property
    def has_fixed_point(self) -> bool:
        return "weight" not in map(str, self.at_crossing.free_symbols)

    def __str__(self) -> str:
        return (
            f"A mixture's density is {self.density}. Where fast = slow it is {self.at_crossing}, "
            f"which {'is free of' if self.has_fixed_point else 'depends on'} the weight."
        )


@functools.cache
def mixture_rule() -> MixtureRule:
    """The mixture's density as its spec gives it, and whether that implies a fixed point.

    Returns:
        The rule. Printed, it shows that the density at a crossing is free of the weight.

    Example:
        >>> fs.experiments.mixture_rule().has_fixed_point
    """
    spec = read_yaml(FOLDER / "mixture.yaml").mapping("The mixture", ("name", "density"))
    fast, slow, _ = symbols = sympy.symbols(NAMES)
    density = Formula.parse(spec["density"], NAMES).to_sympy(dict(zip(NAMES, symbols, strict=True)))
    evaluate = numeric(symbols, [density, *map(density.diff, symbols)])
    return MixtureRule(density, sympy.expand(density.subs(slow, fast)), evaluate)
