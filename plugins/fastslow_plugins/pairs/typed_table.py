"""One 4 x 4 table of counts, as people type or save it."""

import re
import unicodedata
from collections.abc import Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.data.categories import CATEGORIES, CATEGORY_NAMES
from fastslow.reading.numbers import as_numbers
from fastslow_plugins.pairs.tables import MAX_COUNT, SIDE

_NUMERIC = re.compile(r"[-+\u2212]?\d([\d.,']|\s(?=\d{3}\b))*([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
_TOTAL = re.compile(r"\b(totals?|sum|all)\b", re.IGNORECASE)
_TELLING = re.compile(r"(?i)fast|slow|wrong|right|correct|error|^[fs]\W?[wierc+-]$")
_ORDER = ", ".join(CATEGORY_NAMES)
NOT_A_COUNT = -1


@attrs.frozen
class Row:
    place: str
    cells: Sequence[str]

    @property
    def _span(self) -> slice:
        """From the first number to the last. A number before a category's name is a label's."""
        numeric = [at for at, cell in enumerate(self.cells) if _NUMERIC.fullmatch(cell)]
        named = [at for at, cell in enumerate(self.cells) if re.search("(?i)fast|slow", cell)]
        numeric = [at for at in numeric if named and at > named[-1]] or numeric
        return slice(numeric[0], numeric[-1] + 1) if numeric else slice(0, 0)

    @property
    def fields(self) -> list[str]:
        return list(self.cells[self._span])

    @property
    def label(self) -> str:
        return " ".join([*self.cells[: self._span.start], *self.cells[self._span.stop :]]).strip()

    @property
    def numbers(self) -> int:
        return sum(bool(_NUMERIC.fullmatch(cell)) for cell in self.fields)

    @property
    def has_counts(self) -> bool:
        return self.numbers >= SIDE - 1


def parse_count(text: str, decimal: str | None) -> int:
    """A count is whole, so 1,234 is in thousands. But 1.234 may be a fitted count."""
    text = unicodedata.normalize("NFKC", text)
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != decimal:
        if grouped[1] == "." and not grouped[2] and not decimal:
            return NOT_A_COUNT
        text = text.replace(grouped[1], "")
    numbers = [n for n in as_numbers([text]) if 0 <= n <= MAX_COUNT and n.is_integer()]
    return int(numbers[0]) if numbers else NOT_A_COUNT


def count_problem(text: str) -> str:
    if _GROUPED.fullmatch(text):
        return f"{text!r} may be a fraction or in thousands. Write counts in digits alone."
    return f"{text!r} is not a count, which is a whole number of persons. Write 0 for none."


def read_square(rows: Sequence[Row], source: str, decimal: str | None) -> Ints:
    """The counts in the standard order, less any labels and totals around them."""
    body = [row for row in rows if row.has_counts]
    above = list(rows[: rows.index(body[0])]) if body else []
    if len(body) == 1 and len(body[0].fields) == SIDE * SIDE:
        return np.reshape(_counts(body[0], body[0].fields, source, decimal), (SIDE, SIDE))
    if len(body) > SIDE and _is_numbering(body[0].fields[-SIDE:]):
        above.append(body.pop(0))
    if len(body) == SIDE + 1 and _TOTAL.search(body[-1].label):
        body.pop()
    if len(body) != SIDE or _TOTAL.search(body[-1].label):
        raise DataError(
            f"{source} has {len(body)} rows of numbers. A table has 4 rows of 4 counts, in the "
            f"order {_ORDER}. Several tables take a row each, in the columns n1 to n16."
        )
    heading = [cell for cell in above[-1].cells if cell] if above else []
    has_totals = len(heading) > SIDE and bool(_TOTAL.fullmatch(heading[-1]))
    fields = [row.fields[: -1 if has_totals else None] for row in body]
    if all(len(own) == SIDE + 1 for own in fields) and _is_numbering([own[0] for own in fields]):
        fields = [own[1:] for own in fields]
    counts = [_counts(row, own, source, decimal) for row, own in zip(body, fields, strict=True)]
    for row, own in zip(body, counts, strict=True):
        if len(own) != SIDE:
            raise DataError(
                f"{source}, {row.place}: the row has {len(own)} counts, not 4. Write each as a "
                "whole number, with 0 for none, and leave out totals."
            )
    orders = {
        "rows": _order([row.label for row in body], f"{source}: the row labels"),
        "columns": _order(_column_labels(above), f"{source}: the column labels"),
    }
    for one, other in (("rows", "columns"), ("columns", "rows")):
        if orders[one] != sorted(orders[one]) and not orders[other]:
            raise DataError(
                f"{source}: the {one} are not in the order {_ORDER}, and the {other} do not say "
                f"what their order is. Label the {other} too."
            )
    return np.array(counts)[np.ix_(*(order or range(SIDE) for order in orders.values()))]


def _is_numbering(cells: Sequence[str]) -> bool:
    return list(cells) in (["0", "1", "2", "3"], ["1", "2", "3", "4"])


def _counts(row: Row, fields: Sequence[str], source: str, decimal: str | None) -> list[int]:
    counts = [parse_count(field, decimal) for field in fields]
    if NOT_A_COUNT in counts:
        at = counts.index(NOT_A_COUNT)
        raise DataError(f"{source}, {row.place}, count {at + 1}: {count_problem(fields[at])}")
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
    """The labels over the counts. They may take two rows, and spaces may part their words."""
    lines = [[cell for cell in row.cells if _TELLING.search(cell)] for row in above]
    lines = [cells for cells in lines if len(cells) > 1]
    if not lines:
        return []
    last = lines[-1]
    if any(_category(label) is not None for label in last):
        return last
    if len(last) == 2 * SIDE:
        return [" ".join(last[at : at + 2]) for at in range(0, len(last), 2)]
    if len(last) == SIDE and len(lines) > 1 and len(lines[-2]) in (2, SIDE):
        upper = np.repeat(lines[-2], SIDE // len(lines[-2]))  # Merged cells span two columns.
        return [f"{top} {bottom}" for top, bottom in zip(upper, last, strict=True)]
    return last if len(last) >= SIDE else []  # Fewer are the words of a title.


def _order(labels: Sequence[str], what: str) -> list[int]:
    """The position of each category, or nothing if the labels do not speak of that."""
    found = [_category(label) for label in labels]
    if len(found) == SIDE and set(found) == set(range(SIDE)):
        return [found.index(category) for category in range(SIDE)]
    if any(map(_TELLING.search, labels)):
        raise DataError(f"{what} ({', '.join(labels)}) must name each of {_ORDER} once.")
    return []
