"""From times to fast and slow: which responses count, and the split."""

from functools import partial
from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import DataError, check_between, check_choice, check_options
from fastslow.data.labels import label_list
from fastslow.data.partitions import InMemory, Partitions, medians
from fastslow.data.repeats import first_responses
from fastslow.data.timeouts import check_deadline, pile_of_timeouts, slowest_times
from fastslow.data.trials import Trials

SPLITS = ("half-deadline", "item-median", "person-median", "grand-median")


@attrs.frozen(kw_only=True)
class Scoring:
    """The options that decide which responses count, and which of them are fast."""

    deadline: float | None = None
    split: str | float | None = None
    timeouts: str = "drop"
    repeats: str = "error"
    exclude_answers: tuple[str, ...] = attrs.field(default=(), converter=label_list)

    def __attrs_post_init__(self) -> None:
        check_choice("timeouts", self.timeouts, ("drop", "wrong"))
        check_choice("repeats", self.repeats, ("error", "first"))
        if self.deadline is not None:
            check_between("deadline", self.deadline)
        if isinstance(self.rule, str):
            check_choice("split", self.rule, SPLITS)
        else:
            check_between("split", self.rule)
        if self.rule == "half-deadline" and self.deadline is None:
            raise DataError("The half-deadline split needs a deadline. Give deadline= too.")

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Scoring:
        check_options(options, attrs.fields_dict(cls))
        return cls(**options)

    @property
    def rule(self) -> str | float:
        if self.split is not None:
            return self.split
        return "item-median" if self.deadline is None else "half-deadline"

    def options(self) -> dict[str, Any]:
        return {**attrs.asdict(self), "split": self.rule}

    def describe_split(self) -> str:
        if self.rule == "half-deadline":
            return f"half the deadline of {self.deadline:g}"
        if isinstance(self.rule, str):
            return f"the {self.rule.replace('-', ' ')}"
        return f"{self.rule:g}"

    def apply(self, trials: Trials, *, by_day: bool) -> Trials:
        """The trials that count, with a `category` column that indexes `CATEGORIES`."""
        return self.score(InMemory(trials), by_day=by_day).gather(lambda scored: scored)[0]

    def score(self, parts: Partitions, *, by_day: bool) -> Partitions:
        parts = parts.map(partial(self._admit, by_day))
        limit = self._time_limit(parts)
        parts = parts.map(partial(self._time_out, limit))
        parts = parts.map(partial(self._categorise, limit, self._thresholds(parts)))
        self._check_split(*np.sum(parts.gather(_fast_and_all), axis=0))
        return parts

    def _admit(self, by_day: bool, trials: Trials) -> Trials:
        trials.require("item", "correct", purpose="An analysis of items")
        # Repeats go first: after a time-out or a "don't know", a second try is still a second try.
        trials = first_responses(trials, by_day=by_day, by_row=self.repeats == "first")
        if not self.exclude_answers:
            return trials
        trials.require("answer", purpose="Leaving out answers")
        given = trials.labels("answer")
        for answer in self.exclude_answers:
            named = given[given.str.casefold() == answer.casefold()]
            if named.empty:
                trials = trials.noting(
                    f"Nobody gave the answer {answer!r} that was to be left out."
                )
            trials = trials.without(
                trials.frame["answer"].isin(named).to_numpy(), "excluded answer"
            )
        return trials

    def _time_limit(self, parts: Partitions) -> float:
        slowest = parts.gather(slowest_times)
        largest = max(times["rt"].max() for times in slowest)
        if self.deadline is not None and largest >= 0:
            past, total = np.sum(parts.gather(partial(_past_and_all, self.deadline)), axis=0)
            check_deadline(self.deadline, largest, past / total)
        return min(self.deadline or np.inf, pile_of_timeouts(slowest) or np.inf)

    def _time_out(self, limit: float, trials: Trials) -> Trials:
        if limit == np.inf:
            return trials
        if limit != self.deadline:
            note = f"Wrong responses pile up at the largest time, {limit:g}: they are time-outs."
            trials = trials.noting(note)
        if self.timeouts == "wrong":
            return trials.noting("Time-outs count as slow and wrong.")
        return trials.without(trials.rt >= limit, "timed out")

    def _thresholds(self, parts: Partitions) -> Floats | float | None:
        """One time, one for each item, or None where each person has their own."""
        if self.rule == "item-median":
            return medians(parts, "item")
        if self.rule == "grand-median":
            return float(medians(parts, None)[0])
        if self.rule == "half-deadline" and self.deadline is not None:
            return self.deadline / 2
        return None if isinstance(self.rule, str) else self.rule

    def _categorise(self, limit: float, threshold: Floats | float | None, trials: Trials) -> Trials:
        if threshold is None:
            threshold = medians(InMemory(trials), "person")[trials.codes("person")]
        elif isinstance(threshold, np.ndarray):
            threshold = threshold[trials.codes("item")]
        in_time = trials.rt < limit
        fast = (trials.rt < threshold) & in_time
        correct = trials.frame["correct"].to_numpy().astype(bool) & in_time
        category = correct.view(np.int8) * np.int8(2) + (correct == fast)
        scored = Trials(trials.frame.assign(category=category), trials.ledger)
        return scored.noting(f"Fast means below {self.describe_split()}.")

    def _check_split(self, fast: int, total: int) -> None:
        if not total:
            raise DataError("No responses are left to analyse.")
        if 0 < fast < total:
            return
        cause = (
            "The times do not vary enough for a median split."
            if str(self.rule).endswith("median")
            else "Is that in the same unit as the data (seconds or milliseconds)?"
        )
        raise DataError(
            f"No response is {'slow' if fast else 'fast'} when fast means below "
            f"{self.describe_split()}. {cause}"
        )


def _past_and_all(deadline: float, trials: Trials) -> tuple[int, int]:
    return int(np.count_nonzero(trials.rt > deadline)), len(trials)


def _fast_and_all(trials: Trials) -> tuple[int, int]:
    category = trials.frame["category"].to_numpy()
    return int(np.count_nonzero((category == 0) | (category == 3))), len(trials)
