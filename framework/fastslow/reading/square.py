"""One 4 x 4 table of counts, as people type or save it."""

import re
import unicodedata
from collections.abc import Sequence

import attrs
import numpy as np

from fastslow.core.arrays import Ints
from fastslow.core.errors import DataError
from fastslow.data.responses import CATEGORIES, CATEGORY_NAMES
from fastslow.pairs.tables import MAX_COUNT, SIDE

_NUMERIC = re.compile(r"[-+\u2212]?\d[\d.,' \xa0\u202f]*([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
_TOTAL = re.compile(r"\b(totals?|sum|all)\b", re.IGNORECASE)
_ORDER = ", ".join(CATEGORY_NAMES)


@attrs.frozen
class Row:
    place: str
    cells: Sequence[str]

    @property
    def fields(self) -> list[str]:
        """The cells from the first number to the last cell that holds anything."""
        filled = [at for at, cell in enumerate(self.cells) if cell]
        return list(self.cells[self._start : filled[-1] + 1]) if filled else []

    @property
    def label(self) -> str:
        return " ".join(filter(None, self.cells[: self._start]))

    @property
    def _start(self) -> int:
        numeric = (at for at, cell in enumerate(self.cells) if _NUMERIC.fullmatch(cell))
        return next(numeric, len(self.cells))


def is_count_row(row: Row, least: int = 3) -> bool:
    numbers = sum(bool(_NUMERIC.fullmatch(cell)) for cell in row.cells)
    return numbers >= least and not re.search("fast|slow", " ".join(row.fields), re.IGNORECASE)


def read_square(rows: Sequence[Row], source: str) -> Ints:
    """The counts in the standard order, less any labels and totals around them."""
    body = [row for row in rows if is_count_row(row)]
    above = list(rows[: rows.index(body[0])]) if body else []
    if len(body) == 1 and len(body[0].fields) == SIDE * SIDE:
        return np.reshape(_counts(body[0], body[0].fields, source), (SIDE, SIDE))
    if len(body) > SIDE and _is_numbering(body[0].fields[-SIDE:]):
        above.append(body.pop(0))
    totals = [row for row in body if _TOTAL.search(row.label)]
    body = [row for row in body if row not in totals]
    if len(body) != SIDE:
        raise DataError(
            f"{source} has {len(body)} rows of counts. A table has 4 rows of 4 counts, in the "
            f"order {_ORDER}. Several tables take a row each, in the columns n1 to n16."
        )
    heading = [cell for cell in above[-1].cells if cell] if above else []
    has_totals = bool(heading and _TOTAL.search(heading[-1]))
    fields = [_without_remarks(row.fields) for row in body]
    if all(len(f) == SIDE + 1 + has_totals for f in fields) and _is_numbering(
        [f[0] for f in fields]
    ):
        fields = [row[1:] for row in fields]
    for row, own in zip(body, fields, strict=True):
        if len(own) != SIDE + has_totals:
            raise DataError(
                f"{source}, {row.place}: the row has {len(own) - has_totals} counts, not 4. Write "
                "0 for an empty cell, and leave out totals."
            )
    counts = np.array([_counts(r, f[:SIDE], source) for r, f in zip(body, fields, strict=True)])
    # R's write.csv and data.frame keep row labels last when the columns are reversed.
    labels = [row.label or " ".join(row.fields[SIDE + has_totals :]) for row in body]
    row_order = _order(labels, f"{source}: the row labels")
    column_order = _order(_column_labels(above), f"{source}: the column labels")
    if row_order is not None and column_order is None and row_order != sorted(row_order):
        raise DataError(
            f"{source}: the rows are not in the order {_ORDER}, and the columns do not say what "
            "their order is. Label the columns too."
        )
    if column_order is not None and row_order is None and column_order != sorted(column_order):
        raise DataError(
            f"{source}: the columns are not in the order {_ORDER}, and the rows do not say what "
            "their order is. Label the rows too."
        )
    return counts[np.ix_(row_order or range(SIDE), column_order or range(SIDE))]


def _without_remarks(fields: list[str]) -> list[str]:
    while len(fields) > SIDE and not _NUMERIC.fullmatch(fields[-1]):
        fields = fields[:-1]
    return fields


def _is_numbering(cells: Sequence[str]) -> bool:
    return list(cells) in (["0", "1", "2", "3"], ["1", "2", "3", "4"])


def _counts(row: Row, fields: Sequence[str], source: str) -> list[int]:
    counts = []
    for column, field in enumerate(fields, 1):
        where = f"{source}, {row.place}, count {column}"
        text = unicodedata.normalize("NFKC", field)
        if re.fullmatch(r"[1-9]\d{0,2}\.000", text) and not all("." in other for other in fields):
            raise DataError(f"{where}: {field!r} may be in thousands. Write it in digits alone.")
        # A count is whole, so the mark in 1,234 separates thousands, unless all have decimals.
        all_decimals = all(re.search(r"\.\d{3}$", other) for other in fields)
        if _GROUPED.fullmatch(text) and not all_decimals:
            text = re.sub(r"\D", "", text)
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = -1.0
        if not (0 <= number <= MAX_COUNT and number.is_integer()):
            raise DataError(
                f"{where}: {field!r} is not a count. A count is a whole number of persons, from 0."
            )
        counts.append(int(number))
    return counts


def _category(label: str) -> int | None:
    """The category that a label such as 'Slow, correct' or 'FW' names."""
    text = label.lower()
    if short := re.fullmatch(r"\W*([fs])\W?([wierc+-])\W*", text):
        return CATEGORIES.index((int(short[2] in "rc+"), int(short[1] == "f")))
    fast, slow = "fast" in text, "slow" in text
    wrong = re.search("wrong|incorrect|error|false", text)
    if fast == slow or not (wrong or re.search("right|correct|true", text)):
        return None
    return CATEGORIES.index((int(not wrong), int(fast)))


def _column_labels(above: Sequence[Row]) -> list[str]:
    """The labels over the counts. Spaces may part their words, and they may take two rows."""
    for row in reversed(above):
        cells = [cell for cell in row.cells if cell]
        pairs = [" ".join(cells[at : at + 2]) for at in range(len(cells) % 2, len(cells), 2)]
        for labels in (
            cells,
            pairs,
            [" ".join(p) for p in zip(cells[::2], cells[1::2], strict=False)],
        ):
            named = [label for label in labels if _category(label) is not None]
            if len(named) >= SIDE or (named and labels is cells):
                return named
    stacked = [[cell for cell in row.cells if cell][-SIDE:] for row in above[-2:]]
    if len(stacked) == 2 and len(stacked[0]) == len(stacked[1]) == SIDE:
        return [" ".join(words) for words in zip(*stacked, strict=True)]
    return stacked[-1] if stacked and len(stacked[-1]) == SIDE else []


def _order(labels: Sequence[str], what: str) -> list[int] | None:
    """The position of each category, or None if the labels say nothing about that."""
    found = [_category(label) for label in labels]
    if len(found) == SIDE and set(found) == set(range(SIDE)):
        return [found.index(category) for category in range(SIDE)]
    telling = "fast|slow|wrong|right|correct|error"
    if any(c is not None for c in found) or any(re.search(telling, x.lower()) for x in labels):
        raise DataError(f"{what} ({', '.join(labels)}) must name each of {_ORDER} once.")
    return None
