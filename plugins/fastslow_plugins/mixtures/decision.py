"""From the findings to a verdict, and the reason for it."""

from typing import Any

import numpy as np

from fastslow.base.arrays import Bools
from fastslow_plugins.mixtures.findings import Findings
from fastslow_plugins.mixtures.replication import above_zero
from fastslow_plugins.mixtures.two_conditions import PartialEffect

VERDICTS = ("mixture", "near mixture", "not mixture", "inconclusive")
#: What is reported of each data set, besides its verdict and p.
NUMBERS = (
    *("mixing", "mixing_low", "mixing_high", "log_ratio"),
    *("p_no_effect", "p_mixture", "p_accuracy", "p_shift"),
)
#: Each reason's verdict. Every other reason leaves it inconclusive.
VERDICT_OF = {
    "mixture": "mixture",
    "some trials": "mixture",
    "near": "near mixture",
    "misfit": "not mixture",
    "every trial": "not mixture",
}

#: Columns with an entry for each data set.
type Decisions = dict[str, Any]


def decide(findings: Findings, alpha: float) -> Decisions:
    """For three or more conditions. The first reason that applies stands."""
    n, p_shift, p_mixture = findings.mixture.participants, findings.p_shift, findings.p_mixture
    misfit, two_effects = p_mixture < alpha, findings.two_effects(alpha)
    p_rivals = np.maximum(p_shift, findings.p_two_levels)
    near = misfit & (p_rivals < alpha) & ~two_effects
    reasons = {
        "too few": n == 0,
        "alike": findings.p_no_effect >= alpha,
        "practice": findings.session.practice(alpha),
        "near": near & findings.near(alpha) if near.any() else near,
        "misfit": misfit,
        "coarse": np.isnan(p_shift),
        "shift": (p_shift >= alpha) | (findings.log_ratio <= 0),
        "two levels": findings.p_two_levels >= alpha,
        "two effects": two_effects,
    }
    tests = findings.p_no_effect, p_mixture, findings.p_accuracy, p_shift
    numbers = (*findings.mixing(alpha), findings.log_ratio, *tests)
    return _decisions(reasons, "mixture", n, numbers, np.maximum(findings.p_no_effect, p_rivals))


def decide_two(findings: Findings, effect: PartialEffect, alpha: float) -> Decisions:
    """For one data set of two conditions."""
    n, p_same, unknown = effect.used.sum(axis=-1), findings.p_no_effect, np.full(1, np.nan)
    if not n:
        numbers = [p_same if name == "p_no_effect" else unknown for name in NUMBERS]
        return _decisions({"too small": n == 0}, "", n, numbers, unknown)
    mixing = np.array(effect.mixing(alpha))[:, None]
    p_shift, p_mixture = (above_zero(*np.c_[[*t]]) for t in (effect.levels_off, effect.every_trial))
    p_shift = np.where(findings.coarse, np.nan, p_shift)
    reasons = {
        "alike": p_same >= alpha,
        "practice": findings.session.practice(alpha),
        "every trial": p_mixture < alpha,
        "coarse": findings.coarse,
        "spread": (p_shift >= alpha) | (mixing[0] <= 0.5),
        "edge": np.array([not effect.leaves_trials]),
    }
    numbers = [*mixing, unknown, p_same, p_mixture, unknown, p_shift]
    return _decisions(reasons, "some trials", n, numbers, np.maximum(p_same, p_shift))


def _decisions(reasons: dict[str, Bools], last: str, n: Any, numbers: Any, p: Any) -> Decisions:
    reason = np.select(list(reasons.values()), list(reasons), last)
    verdict = np.array([VERDICT_OF.get(each, "inconclusive") for each in reason])
    claimed = (verdict == "mixture") | (verdict == "near mixture")
    named = dict(zip(NUMBERS, numbers, strict=True))
    return {"verdict": verdict, "n": n, **named, "p": np.where(claimed, p, 1.0), "reason": reason}
