"""Differential item functioning, by logistic regression on what the other items say of a person.

That estimate is a posterior mean under the person's own group, so it needs no further allowance for
its error, and each item's curve is free to bend. A wrong place or unit of a group's scale would
show in all items alike. It is estimated from those items that agree, and taken out.
"""

import functools

import attrs
import numpy as np
lazy from scipy import special

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.marginal.fitted import Fitted
from fastslow.marginal.fitting import estimate
from fastslow.marginal.residuals import residuals
from fastslow.specs.spec import Spec
from fastslow.specs.writing import spec_from_data
from fastslow_plugins.whole_tests.responses import Responses

#: The ways in which an item can differ, and their shares of the level.
ASPECTS = {"accuracy": 0.6, "speed": 0.25, "discrimination": 0.15}
#: The fewest responses on which an item is judged, and the least variance that a group must bring.
FEWEST, LEAST_VARIANCE = 30, 1.5
#: An item with a smaller p does not help to link the groups.
ANCHOR_LEVEL = 0.01


@attrs.frozen(eq=False)
class Differences:
    """One aspect of the items. What the data are too few for is NaN."""

    #: By item.
    statistic: Floats
    df: Floats
    p: Floats
    #: By item and group, in logits about the mean of the groups.
    effects: Floats


@functools.cache
def _matching_spec() -> Spec:
    """Two-parameter curves with limits, which keep a small sample's estimates from running off."""
    slopes = ("discrimination", "sensitivity")
    return spec_from_data(
        {
            "name": "The model that matches persons across groups",
            "person": ["ability", "speed"],
            "item": ["difficulty", "intensity", *slopes],
            "nodes": [
                {"outcome": "correct", "logit": "discrimination*ability - difficulty"},
                {"outcome": "fast", "logit": "sensitivity*speed - intensity"},
            ],
            "limits": {name: [0.1, 3] for name in slopes}
            | {name: [-8, 8] for name in ("difficulty", "intensity")},
        }
    )


def item_differences(data: Responses) -> dict[str, Differences]:
    observations = data.observations()
    found = estimate(_matching_spec(), observations)
    rest = np.zeros((2, len(observations)))
    for chunk in residuals(Fitted.of(found, observations, data.persons, data.items)):
        for own in chunk:
            weights = own.without(own.accuracy, own.speed)  # type: ignore[arg-type]
            theta = own.block.spread(own.integral.theta)
            rest[:, own.block.rows] = np.einsum("dqr,qr->dr", theta, weights)
    rest = (rest - rest.mean(axis=1, keepdims=True)) / (rest.std(axis=1, keepdims=True) + 1e-9)

    items, groups = observations.items, observations.groups
    group, counts = observations.group[observations.person], np.bincount(data.item, None, items)
    scores = np.zeros((len(ASPECTS), items, groups))
    information, slopes = np.zeros((*scores.shape, groups)), np.zeros(scores.shape[:2])
    for j, at in enumerate(np.split(np.argsort(data.item, kind="stable"), counts.cumsum()[:-1])):
        if len(at) < FEWEST:
            continue
        correct, fast = (observations.columns[name][at] for name in ("correct", "fast"))
        accuracy = _Curve(correct, rest[0, at], rest[1, at], group[at], groups)
        speed = _Curve(fast, rest[1, at], rest[0, at], group[at], groups)
        for k, part in enumerate((accuracy.shifts(), speed.shifts(), accuracy.tilts())):
            scores[k, j], information[k, j] = part
        slopes[:, j] = accuracy.slope, speed.slope, accuracy.slope
    parts = zip(scores, information, slopes, strict=True)
    return {name: linked(*part) for name, part in zip(ASPECTS, parts, strict=True)}


