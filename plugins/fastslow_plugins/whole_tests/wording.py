"""A whole-test comparison in words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
lazy from scipy.sparse import coo_array

from fastslow.core.fits import Fit
from fastslow.results.references import COOMANS
from fastslow.results.result import Result
from fastslow.results.text import listing, p_text
from fastslow_plugins.split_models.structure import Structure, structure
from fastslow_plugins.whole_tests.fit import WholeFit, linked_sets
from fastslow_plugins.whole_tests.responses import Responses

STRAM = (
    "Stram, D. O., & Lee, J. W. (1994). Variance components testing in the longitudinal mixed "
    "effects model. Biometrics, 50(4), 1171-1177."
)


@attrs.frozen(kw_only=True, eq=False)
class Findings:
    #: The fits that have converged, the best first.
    fits: Sequence[WholeFit]
    table: pd.DataFrame
    ratios: pd.DataFrame
    equal_abilities: Any
    correlation: pd.DataFrame
    alpha: float

    @property
    def structures(self) -> dict[str, Structure]:
        return {fit.model.name: structure(fit.model) for fit in self.fits}

    def conclusion(self) -> str:
        difficulty, ability = self._ratio("splits_difficulty"), self._ratio("splits_ability")
        rejected = any(map(self._rejects, (difficulty, ability, self.equal_abilities)))
        winner = self._single_process_winner(difficulty) if rejected else None
        sentences = [
            winner or self._verdict(difficulty, ability),
            *self._difficulties(difficulty),
            *self._abilities(None if ability == difficulty else ability),
            *self._ranking(),
            *(self._rivals(difficulty) if rejected and not winner else ()),
        ]
        return " ".join(sentences)

    def _single_process_winner(self, difficulty: Any) -> str | None:
        """The verdict if a model that the tests do not consider beats all with two processes."""
        if len({fit.likelihood for fit in self.fits}) != 1:
            return None
        best, *others = self.structures
        if self.structures[best].splits or not any(self.structures[name].splits for name in others):
            return None
        if difficulty is not None and difficulty.model == best:
            return None
        return (
            f"One process describes these data best: {best} has a lower AIC than any model with "
            "separate fast and slow parameters. The tests that follow assume other models, so "
            "their rejections need not mean two processes."
        )

    def _ratio(self, feature: str) -> Any:
        """The test of the best model without a feature against the nearest one that has it."""
        has = {name: getattr(own, feature) for name, own in self.structures.items()}
        aic = dict(zip(self.table["model"], self.table["aic"], strict=True))
        rows: list[Any] = [
            row
            for row in self.ratios.dropna(subset="p").itertuples()
            if has.get(str(row.against)) and has.get(str(row.model)) is False
        ]
        return min(rows, key=lambda row: (aic[row.model], row.df), default=None)

    def _rejects(self, row: Any) -> bool:
        return row is not None and bool(row.p < self.alpha)

    def _verdict(self, difficulty: Any, ability: Any) -> str:
        # The score test has the say on abilities, as it holds for any population.
        differ = []
        if self._rejects(difficulty) and not self._adds_both(difficulty):
            differ.append("item difficulties")
        if self._rejects(self.equal_abilities):
            differ.append("the ability measured")
        if differ:
            return f"Fast and slow responses differ in {' and in '.join(differ)}."
        # A test of many things at once needs AIC on its side too.
        if self._rejects(difficulty) and difficulty.statistic > 2 * difficulty.df:
            return "Fast and slow responses differ."
        if self._rejects(difficulty) or self._rejects(ability):
            return "The evidence that fast and slow responses differ is mixed."
        if difficulty is None and math.isnan(self.equal_abilities.p):
            return "These data and models cannot tell whether fast and slow responses differ."
        what = "abilities" if difficulty is None else "responses"
        return f"There is no evidence that fast and slow {what} differ."

    def _adds_both(self, row: Any) -> bool:
        small, large = self.structures[row.model], self.structures[row.against]
        return not small.splits and large.splits_ability and large.splits_difficulty

    def _ratio_text(self, row: Any) -> str:
        numbers = f"likelihood ratio {row.statistic:.2f} on {row.df} df, {p_text(row.p)}"
        return f"{row.model} against {row.against}: {numbers}"

    def _difficulties(self, row: Any) -> Iterator[str]:
        if row is None:
            return
        outcome = "is rejected" if self._rejects(row) else "is not rejected"
        what = "One process" if self._adds_both(row) else "One difficulty for each item"
        yield f"{what} {outcome} ({self._ratio_text(row)})."

    def _abilities(self, row: Any) -> Iterator[str]:
        test = self.equal_abilities
        if math.isnan(test.p):
            yield "The data are too few for the conditional test of one ability."
        else:
            outcome = "is rejected" if self._rejects(test) else "is not rejected"
            numbers = f"z = {test.z:.2f}, {p_text(test.p)}"
            yield f"One ability {outcome} (conditional score test: {numbers})."
        if self._rejects(row) and not self._rejects(test):
            yield (
                f"The marginal test does reject it ({self._ratio_text(row)}); that test also "
                "responds to abilities that differ in spread or in their link with speed, and it "
                "assumes a normal population."
            )
        known = self.correlation[self.correlation["model"].isin(list(self.structures))].dropna()
        if len(known):
            best = known.iloc[0]
            yield (
                f"Fast and slow ability correlate {best['estimate']:.2f} in {best['model']} "
                f"({100 - 100 * self.alpha:g}% interval {best['low']:.2f} to {best['high']:.2f})."
            )

    def _rivals(self, difficulty: Any) -> Iterator[str]:
        """Single processes that could have given the same rejections."""
        compared = {fit.likelihood for fit in self.fits if structure(fit.model).splits}
        untried = [
            fit.model.name
            for fit in self.fits
            if fit.likelihood not in compared and structure(fit.model).dependent
        ]
        if compared and untried:
            yield (
                f"A single process such as {listing(untried)} could give such rejections too, and "
                "only marginal fits can be compared with it."
            )
        allowed_for = any(own.has_discriminations for own in self.structures.values())
        if self._rejects(difficulty) and not allowed_for:
            yield (
                "Items that differ in discrimination can mimic a difference in difficulty; to rule "
                "that out, add marginal fits of cim-2pl and tree-2pl."
            )

    def _ranking(self) -> Iterator[str]:
        ranked = self.table.dropna(subset="rank")
        for _, rivals in ranked.groupby("likelihood", sort=False):
            by_aic, by_bic = (rivals.sort_values(c)["model"].iloc[0] for c in ("aic", "bic"))
            choice = f"AIC prefers {by_aic} and BIC {by_bic}"
            choice = f"AIC and BIC prefer {by_aic}" if by_aic == by_bic else choice
            yield f"Of {listing(rivals['model'])}, {choice}."
        failed = self.table["status"] == "not_converged"
        if failed.any():
            yield f"This leaves out {listing(self.table['model'][failed])}, which did not converge."
        elif ranked.empty and len(self.table) > 1:
            yield "The models' likelihoods are of different things, so they are not ranked."


def notes(responses: Responses, fits: Sequence[Fit], differences: pd.DataFrame) -> Iterator[str]:
    likelihoods: dict[str, list[str]] = {}
    remarks: dict[str, list[str]] = {}
    whole = [fit for fit in fits if isinstance(fit, WholeFit)]
    for fit in fits:
        likelihoods.setdefault(fit.likelihood, []).append(fit.model.name)
    for fit in whole:
        for remark in fit.all_notes():
            remarks.setdefault(remark, []).append(fit.model.name)
    if len(likelihoods) > 1:
        kinds = "; ".join(f"{listing(names)}, of {what}" for what, names in likelihoods.items())
        yield (
            "Models are ranked and tested only against those with a likelihood of the same thing: "
            f"{kinds}. The marginal estimator makes them all comparable."
        )
    for remark, names in remarks.items():
        yield f"In {listing(names)}: {remark[0].lower()}{remark[1:]}"
    if len(differences) and differences["centred"].any():
        centred = differences.loc[differences["centred"], "model"].unique()
        yield (
            f"In {listing(centred)} the likelihood cannot place the fast against the slow scale, "
            "so the items' differences are relative to their mean."
        )
    yield from _unconnected(responses)


def _unconnected(responses: Responses) -> Iterator[str]:

    # Each response is linked to any one response of the same person.
    count = len(responses.items)
    anchor = np.zeros(len(responses.persons), dtype=np.int64)
    anchor[responses.person] = responses.item
    pairs = np.flatnonzero(np.bincount(anchor[responses.person] * count + responses.item))
    sets = linked_sets(coo_array((np.ones(len(pairs)), np.divmod(pairs, count)), (count, count)))
    if sets.max() > 0:
        members = [f"({listing(responses.items[sets == k], 5)})" for k in range(sets.max() + 1)]
        yield (
            f"No person connects these sets of items: {listing(members, 5)}. Only a marginal fit "
            "puts them on one scale, by taking their persons to come from one population."
        )


def methods(responses: Responses, plain: Result, ratios: pd.DataFrame) -> tuple[str, list[str]]:
    """A methods paragraph, and the works that it cites."""
    references = [COOMANS, *plain.references]
    sentences = [
        f"The {len(responses.item):,} responses of {len(responses.persons):,} persons to "
        f"{len(responses.items):,} items were classed as fast or slow and as right or wrong "
        "(Coomans et al., 2016).",
        plain.methods,
    ]
    if len(ratios):
        sentences.append("Nested models were compared by likelihood ratios.")
    if (ratios["p_method"] == "chi-bar-squared").any():
        references.append(STRAM)
        sentences.append(
            "Where the smaller model lies on the boundary of the larger, the ratio was referred to "
            "an even mixture of chi-squared on df - 1 and on df (Stram & Lee, 1994)."
        )
    if (ratios["p_method"] == "bootstrap").any():
        sentences.append(
            "Where parameters vanish under the smaller model, a parametric bootstrap gave p."
        )
    return " ".join(sentences), references
