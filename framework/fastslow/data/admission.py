"""Which responses to items count: not repeats, excluded answers or time-outs."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Self

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import DataError, check_choice, check_options
from fastslow.data.item_times import (
    ItemTimes,
    as_item_times,
    check_item_times,
    for_each_item,
    plain_item_times,
)
from fastslow.data.labels import label_list
from fastslow.data.ledger import Ledger
from fastslow.data.partitions import InMemory, Partitions
from fastslow.data.repeats import first_responses
from fastslow.data.time_tally import TimeTally
from fastslow.data.timeouts import TimeLimits, check_deadlines, find_limits
from fastslow.data.trials import Trials

#: In fewer responses than this, an accuracy that never varies may be chance.
ENOUGH_TO_VARY = 20


@attrs.frozen(eq=False)
class Admitted:
    """The responses that count, and the time-outs apart. Both have the same labels."""

    #: The responses in time. Their ledger counts the time-outs as left out.
    trials: Trials
    #: The time-outs, as wrong answers whose `rt` is the limit that they ran into.
    timeouts: Trials
    #: The limit of each of `trials.labels("item")`, given or found. Infinite if there is none.
    limits: Floats
    #: Ranges of time that hold time-outs, although other persons had extra time.
    piles: Sequence[tuple[float, float]] = ()


@attrs.frozen(kw_only=True)
class Admission:
    """The options that decide which responses count."""

    deadline: ItemTimes | None = attrs.field(default=None, converter=as_item_times)
    repeats: str = "error"
    exclude_answers: tuple[str, ...] = attrs.field(default=(), converter=label_list)

    def __attrs_post_init__(self) -> None:
        check_choice("repeats", self.repeats, ("error", "first"))
        check_item_times("deadline", self.deadline)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        check_options(options, attrs.fields_dict(cls))
        return cls(**options)

    def options(self) -> dict[str, Any]:
        given = attrs.asdict(self, recurse=False)
        return {name: plain_item_times(value) for name, value in given.items()}

    def admit(self, trials: Trials, *, by_day: bool = False) -> Admitted:
        """For analyses of the times themselves, which need no split."""
        parts, limits = self.with_limits(InMemory(trials), by_day=by_day)
        trials = parts.peek(lambda part: part)
        late = limits.timed_out(trials)
        timeouts = trials.without(~late, "in time")
        frame = timeouts.frame.assign(rt=limits.cut_at(timeouts), correct=np.int8(0))
        in_time, timeouts = trials.without(late, "timed out"), Trials(frame, Ledger(len(frame)))
        return Admitted(in_time, timeouts, limits.limits, limits.piles)

    def with_limits(self, parts: Partitions, *, by_day: bool) -> tuple[Partitions, TimeLimits]:
        """The first responses, with their time-outs still among them, and the limits."""
        parts = parts.map(partial(self.first_answers, by_day=by_day))
        pooled = parts.reduce(TimeTally.of, TimeTally.merge)
        right, total = pooled.right.sum(), pooled.responses.sum()
        if total >= ENOUGH_TO_VARY and right in (0, total):
            raise DataError(
                f"All {total:,} responses that count are {'right' if right else 'wrong'}, so "
                "accuracy cannot be compared. Check the column correct, and the rows left out."
            )
        found = limits = find_limits(parts, "item", pooled)
        if self.deadline is not None:
            given = for_each_item("deadline", self.deadline, parts)
            check_deadlines(parts, given)
            piles = [pile for pile in found.piles if pile[0] < 0.99 * given.max()]
            limits = TimeLimits("item", np.minimum(given, found.limits), piles)
            # Only what lies clearly before the deadline is news.
            earlier = np.where(found.limits < 0.999 * given, found.limits, np.inf)
            found = TimeLimits("item", earlier, piles)
        return parts.noting(found.describe()) if found else parts, limits

    def first_answers(self, trials: Trials, *, by_day: bool) -> Trials:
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
