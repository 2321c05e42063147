"""A distribution-free test that the conditions are mixtures of two distributions."""

from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import check_between
from fastslow.base.options import Level
from fastslow.results.result import Evidence
from fastslow.results.text import p_text
from fastslow_plugins.mixtures.findings import Findings
from fastslow_plugins.mixtures.lines import steadied
from fastslow_plugins.mixtures.methods import COLLINEARITY, FIELLER, REPLICATION, YANTIS
from fastslow_plugins.mixtures.replication import fieller
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.times_test import TimesTest, require_three, too_few_conditions


@attrs.frozen(kw_only=True)
class Collinearity(TimesTest[Evidence]):
    """A small p says that the conditions are not mixtures of the same two distributions.

    Attributes:
        alpha: The significance level.
    """

    name = "collinearity"
    title = "Collinearity test of a binary mixture"

    alpha: Level = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def rows(self, times: Times) -> pd.DataFrame:
        return self._table(Findings(times))

    def explain(self, times: Times) -> Evidence:
        findings = Findings(times)
        table = self._table(findings)
        p = table["p"].iloc[0]
        finding = "are not" if p < self.alpha else "could be"
        return Evidence(
            title=self.title,
            conclusion=f"The conditions {finding} mixtures of two distributions ({p_text(p)}).",
            table=table,
            details={"Relative weights": relative_weights(findings, self.alpha)},
            notes=too_few_conditions(times),
            methods=f"{COLLINEARITY} {REPLICATION}",
            references=(YANTIS, FIELLER),
        )

    def _table(self, findings: Findings) -> pd.DataFrame:
        require_three(findings.times, self.name)
        parts = {"p_times": findings.mixture.p, "p_accuracy": findings.p_accuracy}
        return pd.DataFrame({**findings.mixture.columns(), **parts, "p": findings.p_mixture})


def relative_weights(findings: Findings, alpha: float, ends: Sequence[int] = ()) -> pd.DataFrame:
    """Each condition's place from the faster end (0) to the slower (1), with Fieller's interval.

    The ends are the outer conditions, unless two are given. The components themselves are not
    identified without a family, so weights are absolute only if both ends are pure.
    """
    points, line, conditions = steadied(findings.ranks), findings.line, findings.times.conditions
    ordered = sorted(ends or range(len(conditions)), key=lambda at: line.positions[0, at])
    fastest, slowest = ordered[0], ordered[-1]
    gauge, present = line.gauge[0], points.counts[0].T > 0
    scores, variances = (points.at[0] @ gauge).T, (points.covariance[0] @ gauge @ gauge).T
    each = np.eye(len(conditions))
    rise, span = each - each[fastest], each[slowest] - each[fastest]
    used = present & present[fastest] & present[slowest]

    def variance_at(weight: float) -> tuple[Floats, Floats]:
        contrast = (rise - weight * span)[None]
        return findings.replication.variance(contrast @ scores, contrast**2 @ variances, used)

    rises, spans = np.vecdot(used, rise @ scores)[None], (used @ (span @ scores))[None]
    spans = np.where(spans != 0, spans, np.nan)
    weights = np.concat([np.clip(rises / spans, 0, 1), *fieller(rises, spans, variance_at, alpha)])
    weights[:, fastest], weights[:, slowest] = 0, 1
    columns = dict(zip(("weight", "low", "high"), weights, strict=True))
    return pd.DataFrame({"condition": conditions, **columns}, copy=False)
