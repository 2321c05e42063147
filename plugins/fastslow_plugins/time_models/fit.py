"""A model of the times fitted to a test, and the tables that follow from its estimates."""

import functools

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.errors import FastSlowError
from fastslow.core.fits import Fit
from fastslow.marginal.estimates import Estimates
from fastslow.marginal.posterior import Posterior, posterior
from fastslow.results.text import listing
from fastslow_plugins.time_models.curves import curves
from fastslow_plugins.time_models.figures import draw_evidence
from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.replicates import replicate
from fastslow_plugins.time_models.responses import TimedResponses
lazy from fastslow.results.plotting import draw


@attrs.frozen(kw_only=True, eq=False)
class TimeFit(Fit):
    model: TimeModel
    data: TimedResponses = attrs.field(repr=False)
    estimates: Estimates = attrs.field(repr=False)

    def items(self, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each parameter of each item, with its standard error and interval."""
        return self.estimates.items(self.data.items, alpha)

    def shared(self, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each parameter that all items share."""
        return self.estimates.shared(alpha)

    def population(self, alpha: float = 0.05) -> pd.DataFrame:
        """The person parameters' standard deviations and correlations."""
        return self.estimates.population(alpha)

    def persons(self) -> pd.DataFrame:
        """A row for each parameter of each person: its posterior mean and standard deviation."""
        found = self._posterior
        person, name = np.indices(found.means.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "person": self.data.persons[person],
                "parameter": pd.Index(self.estimates.spec.person, dtype=str)[name],
                "estimate": found.means.ravel(),
                "se": np.sqrt(found.variances).ravel(),
            }
        )

    def reliability(self) -> pd.DataFrame:
        """A row for each person parameter: the share of its variance that the estimates have."""
        spread, error = self._posterior.means.var(axis=0), self._posterior.variances.mean(axis=0)
        share = spread / np.maximum(spread + error, 1e-300)
        return pd.DataFrame({"parameter": self.estimates.spec.person, "reliability": share})

    def responses(self) -> pd.DataFrame:
        """A row a response, with the probability that each hidden outcome is 1."""
        hidden = {f"p_{name}": chance for name, chance in self._posterior.hidden.items()}
        return self.data.to_frame().assign(**hidden)

    def plot(self) -> Figure:
        """Accuracy and the distribution of times, observed and as fitted."""
        fitted = {self.model.name: (self.estimates.spec, self.estimates.values)}
        return draw(functools.partial(draw_evidence, curves(self.data, fitted)))

    def simulate(self, rng: np.random.Generator, replicates: int = 1) -> TimedResponses:
        if replicates != 1:
            raise FastSlowError("Tests are simulated one at a time: use replicates=1.")
        return replicate(self.estimates.spec, self.estimates.values, self.data, rng)

    def all_notes(self) -> list[str]:
        """The estimates that have no standard error, and why."""
        found, notes = self.estimates, []
        for lost, why in (
            (found.at_limit, "is at its limit"),
            (np.isnan(found.errors) & ~found.at_limit, "is not determined by these data"),
        ):
            by_item = lost[found.layout.of_items].reshape(-1, len(self.data.items))
            for name, row in zip(found.spec.item, by_item, strict=True):
                if row.any():
                    items = f"item{'s' * (int(row.sum()) > 1)} {listing(self.data.items[row])}"
                    notes.append(f"In {self.model.name}, {name} {why} for {items}.")
            for name in np.compress(lost[found.layout.of_shared], found.spec.shared):
                notes.append(f"In {self.model.name}, {name} {why}.")
        return notes

    @functools.cached_property
    def _posterior(self) -> Posterior:
        found = self.estimates
        return posterior(found.spec, found.values, self.data.observations, found.sizes)
