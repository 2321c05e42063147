"""A distribution-free test that the conditions are mixtures of two distributions."""

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats
from fastslow.base.errors import check_between
from fastslow.results.result import Evidence
from fastslow.results.text import p_text
from fastslow_plugins.mixtures.line_departure import measure_bend, variance_of_sum
from fastslow_plugins.mixtures.lines import average_points, fit_line, steadied
from fastslow_plugins.mixtures.summaries import Points, rank_points
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.times_test import TimesTest, too_few_conditions

METHODS = (
    "Mixtures of two distributions put the conditions' mean scores on a straight line. We tested "
    "this on two scores of each time's rank within its participant, by the signed area between "
    "the conditions summed over participants, and by the sum of the participants' own misfits, "
    "with the significance level split 9 to 1 between the two."
)


@attrs.frozen(kw_only=True)
class Collinearity(TimesTest):
    """A small p says that the conditions are not mixtures of the same two distributions."""

    name = "collinearity"
    title = "Collinearity test of a binary mixture"

    #: The weights' intervals have confidence 1 - alpha.
    alpha: float = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def rows(self, times: Times) -> pd.DataFrame:
        bend = measure_bend(rank_points(times))
        return pd.DataFrame({**bend.columns(), "p": bend.p()})

    def explain(self, times: Times) -> Evidence:
        table = self.rows(times)
        p = table["p"].iloc[0]
        finding = "are not" if p < self.alpha else "could be"
        return Evidence(
            title=self.title,
            conclusion=f"The conditions {finding} mixtures of two distributions ({p_text(p)}).",
            table=table,
            details={"Relative weights": relative_weights(times, rank_points(times), self.alpha)},
            notes=too_few_conditions(times),
            methods=METHODS,
        )


def relative_weights(times: Times, points: Points, alpha: float) -> pd.DataFrame:
    """Each condition's place from the fastest (0) to the slowest (1), with Fieller's interval.

    The components themselves are not identified without a family, so weights are only relative.
    """
    line = fit_line(average_points(points))
    points = steadied(points)
    fastest, slowest = line.positions[0].argmin(), line.positions[0].argmax()
    gauge, counts = line.gauge[0], points.counts[0]
    scores, variances = points.at[0] @ gauge, points.covariance[0] @ gauge @ gauge
    each = np.eye(len(times.conditions))
    rise, span = each - each[fastest], each[slowest] - each[fastest]
    used = (counts.T > 0) & (counts[:, [fastest, slowest]] > 0).all(axis=-1)

    def variance_at(weight: float) -> tuple[Floats, Floats]:
        contrast = rise - weight * span
        return variance_of_sum(contrast @ scores.T, contrast**2 @ variances.T, counts, used)

    # The interval holds the weights at which rise - weight * span does not differ from 0. That
    # contrast's variance is a quadratic in the weight, which three values pin down.
    (below, _), (middle, df), (above, _) = variance_at(-1), variance_at(0), variance_at(1)
    critical = scipy.special.stdtrit(df, alpha / 2) ** 2
    rises, spans = (used * (rise @ scores.T)).sum(axis=-1), used @ (scores @ span)
    a = spans**2 - critical * ((above + below) / 2 - middle)
    b = rises * spans + critical * (above - below) / 4
    c = rises**2 - critical * middle
    with np.errstate(all="ignore"):
        root = np.sqrt(np.maximum(b**2 - a * c, 0))
        weight = rises / spans
        low, high = np.where(a > 0, (b - root) / a, 0), np.where(a > 0, (b + root) / a, 1)
    weights = np.clip([weight, low, high], 0, 1)
    weights[:, fastest], weights[:, slowest] = 0, 1
    columns = dict(zip(("weight", "low", "high"), weights, strict=True))
    return pd.DataFrame({"condition": times.conditions, **columns})
