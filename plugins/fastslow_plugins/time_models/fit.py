"""A model of the times fitted to a test, and the tables that follow from its estimates."""

import functools

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.errors import FastSlowError
from fastslow.core.fits import Fit
from fastslow.marginal.estimates import Estimates
from fastslow.marginal.fitted import Fitted, person_table
from fastslow.marginal.integrated import Integrated
from fastslow.marginal.posterior import Posterior, posterior
from fastslow_plugins.time_models.curves import curves
from fastslow_plugins.time_models.figures import draw_evidence
from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.replicates import replicate
from fastslow_plugins.time_models.responses import TimedResponses
lazy from fastslow.results.plotting import draw


@attrs.frozen(kw_only=True, eq=False)
class TimeFit(Integrated, Fit):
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
        return self.estimates.population(alpha, self.data.background.groups)

    def persons(self) -> pd.DataFrame:
        """A row for each parameter of each person: its posterior mean and standard deviation."""
        return person_table(self.estimates.spec, self.data.persons, self._posterior)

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
        return [f"In {self.model.name}, {why}" for why in self.estimates.lacking(self.data.items)]

    def fitted(self) -> Fitted:
        data = self.data
        return Fitted.of(self.estimates, data.observations, data.persons, data.items)

    @functools.cached_property
    def _posterior(self) -> Posterior:
        found = self.estimates
        return posterior(found.spec, found.values, self.data.observations, found.sizes)
