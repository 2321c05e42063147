"""A limited-information statistic: do single responses, and pairs of them, occur as fitted?"""

import math

import attrs
import numpy as np
lazy from scipy import special

from fastslow.base.arrays import Floats, Ints
from fastslow.base.parallel import one_blas_thread
from fastslow.marginal.fitted import Fitted
from fastslow.marginal.residuals import Residuals, person_scores, residuals
from fastslow_plugins.after_fit.absolute_fit.moments import Squares, squares

#: Pairs are taken within sets of at most this many items, so that the work follows the responses.
LARGEST_SET = 20
#: The fewest persons on whom an item or a pair of items is judged.
FEWEST = 25


@attrs.frozen(kw_only=True, eq=False)
class Overall:
    """Numbers that the data are too few for are NaN."""

    persons: int
    #: The items that were used.
    items: Ints
    statistic: float
    df: float
    p: float
    #: The persons who answered a typical pair of items.
    n: float
    #: By pair: its two items, then the z of their accuracies, and of their speeds.
    pairs: Floats
    #: By fast or slow, observed or expected, and item: the share of right answers.
    accuracy: Floats

    @property
    def rmsea(self) -> float:
        return self._rmsea(self.statistic - self.df)

    def interval(self, alpha: float) -> tuple[float, float]:
        """From the noncentral chi-squared (Browne & Cudeck, 1992)."""
        low, high = (self._rmsea(self._noncentrality(q)) for q in (1 - alpha / 2, alpha / 2))
        return low, high

    def _noncentrality(self, below: float) -> float:
        if 1 - self.p <= below:
            return 0.0
        return float(special.chndtrinc(self.statistic, self.df, below))

    def _rmsea(self, excess: float) -> float:
        return math.nan if math.isnan(self.p) else math.sqrt(max(excess, 0) / (self.df * self.n))


