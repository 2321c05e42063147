"""Responses to items, with their accuracy and their times as recorded."""

from typing import Any, Literal, Unpack

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import DataError, check_between, check_choice
from fastslow.data.admission import Admission
from fastslow.data.background import Background, covariates_of
from fastslow.data.batch import Data
from fastslow.data.item_times import plain_item_times
from fastslow.data.labels import find_labels
from fastslow.data.ledger import Ledger
from fastslow.data.options import AdmissionOptions
from fastslow.data.scoring import typical_time
from fastslow.data.trials import Trials
from fastslow.marginal.observations import Observations
from fastslow.results.text import listing
from fastslow_plugins.time_models.recording import (
    ROUNDINGS,
    STRAY,
    TAMED,
    clock_rounding,
    clock_tick,
    cut_offs,
    has_pauses,
    residual_times,
    tamed_times,
)

FEWEST_TIMES = 4


@attrs.frozen(kw_only=True, eq=False, repr=False)
class TimedResponses(Data):
    """A whole test in long form. `observations` numbers `persons` and `items`."""

    observations: Observations
    persons: pd.Index
    items: pd.Index
    #: Each item's time limit, given or shown by its time-outs. Infinite if there is none.
    limits: Floats
    #: The time at which each item's responses stop short although no limit is known.
    cut_offs: Floats
    #: Whether every model gets a class of long pauses.
    pauses: bool = False
    #: Its covariates are among the columns of `observations`.
    background: Background = attrs.Factory(Background)
    ledger: Ledger = attrs.Factory(lambda self: Ledger(len(self.observations)), takes_self=True)

    @classmethod
    def from_trials(
        cls,
        trials: Trials,
        items: Any = None,
        timeouts: Literal["drop", "wrong"] | None = None,
        pauses: bool | None = None,
        tick: float | None = None,
        **options: Unpack[AdmissionOptions],
    ) -> TimedResponses:
        """Prepare trials for models of the times.

        Args:
            trials: Responses to items.
            items: Only these items.
            timeouts: What becomes of responses at or past the deadline. Default: models of the
                times use them, as times that are known only to be past it.
            pauses: Whether models of the times allow for long pauses. Default: if there are any.
            tick: The step of a clock that rounds the times, or 0. Default: from the data.
            **options: Which responses count.
        """
        if timeouts is not None:
            check_choice("For models of the times, timeouts", timeouts, ("drop",))
        every = {}
        if items is not None:
            trials.require("item", purpose="An analysis of items")
            every = dict.fromkeys(trials.labels("item"), np.inf)
            trials = trials.on_items(find_labels(trials.labels("item"), items, "item"))
        admission = Admission.from_options({**options})
        admitted = admission.admit(trials)
        trials, limits = admitted.trials, admitted.limits
        if tick is None:
            tick = clock_tick(trials.rt) if len(trials) else 0.0
        elif tick:
            check_between("tick", tick)
        trials = trials.without(trials.rt < 0 if tick else trials.rt <= 0, "time not above 0")
        if len(np.unique(trials.rt[:100_000])) < FEWEST_TIMES:
            raise DataError(
                f"Models of the times need times, and these data have fewer than {FEWEST_TIMES} "
                "different ones. Have they already been split into fast and slow?"
            )
        frame, ledger, late = trials.frame, trials.ledger, admitted.timeouts.frame
        # An item that nobody answered in time has no finite estimates.
        late = late[late["item"].isin(frame["item"].unique())]
        if timeouts == "drop":
            late = late.iloc[:0]
        elif len(late):
            frame = pd.concat([frame, late], ignore_index=True)
            left_out = {**ledger.left_out}
            left_out["timed out"] -= len(late)
            ledger = attrs.evolve(ledger, left_out={k: n for k, n in left_out.items() if n})
            ledger = ledger.noting(
                f"{len(late):,} time-outs count as times past the limit, with no answer."
            )
        # With a limit and no time-outs on record, the late responses must have been removed.
        removed = timeouts is None and not len(admitted.timeouts)
        data = _assemble(frame, len(late), limits, removed, tick, pauses, ledger)
        cuts = {
            "options": admission.options(),
            "limits": plain_item_times(every | dict(zip(data.items, data.limits, strict=True))),
            "piles": [list(pile) for pile in admitted.piles],
            "typical_time": typical_time(trials),
        }
        counted = attrs.evolve(trials, frame=frame[[c for c in ("person", "group") if c in frame]])
        background = Background.of(counted, cuts=cuts, drop_timeouts=removed or timeouts == "drop")
        grouped = attrs.evolve(data.observations, group=background.codes(len(data.persons)))
        return attrs.evolve(data, observations=grouped, background=background)

    def with_cut_offs(self) -> TimedResponses:
        """The same responses, taken to be those that beat any cut-off or limit."""
        data, found = self.observations, np.isfinite(self.cut_offs)
        unseen = found | (np.isfinite(self.limits) & ~data.late.any())
        data = attrs.evolve(data, truncated=unseen[data.item])
        if not found.any():
            return attrs.evolve(self, observations=data)
        shown = listing(dict.fromkeys(f"{time:.3g}" for time in np.sort(self.cut_offs[found])), 3)
        return attrs.evolve(
            self,
            observations=data,
            limits=np.minimum(self.limits, self.cut_offs),
            cut_offs=np.full(len(found), np.inf),
            ledger=self.ledger.noting(
                f"The times stop short at {shown}, which is taken as a limit whose time-outs "
                "are not in the data."
            ),
        )

    def with_strays_tamed(self) -> TimedResponses:
        """One absurd time would otherwise hand a comparison to the model with the longest tails."""
        data = self.observations
        tamed = tamed_times(data.person, data.item, data.middle())
        moved = (tamed != data.middle()) & ~data.late & (tamed < data.columns["deadline"])
        if not moved.any():
            return self
        columns = {**data.columns, "time": np.where(moved, tamed, data.columns["time"])}
        note = (
            f"Stray times, over {STRAY:g} SDs from the usual for their person and item, were "
            f"fitted as {TAMED:g} SDs from it ({moved.sum():,} in all)."
        )
        observations = attrs.evolve(data, columns=columns)
        return attrs.evolve(self, observations=observations, ledger=self.ledger.noting(note))

    def to_frame(self) -> pd.DataFrame:
        """Time-outs are wrong answers at their limit."""
        data = self.observations
        return pd.DataFrame(
            {
                "person": pd.Categorical.from_codes(data.person, self.persons),
                "item": pd.Categorical.from_codes(data.item, self.items),
                "correct": data.columns["correct"].astype(np.int8),
                "rt": data.columns["time"],
            }
            | self.background.columns(data.person)
            | {k: v for k, v in data.columns.items() if k not in ("correct", "time", "deadline")}
        )

    def __repr__(self) -> str:
        return f"Timed responses of {len(self.persons):,} persons to {len(self.items):,} items"


