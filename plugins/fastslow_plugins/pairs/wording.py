"""What the results on pairs mean, in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from fastslow.core.model import Model
from fastslow.results.text import listing, p_text

WHAT_PAIRS_MISS = (
    "Items that merely differ in discrimination can also reject a one-process model, and a pair "
    "says little about whether fast and slow abilities differ. A whole-test comparison settles "
    "both."
)


def titles(models: Sequence[Model]) -> str:
    kinds = {1: " (one process)", 2: " (two processes)"}
    return " ".join(
        f"{model.name}{kinds.get(model.processes or 0, '')}: {model.title.rstrip('.')}."
        for model in models
        if model.title
    )


def table_conclusion(rows: pd.DataFrame, models: Sequence[Model], alpha: float) -> str:
    rejected, kept = rows[rows["p"] < alpha], rows[rows["p"] >= alpha]
    sentences = [
        _reading(models, set(rejected["model"]), set(kept["model"]), "this table", "this table")
    ]
    for label, part in ((f"Rejected at {alpha:g}", rejected), ("Not rejected", kept)):
        if len(part):
            tests = (
                f"{name} ({p_text(p)})" for name, p in zip(part["model"], part["p"], strict=True)
            )
            sentences.append(f"{label}: {listing(tests)}.")
    for status, why in (
        ("untestable", "Empty cells leave nothing to test for"),
        ("saturated", "Saturated, so that it fits any table"),
        ("not_converged", "The fit did not converge for"),
    ):
        if names := listing(rows.loc[rows["status"] == status, "model"]):
            sentences.append(f"{why}: {names}.")
    if len(best := rows.loc[rows["rank"].eq(1).fillna(False), "model"]):
        sentences.append(f"Lowest AIC: {listing(best)}.")
    return " ".join(filter(None, sentences))


def survey_conclusion(
    summary: pd.DataFrame, models: Sequence[Model], alpha: float, fdr: float
) -> str:
    tested = summary[summary["tested"] > 0]
    misfits = tested["fdr_rejected"] > 0
    # Some pairs reject any model. However they depend on each other, a true model reaches a rate
    # of alpha / fdr with a chance of at most fdr (Markov's inequality).
    failing = misfits | (tested["rate"] >= alpha / fdr)
    rejected, kept = set(tested.loc[failing, "model"]), set(tested.loc[~failing, "model"])
    rates = (
        f"{row['model']} on {row['rejected']:,} of {row['tested']:,} ({row['rate']:.0%})"
        for _, row in tested.iterrows()
    )
    sentences = [_reading(models, rejected, kept, "these pairs", "some pairs")]
    if len(tested):
        remaining = listing(tested.loc[misfits, "model"])
        finding = f"some pairs reject {remaining}" if remaining else "no pair rejects a model"
        sentences.append(f"At a false-discovery rate of {fdr:g}, {finding}.")
        sentences.append(f"At {alpha:g} a pair, the testable pairs reject {listing(rates)}.")
    if untested := listing(summary.loc[summary["tested"] == 0, "model"]):
        sentences.append(f"No pair can test {untested}.")
    return " ".join(filter(None, sentences))


def _reading(
    models: Sequence[Model], rejected: set[str], kept: set[str], data: str, where: str
) -> str:
    one, two = ({model.name for model in models if model.processes == n} for n in (1, 2))
    if one & kept:
        return f"One process is not ruled out by {data}."
    if one and one <= rejected and two & kept:
        fitting = listing(sorted(two & kept))
        return f"The one-process models fail on {where}, but two processes ({fitting}) fit."
    if rejected and not kept:
        return f"Every model that can be tested fails on {where}."
    return ""


def boundary_notes(rows: pd.DataFrame) -> list[str]:
    names = listing(rows.loc[rows["status"] == "boundary", "model"])
    note = f"Some expected counts are 0 under {names}; the df count only the other cells."
    return [note] if names else []


def methods(models: Sequence[Model], options: Mapping[str, Any]) -> str:
    sampled = f"Monte Carlo sampling (seed {options['seed']})"
    p_values = {
        "asymptotic": "the chi-squared distribution",
        "exact": f"its exact conditional distribution, by summation or {sampled}",
        "auto": "the chi-squared distribution where every cell that could vary expected at least 5 "
        f"persons, and otherwise to its exact conditional distribution, by summation or {sampled}",
    }
    return (
        "Each response was classed as fast or slow and as right or wrong, and persons were counted "
        "in the 4 x 4 table of their responses to two items (Coomans et al., 2016). The models "
        f"{listing(model.name for model in models)} were fitted by the {options['estimator']} "
        "estimator. Where empty cells put the estimate on the boundary, degrees of freedom were "
        "counted on the cells with positive expected counts. Pearson's statistic was referred to "
        f"{p_values[options['p']]}, at the {options['alpha']:g} level."
    )


def survey_notes(models: Sequence[Model], rule: str | None, can_sweep: bool) -> tuple[str, ...]:
    notes = [titles(models), WHAT_PAIRS_MISS]
    if rule:
        notes.append(
            "By the paper's rule, a pair is excluded for a model if more than 3 expected counts "
            "are 5 or less, or any is 1 or less."
        )
    if can_sweep:
        notes.append("To see how the rates move with the split, add sweep=True (--sweep).")
    return tuple(notes)


def survey_methods(models: Sequence[Model], options: Mapping[str, Any]) -> str:
    by_rule = options["rule"] and options["p"] == "auto"
    return (
        f"{methods(models, {**options, 'p': 'asymptotic'} if by_rule else options)} This was done "
        "for every pair of items, counting a person once a pair"
        + (
            ", and keeping the pairs that met the paper's rule on expected counts"
            if options["rule"]
            else ""
        )
        + ". Pairs share persons, so the false discovery rate was held at "
        f"{options['fdr']:g} by the method of Benjamini and Yekutieli (2001)."
    )
