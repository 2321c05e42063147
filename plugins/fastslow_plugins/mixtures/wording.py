"""A verdict in words: its conclusion, and its paragraph for a paper."""

import math
from collections.abc import Mapping
from typing import Any

from fastslow.results.text import p_text
from fastslow_plugins.mixtures.findings import Findings
from fastslow_plugins.mixtures.line_departure import Bend
from fastslow_plugins.mixtures.replication import two_sided
from fastslow_plugins.mixtures.two_conditions import SAMPLE, UNAFFECTED, PartialEffect

type Row = Mapping[str, Any]

TOO_COARSE = "the times are rounded too coarsely to test a shift"
ANSWERS = {
    "mixture": "Mixture: the conditions mix the same two distributions in different proportions",
    "near": "Near mixture: the conditions are close to mixtures of the same two distributions",
    "misfit": "Not mixture: the conditions are not mixtures of the same two distributions",
    "too few": "Inconclusive: no participant has three conditions",
    "alike": "Inconclusive: the conditions do not clearly differ",
    "practice": (
        "Inconclusive: times change within the blocks, which came in a fixed order, so practice "
        "or fatigue cannot be told from the conditions"
    ),
    "coarse": f"Inconclusive: a mixture is possible, but {TOO_COARSE}",
    "shift": "Inconclusive: a mixture is possible, but a gradual shift is not ruled out",
    "two levels": "Inconclusive: no condition lies clearly between the others",
    "two effects": (
        "Inconclusive: the times fit a mixture, but error rates change in one step, as if two "
        "separate things changed between the conditions"
    ),
    "some trials": "Mixture: the effect falls on only some of the trials",
    "every trial": f"Not mixture: the effect falls on over {1 - UNAFFECTED:.0%} of the trials",
    "spread": (
        "Inconclusive: a change of location and spread on every trial does at least as well as "
        "an effect on only some"
    ),
    "edge": "Inconclusive: the effect levels off as in a mixture, but too few trials escape it",
    "too small": f"Inconclusive: no participant has over {SAMPLE} trials in both conditions",
}
MORE_ASSUMPTIONS = "two conditions need more assumptions than three"


def conclusion(row: Row, alpha: float) -> str:
    """For three or more conditions: the answer, its size, and what it rests on."""
    reason, who = row["reason"], f"This rests on {_participants(row)}"
    if reason == "too few":
        return f"{ANSWERS[reason]}."
    if reason == "alike":
        return f"{ANSWERS[reason]}. Conditions that are alike cannot show a mixture. {who}."
    if reason in ("practice", "coarse"):
        return f"{ANSWERS[reason]}. {who}."
    size = _size(row, "a gradual shift", alpha)
    has_accuracy = not math.isnan(row["p_accuracy"])
    if reason in ("mixture", "near"):
        basis = f"{who}{', with their error rates' * has_accuracy}, and rules out "
        basis += "equal conditions and a gradual shift in location, spread or shape"
        basis += ", though the mixture misfits a little" * (reason == "near")
    elif reason == "misfit":
        tests = {"times": row["p_times"], "error rates": row["p_accuracy"]}
        evidence = " and ".join(name for name, p in tests.items() if p < alpha)
        basis = f"This rests on the {evidence} of {_participants(row)}, which rule out a mixture"
        basis += " and a gradual shift too" * bool(row["p_shift"] < alpha)
    else:
        basis = f"{who}; deciding takes more data, a larger effect, or a condition midway"
    return f"{ANSWERS[reason]}. {size}. {basis}."


def conclusion_of_two(row: Row, effect: PartialEffect, alpha: float) -> str:
    reason, size = row["reason"], ""
    if reason == "too small":
        return f"{ANSWERS[reason]}, and {MORE_ASSUMPTIONS}."
    basis = f"This rests on {_participants(row)}"
    if reason == "some trials":
        (share, low, high), (delay, _, _) = effect.estimates(alpha)
        size = (
            f"About {share:.0%} of them ({_level(alpha)} interval {low:.0%} to {high:.0%}) are "
            f"{_time(abs(delay), effect)} {'slower' if delay > 0 else 'faster'} than in condition "
            f"{effect.times.conditions[effect.order[0]]}. "
        )
        basis += " and rules out a change of location and spread"
    elif reason in ("spread", "edge", "every trial"):
        size = f"{_size(row, 'a change of location and spread', alpha)}. "
    return f"{ANSWERS[reason]}. {size}{basis}, but {MORE_ASSUMPTIONS}."