class _Curve:
    """An item's outcome as a function of the persons, the same in all groups."""

    def __init__(self, y: Floats, own: Floats, other: Floats, group: Ints, groups: int) -> None:
        self.own = own - own.mean()
        self.design = np.column_stack([np.ones(len(y)), self.own, self.own**2, other])
        ridge, values = np.diag([1e-3, 0.05, 0.05, 0.05]), np.zeros(4)
        for _ in range(25):
            chance = special.expit(self.design @ values)
            self.weights, self.residuals = chance * (1 - chance), y - chance
            curvature = self.design.T * self.weights @ self.design + ridge
            step = np.linalg.solve(curvature, self.design.T @ self.residuals - ridge @ values)
            values = values + step / max(np.abs(step).max(), 1)
            if np.abs(step).max() < 1e-6:
                break
        #: How much the log odds rise with the person, on average.
        self.slope = float(values[1] + 2 * values[2] * np.average(self.own, weights=self.weights))
        # The test is poor in a group that expects hardly any of one outcome.
        self.enough = np.bincount(group, self.weights, groups) >= LEAST_VARIANCE
        self.members = (group[:, None] == np.arange(groups)) * 1.0

    def shifts(self) -> tuple[Floats, Floats]:
        return self._score(self.members, self.design)

    def tilts(self) -> tuple[Floats, Floats]:
        return self._score(self.members * self.own[:, None], np.hstack([self.design, self.members]))

    def _score(self, tested: Floats, others: Floats) -> tuple[Floats, Floats]:
        """The score for each group's term and its information, with the other terms free."""
        others = np.hstack([others, tested[:, ~self.enough]])
        weighted = others.T * self.weights
        explained = np.linalg.pinv(weighted @ others, 1e-10, hermitian=True) @ (weighted @ tested)
        apart = (tested - others @ explained) * self.enough
        return self.residuals @ apart, apart.T * self.weights @ apart


def linked(scores: Floats, information: Floats, slopes: Floats) -> Differences:
    """Test each item against the link that the others give, leaving out those that differ."""
    anchors = information.trace(axis1=1, axis2=2) > 1e-6
    fewest = anchors.sum() // 2 + 1
    while True:
        found = _given_anchors(scores, information, slopes, anchors)
        p = np.where(anchors, np.nan_to_num(found.p, nan=1), 1)
        room = min(anchors.sum() - fewest, 1 + len(anchors) // 40)
        worst = np.lexsort((-np.nan_to_num(found.statistic), p))[: max(room, 0)]
        if not len(worst := worst[p[worst] < ANCHOR_LEVEL]):
            return found
        anchors[worst] = False


def _given_anchors(
    scores: Floats, information: Floats, slopes: Floats, anchors: Bools
) -> Differences:
    # The link's error moves an item's log odds by the item's slope times that error.
    reach = slopes[:, None, None] * information
    known = (slopes * anchors)[:, None, None] * reach
    pull = (slopes * anchors)[:, None] * scores
    variance = _inverse(known.sum(axis=0) - known)[0]
    left = scores - np.matvec(reach, np.matvec(variance, pull.sum(axis=0) - pull))
    inverse, df = _inverse(information + reach @ variance @ reach)
    tested = (df > 0) & variance.any(axis=(1, 2))
    statistic = np.where(tested, np.vecdot(left, np.matvec(inverse, left)), np.nan)
    p = np.maximum(special.chdtrc(np.maximum(df, 1), statistic), 1e-300)
    present = (information.diagonal(axis1=1, axis2=2) > 1e-6) & tested[:, None]
    effects = np.where(present, np.matvec(_inverse(information)[0], left), np.nan)
    return Differences(statistic, np.where(tested, df, np.nan), p, effects)


def _inverse(matrices: Floats) -> tuple[Floats, Ints]:
    """Generalised inverses, and ranks."""
    values, vectors = np.linalg.eigh(matrices)
    kept = values > 1e-6 * np.maximum(values[:, -1:], 1)
    inverses = (vectors * (kept / np.where(kept, values, 1))[:, None]) @ vectors.mT
    return inverses, kept.sum(axis=1)
