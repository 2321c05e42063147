"""Row filters. A filter is data, never code: a column, a comparison and values."""

import operator
import re
from collections.abc import Mapping

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools
from fastslow.base.errors import DataError, suggest
from fastslow.data.labels import label_list
from fastslow.reading.accuracy import FALSE, TRUE
from fastslow.reading.cells import NO_VALUE, Cells, comparable
from fastslow.reading.dates import DateReader
from fastslow.reading.numbers import as_numbers, read_numbers

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FILTER = re.compile(r"([^=!<>]+)(==?|!=|<=?|>=?)([^=<>]*)")


def as_words(values: object) -> tuple[str, ...]:
    """A value, or each of several, as text. None stands for an empty cell."""
    return label_list("" if values is None else values)


@attrs.frozen
class Filter:
    column: str
    comparison: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.column}{self.comparison}{','.join(self.values)}"

    def keeps(self, cells: Cells, decimal: str | None, dates: DateReader) -> Bools:
        if self.comparison in _ORDERINGS:
            return self._ordered(cells, decimal, dates)
        found = sum((_holding(cells, value) for value in self.values), np.zeros(len(cells), bool))
        return ~found if self.comparison == "!=" else found

    def _ordered(self, cells: Cells, decimal: str | None, dates: DateReader) -> Bools:
        compare, bound = _ORDERINGS[self.comparison], self.values[0]
        if numbers := as_numbers([bound]):
            fix = f"The filter {self} needs numbers."
            return np.asarray(compare(read_numbers(cells, decimal, fix), numbers[0]))
        moment = pd.to_datetime(bound, format="ISO8601", errors="coerce")
        if pd.isna(moment) or moment.tzinfo:
            raise DataError(f"The filter {self} needs a number, or a date such as 2024-01-31.")
        unit = "D" if len(bound) <= len("2024-01-31") else "us"
        moments = dates.read(cells).astype(f"datetime64[{unit}]")
        return np.asarray(compare(moments, moment.to_datetime64()))

    def explain_empty(self, cells: Cells) -> str:
        return f"No row passes the filter {self}. {suggest(''.join(self.values), cells.sample)}"


def _holding(cells: Cells, value: str) -> Bools:
    """The cells that hold a value. If none does, those that hold what else it could mean."""
    if cells.texts_among([value])[:-1].any():
        return cells.is_among([value])
    if "," in value:
        return np.any([_holding(cells, part) for part in value.split(",")], axis=0)
    for words in (TRUE, FALSE, NO_VALUE):
        if comparable(value) in words:
            return cells.is_among(word for word in words if len(word) != 1 or not word.isalpha())
    numbers = as_numbers([value]) or [np.nan]
    equal = [as_numbers([text]) == numbers for text in cells.distinct[1].to_pylist()]
    return np.asarray(cells.spread(equal))


def parse_filters(where: object) -> list[Filter]:
    """Filters from a mapping, a text such as 'block!=0', or a list of those."""
    if where is None:
        return []
    if isinstance(where, Mapping):
        return [Filter(str(column), "=", as_words(values)) for column, values in where.items()]
    if isinstance(where, list | tuple):
        return [one for part in where for one in parse_filters(part)]
    match = _FILTER.fullmatch(where.strip()) if isinstance(where, str) else None
    if not match:
        raise DataError(
            f"{where!r} is not a filter. Write one comparison, such as practice=no, block!=0 or "
            "trial>10, and give a list for several.",
            about="where",
        )
    return [Filter(match[1].strip(), match[2].replace("==", "="), (match[3].strip(" '\""),))]
