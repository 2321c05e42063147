"""What the tests that follow a fit share."""

from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_between
from fastslow.core.components import Test
from fastslow.core.fits import Fit, Status
from fastslow.marginal.integrated import Integrated
from fastslow.results.text import listing
from fastslow_plugins.split_models.wording import defined
from fastslow_plugins.time_models.responses import TimedResponses
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow.marginal.fitted import Fitted

BENJAMINI = (
    "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery rate: A practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society: Series B, "
    "57(1), 289-300."
)
NEWEY = (
    "Newey, W. K. (1985). Maximum likelihood specification testing and conditional moment tests. "
    "Econometrica, 53(5), 1047-1070."
)
SATTERTHWAITE = (
    "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance components. "
    "Biometrics Bulletin, 2(6), 110-114."
)


@attrs.frozen(kw_only=True)
class WholeTestTest(Test):
    """A test of a whole test's responses, whether they are split or keep their times.

    Attributes:
        alpha: The significance level.
    """

    accepts = (Responses, TimedResponses)

    alpha: float = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)


@attrs.frozen
class Judged:
    """The fits that can be judged, the lowest AIC first."""

    fits: Sequence[Fit]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, fits: Sequence[Fit], test: str) -> Judged:
        if others := [fit for fit in fits if not isinstance(fit, Integrated)]:
            raise FastSlowError(
                f"The {test} test needs a fitted population, which the {others[0].estimator} "
                'estimator does not give. Use estimator="marginal".',
                about="estimator",
            )
        failed = [fit.model.name for fit in fits if fit.status[0] == Status.NOT_CONVERGED]
        note = f"The fit of {listing(failed)} did not converge, so its misfit may be overstated."
        order = sorted(fits, key=lambda f: (f.model.name in failed, f.to_frame()["aic"].iloc[0]))
        return cls(order, (note,) if failed else ())

    def each(self) -> list[tuple[str, Fitted]]:
        return [(f.model.name, f.fitted()) for f in self.fits if isinstance(f, Integrated)]

    @property
    def best(self) -> str:
        return self.fits[0].model.name

    @property
    def subject(self) -> str:
        """The model that a conclusion is about."""
        return self.best + (", the best model by AIC," if len(self.fits) > 1 else "")

    @property
    def methods(self) -> str:
        models = listing((defined(fit.model) for fit in self.fits), len(self.fits))
        return f"We fitted {models} by marginal maximum likelihood."


def shared_text(fit: Fit, alpha: float) -> str:
    """A sentence with the shared parameters of a model that has covariates, or nothing."""
    if not (isinstance(fit, Integrated) and fit.model.columns):
        return ""
    each = "; ".join(
        f"{row['parameter']} was {row['estimate']:z.3g}, "
        f"{100 - 100 * alpha:g}% CI [{row['low']:z.3g}, {row['high']:z.3g}]"
        for row in fit.saved(alpha).shared().dropna().to_dict("records")
    )
    return each and f"In {fit.model.name}, {each}."


def false_discovery(p: Floats) -> Floats:
    """The adjusted p of Benjamini and Hochberg (1995). A NaN is no test."""
    ranks = pd.Series(p).rank(method="max").to_numpy()
    order = np.argsort(-p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum.accumulate((p * np.isfinite(p).sum() / ranks)[order])
    return np.minimum(adjusted, 1)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
