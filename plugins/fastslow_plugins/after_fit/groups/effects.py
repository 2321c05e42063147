"""The `groups` test: is the fast-slow effect the same in every group?"""

import functools
import itertools
import math
from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure
lazy from scipy import special

from fastslow.base.arrays import Floats
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.result import Drawer, Evidence
from fastslow.results.text import listing, p_text
from fastslow_plugins.after_fit.common import WholeTestTest
from fastslow_plugins.after_fit.groups.data import split_with_groups
from fastslow_plugins.split_models.wording import interval_text
from fastslow_plugins.whole_tests.dependence.measure import Measure, measure

MOST_NAMED = 8
METHODS = (
    "Fast minus slow accuracy given the person was estimated within each group, without a model "
    "of the items or the population, and the groups' effects were compared by the test of Welch "
    "(1951)."
)
BY_ABILITY = (
    "Within the groups, the fast-slow effect varies with ability. Groups that differ in ability "
    "can then differ in the effect for that reason alone."
)
WELCH = (
    "Welch, B. L. (1951). On the comparison of several mean values: An alternative approach. "
    "Biometrika, 38(3/4), 330-336."
)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class GroupEvidence(Evidence):
    """`table` has one row: the F test that the effects are equal.

    Attributes:
        groups: A row a group: fast minus slow accuracy in logits, with its interval.
        clause: The answer, as part of a sentence.
    """

    identifier = "fastslow:GroupEvidence"

    groups: pd.DataFrame
    clause: str

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            "Fast minus slow accuracy, by group (logits)": self.groups,
            "Is the effect the same in all groups?": self.table.dropna(),
        }

    def figures(self) -> dict[str, Drawer]:
        known = self.groups.dropna()
        return {"groups": functools.partial(_draw, known)} if len(known) else {}


@attrs.frozen(kw_only=True)
class GroupEffects(WholeTestTest):
    name = "groups"
    title = "The fast-slow effect in each group"
    needs_groups = True

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> GroupEvidence:
        responses, preparation = split_with_groups(data, self.name)
        labels, group = responses.background.groups, responses.background.group
        found = [measure(responses, group == k) for k in range(len(labels))]
        groups = pd.DataFrame(
            [(one.effect, one.se, *one.interval(self.alpha)) for one in found],
            columns=["effect", "se", "low", "high"],
        )
        groups.insert(0, "n", np.bincount(group))
        groups.insert(0, "group", labels)
        usable = (np.isfinite(groups["effect"]) & (groups["se"] > 0)).to_numpy()
        known, found = groups[usable], list(itertools.compress(found, usable))
        # How far the design may have moved an effect counts as two standard errors.
        errors = np.array([math.hypot(one.se, one.margin / 2) for one in found])
        freedom = np.array([one.informative - 1.0 for one in found])
        test = welch(known["effect"].to_numpy(), errors, freedom)
        confounded = test[-1] < self.alpha and _p_by_ability(found) < self.alpha
        clause = self._clause(known, test[-1], confounded)
        too_few = f"The responses of {listing(labels[~usable], 5)} are too few to give an effect."
        notes = [too_few] * (not usable.all()) + [BY_ABILITY] * confounded
        return GroupEvidence(
            title=self.title,
            conclusion=f"{clause[0].upper()}{clause[1:]}.",
            paragraph=self._paragraph(known, *test),
            table=pd.DataFrame([test], columns=["statistic", "df", "df_error", "p"]),
            groups=groups,
            clause=clause,
            notes=tuple(notes),
            methods=preparation + METHODS,
            references=(WELCH,),
            ledger=data.ledger,
        )

    def _clause(self, known: pd.DataFrame, p: float, confounded: bool) -> str:
        if math.isnan(p):
            return "the groups are too small for their fast-slow effects to be compared"
        ends = known.sort_values("effect").iloc[[0, -1]]
        low, high = (f"{e:z.2f} in {g}" for e, g in zip(ends["effect"], ends["group"], strict=True))
        sizes = f"{low} and {high}" if len(known) == 2 else f"from {low} to {high}"
        if p < self.alpha:
            also = ", as it does with ability within them" * confounded
            return f"the fast-slow effect differs between the groups (in logits, {sizes}){also}"
        return f"there is no evidence that the groups' effects differ (in logits, {sizes})"

    def _paragraph(self, known: pd.DataFrame, f: float, df: float, error: float, p: float) -> str:
        if math.isnan(p):
            return ""
        each = "; ".join(
            f"{row['effect']:z.2f} in {row['group']} (n = {row['n']:,}), "
            + interval_text(row["low"], row["high"], self.alpha)
            for row in known.to_dict("records")
        )
        sizes = f"Fast minus slow accuracy in logits was {each}. " * (len(known) <= MOST_NAMED)
        verb = "differed" if p < self.alpha else "did not differ significantly"
        return f"{sizes}The groups' effects {verb}, F({df:g}, {error:.1f}) = {f:.2f}, {p_text(p)}."


def _p_by_ability(found: Sequence[Measure]) -> float:
    """That of no change in the effect with ability in any group, from their summed chi-squared."""
    parts = [one.parts["by ability"].statistic for one in found if "by ability" in one.parts]
    return float(special.chdtrc(max(np.isfinite(parts).sum(), 1), np.nansum(parts)))


def welch(effects: Floats, errors: Floats, freedom: Floats) -> tuple[float, float, float, float]:
    """F, its two degrees of freedom and p, where each error has its own degrees of freedom."""
    if (count := len(effects)) < 2:
        return math.nan, math.nan, math.nan, math.nan
    weights = errors**-2.0
    shares = weights / weights.sum()
    doubt = float(((1 - shares) ** 2 / freedom).sum())
    between = float(weights @ (effects - shares @ effects) ** 2) / (count - 1)
    statistic = between / (1 + 2 * (count - 2) * doubt / (count**2 - 1))
    error = (count**2 - 1) / (3 * doubt)
    return (
        statistic,
        count - 1,
        error,
        max(float(special.fdtrc(count - 1, error, statistic)), 1e-300),
    )


def _draw(groups: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("Each group's fast minus slow accuracy, given the person, with its interval.")
    figure.set_size_inches(6, 1.4 + 0.2 * len(groups))
    axes, places = figure.subplots(), np.arange(len(groups))
    axes.axvline(0, color="0.6", linewidth=0.8)
    axes.hlines(places, groups["low"], groups["high"])
    axes.scatter(groups["effect"], places, s=18)
    axes.set_yticks(places, [str(label)[:30] for label in groups["group"]])
    # One wild interval must not flatten the rest.
    reach = 1.5 * (groups["high"] - groups["effect"]).median()
    ends = min(groups["effect"].min(), 0) - reach, max(groups["effect"].max(), 0) + reach
    axes.set(xlabel="Fast minus slow accuracy (logits)", xlim=ends, ylim=(len(groups) - 0.4, -0.6))
