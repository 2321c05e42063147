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
from fastslow_plugins.mixtures.cells import Cells, Stack, as_cells
from fastslow_plugins.mixtures.preparing import FEWEST_TRIALS, TWO_NEEDED, binned, prepare
from fastslow_plugins.mixtures.sequence import TrialSequence

#: Times in one task: enough to keep NumPy busy, few enough to stay in the cache.
CHUNK_TIMES = 250_000
#: A typical time above this is in milliseconds.
MOST_SECONDS = 100


@attrs.frozen(eq=False, repr=False)
class Times(Data):
    """A batch of experiments.

    `Times(rt)` takes an array of (data sets, participants, conditions, trials), padded with NaN.
    A cell is one participant's times in one condition.

    Attributes:
        cells: The times that are analysed, sorted within each cell.
        persons: The participants' labels.
        conditions: The conditions' labels.
        groups: Each participant's group, in a design that has groups.
        ledger: The account of the trials.
        sequence: The trials with their order and accuracy, unless they came as an array.
    """

    cells: Cells = attrs.field(alias="rt", converter=as_cells)
    persons: pd.Index = attrs.Factory(lambda self: numbered(self.counts.shape[1]), takes_self=True)
    conditions: pd.Index = attrs.Factory(
        lambda self: numbered(self.counts.shape[2]), takes_self=True
    )
    groups: pd.Categorical[Any] | None = None
    ledger: Ledger = attrs.Factory(lambda self: Ledger(int(self.counts.sum())), takes_self=True)
    sequence: TrialSequence | None = None

    def __attrs_post_init__(self) -> None:
        if self.counts.shape[2] < 2:
            raise DataError(f"There is one condition. {TWO_NEEDED}")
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
        bins: int | None = None,
    ) -> Times:
        """Sort trials into participants and conditions.

        Args:
            errors: What becomes of the times of errors. Error rates are evidence either way.
            min_trials: The fewest trials in a usable condition.
            bins: Cut a numeric condition into this many bins, with equal shares of each
                participant's trials.
        """
        check_choice("errors", errors, ("drop", "keep"))
        check_count("min_trials", min_trials, FEWEST_TRIALS)
        trials.require("condition", purpose="A mixture analysis")
        if bins is not None:
            trials = binned(trials, bins)
        found = prepare(trials, errors == "keep", min_trials)
        sequence, shape = found.sequence, (1, len(found.persons), len(found.conditions))
        analysed = sequence.analysed
        cells = Cells.gather(sequence.rt[analysed], sequence.cell[analysed], shape)
        return cls(cells, found.persons, found.conditions, found.groups, found.ledger, sequence)

    @property
    def datasets(self) -> int:
        return len(self.counts)

    @property
    def counts(self) -> Ints:
        """The trials in each cell."""
        return self.cells.counts

    @property
    def rt(self) -> Floats:
        """Data sets x participants x conditions x trials, ascending and padded with NaN."""
        return self.cells.padded()

    @functools.cached_property
    def errors(self) -> Ints | None:
        """The errors in each cell, where accuracy is given."""
        if self.sequence is None or self.sequence.wrong is None:
            return None
        errors = np.bincount(self.sequence.cell[self.sequence.wrong], minlength=self.counts.size)
        return errors.reshape(self.counts.shape) * (self.counts > 0)

    def quantile(self, share: ArrayLike) -> Floats:
        """A quantile of each cell, NaN where it is empty. Several shares add a last axis."""
        quantiles: Floats = self.cells.each(lambda stack: [stack.quantiles(share)])[0]
        return quantiles if np.ndim(share) else quantiles[..., 0]

    @functools.cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """Each participant's fastest and slowest time."""

        def limits(stack: Stack) -> tuple[Floats, Floats]:
            last = np.take_along_axis(stack.rt, stack.counts[..., None] - 1, axis=-1)
            return np.fmin.reduce(stack.rt[..., 0], axis=-1), np.fmax.reduce(last[..., 0], axis=-1)

        fastest, slowest = self.cells.each(limits)
        return fastest, slowest

    @functools.cached_property
    def quartiles(self) -> tuple[Floats, Floats]:
        both = self.quantile([0.25, 0.75])
        return both[..., 0], both[..., 1]

    @functools.cached_property
    def spread(self) -> Floats:
        """Each participant's standard deviation within conditions, from the quartiles."""
        lower, upper = self.quartiles
        total = np.nansum((upper - lower) * self.counts, axis=-1)
        spread = total / np.maximum(self.counts.sum(axis=-1), 1) / 1.349
        fastest, slowest = self.limits
        # On a very coarse clock the quartiles can be equal.
        return np.where(spread > 0, spread, (slowest - fastest) / 4)

    @functools.cached_property
    def unit(self) -> str:
        """Seconds or milliseconds, judged by the size of the times."""
        return "ms" if np.nanmedian(self.quartiles[1]) > MOST_SECONDS else "s"

    def without_empty_conditions(self) -> Times:
        """One data set as its file would be read. A simulation or an array can lack a condition."""
        if self.counts.any(axis=(0, 1)).all():
            return self
        return Times.from_trials(self.to_trials())

    def select(self, datasets: slice) -> Times:
        """A run of the data sets."""
        start, stop, _ = datasets.indices(self.datasets)
        size = self.counts[0].size
        sequence = self.sequence and self.sequence.select(start * size, stop * size)
        return attrs.evolve(self, rt=self.cells.select(start, stop), sequence=sequence)

    def map_chunks[Value](self, function: Callable[[Times], Value]) -> list[Value]:
        """The function of each run of data sets, in order, on every core."""
        size = max(1, CHUNK_TIMES // int(self.counts[0].sum()))
        if size >= self.datasets:
            return [function(self)]
        runs = [slice(at, at + size) for at in range(0, self.datasets, size)]
        return parallel_map(lambda run: function(self.select(run)), runs)

    def to_frame(self) -> pd.DataFrame:
        """Each participant's trials in their order, with the errors. Without an order, sorted."""
        rt, cell = (
            self.cells.flat() if not self.sequence else (self.sequence.rt, self.sequence.cell)
        )
        turn = self.sequence.turn if self.sequence else None
        keys = [cell] if turn is None else [turn, cell // len(self.conditions)]
        order = np.lexsort(keys)
        dataset, person, condition = np.unravel_index(cell[order], self.counts.shape)
        columns: dict[str, Any] = {"replicate": dataset + 1} if self.datasets > 1 else {}
        columns["person"] = pd.Categorical.from_codes(person, self.persons)
        if self.groups is not None:
            columns["group"] = self.groups[person]
        columns["condition"] = pd.Categorical.from_codes(condition, self.conditions)
        columns["rt"] = rt[order]
        if self.sequence and self.sequence.wrong is not None:
            columns["correct"] = (~self.sequence.wrong[order]).astype(np.int8)
        return pd.DataFrame(columns)

    def to_trials(self) -> Trials:
        """The trials of one data set before any were left out, to be prepared in another way."""
        if self.sequence and self.sequence.source is not None:
            return self.sequence.source
        frame = self.to_frame()
        return Trials(frame, attrs.evolve(self.ledger, read=len(frame), left_out={}))

    def __repr__(self) -> str:
        batch = f"{self.datasets:,} data sets of " if self.datasets > 1 else ""
        sizes = f"{len(self.persons):,} participants in {len(self.conditions)} conditions"
        return f"Times of {batch}{sizes}. {self.ledger}"
