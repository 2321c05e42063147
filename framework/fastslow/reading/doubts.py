"""Trials with a column that could not be read, but that not every analysis needs."""

from collections.abc import Mapping

import attrs

from fastslow.core.arrays import Bools
from fastslow.core.errors import DataError
from fastslow.data.trials import Trials


@attrs.frozen(eq=False, repr=False)
class TrialsInDoubt(Trials):
    """Raises the reader's error once an analysis asks for the column."""

    unclear: Mapping[str, str] = attrs.field(kw_only=True)

    def has(self, column: str) -> bool:
        if column in self.unclear:
            raise DataError(self.unclear[column])
        return super().has(column)

    def without(self, rows: Bools, reason: str) -> Trials:
        kept = super().without(rows, reason)
        return attrs.evolve(self, frame=kept.frame, ledger=kept.ledger)

    def __repr__(self) -> str:
        return repr(Trials(self.frame, self.ledger))
