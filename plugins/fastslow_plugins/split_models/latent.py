"""A spec in SymPy: the probability of each response, given the person and the item."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np
import sympy
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow.data.categories import CATEGORIES
from fastslow.specs.formula import Expr, numeric
from fastslow.specs.spec import OUTCOMES, Spec


@attrs.frozen
class Choice:
    """A choice among options, with probabilities proportional to exp(log weight).

    A tree's node chooses between two options, and a scoring rule among all four responses.
    """

    log_weights: tuple[Expr, ...]
    #: The option that each response category takes, or None if its path does not pass here.
    taken: tuple[int | None, ...]
    #: The outcome that a node decides.
    outcome: str | None = None


@attrs.frozen(slots=False)
class Latent:
    """A response's probability is the product of the choices on its path."""

    person: tuple[Expr, ...]
    item: tuple[Expr, ...]
    choices: tuple[Choice, ...]

    def probability(self, category: int) -> Expr:
        factors = [
            sympy.exp(choice.log_weights[option])
            / sympy.Add(*(sympy.exp(weight) for weight in choice.log_weights))
            for choice in self.choices
            if (option := choice.taken[category]) is not None
        ]
        return sympy.Mul(*factors)

    def probabilities(self, values: Mapping[str, ArrayLike], shape: tuple[int, ...]) -> Floats:
        """The categories' probabilities on the first axis, NaN where the spec is not defined."""
        arguments = [
            np.asarray(values[symbol.name], float) for symbol in (*self.person, *self.item)
        ]
        shape = np.broadcast_shapes(shape, *(np.shape(value) for value in values.values()))
        result = np.ones((len(CATEGORIES), *shape))
        for choice, function in zip(self.choices, self._functions, strict=True):
            with np.errstate(all="ignore"):
                logs = np.array([np.broadcast_to(w, shape) for w in function(*arguments)], float)
                weights = np.exp(logs - logs.max(axis=0))
            # One infinite weight is a sure choice. Two are not defined, and stay NaN.
            if (sure := logs == np.inf).any():
                weights[sure & (sure.sum(axis=0) == 1)] = 1
            weights /= weights.sum(axis=0)
            for category, option in enumerate(choice.taken):
                if option is not None:
                    result[category] *= weights[option]
        return result

    @functools.cached_property
    def _functions(self) -> list[Callable[..., list[Any]]]:
        return [numeric((*self.person, *self.item), c.log_weights) for c in self.choices]


@functools.lru_cache(maxsize=256)
def latent_form(spec: Spec) -> Latent:
    values = {name: sympy.Symbol(name, real=True) for name in spec.declared_person}
    values |= {name: sympy.Symbol(name, real=True) for name in spec.declared_item}
    for name, target in spec.equal:
        values[name] = values[target] if isinstance(target, str) else sympy.Rational(str(target))
    responses = [dict(zip(OUTCOMES, category, strict=True)) for category in CATEGORIES]
    given = [values | {key: sympy.Integer(v) for key, v in r.items()} for r in responses]

    choices = []
    if spec.log_weight:
        weights = tuple(spec.log_weight.to_sympy(names) for names in given)
        choices.append(Choice(weights, tuple(range(len(CATEGORIES)))))
    for node in spec.nodes:
        # A logit that mentions the earlier outcome is one choice for each of its values.
        logits = [
            node.logit.to_sympy(names) if node.applies(response) else None
            for names, response in zip(given, responses, strict=True)
        ]
        for logit in dict.fromkeys(logit for logit in logits if logit is not None):
            taken = tuple(
                response[node.outcome] if own == logit else None
                for own, response in zip(logits, responses, strict=True)
            )
            choices.append(Choice((sympy.Integer(0), logit), taken, node.outcome))
    return Latent(
        tuple(values[name] for name in spec.person),
        tuple(values[name] for name in spec.item),
        tuple(choices),
    )
