"""A model's cell probabilities as SymPy expressions."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence

import attrs
import numpy as np
import sympy

from fastslow.data.categories import CATEGORIES
from fastslow.specs.formula import Expr
from fastslow_plugins.split_models.loglinear import LogLinear
from fastslow_plugins.split_models.manifest import for_item, fraction
from fastslow_plugins.split_models.model import SpecModel


def alphas(design: LogLinear) -> tuple[Expr, ...]:
    return tuple(sympy.Symbol(f"a{k + 1}", positive=True) for k in range(len(design.contrasts)))


def monomial(symbols: Sequence[Expr], powers: Sequence[float]) -> Expr:
    pairs = zip(symbols, powers, strict=True)
    return sympy.Mul(*(symbol ** sympy.Rational(fraction(power)) for symbol, power in pairs))


@attrs.frozen(slots=False)
class Cells:
    """Cells are in the order of the table, with the first item changing slowest."""

    model: SpecModel
    items: int

    @functools.cached_property
    def weights(self) -> list[Expr]:
        design = self.model.design(self.items)
        return [
            sympy.exp(sympy.nsimplify(round(offset, 12), rational=True))
            * monomial(alphas(design), powers.tolist())
            for offset, powers in zip(design.offset.tolist(), design.exponents, strict=True)
        ]

    @functools.cached_property
    def totals(self) -> list[Expr]:
        """The sum of the weights in each class."""
        design = self.model.design(self.items)
        return [
            sympy.Add(*(self.weights[cell] for cell in np.flatnonzero(design.classes == number)))
            for number in range(design.class_count)
        ]

    def manifest(self, longest_total: float = np.inf) -> list[Expr]:
        """Probabilities in any population. A total that is too long is named D<class>."""
        totals = [
            total if len(sympy.Add.make_args(total)) <= longest_total else sympy.Symbol(f"D{k + 1}")
            for k, total in enumerate(self.totals)
        ]
        classes = self.model.design(self.items).classes.tolist()
        return [
            sympy.Symbol(f"phi{number + 1}", positive=True) * weight / totals[number]
            for number, weight in zip(classes, self.weights, strict=True)
        ]

    def conditional(self) -> list[Expr]:
        """Probabilities given the person parameters."""
        return self.products(lambda factor: factor, lambda factors: sympy.Mul(*factors))

    def products[T](self, form: Callable[[Expr], T], join: Callable[[Iterable[T]], T]) -> list[T]:
        """Each cell's items' probabilities given the person, put in some form and joined."""
        latent = self.model.latent
        factors = [
            [
                form(for_item(latent.probability(c), latent, item + 1))
                for c in range(len(CATEGORIES))
            ]
            for item in range(self.items)
        ]
        return [join(cell) for cell in itertools.product(*factors)]
