"""The rule that turns the fitted models into a verdict.

With many responses a second class absorbs any misfit, so a significant lead is not enough: it must
also be large, and the classes must be distinct.
"""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

from fastslow_plugins.time_models.classes import Classes, classes_of
from fastslow_plugins.time_models.contest import Entry
from fastslow_plugins.time_models.responses import TimedResponses

ONE, TWO, INCONCLUSIVE = "one process", "two processes", "inconclusive"
#: A clear lead, in standard errors and in log-likelihood a response.
CLEAR_Z, CLEAR_GAIN = 3.0, 0.003
#: A lead below either of these is none.
LEVEL_Z, LEVEL_GAIN = 1.0, 0.002
#: The separation that the smaller class needs, by its share. A small class nearby is only a tail.
SHARES, SEPARATIONS = (0.05, 0.25), (2.5, 1.5)
#: The least share of a fast class, and of a slow one, which could be pauses.
LEAST_FAST, LEAST_SLOW = 0.005, 0.05
#: With less switching, the classes are a faster and a slower group of persons.
LEAST_SWITCHING = 0.3
#: The share from which a fast class casts doubt on one process, even if its model does not lead.
NOTABLE = 0.015
#: It looks like guessing with this separation and loss of accuracy, or further apart.
GUESS_SEPARATION, GUESS_LOSS, PLAIN_SEPARATION = 2.5, 0.15, 4.2
#: A class that is less accurate than this may be no more than the errors, which can be quick.
LEAST_CHANCE = 0.1
#: What data need before the absence of a second process means anything.
LEAST_RESPONSES, LEAST_PERSONS, LEAST_EACH, LEAST_BY_ITEM = 4000, 100, 8, 25
MOST_TIMEOUTS, COARSEST_TICK = 0.3, 0.4
#: What they need for any verdict: the standard errors come from the persons.
FEWEST_PERSONS = 30

type Doubt = Literal["", "small lead", "overlap", "rare", "groups", "tie", "masked", "weak data"]


@attrs.frozen(kw_only=True, eq=False)
class Decision:
    verdict: str = INCONCLUSIVE
    #: The best model of one process, and the two-process model that the verdict rests on.
    one: Entry
    two: Entry
    #: The lead of `two` over `one`, and its standard error.
    lead: float
    error: float
    #: Those of `two`.
    classes: Classes
    #: Why the verdict is inconclusive, and in words what the data lack.
    doubt: Doubt = ""
    lack: str = ""

    @property
    def z(self) -> float:
        return self.lead / self.error


def decide(entries: Sequence[Entry], data: TimedResponses) -> Decision:
    ranked = sorted(entries, key=lambda entry: -entry.merit)
    ones, twos = ([entry for entry in ranked if entry.model.processes == n] for n in (1, 2))
    decisions = []
    for two in twos:
        decisions.append(_against(two, ones, data))
        if decisions[-1].verdict == TWO:
            return decisions[-1]
    return next((one for one in decisions if one.verdict == INCONCLUSIVE), decisions[0])


def _against(two: Entry, ones: Sequence[Entry], data: TimedResponses) -> Decision:
    lead, error = two.lead(ones[0])
    gain, classes = lead / len(data.observations), classes_of(two, data.observations)
    found = Decision(one=ones[0], two=two, lead=lead, error=error, classes=classes)
    enough = len(data.persons) >= FEWEST_PERSONS
    if enough and found.z >= LEVEL_Z and gain >= LEVEL_GAIN:
        least_z = min(np.divide(*two.lead(one)) for one in ones)
        clear = gain >= CLEAR_GAIN and least_z >= CLEAR_Z
        doubt = _doubt_about_two(classes, data) if clear else "small lead"
        return attrs.evolve(found, verdict=INCONCLUSIVE if doubt else TWO, doubt=doubt)
    if lack := _lack(data):
        return attrs.evolve(found, doubt="weak data", lack=lack)
    if found.z > -CLEAR_Z and _distinct(classes) and NOTABLE <= classes.share <= 1 - LEAST_SLOW:
        return attrs.evolve(found, doubt="tie")
    # The best one-process model may win by features that this model lacks.
    if _looks_like_guessing(classes, data):
        return attrs.evolve(found, doubt="masked")
    return attrs.evolve(found, verdict=ONE)


def _doubt_about_two(classes: Classes, data: TimedResponses) -> Doubt:
    if not LEAST_FAST <= classes.share <= 1 - LEAST_SLOW:
        return "rare"
    fast, slow = classes.accuracies(data.observations)
    if classes.switching < LEAST_SWITCHING and fast > slow - GUESS_LOSS:
        return "groups"
    return "" if _distinct(classes) else "overlap"


def _distinct(classes: Classes) -> bool:
    needed = np.interp(min(classes.share, 1 - classes.share), SHARES, SEPARATIONS)
    return bool(classes.separation >= needed)


def _looks_like_guessing(classes: Classes, data: TimedResponses) -> bool:
    if not NOTABLE <= classes.share <= 0.5 or classes.separation < GUESS_SEPARATION:
        return False
    if classes.separation >= PLAIN_SEPARATION:
        return True
    fast, slow = classes.accuracies(data.observations)
    return LEAST_CHANCE <= fast <= slow - GUESS_LOSS


def _lack(data: TimedResponses) -> str:
    """What keeps these data from showing a second process, if anything."""
    seen = data.observations
    count = np.count_nonzero(~seen.late)
    # As an average response has them, so that a few sparse persons or items do not count.
    each, by_item = (
        np.square(np.bincount(codes)).sum() / len(seen) for codes in (seen.person, seen.item)
    )
    lacks = {
        f"at least {LEAST_PERSONS} persons, not {seen.persons}": seen.persons < LEAST_PERSONS,
        f"at least {LEAST_RESPONSES:,} responses, not {count:,}": count < LEAST_RESPONSES,
        f"at least {LEAST_EACH} responses a person, not {each:.2g}": each < LEAST_EACH,
        f"at least {LEAST_BY_ITEM} responses an item, not {by_item:.2g}": by_item < LEAST_BY_ITEM,
        f"at most {MOST_TIMEOUTS:.0%} time-outs, not {seen.late.mean():.0%}": (
            seen.late.mean() > MOST_TIMEOUTS
        ),
        f"a clock with steps finer than {seen.tick:.3g}": (
            seen.tick > COARSEST_TICK * np.median(seen.middle())
        ),
    }
    return next((words for words, applies in lacks.items() if applies), "")
