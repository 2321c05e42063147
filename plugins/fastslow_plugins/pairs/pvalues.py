"""Gives each table the p-value that is valid for it."""

import functools
from typing import Literal

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import FastSlowError, check_between, check_choice, check_count
from fastslow.base.options import Level, Seed
from fastslow.base.parallel import parallel_map
from fastslow.core.fits import Status
from fastslow.data.categories import CATEGORIES
from fastslow_plugins.pairs.chi_squared import upper_tail
from fastslow_plugins.pairs.exact_p import MAX_TERMS, Fibres, Statistic, summed_p
from fastslow_plugins.pairs.fits import TableFit
from fastslow_plugins.pairs.monte_carlo_p import sampled_p
from fastslow_plugins.pairs.solver_design import layout_of
from fastslow_plugins.pairs.support import supports_of
from fastslow_plugins.split_models.loglinear import LogLinear

type Method = Literal["auto", "asymptotic", "exact"]
METHODS = pd.Index(["none", "asymptotic", "exact", "monte-carlo"])
NONE, ASYMPTOTIC, EXACT, MONTE_CARLO = range(len(METHODS))
#: Chi-squared is trusted when every cell that can vary expects at least this many.
ENOUGH = 5
TABLES_PER_TASK = 384


@attrs.frozen(kw_only=True)
class PValues:
    """The options that the tests on tables share.

    Attributes:
        p: How the p of a pair table is found.
        alpha: The significance level.
        seed: The seed of anything random.
    """

    p: Method = "auto"
    alpha: Level = 0.05
    seed: Seed = 0

    def __attrs_post_init__(self) -> None:
        check_choice("p", self.p, ("auto", "asymptotic", "exact"))
        check_between("alpha", self.alpha, 0, 1)
        check_count("seed", self.seed, least=0)

    def p_values(
        self, null: TableFit, statistic: Statistic, observed: Floats, df: Ints
    ) -> pd.DataFrame:
        """For each table, the chance under the null model of a statistic at least as large."""
        testable = (df > 0) & (null.status != Status.NOT_CONVERGED) & ~np.isnan(observed)
        p = np.where(testable, upper_tail(df, observed), np.nan)
        method = np.where(testable, ASYMPTOTIC, NONE)
        error = np.full(len(p), np.nan)
        if self.p == "exact" and null.design is None:
            raise FastSlowError(f"Fits by the {null.estimator} estimator have no exact p.")
        if self.p != "asymptotic" and null.design is not None:
            sparse = _is_sparse(null, null.design) if self.p == "auto" else True
            if len(rows := np.flatnonzero(testable & sparse)):
                found = self._exact(null, null.design, rows, statistic, observed)
                p[rows], error[rows], method[rows] = found
        return pd.DataFrame(
            {
                "statistic": observed,
                "df": df,
                "p": p,
                "p_method": pd.Categorical.from_codes(method, METHODS),
                "p_error": error,
            }
        )

    def _exact(
        self,
        null: TableFit,
        design: LogLinear,
        rows: Ints,
        statistic: Statistic,
        observed: Floats,
    ) -> Floats:
        # A spec treats its two items alike, so a table and its transpose are done as one.
        counts, expected = null.data.counts[rows], null.expected[rows]
        swap = np.arange(counts.shape[1]).reshape(len(CATEGORIES), -1).T.ravel()
        difference = counts[:, swap] - counts
        flip = difference[np.arange(len(rows)), (difference != 0).argmax(axis=1)] < 0
        counts[flip], expected[flip] = counts[flip][:, swap], expected[flip][:, swap]
        _, first, inverse = np.unique(counts, axis=0, return_index=True, return_inverse=True)
        tasks = [
            (counts[part].astype(float), expected[part], observed[rows[part]])
            for part in np.split(first, range(TABLES_PER_TASK, len(first), TABLES_PER_TASK))
        ]
        work = functools.partial(_exact_task, design, statistic, self.alpha, self.seed)
        found = parallel_map(work, tasks, f"Exact p-values, {null.model.name}")
        return np.concatenate(found, axis=1)[:, inverse.ravel()]


def _is_sparse(fit: TableFit, design: LogLinear) -> Bools:
    supports = supports_of(design)
    expected = fit.expected.T[layout_of(design).cells]
    movable = supports.movable.take(supports.of(expected), axis=1)
    return np.logical_or.reduce(movable & (expected < ENOUGH - 1e-6))  # type: ignore[no-any-return]


def _exact_task(
    design: LogLinear,
    statistic: Statistic,
    alpha: float,
    seed: int,
    task: tuple[Floats, Floats, Floats],
) -> Floats:
    """Rows of p, its error and its method."""
    counts, expected, observed = task
    fibres = Fibres.of(design, counts, expected)
    found = np.full((3, len(counts)), np.nan)
    df = fibres.free.sum(axis=1)
    summable = (df == 1) & (fibres.line()[2] <= MAX_TERMS)
    found[2] = np.where(summable, EXACT, MONTE_CARLO)
    if summable.any():
        found[0, summable] = summed_p(fibres.select(summable), statistic, observed[summable])
    for each in np.unique(df[~summable]):
        alike = (df == each) & ~summable
        found[:2, alike] = sampled_p(fibres.select(alike), statistic, observed[alike], alpha, seed)
    return found
