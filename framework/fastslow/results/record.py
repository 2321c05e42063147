"""What a result holds. Printing, saving and reports need no more than this."""

import functools
import importlib.metadata
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.data.ledger import Ledger
from fastslow.results.export import table_text
from fastslow.results.text import MOST_ROWS

#: Draws on an empty figure. The figure's label, if it sets one, is its caption in a report.
type Drawer = Callable[["Figure"], None]


@functools.cache
def _installed_versions() -> dict[str, str]:
    points = importlib.metadata.entry_points(group="fastslow")
    return {point.dist.name: point.dist.version for point in points if point.dist}


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Record:
    #: "package:name", by which saved results are opened. It must never change.
    identifier: ClassVar[str]
    #: The most rows of a table that are printed.
    rows_shown: ClassVar[int | None] = MOST_ROWS

    title: str
    conclusion: str
    #: The main table, which `to_frame` returns.
    table: pd.DataFrame
    #: Caveats, in sentences.
    notes: tuple[str, ...] = ()
    #: The statistics behind the conclusion, as a paragraph for the results section of a paper.
    paragraph: str = ""
    #: A paragraph for a paper's methods section, and the works that it cites.
    methods: str = ""
    references: tuple[str, ...] = ()
    options: Mapping[str, Any] = attrs.Factory(dict)
    ledger: Ledger | None = None
    versions: Mapping[str, str] = attrs.Factory(lambda: dict(_installed_versions()))

    @property
    def seed(self) -> int | None:
        return self.options.get("seed")

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def sections(self) -> dict[str, pd.DataFrame]:
        """The tables that a reader sees, by heading."""
        return {"Results": self.table}

    def figures(self) -> dict[str, Drawer]:
        """The figures that `plot` can draw, by name, the main one first."""
        return {}

    def export(self, format: str) -> str:
        """The main table as "csv", "markdown" or "latex"."""
        return table_text(self.table, format)