def paragraph(row: Row, findings: Findings, alpha: float) -> str:
    if not row["n"]:
        return ""
    fit = "departed" if row["p_mixture"] < alpha else "did not depart significantly"
    tests = _bend(findings.mixture, findings, alpha)
    if findings.accuracy and not math.isnan(row["p_accuracy"]):
        tests = (
            f"Bonferroni-adjusted {p_text(row['p_mixture'])}; for the times, {tests}; for the "
            f"error rates, {_bend(findings.accuracy, findings, alpha)}"
        )
    parts = [
        _differences(row, findings, alpha),
        f"The conditions {fit} from a mixture's line, {tests}.",
    ]
    if not math.isnan(row["p_shift"]):
        wider = "were" if row["p_shift"] < alpha else "were not significantly"
        parts.append(
            f"Intermediate conditions {wider} wider than a gradual shift predicts, "
            f"{_t(findings.shift.t[0], findings.shift.df[0], row['p_shift'])}, one-sided."
        )
    return " ".join([*parts, _closing(row, "a shift", alpha)])


def paragraph_of_two(row: Row, findings: Findings, effect: PartialEffect, alpha: float) -> str:
    if not row["n"]:
        return ""
    parts = [_differences(row, findings, alpha)]
    if not math.isnan(row["p_shift"]):
        off = "levelled off" if row["p_shift"] < alpha else "did not level off significantly"
        parts.append(
            f"Compared with a change of location and spread, the effect {off}, "
            f"{_t(*effect.levels_off, row['p_shift'])}, one-sided."
        )
    fewer = "Fewer" if row["p_mixture"] < alpha else "Not significantly fewer"
    parts.append(
        f"{fewer} trials reached the control's edge than if {UNAFFECTED:.0%} were unaffected, "
        f"{_t(*effect.every_trial, row['p_mixture'])}, one-sided."
    )
    if row["verdict"] == "mixture":
        shares, delays = effect.estimates(alpha)
        parts.append(
            f"The effect fell on {shares[0]:.0%} of trials, {_level(alpha)} CI [{shares[1]:.0%}, "
            f"{shares[2]:.0%}], and was {_time(delays[0], effect)} on those, "
            f"[{_time(delays[1], effect)}, {_time(delays[2], effect)}]."
        )
    return " ".join([*parts, _closing(row, "a change of location and spread", alpha)])


def _differences(row: Row, findings: Findings, alpha: float) -> str:
    differed = "differed" if row["p_no_effect"] < alpha else "did not differ significantly"
    t, df, p = (each[0] for each in findings.shared_effect)
    test = f"largest {_t(t, df)}, adjusted {p_text(p)}"
    if row["p_no_effect"] < p:
        test = f"in orders of each participant's own, {p_text(row['p_no_effect'])}"
    return f"Across {_participants(row)}, the times {differed} by condition, {test}."


def _closing(row: Row, rival: str, alpha: float) -> str:
    low, high = row["mixing_low"], row["mixing_high"]
    size = f"{row['mixing']:.2f}, {_level(alpha)} CI [{low:.2f}, {high:.2f}]"
    if low == high:
        size = f"{_at_an_end(low)}, as was its whole {_level(alpha)} CI"
    return (
        f"Mixing, from 0 for {rival} to 1 for a mixture, was {size}, and the verdict was "
        f'"{row["verdict"]}".'
    )


def _at_an_end(mixing: float) -> str:
    return "0 or below" if mixing == 0 else "1 or above"


def _bend(bend: Bend, findings: Findings, alpha: float) -> str:
    t, df = bend.t[0], bend.df[0]
    if len(findings.times.conditions) > 3:
        return f"overall {_t(t, df)}, adjusted {p_text(bend.p[0])}"
    plain = float(two_sided(t, df))
    if plain < min(alpha, bend.p[0]):
        return f"{_t(t, df)}, and allowing for differences between blocks {p_text(bend.p[0])}"
    return _t(t, df, plain)


def _t(t: float, df: float, p: float | None = None) -> str:
    return f"t({round(df, 1):g}) = {t:z.2f}" + ("" if p is None else f", {p_text(p)}")


def _size(row: Row, rival: str, alpha: float) -> str:
    scale, low, high = f"From 0 ({rival}) to 1 (a mixture)", row["mixing_low"], row["mixing_high"]
    if low == 0 and high == 1:
        return f"{scale}, the times could lie anywhere"
    if low == high:
        return f"{scale}, the times lie at {_at_an_end(low)}"
    interval = f"{_level(alpha)} interval {low:.2f} to {high:.2f}"
    return f"{scale}, the times lie at {row['mixing']:.2f} ({interval})"


def _time(value: float, effect: PartialEffect) -> str:
    unit = effect.times.unit
    return f"{value:.{0 if unit == 'ms' else 3}f} {unit}"


def _participants(row: Row) -> str:
    return "one participant" if row["n"] == 1 else f"{row['n']:,} participants"


def _level(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"
