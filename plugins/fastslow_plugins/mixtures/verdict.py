"""The verdict: mixture, near mixture, not mixture or inconclusive."""

from typing import Any

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import check_between
from fastslow.base.options import Label, Level, Several
from fastslow.results.text import listing
from fastslow_plugins.mixtures import methods, wording
from fastslow_plugins.mixtures.collinearity import relative_weights
from fastslow_plugins.mixtures.decision import VERDICTS, Decisions, decide, decide_two
from fastslow_plugins.mixtures.findings import Findings
from fastslow_plugins.mixtures.pure import pure_conditions, pure_option
from fastslow_plugins.mixtures.replication import ENOUGH
from fastslow_plugins.mixtures.shift_ratio import participant_table
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.times_test import TimesTest, too_few_conditions
from fastslow_plugins.mixtures.two_conditions import SAMPLE, SHAPE, PartialEffect
from fastslow_plugins.mixtures.verdict_result import VerdictEvidence


@attrs.frozen(kw_only=True)
class Verdict(TimesTest[VerdictEvidence]):
    """`p` is below `alpha` exactly when the verdict is "mixture" or "near mixture".

    Attributes:
        alpha: The significance level.
        pure: One or two conditions that use a single strategy. Of two conditions, the control.
    """

    name = "mixture-verdict"
    title = "Do the conditions mix two strategies?"

    alpha: Level = 0.05
    pure: Several[Label] | None = attrs.field(default=None, converter=pure_option)

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def rows(self, times: Times) -> pd.DataFrame:
        if len(times.conditions) > 2:
            return _table(decide(Findings(times), self.alpha))
        singles = (Findings(times.select(slice(at, at + 1))) for at in range(times.datasets))
        rows = [decide_two(one, self._effect(one), self.alpha) for one in singles]
        return _table({name: np.concat([row[name] for row in rows]) for name in rows[0]})

    def summarise(self, table: pd.DataFrame) -> str:
        shares = [f"{name} {(table['verdict'] == name).mean():.1%}" for name in VERDICTS]
        return f"Verdicts on {len(table):,} data sets: {listing(shares)}."

    def explain(self, times: Times) -> VerdictEvidence:
        findings = Findings(times)
        explain = self._explain_many if len(times.conditions) > 2 else self._explain_two
        fields = explain(findings)
        fields["notes"] += _notes_on_order(findings)
        return VerdictEvidence(
            title=self.title, quantiles=_average_quantiles(times), unit=times.unit, **fields
        )

    def _explain_many(self, findings: Findings) -> dict[str, Any]:
        times, decisions = findings.times, decide(findings, self.alpha)
        row = {"p_times": findings.mixture.p[0], **{k: v[0] for k, v in decisions.items()}}
        pure = pure_conditions(times, self.pure)
        ends = pure if len(pure) == 2 else []
        bends = {"shift": findings.shift, "mixture": findings.mixture}
        if findings.accuracy and not np.isnan(row["p_accuracy"]):
            bends["accuracy"] = findings.accuracy
        rule = methods.RULE.format(alpha=self.alpha)
        return {
            "conclusion": wording.conclusion(row, self.alpha),
            "paragraph": wording.paragraph(row, findings, self.alpha),
            "table": _table(decisions),
            "details": {
                "Weights" if ends else "Relative weights": relative_weights(
                    findings, self.alpha, ends
                ),
                "Participants": participant_table(times, findings.own_log_ratios),
            },
            "bends": {
                name: self._bends(b.areas[0], b.used[0], b.t[0], b.df[0], 1 + (name != "shift"))
                | {"allowance": float(b.allowance[0])}
                for name, b in bends.items()
            },
            "notes": too_few_conditions(times),
            "methods": f"{methods.COLLINEARITY} {methods.SHIFT} {methods.REPLICATION} {rule}",
            "references": (methods.YANTIS, methods.FIELLER),
        }

    def _explain_two(self, findings: Findings) -> dict[str, Any]:
        times, effect = findings.times, self._effect(findings)
        decisions = decide_two(findings, effect, self.alpha)
        row = {name: column[0] for name, column in decisions.items()}
        weights, bends, delay = np.zeros((2, 3)), {}, np.nan
        weights[effect.order[1]] = np.nan
        if row["n"]:
            weights[effect.order[1]], (delay, _, _) = effect.estimates(self.alpha)
            stretches = effect.stretches[0][0, effect.affected_end]
            bends = {"spread": self._bends(stretches, effect.used[0], *effect.levels_off, 1)}
        columns = dict(zip(("weight", "low", "high"), weights.T, strict=True))
        small = times.persons[~effect.used[0]]
        note = f"These participants have {SAMPLE} trials or fewer in a condition, too few to count"
        return {
            "conclusion": wording.conclusion_of_two(row, effect, self.alpha),
            "paragraph": wording.paragraph_of_two(row, findings, effect, self.alpha),
            "table": _table(decisions),
            "details": {
                "Weights": pd.DataFrame({"condition": times.conditions, **columns}),
                "Participants": participant_table(times, np.full(effect.used.shape, np.nan)),
            },
            "bends": bends,
            "delay": float(delay),
            "notes": (
                f"Condition {times.conditions[effect.order[0]]} is taken to be the control, with "
                "no affected trials, and the effect to be about equally large wherever it falls. "
                "Name the control with pure= (--pure).",
                *([f"{note}: {listing(small)}."] if len(small) else []),
            ),
            "methods": f"{methods.TWO_CONDITIONS.format(alpha=self.alpha)} {methods.REPLICATION}",
            "references": (methods.MILLER,),
        }

    def _effect(self, findings: Findings) -> PartialEffect:
        pure = pure_conditions(findings.times, self.pure)
        return PartialEffect(findings.times, findings.replication, pure[0] if pure else None)

    def _bends(
        self, values: Floats, used: Bools, t: float, df: float, sides: int
    ) -> dict[str, Any]:
        """The participants' values in standard errors of their mean, for the figure."""
        scale = t / values[used].mean() if values[used].sum() else 0
        margin = -scipy.special.stdtrit(df, self.alpha / sides)
        return {"participants": scale * values[used], "t": float(t), "margin": float(margin)}


def _table(decisions: Decisions) -> pd.DataFrame:
    columns = {name: column for name, column in decisions.items() if name != "reason"}
    return pd.DataFrame(columns, copy=False)


def _average_quantiles(times: Times) -> pd.DataFrame:
    """Over the participants who have every condition, if any do."""
    quantiles, present = np.nan_to_num(times.quantile(SHAPE)[0]), times.counts[0] > 0
    if present.all(axis=-1).any():
        present &= present.all(axis=-1, keepdims=True)
    average = (quantiles * present[..., None]).sum(axis=0).T / present.sum(axis=0)
    return pd.DataFrame(average, pd.Index(SHAPE, name="share"), times.conditions)


def _notes_on_order(findings: Findings) -> tuple[str, ...]:
    if len(findings.times.persons) >= ENOUGH:
        return ()
    if not findings.session.ordered.any():
        return (
            "The trials have no order, or are sorted by their time. With so few participants, "
            "they are then taken to be independent.",
        )
    if findings.session.in_blocks[0]:
        return (
            "The conditions came in blocks. With so few participants, differences between blocks "
            "can be allowed for only as far as drift within the blocks shows them.",
        )
    return ()
