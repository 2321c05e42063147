"""What every analysis returns."""

from collections.abc import Mapping
from typing import Any, Self

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.files import PathLike
from fastslow.results.printing import result_text
from fastslow.results.record import Drawer, Record
lazy from fastslow.results.output import save
lazy from fastslow.results.plotting import plot
lazy from fastslow.results.report import notebook_html

__all__ = ["Comparison", "Drawer", "Evidence", "Result"]


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Result(Record):
    """A conclusion in words, the tables behind it, and how they were obtained.

    A subclass adds fields. So that it saves and loads, they hold only frames, JSON values,
    tuples and string-keyed dicts of those, and other results.

    Attributes:
        conclusion: The answer in words.
        paragraph: The statistics behind it, for the results section of a paper.
        table: The main table.
        notes: Caveats.
        methods: A paragraph for the methods section.
        references: The works that it cites.
        options: The options that applied.
        ledger: The rows that were read, used and left out.
    """

    identifier = "fastslow:Result"

    def plot(self, figure: str | None = None) -> Figure:
        """A matplotlib figure: the one named, or the main one."""
        return plot(self, figure)

    def save(self, path: PathLike) -> None:
        """Write the whole result (.json), its table (.csv, .md, .tex), a report or a figure."""
        save(self, path)

    @classmethod
    def extending(cls, plain: Result, **fields: Any) -> Self:
        """A result of this class with the fields of a plainer one, and these in addition."""
        return cls(**attrs.asdict(plain, recurse=False) | fields)

    def __repr__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Evidence(Result):
    """What a test returns. Its table has a `p` column; `details` are further tables by heading."""

    identifier = "fastslow:Evidence"

    details: Mapping[str, pd.DataFrame] = attrs.Factory(dict)

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Results": self.table, **self.details}


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Comparison(Result):
    """What `compare` returns. Its table has a row a model; `details` are further tables."""

    identifier = "fastslow:Comparison"

    details: Mapping[str, pd.DataFrame] = attrs.Factory(dict)
    #: Further evidence that plugins added, by the name of its test.
    supplements: Mapping[str, Evidence] = attrs.Factory(dict)
    #: A row for each group of persons, where a plugin compared them.
    groups: pd.DataFrame = attrs.Factory(pd.DataFrame)

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Models": self.table, **self.details}

    def figures(self) -> dict[str, Drawer]:
        parts = self.supplements.values()
        return {name: drawer for part in parts for name, drawer in part.figures().items()}
