"""What the results on pairs mean, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from fastslow.core.model import Model
from fastslow.data.ledger import Ledger
from fastslow.results.text import listing
from fastslow_plugins.split_models.wording import (
    Names,
    chi2_text,
    defined,
    level_text,
    split_methods,
)

UNTESTED = {
    "untestable": "Empty cells left nothing to test for {}.",
    "saturated": "Any table is fitted exactly by {}.",
    "not_converged": "The fit did not converge for {}.",
}
WHAT_PAIRS_MISS = (
    "a model can also fail because items differ in discrimination, which the whole-test "
    "comparison allows for"
)


def table_conclusion(
    rows: pd.DataFrame, models: Sequence[Model], persons: int, alpha: float
) -> str:
    """Which models fail and fit, by how much the best leads, and what that rests on."""
    names = Names(models)
    rejected, kept = (rows.loc[own, "model"] for own in (rows["p"] < alpha, rows["p"] >= alpha))
    if rejected.empty and kept.empty:
        return f"This table cannot test {names(rows['model'])}."
    sentences = [_fail_and_fit(names, list(rejected), list(kept), "on this table")]
    ranked = rows.dropna(subset="rank").sort_values("rank")
    best, others = (ranked[own] for own in (ranked["rank"] == 1, ranked["rank"] > 1))
    if len(others):
        sentences.append(
            f"The lowest AIC is that of {names(best['model'])}, "
            f"{others['delta_aic'].iloc[0]:.1f} below that of {names(others['model'].iloc[0])}."
        )
    basis = f"This rests on {persons:,} persons, at the {level_text(alpha)} level"
    sentences.append(f"{basis}; {WHAT_PAIRS_MISS}." if len(rejected) else f"{basis}.")
    return " ".join(sentences)


def table_paragraph(
    rows: pd.DataFrame, ratios: pd.DataFrame, models: Sequence[Model], persons: int, alpha: float
) -> str:
    names, sentences = Names(models), []
    for verb, own in (("rejected", rows["p"] < alpha), ("did not reject", rows["p"] >= alpha)):
        tests = [
            f"{names(row['model'])}, {chi2_text(row['chi2'], row['df'], row['p'], persons)}"
            + ("" if row["p_method"] == "asymptotic" else f" ({row['p_method']} p)")
            for row in rows[own].to_dict("records")
        ]
        if tests:
            sentences.append(f"Pearson's test {verb} {'; '.join(tests)}.")
    for status, sentence in UNTESTED.items():
        if len(untested := rows.loc[rows["status"] == status, "model"]):
            sentences.append(sentence.format(names(untested)))
    tests = [
        f"{names(row['model'])} against {names(row['against'])}, "
        + chi2_text(row["statistic"], row["df"], row["p"])
        for row in ratios.dropna(subset="p").to_dict("records")
    ]
    if tests:
        sentences.append(f"The likelihood ratios of nested models were: {'; '.join(tests)}.")
    return " ".join(sentences)


def survey_conclusion(
    summary: pd.DataFrame, models: Sequence[Model], alpha: float, fdr: float
) -> str:
    names, tested = Names(models), summary[summary["tested"] > 0]
    if tested.empty:
        return f"No pair can test {names(summary['model'])}."
    # Some pairs reject any model. However they depend on each other, a true model reaches a rate
    # of alpha / fdr with a chance of at most fdr (Markov's inequality).
    failing = (tested["fdr_rejected"] > 0) | (tested["rate"] >= alpha / fdr)
    rejected, kept = (list(tested.loc[own, "model"]) for own in (failing, ~failing))
    rates = (f"{row['model']} on {_percent(row['rate'])}" for row in tested.to_dict("records"))
    basis = (
        f"This rests on {summary['pairs'].iloc[0]:,} item pairs, at a false-discovery rate of "
        f"{level_text(fdr)}"
    )
    return (
        f"{_fail_and_fit(names, rejected, kept, 'on these pairs')} At {level_text(alpha)} a pair, "
        f"the test rejects {listing(rates)} of the pairs that can be tested. "
        + (f"{basis}; {WHAT_PAIRS_MISS}." if rejected else f"{basis}.")
    )


def survey_paragraph(
    summary: pd.DataFrame, models: Sequence[Model], alpha: float, fdr: float
) -> str:
    names, tested = Names(models), summary[summary["tested"] > 0].to_dict("records")
    sentences = []
    if tested:
        rates = (
            f"{names(row['model'])} on {row['rejected']:,} of {row['tested']:,} testable pairs "
            f"({_percent(row['rate'])})"
            for row in tested
        )
        remaining = (f"{row['fdr_rejected']:,} for {row['model']}" for row in tested)
        sentences += [
            f"At p < {level_text(alpha)}, Pearson's test rejected {listing(rates, len(tested))}.",
            f"At a false-discovery rate of {level_text(fdr)}, the numbers of pairs rejected were "
            f"{listing(remaining, len(tested))}.",
        ]
    if len(untested := summary.loc[summary["tested"] == 0, "model"]):
        sentences.append(f"No pair could test {names(untested)}.")
    return " ".join(sentences)


def _fail_and_fit(names: Names, rejected: list[str], kept: list[str], where: str) -> str:
    def clause(models: list[str], verb: str) -> str:
        return f"{names(models)} {verb}{'s' * (len(models) == 1)}"

    opening = where[0].upper() + where[1:]
    if not kept:
        return f"{opening}, every model that can be tested fails: {names(rejected)}."
    if not rejected:
        return f"{opening}, no model fails: {clause(kept, 'fit')}."
    return f"{opening}, {clause(rejected, 'fail')}, while {clause(kept, 'fit')}."


def _percent(rate: float) -> str:
    return f"{rate:.1%}" if rate == 0 or rate >= 0.0005 else "under 0.1%"


def boundary_notes(rows: pd.DataFrame) -> list[str]:
    names = listing(rows.loc[rows["status"] == "boundary", "model"])
    note = f"Some expected counts are 0 under {names}; the df count only the other cells."
    return [note] if names else []


def methods(models: Sequence[Model], options: Mapping[str, Any], ledger: Ledger | None) -> str:
    sampled = f"Monte Carlo sampling (our own method; seed {options['seed']})"
    p_values = {
        "asymptotic": "the chi-squared distribution",
        "exact": f"its exact conditional distribution, by summation or {sampled}",
        "auto": "the chi-squared distribution where every cell that could vary expected at least 5 "
        f"persons, and otherwise to its exact conditional distribution, by summation or {sampled}",
    }
    sentences = [
        "Each response was classed as fast or slow and as right or wrong, and persons were counted "
        "in the 4 x 4 table of their responses to two items (Coomans et al., 2016).",
        split_methods(ledger) if ledger else "",
        f"We fitted {listing(map(defined, models), len(models))} by the {options['estimator']} "
        "estimator. Where empty cells put the estimate on the boundary, degrees of freedom were "
        "counted on the cells with positive expected counts. The statistic of Pearson (1900) was "
        f"referred to {p_values[options['p']]}, at the {level_text(options['alpha'])} level.",
    ]
    return " ".join(filter(None, sentences))


def survey_notes(rule: str | None, can_sweep: bool) -> Iterator[str]:
    if rule:
        yield (
            "By the paper's rule, a pair is excluded for a model if more than 3 expected counts "
            "are 5 or less, or any is 1 or less."
        )
    if can_sweep:
        yield "To see how the rates move with the split, add sweep=True (--sweep)."


def survey_methods(
    models: Sequence[Model], options: Mapping[str, Any], ledger: Ledger | None
) -> str:
    by_rule = options["rule"] and options["p"] == "auto"
    return (
        f"{methods(models, {**options, 'p': 'asymptotic'} if by_rule else options, ledger)} This "
        "was done for every pair of items, counting a person once a pair"
        + (
            ", and keeping the pairs that met the paper's rule on expected counts"
            if options["rule"]
            else ""
        )
        + ". Pairs share persons, so the false discovery rate was held at "
        f"{level_text(options['fdr'])} by the method of Benjamini and Yekutieli (2001)."
    )
