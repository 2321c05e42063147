"""The sum scores on which a spec's conditional likelihood conditions."""

import functools
import math
from typing import Any

import attrs
import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import FastSlowError
from fastslow.data.categories import CATEGORIES
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.units import units_of

MAX_SCORE = 40
#: The score of each category, and its name.
SCORE_NAMES: dict[tuple[int | None, ...], str] = {
    (1, 0, 0, 1): "number fast",
    (0, 0, 1, 1): "number right",
    (0, None, None, 1): "number right when fast",
    (None, 0, 1, None): "number right when slow",
    (None, None, 0, 1): "number fast when right",
    (1, 0, None, None): "number fast when wrong",
}


@attrs.frozen(eq=False)
class Part:
    """A choice whose log weights are scores @ person values + design @ item values + offset.

    Item values are in their units, and person values in those of the score's measures.
    """

    taken: tuple[int | None, ...]
    scores: Ints
    design: Floats
    offset: Floats

    def log_weights(self, items: Floats) -> Floats:
        """The items' share of the log weights, by option and item."""
        return self.design @ items + self.offset[:, None]


@attrs.frozen(eq=False)
class Score:
    """The choices that add to one sum score, or to one pair of them."""

    parts: tuple[Part, ...]
    #: What each sum measures, and the log weight that a point adds for one unit of that.
    measures: tuple[tuple[str, float], ...]

    @property
    def name(self) -> str:
        names = []
        for column in range(self.parts[0].scores.shape[1]):
            points: list[int | None] = [None] * len(CATEGORIES)
            for part in self.parts:
                for category, option in enumerate(part.taken):
                    if option is not None:
                        points[category] = int(part.scores[option, column])
            listed = "/".join("-" if point is None else str(point) for point in points)
            names.append(SCORE_NAMES.get(tuple(points), f"sum of the scores {listed}"))
        return " with ".join(sorted(names))


@attrs.frozen(eq=False)
class Scheme:
    """Sum scores in the order of the tree: later ones are given the earlier outcomes as well."""

    scores: tuple[Score, ...]

    @property
    def parameters(self) -> int:
        """The parameters of one item."""
        return int(self.scores[0].parts[0].design.shape[1])

    @property
    def shifts(self) -> int:
        """In how many ways all items can shift at once, with the persons making up for it."""
        left = []
        for score in self.scores:
            design = np.vstack([part.design - part.design[0] for part in score.parts])
            points = np.vstack([part.scores - part.scores[0] for part in score.parts])
            left.append(design - points @ np.linalg.pinv(points) @ design)
        return self.parameters - int(np.linalg.matrix_rank(np.vstack(left), tol=1e-9))

    @property
    def conditions_on(self) -> str:
        """Words that are the same exactly when two likelihoods can be compared."""
        names = sorted(score.name for score in self.scores if score.measures)
        paths = [part.taken for score in self.scores for part in score.parts]
        if any(_right_or_wrong_only(taken) for taken in paths):
            return f"accuracy, then speed, given each person's {listing(names)}"
        joint = " jointly" if max(len(score.parts[0].offset) for score in self.scores) > 2 else ""
        return f"the responses{joint} given each person's {listing(names)}"


def _right_or_wrong_only(taken: tuple[int | None, ...]) -> bool:
    return taken[:2] == (None, None) or taken[2:] == (None, None)


@functools.lru_cache(maxsize=256)
def scheme_of(model: SpecModel) -> Scheme:
    latent = model.latent
    # Nodes that decide the same outcome in the same way are one choice, whatever their paths.
    merged: dict[tuple[str, Any], tuple[int | None, ...]] = {}
    for choice in latent.choices:
        key = (_outcome(choice.taken), choice.log_weights)
        known = merged.get(key, choice.taken)
        merged[key] = tuple(b if a is None else a for a, b in zip(known, choice.taken, strict=True))

    groups: dict[tuple[str, Any], list[tuple[Any, ...]]] = {}
    for (outcome, weights), taken in merged.items():
        by_person, by_item, offset = _coefficients(model, weights)
        basis, pivots = by_person.rref()
        directions = basis[: len(pivots), :].as_immutable()
        part = (taken, by_person[:, list(pivots)], by_item, offset)
        groups.setdefault((outcome, directions), []).append(part)
    scores = [_score(model, directions, parts) for (_, directions), parts in groups.items()]

    designs = [part.design for score in scores for part in score.parts]
    if not latent.item or np.linalg.matrix_rank(np.vstack(designs)) < len(latent.item):
        raise _refusal(model, "it has no item parameters, or two that do the same")
    staged = {outcome for (outcome, _), taken in merged.items() if None in taken}
    later = [outcome in staged for outcome, _ in groups]
    return Scheme(tuple(scores[k] for k in np.argsort(later, kind="stable")))


def _outcome(taken: tuple[int | None, ...]) -> str:
    for position, outcome in enumerate(("correct", "fast")):
        if all(t in (None, c[position]) for t, c in zip(taken, CATEGORIES, strict=True)):
            return outcome
    return "both"


def _coefficients(model: SpecModel, weights: tuple[Any, ...]) -> tuple[Any, Any, Any]:
    """The person and item coefficients and the constants, relative to the first option."""
    person, item = model.latent.person, model.latent.item
    relative = [weight - weights[0] for weight in weights]
    symbols = (*person, *item)
    slopes = sympy.Matrix([[sympy.expand(w.diff(symbol)) for symbol in symbols] for w in relative])
    by_person = slopes[:, : len(person)]
    if not all(slope.is_Rational for slope in by_person):
        raise _refusal(model, "no sum score holds all that is known of a person")
    if slopes.free_symbols:
        raise _refusal(model, "its log weights are not linear in the item parameters")
    offset = [float(w.subs(dict.fromkeys(symbols, 0))) for w in relative]
    by_item = np.array(slopes.tolist(), dtype=float)[:, len(person) :] * units_of(model)[1]
    return by_person, by_item, np.array(offset)


def _score(model: SpecModel, directions: Any, parts: list[tuple[Any, ...]]) -> Score:
    """Parts that measure the same, with their person coefficients as small whole numbers."""
    stacked = sympy.Matrix.vstack(*(part[1] for part in parts))
    units = [
        sympy.Rational(math.gcd(*(c.p for c in column)), math.lcm(*(c.q for c in column)))
        for column in stacked.T.tolist()
    ]
    if len(units) > 2:
        raise _refusal(model, "its scoring rule needs more than two sum scores")
    whole = []
    for taken, by_person, by_item, offset in parts:
        points = (by_person * sympy.diag(*units).inv()).tolist() if units else [[0]] * len(offset)
        scores = np.array(points, dtype=float)
        if np.ptp(scores, axis=0).max() > MAX_SCORE:
            raise _refusal(model, f"its scores are not whole numbers up to {MAX_SCORE}")
        whole.append(Part(taken, (scores - scores.min(axis=0)).astype(int), by_item, offset))
    measures = [
        (str(directions[row, :].dot(model.latent.person)), float(unit))
        for row, unit in enumerate(units)
    ]
    return Score(tuple(whole), tuple(measures))


def _refusal(model: SpecModel, reason: str) -> FastSlowError:
    return FastSlowError(
        f"{model.name} has no conditional likelihood for whole tests: {reason}. "
        'Use estimator="marginal" (--estimator marginal).'
    )
