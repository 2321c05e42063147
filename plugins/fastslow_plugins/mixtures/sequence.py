"""The trials of a batch of experiments one by one, with their order and accuracy."""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.data.trials import Trials


@attrs.frozen(eq=False, repr=False)
class TrialSequence:
    """Each data set's trials lie together.

    Attributes:
        cell: The flat position of a trial's cell in (data sets, participants, conditions).
        rt: Its time.
        turn: Its place among its participant's trials, from 0. None if the order is not known.
        wrong: Whether it was an error, where accuracy is given.
        errors_kept: Whether the times of errors are analysed with the others.
        source: The trials that were read.
    """

    cell: Ints
    rt: Floats
    turn: Ints | None = None
    wrong: Bools | None = None
    errors_kept: bool = False
    source: Trials | None = None

    @property
    def analysed(self) -> Bools | slice:
        """Picks the trials whose times are analysed."""
        return slice(None) if self.wrong is None or self.errors_kept else ~self.wrong

    def select(self, first: int, last: int) -> TrialSequence:
        """The trials of a run of data sets, given by their first cell and the one after them."""
        rows = slice(*self.cell.searchsorted(np.array([first, last], self.cell.dtype)))
        if not first and rows.stop == len(self.cell):
            return self
        turn = None if self.turn is None else self.turn[rows]
        wrong = None if self.wrong is None else self.wrong[rows]
        return TrialSequence(self.cell[rows] - first, self.rt[rows], turn, wrong, self.errors_kept)
