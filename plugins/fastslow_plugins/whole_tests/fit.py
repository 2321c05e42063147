"""A spec fitted to a whole test, and the tables that follow from its estimates."""

from abc import ABC, abstractmethod
from statistics import NormalDist
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from scipy.sparse.csgraph import connected_components

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import FastSlowError, check_between
from fastslow.base.progress import working
from fastslow.core.fits import Fit
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.split_models.structure import accuracy_logits, structure
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.units import units_of

POPULATION_COLUMNS = ["kind", "parameter", "other", "estimate", "se", "low", "high"]
LIMITS = {
    "lower": "is at its lower limit, where the likelihood is highest, and has no standard error",
    "upper": "is at its upper limit, where the likelihood is highest, and has no standard error",
    "turning": "is at the limit of its effect, as a square is at 0, and has no standard error",
}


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
    #: A key of `LIMITS` for each estimate that is at one, and "" for the others.
    limits: NDArray[np.str_] = attrs.field(repr=False)

    @limits.default
    def _no_limits(self) -> NDArray[np.str_]:
        return np.full(self.estimates.shape, "")

    #: The estimates with finite stand-ins, for computing with.
    values: Floats = attrs.field(repr=False)
    covariance: Floats = attrs.field(repr=False)
    #: Columns that span the changes to the item parameters which the likelihood ignores.
    ignored: Floats = attrs.field(repr=False)
    #: The number of parameters that the data bear on. Likelihood ratios count these.
    informed: int
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        """The information criteria count only the parameters that the data bear on."""
        return Fit.to_frame(attrs.evolve(self, parameters=np.array([self.informed])))

    def items(self, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each parameter of each item, with its standard error and interval."""
        names, labels = self.model.spec.item, self.data.items
        keys = {"item": np.tile(labels, len(names)), "parameter": np.repeat(names, len(labels))}
        variances = np.where(self.limits.ravel() == "", self.covariance.diagonal(), np.nan)
        return pd.DataFrame(keys | _intervals(self.estimates.ravel(), variances, alpha))

    def differences(self, alpha: float = 0.05) -> pd.DataFrame:
        """Each item's fast minus slow difficulty. Empty if the model has only one.

        A difficulty is the log odds of an error for a person whose parameters are 0. Where the
        likelihood cannot place the fast against the slow scale, the differences are `centred`.
        """
        spec, count = self.model.spec, len(self.data.items)
        values = dict(zip(spec.item, self.values, strict=True))
        values |= {name: np.zeros(count) for name in spec.person}
        difficulties = -accuracy_logits(self.model, values)
        slopes = _difficulty_slopes(self.model, self.values)
        lost = np.where(np.isfinite(self.estimates), 0, self.estimates)[:, None]
        with np.errstate(invalid="ignore"):
            fast, slow = difficulties + np.where(slopes, slopes * lost, 0).sum(axis=0)
            difference = fast - slow

        known = np.isfinite(difference)
        # An item's difference depends on its own parameters alone.
        contrasts, index = (
            slopes[:, 0] - slopes[:, 1],
            np.arange(self.values.size).reshape(-1, count),
        )
        own = self.covariance[index[:, None], index]
        variance = np.einsum("pi,pri,ri->i", contrasts, own, contrasts)
        drift = np.einsum("pi,pik->ik", contrasts, self.ignored[index])
        centred = bool(np.abs(drift[known]).max(initial=0) > 1e-4)
        if centred:
            # Items can be compared only with those whose differences drift along with theirs.
            marks = drift @ np.random.default_rng(0).uniform(1, 2, drift.shape[1])
            along = (np.abs(marks[:, None] - marks) < 1e-6) & known
            largest = along[along.sum(axis=1).argmax()]
            mean = (contrasts * largest / largest.sum()).ravel()
            with_mean = self.covariance @ mean
            variance += mean @ with_mean - 2 * (contrasts * with_mean[index]).sum(axis=0)
            difference -= difference[largest].mean()
            difference[known & ~largest] = np.nan
        columns = {"item": self.data.items, "fast": fast, "slow": slow}
        table = pd.DataFrame(columns | _intervals(difference, variance, alpha))
        table = table.rename(columns={"estimate": "difference"}).assign(centred=centred)
        return table if structure(self.model).splits_difficulty else table.iloc[:0]

    def shared(self, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each parameter that all items share."""
        return pd.DataFrame(columns=["parameter", *POPULATION_COLUMNS[3:]])

    def population(self, alpha: float = 0.05) -> pd.DataFrame:
        """The person parameters' standard deviations and correlations, if they are estimated."""
        return pd.DataFrame(columns=POPULATION_COLUMNS)

    @abstractmethod
    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        """Names, then estimates and error variances by person and name."""

    @abstractmethod
    def reliabilities(self, estimates: Floats, variances: Floats) -> Floats:
        """The squared correlation of each column of `person_estimates` with the true values."""

    def persons(self) -> pd.DataFrame:
        """A row for each parameter of each person, with its standard error."""
        with working(f"Estimating persons ({self.model.name})"):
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
        names = table["parameter"].iloc[: len(table) // len(self.data.persons)]
        if not len(names):
            return pd.DataFrame({"parameter": names, "reliability": np.zeros(0)})
        estimates, errors = (
            table[k].to_numpy().reshape(-1, len(names)) for k in ("estimate", "se")
        )
        reliability = self.reliabilities(estimates, errors**2).clip(0, 1)
        return pd.DataFrame({"parameter": names.array, "reliability": reliability})

    def all_notes(self) -> list[str]:
        """The notes, and the items whose estimates are at a limit or lacking."""
        notes = list(self.notes)
        for name, row, limits in zip(
            self.model.spec.item, self.estimates, self.limits, strict=True
        ):
            for lacking, what in (
                (
                    np.isinf(row) & (limits == ""),
                    "is infinite, as when the responses all go one way",
                ),
                (np.isnan(row), "cannot be estimated from these data"),
                *((limits == limit, words) for limit, words in LIMITS.items()),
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
            background=data.background,
        )

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Ints:
        """A new category for each response in the data."""


def _difficulty_slopes(model: SpecModel, items: Floats) -> Floats:
    """The derivatives of the difficulties, by item parameter, fast or slow, and item."""
    units, at_zero = units_of(model)[1], dict.fromkeys(model.spec.person, 0.0)

    def logits(shift: Floats) -> Floats:
        values = dict(zip(model.spec.item, items + shift[:, None], strict=True))
        return accuracy_logits(model, at_zero | values)

    with np.errstate(all="ignore"):
        per_unit = np.array([logits(-h) - logits(h) for h in np.diag(1e-4 * units)]) / 2e-4
    slopes: Floats = np.nan_to_num(per_unit, posinf=0, neginf=0).round(6) / units[:, None, None]
    return slopes


def _intervals(estimate: Floats, variance: Floats, alpha: float) -> dict[str, Any]:
    se = np.where(np.isfinite(estimate), np.sqrt(np.abs(variance)), np.nan)
    margin = critical_z(alpha) * se
    return {"estimate": estimate, "se": se, "low": estimate - margin, "high": estimate + margin}
