"""Response times by participant and condition."""

import functools
from collections.abc import Callable
from typing import Any, Literal

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import DataError, check_choice, check_count
from fastslow.base.parallel import parallel_map
from fastslow.data.batch import Data
from fastslow.data.labels import numbered
from fastslow.data.ledger import Ledger
from fastslow.data.trials import Trials
from fastslow.results.text import listing

#: The fewest trials from which a condition's shape, and its sampling error, can be estimated.
FEWEST_TRIALS = 5
MOST_CONDITIONS = 40
#: Times in one task: enough to keep NumPy busy, few enough to stay in the cache.
CHUNK_TIMES = 250_000
THREE_NEEDED = (
    "At least three are needed: any two distributions are mixtures of each other's parts, and "
    "their densities always cross, so only a third can show whether they share a fixed point."
)


def _sorted_cells(rt: ArrayLike) -> Floats:
    times = np.asarray(rt, dtype=float)
    if times.ndim != 4 or not times.size:
        raise DataError("Times need the shape (data sets, participants, conditions, trials).")
    if times.shape[2] < 3:
        raise DataError(f"There are {times.shape[2]} conditions. {THREE_NEEDED}")
    return np.sort(times, axis=-1)


@attrs.frozen(eq=False, repr=False)
class Times(Data):
    """A batch of experiments.

    `rt` has the shape (data sets, participants, conditions, trials). A cell, which is one
    participant's times in one condition, is kept in ascending order and padded with NaN.
    """

    rt: Floats = attrs.field(converter=_sorted_cells)
    persons: pd.Index = attrs.Factory(lambda self: numbered(self.rt.shape[1]), takes_self=True)
    conditions: pd.Index = attrs.Factory(lambda self: numbered(self.rt.shape[2]), takes_self=True)
    #: Each participant's group, in a design that has groups.
    groups: pd.Categorical[Any] | None = None
    ledger: Ledger = attrs.Factory(lambda self: Ledger(int(self.counts.sum())), takes_self=True)

    def __attrs_post_init__(self) -> None:
        if ((self.counts > 0) & (self.counts < FEWEST_TRIALS)).any():
            raise DataError(f"A cell needs at least {FEWEST_TRIALS} trials, or none.")
        fastest, slowest = self.limits
        if not (np.isfinite(fastest) & np.isfinite(slowest) & (fastest < slowest)).all():
            raise DataError("Every participant needs finite times that are not all the same.")

    @classmethod
    def from_trials(
        cls,
        trials: Trials,
        errors: Literal["drop", "keep"] = "drop",
        min_trials: int = FEWEST_TRIALS,
    ) -> Times:
        """The times of an experiment.

        Args:
            errors: What becomes of an experiment's error trials.
            min_trials: The fewest trials in a usable condition.
        """
        check_choice("errors", errors, ("drop", "keep"))
        check_count("min_trials", min_trials, FEWEST_TRIALS)
        trials.require("condition", purpose="A mixture analysis")
        _check_conditions(trials)
        if errors == "drop" and trials.has("correct"):
            trials = trials.without(trials.frame["correct"].to_numpy() == 0, "error trials")
        trials = _without_small_cells(trials, min_trials)
        person, persons = _in_use(trials, "person")
        condition, conditions = _in_use(trials, "condition")
        cell = person * len(conditions) + condition
        counts = np.bincount(cell, minlength=len(persons) * len(conditions))
        rt = np.full((len(counts), counts.max()), np.nan)
        rt[np.arange(counts.max()) < counts[:, None]] = trials.rt[np.argsort(cell, kind="stable")]
        rt = rt.reshape(1, len(persons), len(conditions), -1)
        return cls(rt, persons, conditions, _groups(trials, person, persons), trials.ledger)

    @property
    def datasets(self) -> int:
        return len(self.rt)

    @functools.cached_property
    def counts(self) -> Ints:
        """The trials in each cell."""
        counts = np.full(self.rt.shape[:3], self.rt.shape[3])
        padded = np.isnan(self.rt[..., -1])
        counts[padded] -= np.isnan(self.rt[padded]).sum(axis=-1)
        return counts

    def quantile(self, share: float) -> Floats:
        """A quantile of each cell, NaN where it is empty."""
        position = share * np.maximum(self.counts - 1, 0)[..., None]
        below = np.take_along_axis(self.rt, np.floor(position).astype(int), axis=-1)
        above = np.take_along_axis(self.rt, np.ceil(position).astype(int), axis=-1)
        quantile: Floats = (below + position % 1 * (above - below))[..., 0]
        return quantile

    @functools.cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """Each participant's fastest and slowest time."""
        last = np.take_along_axis(self.rt, self.counts[..., None] - 1, axis=-1)
        return np.fmin.reduce(self.rt[..., 0], axis=-1), np.fmax.reduce(last[..., 0], axis=-1)

    @functools.cached_property
    def spread(self) -> Floats:
        """Each participant's standard deviation within conditions, from the quartiles."""
        quartiles = np.nansum((self.quantile(0.75) - self.quantile(0.25)) * self.counts, axis=-1)
        spread = quartiles / np.maximum(self.counts.sum(axis=-1), 1) / 1.349
        fastest, slowest = self.limits
        # On a very coarse clock the quartiles can be equal.
        return np.where(spread > 0, spread, (slowest - fastest) / 4)

    def select(self, datasets: slice) -> Times:
        """Some of the data sets. They share this batch's memory."""
        part = object.__new__(Times)  # The converter would copy and sort them again.
        for field in attrs.fields(Times):
            object.__setattr__(part, field.name, getattr(self, field.name))
        object.__setattr__(part, "rt", self.rt[datasets])
        return part

    def map_chunks[Value](self, function: Callable[[Times], Value]) -> list[Value]:
        """The function of each run of data sets, in order, on every core."""
        size = max(1, CHUNK_TIMES // self.rt[0].size)
        if size >= self.datasets:
            return [function(self)]
        starts = range(0, self.datasets, size)
        return parallel_map(function, [self.select(slice(at, at + size)) for at in starts])

    def to_frame(self) -> pd.DataFrame:
        observed = ~np.isnan(self.rt)
        dataset, person, condition, _ = np.nonzero(observed)
        columns: dict[str, Any] = {"replicate": dataset + 1} if self.datasets > 1 else {}
        columns["person"] = pd.Categorical.from_codes(person, self.persons)
        if self.groups is not None:
            columns["group"] = self.groups[person]
        columns["condition"] = pd.Categorical.from_codes(condition, self.conditions)
        return pd.DataFrame({**columns, "rt": self.rt[observed]})

    def __repr__(self) -> str:
        batch = f"{self.datasets:,} data sets of " if self.datasets > 1 else ""
        sizes = f"{len(self.persons):,} participants in {len(self.conditions)} conditions"
        return f"Times of {batch}{sizes}. {self.ledger}"


def _in_use(trials: Trials, column: str) -> tuple[Ints, pd.Index]:
    """Each row's position among the labels that still have rows, and those labels."""
    codes, labels = trials.codes(column), trials.labels(column)
    used = np.bincount(codes, minlength=len(labels)) > 0
    return (np.cumsum(used) - 1)[codes], labels[used]


def _check_conditions(trials: Trials) -> None:
    _, conditions = _in_use(trials, "condition")
    if len(conditions) < 3:
        found = "one condition" if len(conditions) == 1 else f"{len(conditions)} conditions"
        raise DataError(f"The data have {found} ({listing(conditions)}). {THREE_NEEDED}")
    if len(conditions) > MOST_CONDITIONS:
        raise DataError(
            f"The condition column has {len(conditions):,} values, past the limit of "
            f"{MOST_CONDITIONS}. Name the right column with condition= (--condition)."
        )


def _without_small_cells(trials: Trials, least: int) -> Trials:
    """The cells with enough trials, of participants who have conditions to compare."""
    person, condition = trials.codes("person").astype(int), trials.codes("condition")
    persons, conditions = trials.labels("person"), trials.labels("condition")
    counts = np.bincount(
        person * len(conditions) + condition, minlength=len(persons) * len(conditions)
    ).reshape(len(persons), -1)
    enough = counts >= least
    fastest, slowest = np.full(len(persons), np.inf), np.full(len(persons), -np.inf)
    kept = enough[person, condition]
    np.minimum.at(fastest, person[kept], trials.rt[kept])
    np.maximum.at(slowest, person[kept], trials.rt[kept])
    varies = fastest < slowest
    if not (enough.sum(axis=1) >= 3).any():
        raise DataError(
            f"No participant has {least} or more usable trials in each of three conditions. "
            f"{THREE_NEEDED} The conditions must vary within participants. {trials.ledger}"
        )
    if not (varies & (enough.sum(axis=1) >= 3)).any():
        raise DataError("The response times do not vary. Name the right column with rt= (--rt).")
    trials = trials.without(~kept, f"in a participant's condition with under {least} trials")
    usable = varies & (enough.sum(axis=1) >= 2)
    reason = "of participants with one condition or with constant times"
    trials = trials.without(~usable[trials.codes("person")], reason)
    lost = {
        "Participants": persons[~usable & counts.any(axis=1)],
        "Conditions": conditions[~enough[usable].any(axis=0) & counts.any(axis=0)],
    }
    for kind, labels in lost.items():
        if len(labels):
            note = f"{kind} left out for lack of usable trials: {listing(labels)}."
            trials = attrs.evolve(trials, ledger=trials.ledger.noting(note))
    return trials


def _groups(trials: Trials, person: Ints, persons: pd.Index) -> pd.Categorical | None:
    if not trials.has("group"):
        return None
    group, groups = _in_use(trials, "group")
    of_person = np.zeros(len(persons), dtype=int)
    of_person[person] = group
    if (moved := of_person[person] != group).any():
        raise DataError(
            f"Participant {persons[person[moved][0]]!r} is in more than one group. A group is a "
            "between-participant factor: give each participant one group and a label of their own."
        )
    return pd.Categorical.from_codes(of_person, groups)
