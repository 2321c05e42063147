"""Response patterns, and sums over them in blocks that fit the processor's cache."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import parallel_map
from fastslow_plugins.whole_tests.responses import Responses

MAX_CELLS = 200_000_000
MAX_ITEM_PARAMETERS = 3000
#: Past this many items nearly every person has a pattern of their own.
SHORT_TEST = 12
TASKS = 8


@attrs.frozen(eq=False)
class Patterns:
    """Categories by pattern and item, with -1 for no response."""

    matrix: Ints
    counts: Floats
    #: Each person's row.
    rows: Ints

    @classmethod
    def of(cls, responses: Responses, parameters_per_item: int) -> Patterns:
        check_size(len(responses.persons), len(responses.items), parameters_per_item)
        matrix = responses.matrix()
        if matrix.shape[1] > SHORT_TEST:
            return cls(matrix, np.ones(len(matrix)), np.arange(len(matrix)))
        keys = (matrix + 1) @ 5 ** np.arange(matrix.shape[1])
        _, first, rows, counts = np.unique(keys, True, True, True)
        return cls(matrix[first], counts.astype(float), rows)

    def chosen(self, taken: Sequence[int | None]) -> Bools:
        """Whether each option of a choice was taken, by pattern, option and item."""
        options = np.array([-1 if option is None else option for option in (*taken, None)], np.int8)
        chosen: Bools = options[self.matrix][:, None] == np.arange(options.max() + 1)[:, None]
        return chosen


def check_size(persons: int, items: int, parameters_per_item: int) -> None:
    if persons < 2 or items < 2:
        raise DataError(
            f"A whole test needs at least 2 persons and 2 items, not {persons} and {items}."
        )
    if items * parameters_per_item > MAX_ITEM_PARAMETERS:
        raise DataError(
            f"{items:,} items give {items * parameters_per_item:,} item parameters, past the limit "
            f"of {MAX_ITEM_PARAMETERS:,}. Select fewer items, or survey the pairs."
        )
    if persons * items > MAX_CELLS:
        raise DataError(
            f"{persons:,} persons by {items:,} items is past the limit of {MAX_CELLS:,} cells. "
            "Select fewer of either, or survey the pairs."
        )


def blocks(rows: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def sum_blocks(function: Callable[[slice], list[Floats]], rows: int, size: int) -> list[Floats]:
    """The sums of the arrays that `function` returns for each block of rows."""

    def add_up(parts: Sequence[slice]) -> list[Floats]:
        totals = function(parts[0])
        for part in parts[1:]:
            totals = [total + more for total, more in zip(totals, function(part), strict=True)]
        return totals

    parts = blocks(rows, size)
    # A few blocks are done before threads would have started.
    tasks = min(TASKS, max(1, len(parts) // 8) * 2) if len(parts) > 5 else 1
    sums = parallel_map(add_up, [parts[task::tasks] for task in range(tasks)])
    return [sum(rest, first) for first, *rest in zip(*sums, strict=True)]
