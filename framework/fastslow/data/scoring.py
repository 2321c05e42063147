"""From times to fast and slow: repeats, time-outs and the split."""

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.core.arrays import Bools, Floats, Ints
from fastslow.core.errors import DataError, check_between, check_choice
from fastslow.data.labels import label_text
from fastslow.data.trials import Trials

SPLITS = ("half-deadline", "item-median", "person-median", "grand-median")


def _answer_labels(answers: Any) -> tuple[str, ...]:
    single = isinstance(answers, str) or not isinstance(answers, Iterable)
    return tuple(label_text(answer) for answer in ([answers] if single else answers))


@attrs.frozen(kw_only=True)
class Scoring:
    """The options that decide which responses count, and which of them are fast."""

    deadline: float | None = None
    split: str | float | None = None
    timeouts: str = "drop"
    repeats: str = "error"
    exclude_answers: tuple[str, ...] = attrs.field(default=(), converter=_answer_labels)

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

    @property
    def rule(self) -> str | float:
        if self.split is not None:
            return self.split
        return "item-median" if self.deadline is None else "half-deadline"

    def apply(self, trials: Trials, *, by_day: bool) -> Trials:
        """The trials that count, with a `category` column that indexes `CATEGORIES`."""
        trials.require("item", "correct", purpose="An analysis of items")
        trials = self.drop_answers(self.first_responses(trials, by_day=by_day))
        trials, late = self.handle_timeouts(trials)
        fast = (trials.rt < self.threshold(trials)) & ~late
        self.check_split(int(fast.sum()), len(trials))
        return categorise(trials, fast, late, f"Fast means below {self.describe_split()}.")

    def first_responses(self, trials: Trials, *, by_day: bool) -> Trials:
        """A person's first response to an item, or the first of each day.

        This comes before all else: after a time-out, a second try is still a second try.
        """
        key = trials.codes("person").astype(np.int64) * len(trials.labels("item"))
        key += trials.codes("item")
        if by_day and trials.has("time") and len(trials):
            day = days(trials)
            key = key * (int(day.max()) + 1) + day
        ordered = np.sort(key)
        twice = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(twice):
            return trials
        rows = np.flatnonzero(pd.Series(key).isin(twice).to_numpy())
        if trials.has("time"):
            rows = rows[np.argsort(trials.frame["time"].to_numpy()[rows], kind="stable")]
        elif self.repeats == "error":
            example = trials.frame.iloc[rows[0]]
            raise DataError(
                f"{len(twice):,} responses repeat an item: person {example['person']!r} answers "
                f"item {example['item']!r} more than once. Name a time= column to use the first "
                'of each day, or give repeats="first" (--repeats first) to keep the first row.'
            )
        repeated = np.zeros(len(trials), dtype=bool)
        repeated[rows] = pd.Series(key[rows]).duplicated().to_numpy()
        return trials.without(repeated, "repeated")

    def drop_answers(self, trials: Trials) -> Trials:
        if not self.exclude_answers:
            return trials
        trials.require("answer", purpose="Leaving out answers")
        given = trials.labels("answer")
        named = given[given.str.casefold().isin([a.casefold() for a in self.exclude_answers])]
        for answer in self.exclude_answers:
            if answer.casefold() not in named.str.casefold():
                note = f"Nobody gave the answer {answer!r} that was to be left out."
                trials = attrs.evolve(trials, ledger=trials.ledger.noting(note))
        return trials.without(trials.frame["answer"].isin(named).to_numpy(), "excluded answer")

    def handle_timeouts(self, trials: Trials) -> tuple[Trials, Bools]:
        """The trials that are left, and which of them are time-outs."""
        limit = self.deadline
        piled = pile_of_timeouts(trials.rt, trials.frame["correct"].to_numpy())
        if piled is not None and (limit is None or piled < limit):
            limit = piled
            note = f"Wrong responses pile up at the largest time, {piled:g}: they are time-outs."
            trials = attrs.evolve(trials, ledger=trials.ledger.noting(note))
        late = trials.rt >= (np.inf if limit is None else limit)
        if self.deadline is not None:
            self.check_deadline(int((trials.rt > self.deadline).sum()), len(trials))
        if self.timeouts == "wrong":
            return trials, late
        return trials.without(late, "timed out"), late[~late]

    def check_deadline(self, past: int, total: int) -> None:
        if past > total / 2:
            raise DataError(
                f"{past / total:.0%} of the responses are past the deadline of {self.deadline:g}. "
                "Is the deadline in seconds and the data in milliseconds? Give it in the data's "
                "unit."
            )

    def check_split(self, fast: int, total: int) -> None:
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

    def threshold(self, trials: Trials) -> Floats | float:
        """The time below which each response is fast."""
        if not isinstance(self.rule, str):
            return self.rule
        if self.rule == "half-deadline" and self.deadline is not None:
            return self.deadline / 2
        if self.rule == "grand-median":
            return float(trials.frame["rt"].median())
        groups = trials.frame["rt"].groupby(trials.frame[self.rule.split("-")[0]], observed=True)
        return groups.transform("median").to_numpy()

    def describe_split(self) -> str:
        if self.rule == "half-deadline":
            return f"half the deadline of {self.deadline:g}"
        if isinstance(self.rule, str):
            return f"the {self.rule.replace('-', ' ')}"
        return f"{self.rule:g}"

    def options(self) -> dict[str, Any]:
        return {**attrs.asdict(self), "split": self.rule}


def categorise(trials: Trials, fast: Bools, late: Bools, note: str) -> Trials:
    correct = trials.frame["correct"].to_numpy().astype(bool) & ~late
    category = correct.view(np.int8) * np.int8(2) + (correct == fast)
    return Trials(trials.frame.assign(category=category), trials.ledger.noting(note))


def days(trials: Trials) -> Ints:
    """Each trial's calendar day, counted from the first."""
    day: Ints = trials.frame["time"].to_numpy().astype("datetime64[D]").view(np.int64)
    return day - int(day.min())


def pile_of_timeouts(rt: Floats, correct: Ints) -> float | None:
    """The largest time, if it is where time-outs were stored as wrong answers."""
    if not len(rt):
        return None
    largest = float(rt.max())
    at_largest = rt == largest
    size = int(at_largest.sum())
    if size < 3 or correct[at_largest].mean() > 0.1:
        return None
    # Coarse clocks also give ties, but then the time just below is about as common.
    below = int((rt == rt.max(where=~at_largest, initial=-np.inf)).sum())
    return largest if size > 2 * below or size >= 20 else None
