"""A whole-test comparison in words."""

from collections.abc import Iterator, Sequence

import attrs
import pandas as pd

from fastslow.core.model import Model
from fastslow.results.result import Evidence
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.split_models.structure import structure
from fastslow_plugins.split_models.wording import Names, bounded_text, chi2_text, interval_text
from fastslow_plugins.whole_tests.aspects import ABILITY, ITEMS, SHIFT, SPREAD
from fastslow_plugins.whole_tests.dependence.evidence import DependenceEvidence

FOLLOW_UP = (
    "Only if that test was significant did we ask in what the responses differ: in an effect that "
    "varies over items (by the same residuals), in spread, or in ability. These three tests were "
    "adjusted by the method of Holm (1979)."
)
HOLM = (
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6(2), 65-70."
)
OTHER_WAYS = {
    ITEMS: "differences between items",
    SPREAD: "another spread",
    ABILITY: "another ability",
}


@attrs.frozen(kw_only=True, eq=False)
class Findings:
    models: Sequence[Model]
    table: pd.DataFrame
    dependence: DependenceEvidence
    abilities: Evidence
    aspects: pd.DataFrame
    ratios: pd.DataFrame
    #: Those of fits that have converged, the best first.
    correlation: pd.DataFrame
    alpha: float

    def conclusion(self) -> str:
        """The answer with its size, in what they differ, and what that rests on."""
        dependence = self.dependence
        nature = self._nature() if dependence.differs else ""
        return " ".join(filter(None, [dependence.answer, nature, dependence.basis]))

    def _nature(self) -> str:
        rows = self.aspects.set_index("aspect")
        found = rows["found"]
        ways = []
        if found[ITEMS]:
            ways.append("the gap varies over items")
        if found[SPREAD]:
            ratio = self.abilities.table["spread_ratio"].iloc[0]
            ways.append(f"ability spreads {ratio:.2f} times as widely when fast as when slow")
        if found[ABILITY]:
            size = "".join(
                f" (correlation {bounded_text(r)})" for r in self.correlation["estimate"][:1]
            )
            ways.append(f"fast and slow answers do not measure quite the same ability{size}")
        absent = [
            words
            for aspect, words in OTHER_WAYS.items()
            if not found[aspect] and pd.notna(rows.loc[aspect, "p"])
        ]
        no_sign = f"no evidence of {listing(absent).replace(' and ', ' or ')}"
        if ways:
            text = f"{'Beyond that shift, ' if found[SHIFT] else ''}{listing(ways)}"
            text += f"; there is {no_sign}." if absent else "."
            return text[0].upper() + text[1:]
        if found[SHIFT] and absent:
            return f"Beyond that shift, there is {no_sign}."
        return "The data do not show in what " + ("else " if found[SHIFT] else "") + "they differ."

    def paragraph(self) -> str:
        names = Names(self.models)
        parts = [self.dependence.paragraph]
        if self.dependence.differs and not self.dependence.adaptive:
            parts += self._follow_up()
        if len(self.correlation):
            best = self.correlation.iloc[0]
            parts.append(
                f"In {names(best['model'])}, fast and slow ability correlated "
                f"{bounded_text(best['estimate'])}, "
                f"{interval_text(best['low'], best['high'], self.alpha, bounded=True)}."
            )
        return " ".join(filter(None, [*parts, *self._ranking(names), *self._ratios(names)]))

    def _follow_up(self) -> Iterator[str]:
        for statistic, df, p in self.dependence.same_effect.dropna().to_numpy():
            yield f"The test of one effect for all items gave {chi2_text(statistic, df, p)}."
        yield self.abilities.paragraph
        rows = self.aspects[self.aspects["aspect"] != SHIFT]
        if lost := listing(rows.loc[(rows["p"] < self.alpha) & ~rows["found"], "aspect"]):
            yield f"After Holm's adjustment, the difference in {lost} was not significant."

    def _ranking(self, names: Names) -> Iterator[str]:
        ranked = self.table.dropna(subset="rank")
        for _, rivals in ranked.groupby("likelihood", sort=False):
            by_aic, by_bic = (rivals.sort_values(c)["model"].iloc[0] for c in ("aic", "bic"))
            lead = f"{rivals['delta_aic'].nsmallest(2).iloc[-1]:.1f}"
            choice = "as did BIC" if by_aic == by_bic else f"and BIC preferred {by_bic}"
            yield f"Of {names(rivals['model'])}, AIC preferred {by_aic} (by {lead}), {choice}."
        failed = self.table["status"] == "not_converged"
        if failed.any():
            yield f"The fit of {names(self.table['model'][failed])} did not converge."

    def _ratios(self, names: Names) -> Iterator[str]:
        """Each model against the nearest that holds it, so that no step is counted twice."""
        tested = self.ratios.dropna(subset="p")
        steps = set(zip(tested["model"], tested["against"], strict=True))
        tests = [
            f"{names(row['model'])} against {names(row['against'])}, "
            + chi2_text(row["statistic"], row["df"], row["p"])
            for row in tested.to_dict("records")
            if not any(
                (row["model"], m) in steps and (m, row["against"]) in steps for m, _ in steps
            )
        ]
        if tests:
            yield f"The likelihood ratios of nested models were: {'; '.join(tests)}."
        if self._overstated(tested[tested["p"] < self.alpha]):
            yield (
                "These ratios also respond to a wrong item curve or population, and do not tell "
                "a shift from other differences, so the conclusion rests on the tests before them."
            )

    def _overstated(self, rejected: pd.DataFrame) -> bool:
        """Whether a ratio rejects for a way to differ that was not found."""
        found = self.aspects.set_index("aspect")["found"]
        forms = {m.name: structure(m) for m in self.models if isinstance(m, SpecModel)}
        for name, against in zip(rejected["model"], rejected["against"], strict=True):
            if name not in forms or against not in forms:
                continue
            small, large = forms[name], forms[against]
            by_item = large.splits_difficulty and not small.splits_difficulty
            if by_item and not found[ITEMS]:
                return True
            by_person = large.splits_ability and not small.splits_ability
            if by_person and not (found[SPREAD] or found[ABILITY]):
                return True
        return False