def _assemble(
    frame: pd.DataFrame,
    timeouts: int,
    limits: Floats,
    removed: bool,
    tick: float,
    pauses: bool | None,
    ledger: Ledger,
) -> TimedResponses:
    """The last rows of the frame are the time-outs."""
    persons, items = (frame[role].cat.remove_unused_categories().cat for role in ("person", "item"))
    limits = limits[frame["item"].cat.categories.get_indexer(items.categories)]
    person, item = persons.codes.to_numpy(np.intp), items.codes.to_numpy(np.intp)
    # One order, so that no result depends on that of the rows.
    order = np.argsort(person * len(limits) + item, kind="stable")
    person, item, late = person[order], item[order], order >= len(frame) - timeouts
    columns = {name: column[order] for name, column in covariates_of(frame).items()}
    time = frame["rt"].to_numpy(float)[order]

    stops = cut_offs(item[~late], len(limits), time[~late], tick)
    stops[np.isfinite(limits)] = np.inf
    # A model that needs a deadline where none is known gets its estimate, the slowest time.
    deadline = np.minimum(limits, stops)
    deadline[np.isinf(deadline)] = time.max() * (1 + 1 / len(time)) + tick / 2
    columns |= {"time": time, "correct": frame["correct"].to_numpy(float)[order]}
    columns["deadline"] = np.where(late, time, deadline[item])
    rounds_up = clock_rounding(time[~late], tick) if tick else 0.5
    if pauses is None:
        pauses = has_pauses(residual_times(person, item, np.maximum(time, tick / 4)))
    if tick and tick > 0.12 * np.quantile(time, 0.01):
        ledger = ledger.noting(f"The times are taken as rounded {ROUNDINGS[rounds_up]} {tick:.3g}.")
    if pauses:
        ledger = ledger.noting("Every model allows for a few long pauses.")
    return TimedResponses(
        observations=Observations(
            person=person,
            item=item,
            columns=columns,
            persons=len(persons.categories),
            items=len(limits),
            late=late,
            truncated=np.isfinite(limits)[item] & removed,
            tick=tick,
            rounds_up=rounds_up,
        ),
        persons=persons.categories,
        items=items.categories,
        limits=limits,
        cut_offs=stops,
        pauses=pauses,
        ledger=ledger,
    )
