"""The likelihood of responses given one sum score, with its derivatives."""

import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.whole_tests.patterns import Patterns, blocks, sum_blocks
from fastslow_plugins.whole_tests.sufficiency import Score
from fastslow_plugins.whole_tests.sum_distribution import (
    Columns,
    Complex,
    product_over,
    real_product,
    spectrum,
)

NEGLIGIBLE = 1e-12


class GivenSum:
    """The data are kept as totals, and as the distinct pairs of columns met and sum reached."""

    def __init__(self, score: Score, patterns: Patterns) -> None:
        self.score, items = score, patterns.matrix.shape[1]
        chosen = np.concatenate([patterns.chosen(part.taken) for part in score.parts], axis=2)
        points = Columns.of(score, np.zeros((score.parts[0].design.shape[1], items))).scores
        applies, sums = chosen.max(axis=1), np.einsum("noc,doc->nd", chosen, points)
        varies = ~_settled(applies, sums, points)
        #: How often each option of each column was taken, by those who could have done otherwise.
        self.observed = np.einsum("n,noc->oc", patterns.counts * varies, chosen)

        # The sums come first and big-endian, so that sorting puts similar persons together.
        keys = np.hstack([sums.astype(">u4").view(np.uint8), np.packbits(applies, axis=1)])
        _, first, self.rows = np.unique(keys.view(f"V{keys.shape[1]}")[:, 0], True, True)
        self.applies, self.sums = applies[first], sums[first]
        self.counts: Floats = np.bincount(self.rows, patterns.counts * varies).astype(float)
        self.informative = np.flatnonzero(self.counts)

        # A feature is the value, for each option, of one item parameter's coefficient in a column.
        uses = [
            (k, p) for k, part in enumerate(score.parts) for p in np.flatnonzero(part.design.any(0))
        ]
        index = np.array(uses, dtype=int).reshape(-1, 2).T[:, :, None] * items + np.arange(items)
        self.column, self.parameter = index.reshape(2, -1)
        values = np.reshape([score.parts[k].design[:, p] for k, p in uses], (-1, chosen.shape[1]))
        self.features = np.repeat(values.T, items, axis=1)

    def evaluate(self, items: Floats, curvature: bool) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient and, if asked, its information."""
        gradient = np.zeros(items.size)
        information = np.zeros((items.size, items.size) if curvature else (0, 0))
        if not len(self.informative):
            return 0.0, gradient, information
        columns = Columns.of(self.score, items)

        def block_sums(block: slice) -> list[Floats]:
            rows = self.informative[block]
            applies, sums, counts = self.applies[rows] * 1.0, self.sums[rows], self.counts[rows]
            parts = [
                self._moments(columns, tilt, applies[own], sums[own], counts[own], curvature)
                for tilt, own in columns.groups(applies, sums)
            ]
            return [sum(rest, first) for first, *rest in zip(*parts, strict=True)]

        size = 1024 // len(columns.scores) ** 2
        normaliser, expected, *covariance = sum_blocks(block_sums, len(self.informative), size)
        observed = (self.observed[:, self.column] * self.features).sum(axis=0)
        np.add.at(gradient, self.parameter, observed - expected)
        if curvature:
            np.add.at(information, np.ix_(self.parameter, self.parameter), covariance[0])
        return (
            float((self.observed * columns.log_weights).sum() - normaliser),
            gradient,
            information,
        )

    def _moments(
        self,
        columns: Columns,
        tilt: Floats,
        applies: Floats,
        sums: Ints,
        counts: Floats,
        curvature: bool,
    ) -> list[Floats]:
        """Totals of the log symmetric functions, and of the features' means and covariances."""
        (p,), (log_normalisers,) = columns.at(tilt[None])
        frequencies, multiplicity = spectrum(_periods(columns, p, applies, sums))
        logs, shares = columns.transform(p, frequencies)
        weights = product_over(applies, logs) * np.exp(-1j * (sums @ frequencies)) * multiplicity
        chance = weights.real.sum(axis=1)
        weights /= chance[:, None]
        normaliser = counts @ (np.log(chance) + applies @ log_normalisers - sums @ tilt)

        features = (shares[:, self.column] * self.features[:, :, None]).sum(axis=0)
        met = applies[:, self.column]
        means = real_product(weights, features) * met
        if not curvature:
            return [normaliser, counts @ means]

        weights *= counts[:, None]
        products = _cross_products(weights, features, met)
        # Features of one column come from one choice, so they are not independent at any tilt.
        one, other = np.nonzero(self.column[:, None] == self.column)
        together = (self.features[:, one] * self.features[:, other])[:, :, None]
        moments = (shares[:, self.column[one]] * together).sum(axis=0)
        products[one, other] = (real_product(weights, moments) * met[:, one]).sum(axis=0)
        return [normaliser, counts @ means, products - means.T @ (means * counts[:, None])]


def _settled(applies: Bools, sums: Ints, points: Ints) -> Bools:
    """The persons whose sum is at an end that only one pattern reaches."""
    settled: Bools = ~applies.max(axis=1)
    for total, scores in zip(sums.T, points, strict=True):
        for end in (scores.min(axis=0), scores.max(axis=0)):
            if ((scores == end).sum(axis=0) == 1).all():
                settled |= total == np.einsum("nc,c->n", applies, end)
    return settled


def _periods(columns: Columns, p: Floats, applies: Floats, sums: Ints) -> Ints:
    """Periods so long that the sums which they confuse with a person's own have no chance."""
    means = (columns.scores * p).sum(axis=1)
    variances = ((columns.scores - means[:, None]) ** 2 * p).sum(axis=1)
    tails = 7 * np.sqrt(applies @ variances.T) + 8 * columns.scores.max(axis=(1, 2))
    possible = np.maximum(sums, applies @ columns.scores.max(axis=1).T - sums)
    needed = np.minimum(np.abs(sums - applies @ means.T) + tails, possible).max(axis=0)
    periods: Ints = (np.ceil(needed).astype(int) + 1) | 1
    return periods


def _cross_products(weights: Complex, features: Complex, met: Floats) -> Floats:
    """The sum over persons of the expected products of features from different columns."""
    matters = np.abs(weights).max(axis=0) > NEGLIGIBLE
    roots, features = np.sqrt(weights[:, matters]), features[:, matters].T
    products = np.zeros((met.shape[1], met.shape[1]))
    for rows in blocks(len(met), max(1, 60_000 // max(features.size, 1))):
        terms = roots[rows, :, None] * features
        for part, sign in ((terms.real, 1), (terms.imag, -1)):
            flat = (part * met[rows, None]).reshape(part.shape[0] * part.shape[1], -1)
            products += sign * (flat.T @ flat)
    return products
