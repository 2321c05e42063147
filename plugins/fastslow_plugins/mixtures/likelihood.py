"""The likelihood of a mixture or shift with one family, for one data set.

A participant's parameters are, in order: two sets of the family's, the model's extras, a weight
for each condition, and the share of outliers. Times are measured from the participant's median, in
units of their own spread.
"""

import functools

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow.specs.families import Family
from fastslow_plugins.mixtures.cells import Stack
from fastslow_plugins.mixtures.models import TwoEnds
from fastslow_plugins.mixtures.times import Times

#: Outliers are uniform from the fastest time to the slowest, and over at least this many spreads,
#: so that they do not stand in for an ordinary tail.
OUTLIER_SPAN = 50
#: Times that are evaluated at once.
CHUNK = 50_000


def outlier_span(times: Times) -> Floats:
    return np.maximum(times.limits[1] - times.limits[0], OUTLIER_SPAN * times.spread)


@attrs.frozen(eq=False)
class Likelihood:
    model: TwoEnds
    family: Family
    times: Times

    @property
    def personal(self) -> int:
        """The parameters before the weights."""
        return 2 * len(self.family.parameters) + len(self.model.extras)

    @property
    def unit(self) -> Floats:
        return np.asarray(self.times.spread[0])

    @functools.cached_property
    def origin(self) -> Floats:
        counts, medians = self.times.counts[0], np.nan_to_num(self.times.quantile(0.5)[0])
        return np.asarray(np.vecdot(medians, counts) / counts.sum(axis=-1))

    @functools.cached_property
    def span(self) -> Floats:
        return np.asarray(outlier_span(self.times)[0] / self.unit)

    @functools.cached_property
    def stacks(self) -> list[Stack]:
        return [attrs.evolve(stack, rt=self.scaled(stack)) for stack in self.times.cells.stacks]

    def scaled(self, stack: Stack) -> Floats:
        who = stack.who[:, None, None]
        return np.asarray((stack.rt - self.origin[who]) / self.unit[who])

    def evaluate(self, who: Ints, values: Floats) -> tuple[Floats, Floats, Floats]:
        """These participants' log-likelihoods, gradients, and outer products of trials' scores."""
        loglik, gradient = np.empty(len(who)), np.empty(values.shape)
        curvature = np.empty((*values.shape, values.shape[-1]))
        for stack in self.stacks:
            rows = np.minimum(stack.who.searchsorted(who), len(stack.who) - 1)
            here, size = np.flatnonzero(stack.who[rows] == who), CHUNK // stack.rt[0].size + 1
            for start in range(0, len(here), size):
                at = here[start : start + size]
                found = self._evaluate(stack.rt[rows[at]], self.span[who[at]], values[at])
                loglik[at], gradient[at], curvature[at] = found
        return loglik, gradient, curvature

    def density(self, scaled: Floats, values: Floats) -> tuple[Floats, list[Floats]]:
        """Without outliers, at times that are participants x conditions x trials."""
        personal = list(values.T[: self.personal, :, None, None])
        return self.model.density(
            self.family, scaled, personal, values[:, self.personal : -1, None]
        )

    def _evaluate(
        self, scaled: Floats, span: Floats, values: Floats
    ) -> tuple[Floats, Floats, Floats]:
        outliers, observed, span = values[:, -1:, None], ~np.isnan(scaled), span[:, None, None]
        clean, slopes = self.density(scaled, values)
        density = (1 - outliers) * clean + outliers / span
        scores = np.stack([*slopes, (1 / span - clean) / (1 - outliers)], axis=-2)
        scores *= (observed * (1 - outliers) / density)[..., None, :]

        # A cell's scores hold only its own condition's weight. This puts them in their places.
        place = np.zeros((scaled.shape[1], scores.shape[-2], values.shape[-1]))
        place[:, : self.personal, : self.personal] = np.eye(self.personal)
        place[:, -2, self.personal : -1] = np.eye(len(place))
        place[:, -1, -1] = 1
        flat = place.reshape(-1, values.shape[-1])
        gradient = scores.sum(axis=-1).reshape(len(values), -1) @ flat
        curvature = flat.T @ (scores @ scores.mT @ place).reshape(len(values), *flat.shape)
        return (observed * np.log(density)).sum(axis=(-2, -1)), gradient, curvature
