"""A spec fitted to a whole test, and the tables that follow from its estimates."""

from abc import ABC, abstractmethod
from statistics import NormalDist
from typing import Any

import attrs
import numpy as np
import pandas as pd
lazy from scipy.sparse.csgraph import connected_components

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import FastSlowError, check_between
from fastslow.core.fits import Fit
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.split_models.structure import accuracy_logits, logit_slopes, structure
from fastslow_plugins.whole_tests.responses import Responses

POPULATION_COLUMNS = ["kind", "parameter", "other", "estimate", "se", "low", "high"]


def critical_z(alpha: float) -> float:
    """The half-width of a two-sided interval, in standard errors."""
    return NormalDist().inv_cdf(1 - check_between("alpha", alpha, 0, 1) / 2)


def linked_sets(links: Any) -> Ints:
    """The connected set of each node of a graph, numbered from 0 by falling size."""

    labels = connected_components(links, directed=False)[1]
    numbers: Ints = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    return numbers


@attrs.frozen(kw_only=True, eq=False)
class WholeFit(Fit, ABC):
    """Item arrays run over the spec's item parameters, then the items."""

    model: SpecModel
    data: Responses = attrs.field(repr=False)
    #: Infinite where the likelihood rises without end, and NaN where the data say nothing.
    estimates: Floats = attrs.field(repr=False)
    #: The same with finite stand-ins, for computing with.
    values: Floats = attrs.field(repr=False)
    covariance: Floats = attrs.field(repr=False)
    #: Columns that span the changes to the item parameters which the likelihood ignores.
    ignored: Floats = attrs.field(repr=False)
    #: The number of parameters that the data bear on. Likelihood ratios count these.
    informed: int
    notes: tuple[str, ...] = ()

    def items(self, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each parameter of each item, with its standard error and interval."""
        names, labels = self.model.spec.item, self.data.items
        keys = {"item": np.tile(labels, len(names)), "parameter": np.repeat(names, len(labels))}
        return pd.DataFrame(
            keys | _intervals(self.estimates.ravel(), self.covariance.diagonal(), alpha)
        )

    def differences(self, alpha: float = 0.05) -> pd.DataFrame:
        """Each item's fast minus slow difficulty. Empty if the model has only one.

        A difficulty is the log odds of an error for a person whose parameters are 0. Where the
        likelihood cannot place the fast against the slow scale, the differences are `centred`.
        """
        spec, count = self.model.spec, len(self.data.items)
        values = dict(zip(spec.item, self.values, strict=True))
        values |= {name: np.zeros(count) for name in spec.person}
        difficulties = -accuracy_logits(self.model, values)
        slopes = -np.nan_to_num(logit_slopes(self.model, values, spec.item)).round(6)
        lost = np.where(np.isfinite(self.estimates), 0, self.estimates)[:, None]
        with np.errstate(invalid="ignore"):
            fast, slow = difficulties + np.where(slopes, slopes * lost, 0).sum(axis=0)
            difference = fast - slow

        known = np.isfinite(difference)
        contrasts = np.hstack([np.diag(by_fast - by_slow) for by_fast, by_slow in slopes])
        drift = contrasts @ self.ignored
        centred = bool(np.abs(drift[known]).max(initial=0) > 1e-4)
        if centred:
            # Items can be compared only with those whose differences drift along with theirs.
            along = np.array([np.abs(drift - row).max(axis=1) < 1e-4 for row in drift]) & known
            largest = along[along.sum(axis=1).argmax()]
            contrasts -= contrasts[largest].mean(axis=0)
            difference -= difference[largest].mean()
            difference[known & ~largest] = np.nan
        variance = ((contrasts @ self.covariance) * contrasts).sum(axis=1)
        columns = {"item": self.data.items, "fast": fast, "slow": slow}
        table = pd.DataFrame(columns | _intervals(difference, variance, alpha))
        table = table.rename(columns={"estimate": "difference"}).assign(centred=centred)
        return table if structure(self.model).splits_difficulty else table.iloc[:0]

    def population(self, alpha: float = 0.05) -> pd.DataFrame:
        """The person parameters' standard deviations and correlations, if they are estimated."""
        return pd.DataFrame(columns=POPULATION_COLUMNS)

    @abstractmethod
    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        """Names, then estimates and error variances by person and name."""

    @abstractmethod
    def reliability_of(self, spread: Any, error: Any) -> Any:
        """Reliability, from the estimates' variance and their mean error variance."""

    def persons(self) -> pd.DataFrame:
        """A row for each parameter of each person, with its standard error."""
        names, estimates, variances = self.person_estimates()
        person, name = np.indices(estimates.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "person": self.data.persons[person],
                "parameter": pd.Index(names, dtype=str)[name],
                "estimate": estimates.ravel(),
                "se": np.sqrt(variances).ravel(),
            }
        )

    def reliability(self, persons: pd.DataFrame | None = None) -> pd.DataFrame:
        """A row for each person parameter. Pass `persons()` to spare computing it again."""
        table = self.persons() if persons is None else persons
        groups = table.assign(error=table["se"] ** 2).groupby("parameter", sort=False)
        reliability = self.reliability_of(groups["estimate"].var(), groups["error"].mean())
        return pd.DataFrame({"reliability": reliability.clip(0, 1)}).reset_index()

    def all_notes(self) -> list[str]:
        """The notes, and the items that lack a finite estimate."""
        notes = list(self.notes)
        for name, row in zip(self.model.spec.item, self.estimates, strict=True):
            for lacking, what in (
                (np.isinf(row), "is infinite, as when the responses all go one way"),
                (np.isnan(row), "cannot be estimated from these data"),
            ):
                if lacking.any():
                    items = "item" if lacking.sum() == 1 else "items"
                    notes.append(f"For {items} {listing(self.data.items[lacking])}, {name} {what}.")
        return notes

    def simulate(self, rng: np.random.Generator, replicates: int = 1) -> Responses:
        if replicates != 1:
            raise FastSlowError("Whole tests are simulated one at a time: use replicates=1.")
        data = self.data
        return Responses(
            person=data.person,
            item=data.item,
            category=self.draw(rng),
            persons=data.persons,
            items=data.items,
        )

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Ints:
        """A new category for each response in the data."""


def _intervals(estimate: Floats, variance: Floats, alpha: float) -> dict[str, Any]:
    se = np.where(np.isfinite(estimate), np.sqrt(np.abs(variance)), np.nan)
    margin = critical_z(alpha) * se
    return {"estimate": estimate, "se": se, "low": estimate - margin, "high": estimate + margin}
