"""What an estimator returns, and the ranking of such fits."""

from collections.abc import Sequence
from enum import IntEnum

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import FastSlowError
from fastslow.base.files import PathLike
from fastslow.core.model import Model
from fastslow.data.batch import Data


class Status(IntEnum):
    """How a fit ended. Results show the names in lower case."""

    OK = 0
    BOUNDARY = 1
    UNTESTABLE = 2
    SATURATED = 3
    NOT_CONVERGED = 4


STATUS_NAMES = [status.name.lower() for status in Status]


@attrs.frozen(kw_only=True, eq=False)
class Fit:
    """One model fitted to a batch. The first axis of every array runs over the data sets."""

    model: Model
    estimator: str
    data: Data = attrs.field(repr=False)
    #: Persons.
    n: Ints
    #: The nominal number of free parameters.
    parameters: Ints
    loglik: Floats
    #: `Status` values.
    status: Ints
    #: What the likelihood is of. Fits compare only where this is the same.
    likelihood: str = "the observed data"
    #: The estimator's own account of itself, and the works that it cites.
    methods: str = ""
    references: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        """A row a data set."""
        deviance = -2 * self.loglik
        return pd.DataFrame(
            {
                "model": self.model.name,
                "n": self.n,
                "parameters": self.parameters,
                "loglik": self.loglik,
                "aic": deviance + 2 * self.parameters,
                "bic": deviance + np.log(np.maximum(self.n, 1)) * self.parameters,
                "status": pd.Categorical.from_codes(self.status, pd.Index(STATUS_NAMES)),
            }
        )

    def simulate(self, rng: np.random.Generator, replicates: int = 1) -> Data:
        """New data from the estimates, on the design of the data that were fitted."""
        raise FastSlowError(f"Fits by the {self.estimator} estimator cannot be simulated from.")

    def save(self, path: PathLike) -> None:
        """Write the fit as .json, from which `load(path).persons(trials)` scores new persons."""
        raise FastSlowError(
            f"This fit by the {self.estimator} estimator has no population to score new persons "
            "by, and cannot be saved. Save a comparison, or a marginal fit to a whole test."
        )


def distances_from_best(fits: Sequence[Fit], criterion: str) -> pd.DataFrame:
    """How far each fit's "aic" or "bic" is above the lowest of those with the same likelihood.

    A row is a fit and a column a data set. A fit that has not converged, or that nothing can be
    compared with, has no distance.
    """
    values = pd.DataFrame(
        np.where(fit.status == Status.NOT_CONVERGED, np.nan, fit.to_frame()[criterion].round(6))
        for fit in fits
    )
    comparable = values.groupby(np.array([fit.likelihood for fit in fits]))
    return (values - comparable.transform("min")).where(comparable.transform("count") > 1)


def rank_fits(fits: Sequence[Fit]) -> pd.DataFrame:
    """A row for each fit to one data set, ranked by AIC among those with the same likelihood."""
    table = pd.concat([fit.to_frame() for fit in fits], ignore_index=True)
    table["status"] = table["status"].astype(str)
    table["delta_aic"] = distances_from_best(fits, "aic")[0]
    # Two forms of one model differ by no more than the optimiser's tolerance.
    comparable = table["delta_aic"].round(3).groupby(np.array([fit.likelihood for fit in fits]))
    table["rank"] = comparable.rank(method="min").astype("Int64")
    return table
