"""The distribution of a sum score, by its Fourier transform.

Elementary symmetric functions overflow on long tests, and need a recursion for each set of items
that somebody answered. Here they are probabilities: at a trial person value (a tilt) that makes
a person's sum likely, its transform is a product over items. In logs, that is one matrix product
for all persons. The tilt cancels from every conditional probability.
"""

import functools
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.whole_tests.sufficiency import Score

type Complex = NDArray[np.complexfloating[Any, Any]]
#: A tilt may make a person's sum this much less likely, in logs, than the best tilt does.
SLACK = 7.0


@attrs.frozen(eq=False)
class Columns:
    """The choices behind a sum score: a column for each part and item."""

    #: By option and column, and by sum, option and column.
    log_weights: Floats
    scores: Ints
    items: int

    @classmethod
    def of(cls, score: Score, items: Floats) -> Columns:
        points = np.stack([part.scores.T for part in score.parts], axis=2)
        log_weights = np.hstack([part.log_weights(items) for part in score.parts])
        return cls(log_weights, np.repeat(points, items.shape[1], axis=2), items.shape[1])

    def at(self, tilts: Floats) -> tuple[Floats, Floats]:
        """For rows of tilts, the options' probabilities and the log of their normaliser."""
        exponent = self.log_weights + np.einsum("td,doc->toc", tilts, self.scores)
        peak = exponent.max(axis=1)
        weights = np.exp(exponent - peak[:, None])
        total = weights.sum(axis=1)
        return weights / total[:, None], peak + np.log(total)

    def candidates(self, applies: Floats) -> Floats:
        """Tilts that reach past every item, and lie close enough to suit any sum."""
        edge = np.ptp(self.log_weights, axis=0).max() + np.log(applies.shape[1]) + 2
        variances = (applies @ np.ptp(self.scores, axis=1).T ** 2).max(axis=0) / 4
        counts = np.ceil(edge * np.sqrt(variances) / 3).astype(int)
        axes = [np.arange(-count, count + 1) * edge / max(count, 1) + 0.0137 for count in counts]
        return np.reshape(np.meshgrid(*axes), (len(axes), -1)).T

    def groups(self, applies: Floats, sums: Ints) -> Iterator[tuple[Floats, Ints]]:
        """A few tilts, each with the persons that it suits."""
        tilts = self.candidates(applies)
        loss = applies @ self.at(tilts)[1].T - sums @ tilts.T
        suits = ~(loss > loss.min(axis=1, keepdims=True) + SLACK)
        waiting = np.arange(len(sums))
        while len(waiting):
            best = suits[waiting].sum(axis=0).argmax()
            served = suits[waiting, best]
            yield tilts[best], waiting[served]
            waiting = waiting[~served]

    def transform(self, p: Floats, frequencies: Floats) -> tuple[Complex, Complex]:
        """By column and frequency: the log transform, and each option's share of the transform."""
        # A part's items all have the same scores.
        angles = np.einsum("doc,dk->ock", self.scores[:, :, :: self.items], frequencies)
        shares = p[:, :, None] * np.exp(1j * angles).repeat(self.items, axis=1)
        total = shares.sum(axis=0)
        return np.log(np.abs(total)) + 1j * np.angle(total), shares * (1 / total)


def product_over(applies: Floats, logs: Complex) -> Complex:
    """Each person's product of exp(logs) over their columns."""
    product: Complex = np.exp((applies @ logs.view(float)).view(complex))
    return product


def spectrum(periods: Ints) -> tuple[Floats, Floats]:
    """Frequencies and their weights for odd periods. Of two conjugates, one counts double."""
    return _spectrum(*periods.tolist())


@functools.lru_cache(maxsize=64)
def _spectrum(*lengths: int) -> tuple[Floats, Floats]:
    periods = np.array(lengths)
    steps = np.indices(lengths).reshape(len(periods), -1) - periods[:, None] // 2
    half = steps[:, steps.shape[1] // 2 :]
    return 2 * np.pi * half / periods[:, None], np.where(half.any(axis=0), 2, 1) / periods.prod()
