"""Likelihood ratios between nested fits to a whole test."""

import functools
import itertools
from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.errors import check_between, check_count
from fastslow.base.parallel import parallel_map
from fastslow.core.components import Test
from fastslow.core.fits import Fit, Status
from fastslow.data.batch import Data
from fastslow.results.result import Evidence
from fastslow_plugins.split_models.nested import TITLE, ratio_evidence
from fastslow_plugins.whole_tests.fit import WholeFit
from fastslow_plugins.whole_tests.marginal import MarginalFit
from fastslow_plugins.whole_tests.nesting import is_regular, nesting
from fastslow_plugins.whole_tests.responses import Responses

COLUMNS = {
    "model": str,
    "against": str,
    "statistic": float,
    "df": int,
    "p": float,
    "p_method": str,
}
REPLICATES = 199


@attrs.frozen(kw_only=True)
class LikelihoodRatio(Test):
    name = "likelihood-ratio"
    title = TITLE
    accepts = (Responses,)
    needs_fits = True

    alpha: float = 0.05
    seed: int = 0

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)
        check_count("seed", self.seed, least=0)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        return ratio_evidence(likelihood_ratios(fits, self.seed), data.datasets, self.alpha)


def likelihood_ratios(fits: Sequence[Fit], seed: int | None = 0) -> pd.DataFrame:
    """A row for each model and each larger one that holds it and has the same likelihood."""
    rows = []
    for small, large in itertools.permutations([f for f in fits if isinstance(f, WholeFit)], 2):
        if small.likelihood != large.likelihood or small.parameters[0] >= large.parameters[0]:
            continue
        if (nested := nesting(small.model, large.model)) is None:
            continue
        statistic, df = _statistic(small, large), max(large.informed - small.informed, 0)
        added = len(large.model.spec.person) - len(small.model.spec.person)
        if Status.NOT_CONVERGED in (small.status[0], large.status[0]):
            p, method = np.nan, "not converged"
        elif not df:
            p, method = np.nan, "untestable"
        elif not (isinstance(small, MarginalFit) and isinstance(large, MarginalFit)):
            p, method = _tail(statistic, df), "chi-squared"
        elif not is_regular(large.model, nested):
            p, method = _bootstrap(small, large, seed), "bootstrap"
        elif added > 0:
            # An added person parameter's own variance cannot be negative, so half the time its
            # estimate is 0. That is exact for one added parameter, and an upper bound for two.
            p, method = (_tail(statistic, df - 1) + _tail(statistic, df)) / 2, "chi-bar-squared"
        else:
            p, method = _tail(statistic, df), "chi-squared"
        rows.append((small.model.name, large.model.name, statistic, df, p, method))
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _statistic(small: Fit, large: Fit) -> float:
    return max(2 * float(large.loglik[0] - small.loglik[0]), 0.0)


def _tail(statistic: float, df: int) -> float:
    return float(scipy.special.chdtrc(df, statistic)) if df else float(statistic < 1e-3)


def _bootstrap(small: MarginalFit, large: MarginalFit, seed: int | None) -> float:
    """For parameters that vanish under the smaller model, where no chi-squared applies."""
    replicate = functools.partial(_replicate, small, large)
    seeds = np.random.SeedSequence(seed).spawn(REPLICATES)
    statistics = np.array(parallel_map(replicate, seeds, "Bootstrap"))
    return float(1 + (statistics >= _statistic(small, large) - 1e-3).sum()) / (1 + REPLICATES)


def _replicate(small: MarginalFit, large: MarginalFit, seed: np.random.SeedSequence) -> float:
    data = small.simulate(np.random.default_rng(seed))
    return _statistic(*(fit.fitted_by.fit(fit.model, data) for fit in (small, large)))
