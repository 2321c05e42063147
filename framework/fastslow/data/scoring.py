"""From times to fast and slow."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import DataError, check_choice, listing
from fastslow.data.admission import Admission
from fastslow.data.item_times import (
    ItemTimes,
    as_item_times,
    check_item_times,
    for_each_item,
    in_use,
    item_labels,
    plain_item_times,
)
from fastslow.data.partitions import InMemory, Partitions, medians
from fastslow.data.residual_time import slowness, usual_times
from fastslow.data.timeouts import TimeLimits
from fastslow.data.trials import Trials

#: The splits that a sweep tries.
SPLITS = ("half-deadline", "item-median", "person-median", "grand-median")
_NAMED_SPLITS = (*SPLITS, "residual")


@attrs.frozen(kw_only=True)
class Scoring(Admission):
    """The options that decide which responses count, and which of them are fast."""

    split: ItemTimes | None = attrs.field(default=None, converter=as_item_times)
    timeouts: str = "drop"

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        check_choice("timeouts", self.timeouts, ("drop", "wrong"))
        check_item_times("split", self.split)
        if self.rule == "half-deadline" and self.deadline is None:
            raise DataError("The half-deadline split needs a deadline. Give deadline= too.")

    @staticmethod
    def columns_named(options: Mapping[str, Any]) -> list[str]:
        """The columns of the data that these options refer to."""
        values = (options.get("deadline"), options.get("split"))
        return [value for value in values if isinstance(value, str) and value not in _NAMED_SPLITS]

    @property
    def rule(self) -> ItemTimes:
        if self.split is not None:
            return self.split
        return "item-median" if self.deadline is None else "half-deadline"

    def options(self) -> dict[str, Any]:
        return {**super().options(), "split": plain_item_times(self.rule)}

    def describe_split(self) -> str:
        """What a fast time is below."""
        match self.rule:
            case "half-deadline" if isinstance(self.deadline, str | Mapping):
                return "half the item's deadline"
            case "half-deadline":
                return f"half the deadline of {self.deadline:g}"
            case "residual":
                return "the time expected of that person on that item"
            case str(name) if name in SPLITS:
                return f"the {name.replace('-', ' ')}"
            case str() | Mapping():
                return "the threshold given for the item"
        return f"{self.rule:g}"

    def apply(self, trials: Trials, *, by_day: bool) -> Trials:
        """The trials that count, with a `category` column that indexes `CATEGORIES`.

        With `by_day`, an item counts once a day, and rows are in order of person, day and item.
        """
        return self.score(InMemory(trials), by_day=by_day).peek(lambda scored: scored)

    def apply_with_cuts(self, trials: Trials, *, by_day: bool) -> tuple[Trials, dict[str, Any]]:
        """Also the thresholds and limits that were used, as plain data for `score_like`.

        `thresholds` and `limits` map each item to a time, or to None. Under the residual split a
        threshold is that of a person of average speed.
        """
        parts, limits, thresholds = self._score(InMemory(trials), by_day)
        scored = parts.peek(lambda part: part)
        used = in_use(parts)
        items = scored.labels("item")[used]
        cuts = {
            "options": self.options(),
            "thresholds": plain_item_times(dict(zip(items, thresholds[used], strict=True))),
            "limits": plain_item_times(dict(zip(items, limits.limits[used], strict=True))),
            "piles": [list(pile) for pile in limits.piles],
            "typical_time": typical_time(scored),
        }
        return scored, cuts

    def score(self, parts: Partitions, *, by_day: bool) -> Partitions:
        return self._score(parts, by_day)[0]

    def _score(self, parts: Partitions, by_day: bool) -> tuple[Partitions, TimeLimits, Floats]:
        parts, limits = self.with_limits(parts, by_day=by_day)
        if limits or self.rule == "residual":
            parts = parts.map(partial(self._leave_out, limits))
        thresholds = self._thresholds(parts)
        parts = parts.map(partial(self._categorise, limits, thresholds))
        self._check_split(*np.sum(parts.gather(_fast_and_all), axis=0))
        return parts, limits, thresholds

    def _leave_out(self, limits: TimeLimits, trials: Trials) -> Trials:
        if limits and self.timeouts == "wrong":
            trials = trials.noting("Time-outs count as slow and wrong.")
        elif limits:
            trials = trials.without(limits.timed_out(trials), "timed out")
        if self.rule != "residual":
            return trials
        # One time alone says how fast the person is, and leaves no residual.
        person = trials.codes("person")
        return trials.without(np.bincount(person)[person] == 1, "a person's only response")

    def _thresholds(self, parts: Partitions) -> Floats:
        """A time for each item. It is infinite where each person has their own."""
        thresholds: Floats
        match self.rule:
            case "item-median":
                return medians(parts, "item")
            case "grand-median":
                return for_each_item("split", float(medians(parts, None)[0]), parts)
            case "person-median":
                return for_each_item("split", np.inf, parts)
            case "residual":
                return usual_times(parts)
            case "half-deadline" if self.deadline is not None:
                thresholds = for_each_item("deadline", self.deadline, parts) / 2
            case given:
                if isinstance(given, str) and not parts.peek(partial(_has, given)):
                    check_choice("split", given, [*_NAMED_SPLITS, "a column of the data"])
                thresholds = for_each_item("split", given, parts)
        if np.isinf(thresholds).any() and (lacking := np.isinf(thresholds) & in_use(parts)).any():
            raise DataError(
                f"Fast means below {self.describe_split()}, and there is none for "
                f"{listing(map(repr, item_labels(parts)[lacking]))}. Give one, or another split=."
            )
        return thresholds

    def _categorise(self, limits: TimeLimits, thresholds: Floats, trials: Trials) -> Trials:
        if "category" in trials.frame and trials.frame["category"].dtype != np.int8:
            raise DataError("A split makes its own column 'category'. Rename the one that is kept.")
        if self.rule == "person-median":
            own = medians(InMemory(trials), "person")[trials.codes("person")]
        else:
            own = thresholds[:1] if len(set(thresholds)) == 1 else thresholds[trials.codes("item")]
        if self.rule == "residual":  # A residual of 0 is slow, however it is rounded.
            own = own * slowness(trials, thresholds) * (1 - 1e-9)
        fast, correct = trials.rt < own, trials.frame["correct"].to_numpy().astype(bool)
        if self.timeouts == "wrong":
            in_time = ~limits.timed_out(trials)
            fast, correct = fast & in_time, correct & in_time
        category = correct.view(np.int8) * np.int8(2) + (correct == fast)
        scored = attrs.evolve(trials, frame=trials.frame.assign(category=category))
        return scored.noting(f"Fast means below {self.describe_split()}.")

    def _check_split(self, fast: int, total: int) -> None:
        if not total:
            raise DataError("No responses are left to analyse.")
        if 0 < fast < total:
            return
        cause = (
            "The times do not vary enough for this split."
            if self.rule in _NAMED_SPLITS[1:]
            else "Is that in the same unit as the data (seconds or milliseconds)?"
        )
        raise DataError(
            f"No response is {'slow' if fast else 'fast'} when fast means below "
            f"{self.describe_split()}. {cause}"
        )


def score_like(cuts: Mapping[str, Any], trials: Trials, *, by_day: bool = False) -> Trials:
    """Score new trials by the thresholds and limits that `Scoring.apply_with_cuts` gave.

    Nothing is estimated across persons, so a person scores the same alone as among others.
    """
    scoring = Scoring.from_options(cuts["options"])
    trials = scoring.first_answers(trials, by_day=by_day)
    limits = limits_like(cuts, trials)
    threshold = for_each_item("thresholds", as_item_times(cuts["thresholds"]), InMemory(trials))
    return scoring._categorise(limits, threshold, scoring._leave_out(limits, trials))


def limits_like(cuts: Mapping[str, Any], trials: Trials) -> TimeLimits:
    """The earlier data's time limits, for new trials on the same items and in the same unit."""
    parts = InMemory(trials)
    if unknown := [x for x in item_labels(parts)[in_use(parts)] if x not in cuts["limits"]]:
        raise DataError(
            f"The earlier data have no item {listing(map(repr, unknown))}. They have "
            f"{listing(map(repr, cuts['limits']), 5)}."
        )
    typical, earlier = typical_time(trials), cuts["typical_time"]
    # One person may be far quicker than the rest, where a whole sample will not be.
    most = 8 if trials.frame["person"].nunique() >= 20 else 40
    if typical and earlier and not 1 / most < typical / earlier < most:
        raise DataError(
            f"A typical time is {typical:.4g} here, and was {earlier:.4g} in the earlier data. "
            "Give the times in the same unit (seconds or milliseconds)."
        )
    limit = for_each_item("limits", as_item_times(cuts["limits"]), parts)
    return TimeLimits("item", limit, [(low, high) for low, high in cuts["piles"]])


def typical_time(trials: Trials) -> float:
    some = trials.rt[:: 1 + len(trials) // 10_000]
    return float(np.median(some)) if len(some) else 0.0


def _has(column: str, trials: Trials) -> bool:
    return column in trials.frame


def _fast_and_all(trials: Trials) -> tuple[int, int]:
    category = trials.frame["category"].to_numpy()
    return int(np.count_nonzero((category == 0) | (category == 3))), len(trials)