def overall_fit(fitted: Fitted, most_persons: int = 5000, most_items: int = 120) -> Overall:
    """On evenly spaced persons and on the most answered items, where there are more."""
    if (count := len(fitted.persons)) > most_persons:
        fitted = fitted.of_persons(np.arange(most_persons) * count // most_persons)
    sets = _item_sets(fitted, most_items)
    tallies = [_Tally(fitted, items) for items in sets]
    accuracy = np.zeros((2, 3, len(fitted.items)))
    with one_blas_thread(True):
        for chunk in residuals(fitted) if sets else ():
            scores = person_scores(fitted, chunk[0].integral)
            for tally in tallies:
                tally.add(chunk, *scores)
            for own in chunk:
                _add_accuracy(accuracy, own)
        parts = [tally.squares() for tally in tallies]
    statistic, df, p = Squares(*np.sum([Squares(), *parts], axis=0)).chi_squared()
    together = np.concatenate([[], *(tally.together for tally in tallies)])
    together = together[together >= FEWEST]
    return Overall(
        persons=len(fitted.persons),
        items=np.concatenate([np.zeros(0, int), *sets]),
        statistic=statistic,
        df=df,
        p=p if len(together) else math.nan,
        n=float(together.mean()) if len(together) else math.nan,
        pairs=np.vstack([np.zeros((0, 4)), *(tally.pairs() for tally in tallies)]),
        accuracy=accuracy[:, :2] / np.where(accuracy[:, 2:] >= 10, accuracy[:, 2:], np.nan),
    )


def _item_sets(fitted: Fitted, most: int) -> list[Ints]:
    """Sets of neighbouring items, each with far fewer parameters than persons."""
    data = fitted.observations
    counts, each = np.bincount(data.item, minlength=data.items), max(len(fitted.spec.item), 1)
    used = np.argsort(-counts, kind="stable")[:most]
    used = np.sort(used[counts[used] >= FEWEST])
    if len(used) < 2:
        return []
    size = int(np.clip(np.median(counts[used]) / (4 * each), 3, LARGEST_SET))
    return np.array_split(used, -(-len(used) // size))


def _add_accuracy(sums: Floats, own: Residuals) -> None:
    if not own.accuracy.known:
        return
    expected = np.einsum("qr,qr->r", own.without(own.accuracy), own.accuracy.chance)
    cell = (own.mean(own.speed.residual) < 0) * sums.shape[2] + own.block.item
    for k, values in enumerate((own.accuracy.taken, expected, None)):
        sums[:, k] += np.bincount(cell, values, sums[:, k].size).reshape(2, -1)


class _Tally:
    """Each person's moments and scores on one set of items."""

    def __init__(self, fitted: Fitted, items: Ints) -> None:
        self.items, self.place = items, np.full(len(fitted.items), -1)
        self.place[items] = np.arange(len(items))
        # Accuracy and speed are the two halves of each axis.
        self.first, self.second = np.triu_indices(2 * len(items), 1)
        self.variances = np.zeros((2 * len(items),) * 2)
        self.answered = np.zeros((len(items),) * 2)
        self.products: list[Floats] = []
        self.singles: list[Floats] = []
        self.scores: list[Floats] = []

    def add(self, chunk: list[Residuals], by_item: list[Floats], common: Floats) -> None:
        weights, size = chunk[0].integral.weights, len(self.items)
        nodes, count = weights.shape
        by_node = np.zeros((2, count, size, nodes), np.float32)
        variance, seen = np.zeros((count, 2, size)), np.zeros((count, size))
        singles = np.zeros((count, size, 2 + len(chunk[0].shape)), np.float32)
        scores = np.zeros((count, size, len(by_item[0])))
        for own, own_scores in zip(chunk, by_item, strict=True):
            rows = np.flatnonzero(self.place[own.block.item] >= 0)
            person, place = own.block.person[rows], self.place[own.block.item[rows]]
            for k, part in enumerate((own.accuracy, own.speed)):
                by_node[k, person, place] = part.residual.T[rows]
                variance[person, k, place] = own.mean(part.variance)[rows]
            for k, values in enumerate((own.accuracy.residual, own.speed.residual, *own.shape)):
                singles[person, place, k] = own.mean(values)[rows]
            scores[person, place], seen[person, place] = own_scores.T[rows], 1
        stacked = by_node.transpose(1, 0, 2, 3).reshape(count, 2 * size, nodes)
        products = (stacked * weights.T[:, None].astype(np.float32)) @ stacked.mT
        present, flat = seen.any(axis=1), variance.reshape(count, -1)
        self.products.append(products[:, self.first, self.second][present])
        self.singles.append(singles[present])
        self.scores.append(np.hstack([scores.reshape(count, -1), common])[present])
        squared = flat.T @ flat
        np.fill_diagonal(squared, flat.sum(axis=0))
        self.variances += squared
        self.answered += seen.T @ seen

    @property
    def together(self) -> Floats:
        """The persons who answered each pair of items."""
        return self.answered[np.triu_indices(len(self.items), 1)]

    def _scales(self) -> Floats:
        """What gives each product a variance near 1. The constant keeps rare events from ruling."""
        enough = np.tile(self.answered >= FEWEST, (2, 2))
        scales: Floats = enough / np.sqrt(self.variances + 0.25)
        return scales

    def squares(self) -> Squares:
        scales, singles = self._scales(), np.concatenate(self.singles)
        own = scales.diagonal().reshape(2, -1)[[0, *[1] * (singles.shape[2] - 1)]].T
        products = np.vstack(self.products) * scales[self.first, self.second].astype(np.float32)
        singles = (singles * own.astype(np.float32)).reshape(len(singles), -1)
        return squares(np.hstack([singles, products]), np.vstack(self.scores))

    def pairs(self) -> Floats:
        size, sums = len(self.items), np.zeros_like(self.variances)
        sums[self.first, self.second] = sum(part.sum(axis=0) for part in self.products)
        z = sums * self._scales()
        i, j = np.nonzero(np.triu(self.answered >= FEWEST, 1))
        return np.column_stack([self.items[i], self.items[j], z[i, j], z[i + size, j + size]])
