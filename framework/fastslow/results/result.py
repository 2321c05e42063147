"""What every analysis returns."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.files import PathLike
from fastslow.core.registry import installed
from fastslow.data.ledger import Ledger
from fastslow.results.text import MOST_ROWS, result_text
lazy from fastslow.results.export import table_text
lazy from fastslow.results.output import save
lazy from fastslow.results.plotting import plot
lazy from fastslow.results.report import notebook_html

#: Draws on an empty figure. The figure's label, if it sets one, is its caption in a report.
type Drawer = Callable[["Figure"], None]


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Result:
    """A conclusion in words, the tables behind it, and how they were obtained.

    A subclass adds fields. So that it saves and loads, they hold only frames, JSON values,
    tuples and string-keyed dicts of those, and other results.
    """

    #: The most rows of a table that are printed.
    rows_shown: ClassVar[int | None] = MOST_ROWS

    title: str
    conclusion: str
    #: The main table, which `to_frame` returns.
    table: pd.DataFrame
    #: Caveats, in sentences.
    notes: tuple[str, ...] = ()
    #: A paragraph for a paper's methods section, and the works that it cites.
    methods: str = ""
    references: tuple[str, ...] = ()
    options: Mapping[str, Any] = attrs.Factory(dict)
    ledger: Ledger | None = None
    versions: Mapping[str, str] = attrs.Factory(lambda: installed().versions())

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

    def plot(self, figure: str | None = None) -> Figure:
        """A matplotlib figure: the one named, or the main one."""

        return plot(self, figure)

    def export(self, format: str) -> str:
        """The main table as "csv", "markdown" or "latex"."""

        return table_text(self.table, format)

    def save(self, path: PathLike) -> None:
        """Write the whole result (.json), its table (.csv, .md, .tex) or a report (.html)."""

        save(self, path)

    def __repr__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:

        return notebook_html(self)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Evidence(Result):
    """What a test returns. Its table has a `p` column; `details` are further tables by heading."""

    details: Mapping[str, pd.DataFrame] = attrs.Factory(dict)

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Results": self.table, **self.details}
