"""The verdict in words."""

from collections.abc import Sequence
from statistics import NormalDist

import pandas as pd

from fastslow.results.text import listing, p_text
from fastslow_plugins.time_models import decision as rule
from fastslow_plugins.time_models.decision import ONE, TWO, Decision
from fastslow_plugins.time_models.responses import TimedResponses

VUONG = (
    "Vuong, Q. H. (1989). Likelihood ratio tests for model selection and non-nested hypotheses. "
    "Econometrica, 57(2), 307-333."
)
METHODS = (
    "We fitted {count} models of accuracy and time by marginal likelihood, with normal person "
    "parameters, and with each item parameter shrunk towards its mean by empirical Bayes. Models "
    "were compared by AIC on their effective number of parameters, with a standard error over "
    "persons (Vuong, 1989), which we widened for error in that number. Models far behind the best "
    "were fitted only roughly. The decision rule is ours. "
    "Two processes needed a two-class model that "
    f"led every one-process model by z >= {rule.CLEAR_Z:g} and by {rule.CLEAR_GAIN} in "
    f"log-likelihood a response, with classes at least {rule.SEPARATIONS[1]} SDs apart in log time "
    f"({rule.SEPARATIONS[0]} for a small class), between which persons switched unless the faster "
    "was much less accurate. One process needed every such lead to be below "
    f"z = {rule.LEVEL_Z:g} or below {rule.LEVEL_GAIN} a response, every model with classes that "
    f"far apart to trail by z >= {rule.CLEAR_Z:g}, no sign of a separate class of guesses, and "
    "data large enough to show one."
)


def conclusion(
    found: Decision, data: TimedResponses, table: pd.DataFrame, processes: pd.DataFrame
) -> str:
    size = f"{len(data.observations):,} responses by {len(data.persons):,} persons"
    one, two = found.one.model.name, found.two.model.name
    ones, twos = (table.loc[table["processes"] == n] for n in (1, 2))
    if found.verdict == TWO:
        fast, slow = (processes.iloc[k] for k in (0, 1))
        return (
            f"The responses come from two processes. A fast one gives {_share(fast['share'])} of "
            f"them (median time {_time(fast['median_time'])}, {fast['accuracy']:.0%} correct), and "
            f"a slow one the rest (median time {_time(slow['median_time'])}, "
            f"{slow['accuracy']:.0%} correct). In {size}, the {two} model rules out every "
            f"one-process rival: {listing(ones['model'])}."
        )
    if found.verdict == ONE:
        out = twos.loc[twos["ruled_out"], "model"]
        rest = twos.loc[~twos["ruled_out"], "model"]
        fates = [
            f"{listing(out)} {'is' if len(out) == 1 else 'are'} ruled out" * bool(len(out)),
            f"{listing(rest)} {'adds' if len(rest) == 1 else 'add'} nothing" * bool(len(rest)),
        ]
        return (
            f"One process is enough to explain these responses. The one-process {one} model "
            f"describes their accuracy and times about as well as any model with two classes of "
            f"response. In {size}, which could have shown a second class, "
            f"{', and '.join(filter(None, fates))}."
        )
    opening = "These data do not show whether there is one process or two."
    if found.doubt == "weak data":
        seen = "No model with two classes of response does clearly better than the"
        if found.z >= rule.LEVEL_Z:
            seen = "Too little is known to set models with two classes of response against the"
        return f"{opening} {seen} one-process {one} model. But a verdict needs {found.lack}."
    if found.doubt == "tie":
        return (
            f"{opening} In {size}, the one-process {one} model does well. But so does the {two} "
            f"model, with two classes of response {found.classes.separation:.1f} SDs apart in time."
        )
    if found.doubt == "masked":
        return (
            f"{opening} In {size}, the one-process {one} model fits at least as well as any other. "
            f"But the {two} model finds that {_share(found.classes.share)} of them stand apart as "
            "quick guesses, which other differences between people may hide."
        )
    share = min(found.classes.share, 1 - found.classes.share)
    why = {
        "small lead": "But its lead is too small to rule out one process",
        "overlap": (
            f"But its classes are only {found.classes.separation:.1f} SDs apart in time, as one "
            "process with unusual times could make them"
        ),
        "groups": "But few persons use both of its classes, which may just be two groups",
        "rare": f"But its smaller class, {_share(share)} of them, could be mere slips or pauses",
    }[found.doubt]
    return (
        f"{opening} In {size}, the two-process {two} model does better than the best one-process "
        f"model, {one}. {why}."
    )


def paragraph(found: Decision, data: TimedResponses, processes: pd.DataFrame) -> str:
    count, margin = len(data.observations), NormalDist().inv_cdf(0.975) * found.error
    sentences = [
        f"In {count:,} responses by {len(data.persons):,} persons to {len(data.items):,} items, "
        f"the two-process {found.two.model.name} model had an AIC {abs(2 * found.lead):.1f} "
        f"{'below' if found.lead > 0 else 'above'} that of the best one-process model, "
        f"{found.one.model.name}, Vuong z = {found.z:z.2f}, one-sided {p_text(p_value(found))}.",
        f"Its gain in log-likelihood was {found.lead / count:z.4f} a response, 95% CI "
        f"[{(found.lead - margin) / count:z.4f}, {(found.lead + margin) / count:z.4f}].",
    ]
    if found.verdict != ONE:
        sentences.append(f"Its classes were {found.classes.separation:.1f} SDs apart in log time.")
    sentences += [
        f"The {row['process']} process gave {row['share']:.1%} of the responses (Mdn time = "
        f"{_time(row['median_time'])}, {row['accuracy']:.1%} correct)."
        for _, row in processes.iterrows()
    ]
    return " ".join([*sentences, f"The verdict was: {found.verdict}."])


def p_value(found: Decision) -> float:
    return max(NormalDist().cdf(-found.z), 1e-300)


def notes(found: Decision, left_out: Sequence[str]) -> tuple[str, ...]:
    said = [f"{name} is ruled out by the time-outs, which it cannot give." for name in left_out]
    if found.verdict == ONE:
        said.append(
            "Two processes that take about the same time, or between which nobody switches, look "
            "like one."
        )
    if found.doubt == "masked":
        said.append(
            "For each response's probability of being a guess, see "
            f'fit(data, "{found.two.model.name}").responses().'
        )
    if found.verdict == TWO:
        said.append(
            "Each response's probability of being fast is in .responses (--responses), and each "
            "person's and item's share in .persons (--persons) and .items."
        )
    return tuple(said)


def _share(share: float) -> str:
    return f"{share:.1%}" if min(share, 1 - share) < 0.095 else f"{share:.0%}"


def _time(time: float) -> str:
    return f"{time:,.0f}" if time >= 100 else f"{time:.3g}"
