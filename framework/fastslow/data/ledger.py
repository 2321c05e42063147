"""The account of every row that was read."""

from collections.abc import Mapping

import attrs
import pandas as pd


@attrs.frozen
class Ledger:
    """Rows read, and those left out by reason. The rest were used."""

    read: int
    left_out: Mapping[str, int] = attrs.Factory(dict)
    #: What a row is. A wide file has one response for each person and item.
    unit: str = "responses"
    #: The file or folder that was read, and the SHA-256 of its content.
    source: str | None = None
    checksum: str | None = None
    #: The seed that gave the data, if they are simulated.
    seed: int | None = attrs.field(default=None, kw_only=True)
    #: What was decided on the way, in sentences.
    notes: tuple[str, ...] = ()

    @property
    def used(self) -> int:
        return self.read - sum(self.left_out.values())

    def without(self, count: int, reason: str) -> Ledger:
        if not count:
            return self
        total = self.left_out.get(reason, 0) + int(count)
        return attrs.evolve(self, left_out={**self.left_out, reason: total})

    def noting(self, note: str) -> Ledger:
        return attrs.evolve(self, notes=(*self.notes, note))

    def to_frame(self) -> pd.DataFrame:
        rows = {"read": self.read, **self.left_out, "used": self.used}
        return pd.DataFrame({"entry": list(rows), "count": list(rows.values())})

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
        left_out = f"; left out: {reasons}" if reasons else ""
        return f"Read {self.read:,} {self.unit}, used {self.used:,}{left_out}."
