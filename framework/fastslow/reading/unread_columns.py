"""Trials with a column that could not be read, but that not every analysis needs."""

from collections.abc import Mapping

import attrs

from fastslow.base.arrays import Bools
from fastslow.base.errors import DataError
from fastslow.data.trials import Trials

#: Analyses use these if they are there, so to do without one would be a guess.
_USED_IF_PRESENT = ("correct", "time", "group")


@attrs.frozen(eq=False, repr=False)
class TrialsInDoubt(Trials):
    """Raises the reader's error once an analysis asks for the column."""

    unclear: Mapping[str, str] = attrs.field(kw_only=True)

    def has(self, column: str) -> bool:
        if column in _USED_IF_PRESENT and column in self.unclear:
            raise DataError(self.unclear[column])
        return super().has(column)

    def require(self, *columns: str, purpose: str) -> None:
        for column in columns:
            if column in self.unclear:
                raise DataError(self.unclear[column])
        super().require(*columns, purpose=purpose)

    def without(self, rows: Bools, reason: str) -> Trials:
        kept = super().without(rows, reason)
        return attrs.evolve(self, frame=kept.frame, ledger=kept.ledger)

    def __repr__(self) -> str:
        return repr(Trials(self.frame, self.ledger))
