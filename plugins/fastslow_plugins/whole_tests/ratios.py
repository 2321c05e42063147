"""Likelihood ratios between nested fits to a whole test."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.errors import check_between, check_count
from fastslow.base.parallel import parallel_map
from fastslow.core.components import Test
from fastslow.core.fits import Fit, Status
from fastslow.data.batch import Data
from fastslow.marginal.integrated import Integrated
from fastslow.results.references import WILKS
from fastslow.results.result import Evidence
from fastslow_plugins.split_models.nested import TITLE, ratio_evidence
from fastslow_plugins.whole_tests.fit import WholeFit
from fastslow_plugins.whole_tests.general.nesting import extends
from fastslow_plugins.whole_tests.nesting import is_regular, nesting
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.thin_items import too_thin

COLUMNS = {
    "model": str,
    "against": str,
    "statistic": float,
    "df": int,
    "p": float,
    "p_method": str,
}
REPLICATES = 199
THIN = "items too thin"
STRAM = (
    "Stram, D. O., & Lee, J. W. (1994). Variance components testing in the longitudinal mixed "
    "effects model. Biometrics, 50(4), 1171-1177."
)
WILLIAMS = (
    "Williams, D. A. (1976). Improved likelihood ratio tests for complete contingency tables. "
    "Biometrika, 63(1), 33-37."
)
#: For each `p_method`, a sentence of the methods and the work that it cites.
METHODS = {
    "chi-squared": ("Likelihood ratios were referred to chi-squared (Wilks, 1938).", WILKS),
    "chi-bar-squared": (
        "Where the smaller model lies on the boundary of the larger, the ratio was referred to an "
        "even mixture of chi-squared on df - 1 and on df (Stram & Lee, 1994).",
        STRAM,
    ),
    "bootstrap": (
        "Where parameters vanish under the smaller model, a parametric bootstrap gave p.",
        "",
    ),
    THIN: (
        "No p is given where the items have too few responses for chi-squared, as judged from the "
        "correction of Williams (1976).",
        WILLIAMS,
    ),
}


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
        table = likelihood_ratios(fits, self.seed)
        evidence = ratio_evidence(table, data.datasets, self.alpha)
        used = [words for method, words in METHODS.items() if method in set(table["p_method"])]
        if len(table) and (table["p_method"] == THIN).all():
            conclusion = "The items have too few responses each for a likelihood ratio to have a p."
            evidence = attrs.evolve(evidence, conclusion=conclusion)
        return attrs.evolve(
            evidence,
            methods=" ".join([evidence.methods, *(sentence for sentence, _ in used)]),
            references=tuple(work for _, work in used if work),
        )


def likelihood_ratios(fits: Sequence[Fit], seed: int | None = 0) -> pd.DataFrame:
    """A row for each model and each larger one that holds it and has the same likelihood."""
    rows = []
    for small, large in itertools.permutations([f for f in fits if isinstance(f, WholeFit)], 2):
        if small.likelihood != large.likelihood or small.parameters[0] >= large.parameters[0]:
            continue
        plain = small.model.spec.plain and large.model.spec.plain
        nested = nesting(small.model, large.model) if plain else None
        if not (nested or (not plain and extends(small.model.spec, large.model.spec))):
            continue
        statistic, df = _statistic(small, large), max(large.informed - small.informed, 0)
        added = len(large.model.spec.person) - len(small.model.spec.person)
        if Status.NOT_CONVERGED in (small.status[0], large.status[0]):
            p, method = np.nan, "not converged"
        elif not df:
            p, method = np.nan, "untestable"
        elif too_thin(large.data, len(large.model.spec.item) - len(small.model.spec.item)):
            p, method = np.nan, THIN
        elif not (nested and isinstance(small, Integrated) and isinstance(large, Integrated)):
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


def _bootstrap(small: WholeFit, large: WholeFit, seed: int | None) -> float:
    """For parameters that vanish under the smaller model, where no chi-squared applies."""
    replicate = functools.partial(_replicate, small, large)
    seeds = np.random.SeedSequence(seed).spawn(REPLICATES)
    statistics = np.array(parallel_map(replicate, seeds, "Bootstrap"))
    return float(1 + (statistics >= _statistic(small, large) - 1e-3).sum()) / (1 + REPLICATES)


def _replicate(small: Any, large: Any, seed: np.random.SeedSequence) -> float:
    data = small.simulate(np.random.default_rng(seed))
    return _statistic(*(fit.fitted_by.fit(fit.model, data) for fit in (small, large)))
