"""A spec's choices as NumPy functions, with their derivatives."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats
from fastslow.specs.formula import numeric
from fastslow_plugins.split_models.model import SpecModel


@attrs.frozen(slots=False)
class Term:
    """One choice of a spec: a tree's node, or a scoring rule."""

    choice: Any
    person_symbols: tuple[Any, ...]
    item_symbols: tuple[Any, ...]

    @functools.cached_property
    def persons(self) -> list[int]:
        """The person parameters that the choice depends on."""
        return self._used(self.person_symbols)

    @functools.cached_property
    def items(self) -> list[int]:
        """The item parameters that the choice depends on."""
        return self._used(self.item_symbols)

    @functools.cached_property
    def smooth(self) -> bool:
        return not any(weight.has(sympy.Abs) for weight in self.choice.log_weights)

    @functools.cached_property
    def routes(self) -> Floats:
        """A 1 for the option, if any, that each category takes."""
        options = range(len(self.choice.log_weights))
        return np.array([[taken == k for k in options] for taken in self.choice.taken], float)

    def by_category(self, values: Floats) -> Floats:
        """Values by option as values by category, with 0 for one that does not pass here."""
        return (self.routes @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])

    def by_option(self, counts: Floats) -> Floats:
        """Counts by category as counts by option."""
        return (self.routes.T @ counts.reshape(len(counts), -1)).reshape(-1, *counts.shape[1:])

    def log_weights_at(self, values: Floats) -> Floats:
        """By option, for values that have a row for each person and then each item parameter."""
        with np.errstate(all="ignore"):
            weights = self._function("nothing")(*values)
        return np.array([np.broadcast_to(weight, values.shape[1:]) for weight in weights], float)

    @functools.cached_property
    def _function(self) -> Callable[[str], Callable[..., list[Any]]]:
        # Hashing SymPy expressions on every call would take longer than the arithmetic.
        return functools.cache(functools.partial(_compile, self))

    def _used(self, symbols: tuple[Any, ...]) -> list[int]:
        weights = self.choice.log_weights
        return [k for k, symbol in enumerate(symbols) if any(w.has(symbol) for w in weights)]

    def evaluate(self, by: str, theta: Floats, items: Floats) -> Floats:
        """The log weights or their derivatives, by derivative, option, item and point.

        `theta` has a row for each person parameter, and `items` for each item parameter.
        """
        with np.errstate(all="ignore"):
            values = self._function(by)(*theta, *items[:, :, None])
        result = np.empty((len(values), items.shape[1], theta.shape[1]))
        for row, value in enumerate(values):
            result[row] = value
        options = len(self.choice.log_weights)
        return result.reshape(len(values) // options, options, *result.shape[1:])


@functools.lru_cache(maxsize=1024)
def _compile(term: Term, by: str) -> Callable[..., list[Any]]:
    persons = [term.person_symbols[k] for k in term.persons]
    items = [term.item_symbols[k] for k in term.items]
    orders: dict[str, list[tuple[Any, ...]]] = {
        "nothing": [()],
        "person": [(symbol,) for symbol in persons],
        "item": [(symbol,) for symbol in items],
        "item twice": list(itertools.product(items, items)),
    }
    expressions = [
        # The kink of abs() has no width, so no point of a grid lies on it.
        functools.reduce(sympy.diff, order, weight).replace(sympy.DiracDelta, lambda *_: sympy.S(0))
        for order in orders[by]
        for weight in term.choice.log_weights
    ]
    return numeric((*term.person_symbols, *term.item_symbols), expressions)


@functools.lru_cache(maxsize=256)
def terms_of(model: SpecModel) -> tuple[Term, ...]:
    latent = model.latent
    return tuple(Term(choice, latent.person, latent.item) for choice in latent.choices)


class Table:
    """A term at given person points and item values. Arrays end in (option, item, point)."""

    def __init__(self, term: Term, theta: Floats, items: Floats) -> None:
        self.term, self.theta, self.items = term, theta, items
        log_weights = term.evaluate("nothing", theta, items)[0]
        log_weights -= log_weights.max(axis=0)
        weights = np.exp(log_weights)
        total = weights.sum(axis=0)
        self.p = weights / total
        self.log_p = log_weights - np.log(total)

    def _centred(self, by: str) -> Floats:
        derivatives = self.term.evaluate(by, self.theta, self.items)
        derivatives -= (derivatives * self.p).sum(axis=1, keepdims=True)
        return derivatives

    @functools.cached_property
    def item_scores(self) -> Floats:
        """The derivatives of `log_p` by the term's item parameters."""
        return self._centred("item")

    @functools.cached_property
    def person_scores(self) -> Floats:
        """The derivatives of `log_p` by the term's person parameters."""
        return self._centred("person")

    def gradient(self, counts: Floats) -> Floats:
        """The derivatives of the counts' log-likelihood, by item parameter and item."""
        gradient: Floats = np.einsum("poiq,oiq->pi", self.item_scores, counts)
        return gradient

    def information(self, counts: Floats, observed: bool = True) -> Floats:
        """Their information, by item and two of its parameters."""
        scores = self.item_scores
        expected = self.p * counts.sum(axis=0)
        information: Floats = np.einsum("poiq,roiq->ipr", scores * expected, scores)
        if observed:
            bend = np.einsum("poiq,oiq->ip", self._centred("item twice"), counts)
            information -= bend.reshape(information.shape)
        return information
