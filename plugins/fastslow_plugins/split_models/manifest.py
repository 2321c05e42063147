"""Derives what a spec implies for a table of response patterns, in any population.

A response's log probability is a sum of terms. Two patterns share a score class when their terms
with person parameters add up to the same, so that their ratio is free of the person. The other
terms give the weights within a class.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import pandas as pd
import sympy

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import SpecError
from fastslow.data.categories import CATEGORIES
from fastslow.specs.formula import Expr, numeric
from fastslow.specs.spec import Spec
from fastslow_plugins.split_models.latent import Latent, latent_form
from fastslow_plugins.split_models.loglinear import LogLinear

MAX_OFFSET = 50
#: log(sum of exp(arguments)), kept whole so that equal normalisers cancel.
LogSumExp = sympy.Function("logsumexp")


def patterns(items: int) -> Ints:
    """Each cell's categories, with the first item changing slowest."""
    return np.array(list(itertools.product(range(len(CATEGORIES)), repeat=items)))


def for_item(expression: Expr, latent: Latent, item: int) -> Expr:
    """The expression with the item parameters of item 1, 2, ..."""
    own = {symbol: sympy.Symbol(f"{symbol.name}[{item}]", real=True) for symbol in latent.item}
    return expression.xreplace(own)


def fraction(value: float) -> Fraction:
    return Fraction(value).limit_denominator(10**6)


def derive_design(spec: Spec, items: int) -> LogLinear:
    latent = latent_form(spec)
    cells = patterns(items)
    person_terms: dict[Expr, Floats] = defaultdict(lambda: np.zeros(len(cells)))
    item_terms: dict[Expr, Floats] = {}
    offset = np.zeros(len(cells))
    for term, coefficients in _log_terms(latent).items():
        for item in range(items):
            column, own = coefficients[cells[:, item]], for_item(term, latent, item + 1)
            if term.has(*latent.person):
                person_terms[own] += column
            elif term.has(*latent.item):
                item_terms[own] = column
            else:
                offset += column

    classes = _classes(list(person_terms.values()), len(cells))
    first = np.unique(classes, return_index=True)[1][classes]
    offset -= offset[first]
    weights = np.array(list(item_terms.values())).reshape(-1, len(cells)).T
    if not np.isfinite(weights).all() or not np.abs(offset).max() <= MAX_OFFSET:
        raise SpecError(f"{spec.name}: a constant is past the limit of {MAX_OFFSET} logits.")
    exponents, contrasts = _contrasts(weights - weights[first], list(item_terms))
    _require_free(spec, contrasts)
    lowest = pd.DataFrame(exponents).groupby(classes).transform("min").to_numpy()
    return LogLinear(classes, exponents - lowest, offset, tuple(map(str, contrasts)))


def _log_terms(latent: Latent) -> dict[Expr, Floats]:
    """The terms of a response's log probability, each with its coefficient in each category."""
    terms: dict[Expr, Floats] = defaultdict(lambda: np.zeros(len(CATEGORIES)))
    for choice in latent.choices:
        weights = [sympy.expand(weight, power_exp=False) for weight in choice.log_weights]
        # A normaliser that every path meets cancels from every ratio.
        normaliser = _normaliser(weights) if None in choice.taken else 0
        for category, option in enumerate(choice.taken):
            if option is None:
                continue
            for summand in sympy.Add.make_args(weights[option] - normaliser):
                coefficient, term = summand.as_independent(*summand.free_symbols, as_Add=False)
                if not summand.free_symbols:
                    coefficient, term = summand, sympy.Integer(1)
                terms[term][category] += float(coefficient)
    order = [symbol.name for symbol in latent.item]

    def position(term: Expr) -> tuple[int, str]:
        return order.index(str(term)) if str(term) in order else len(order), str(term)

    return {term: terms[term] for term in sorted(terms, key=position)}


def _normaliser(weights: Sequence[Expr]) -> Expr:
    """In one standard form, so that the logits x and -x are seen to share theirs."""
    if all(weight.is_number for weight in weights):
        return sympy.Float(np.logaddexp.reduce([float(weight) for weight in weights]))
    forms = {LogSumExp(*sympy.ordered(w - base for w in weights)): base for base in weights}
    standard = next(sympy.ordered(forms))
    return forms[standard] + standard


def _classes(columns: Sequence[Floats], cells: int) -> Ints:
    """Numbers the distinct rows in order of appearance."""
    classes = np.zeros(cells, dtype=np.int64)
    for column in columns:
        classes = pd.factorize(classes * cells + pd.factorize(np.round(column, 9) + 0.0)[0])[0]
    return classes


def _contrasts(differences: Floats, terms: Sequence[Expr]) -> tuple[Floats, list[Expr]]:
    """The fewest combinations of item terms that give all within-class differences.

    Returns each cell's exponents, as whole numbers where possible, and the combinations.
    """
    pivots: list[int] = []
    for column in range(len(terms)):
        if np.linalg.matrix_rank(differences[:, [*pivots, column]], tol=1e-9) > len(pivots):
            pivots.append(column)
    exponents = differences[:, pivots]
    for column in exponents.T:
        values = [fraction(value) for value in np.unique(column)]
        common = math.lcm(*(value.denominator for value in values))
        if common <= 10**4:
            column[:] = np.round(column * common) / math.gcd(*(int(v * common) for v in values))
    combinations = np.linalg.pinv(exponents) @ differences
    return exponents, [
        sympy.Add(*(sympy.Rational(fraction(c)) * t for c, t in zip(row, terms, strict=True)))
        for row in combinations
    ]


def _require_free(spec: Spec, contrasts: Sequence[Expr]) -> None:
    """The table is log-linear only if the item parameters can move each contrast on its own."""
    if all(term.is_Symbol for c in contrasts for term in c.as_coefficients_dict()):
        return
    symbols = sorted(set().union(*(contrast.free_symbols for contrast in contrasts)), key=str)
    plain = [
        contrast.replace(LogSumExp, lambda *w: sympy.log(sum(map(sympy.exp, w))))
        for contrast in contrasts
    ]
    function = numeric(symbols, plain)
    point = np.random.default_rng(0).uniform(0.3, 0.9, (len(symbols), 1))
    steps = 1e-5 * np.eye(len(symbols))
    with np.errstate(all="ignore"):
        slopes = (np.array(function(*point + steps)) - np.array(function(*point - steps))) / 2e-5
    if not np.isfinite(slopes).all() or np.linalg.matrix_rank(slopes, tol=1e-6) < len(contrasts):
        raise SpecError(
            f"{spec.name} is not log-linear on a table: its item contrasts "
            f"({'; '.join(map(str, contrasts))[:300]}) cannot vary freely. Give each term its own "
            "item parameter, or fit a whole test with the marginal estimator."
        )
