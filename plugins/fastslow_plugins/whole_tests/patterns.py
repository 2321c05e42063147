"""Response patterns, and sums over them in blocks that fit the processor's cache."""

import functools
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import parallel_map
from fastslow.data.categories import CATEGORIES
from fastslow_plugins.whole_tests.panel import Panel
from fastslow_plugins.whole_tests.responses import Responses

MAX_RESPONSES = 50_000_000
MAX_PERSONS = 2_000_000
MAX_ITEM_PARAMETERS = 3000
#: Past this many items nearly every person has a pattern of their own.
SHORT_TEST = 12
#: For persons who met less than this share of the items, lists are quicker than matrices.
SPARSE = 1 / 6
TASKS = 8


@attrs.frozen(eq=False, slots=False)
class Patterns:
    """The categories of the responses, in panels of persons with about as many responses."""

    panels: list[Panel]
    #: Each person's row, counted through all panels.
    rows: Ints

    @classmethod
    def of(cls, responses: Responses, parameters_per_item: int) -> Patterns:
        """The patterns, of which equal ones share a row in a short test."""
        check_size(responses, parameters_per_item)
        if len(responses.items) > SHORT_TEST:
            return cls.by_person(responses)[0]
        matrix = responses.matrix()
        keys = (matrix + 1) @ 5 ** np.arange(matrix.shape[1])
        _, first, rows, counts = np.unique(keys, True, True, True)
        return cls([Panel(matrix[first], None, counts * 1.0, len(CATEGORIES), len(matrix.T))], rows)

    @classmethod
    def by_person(cls, responses: Responses) -> tuple[Patterns, Ints]:
        """Patterns with a row for each person, and each response's place in its row."""
        person, item, items = responses.person, responses.item, len(responses.items)
        lengths = np.bincount(person, minlength=len(responses.persons))
        dense = lengths >= SPARSE * items
        # No row of a sparse panel is more than half blank.
        levels = np.where(dense, -1, np.frexp(lengths)[1]).astype(np.int8)
        place = item
        if not dense.all():
            place = np.empty(len(item), np.int32)
            firsts = (np.cumsum(lengths) - lengths).astype(np.int32).repeat(lengths)
            place[np.argsort(person, kind="stable")] = np.arange(len(item), dtype=np.int32) - firsts
            place = np.where(dense[person], item, place)
        panels: list[Panel] = []
        rows = np.empty(len(lengths), np.int32)
        for level in np.unique(levels):
            members = levels == level
            own = slice(None) if members.all() else members[person]
            cells = (np.cumsum(members, dtype=np.int32) - 1)[person[own]], place[own]
            shape = (members.sum(), items if level < 0 else max(lengths[members].max(), 1))
            kind, listed = np.full(shape, -1, np.int8), None
            kind[cells] = responses.category[own]
            if level >= 0:
                listed = np.zeros(shape, np.int32)
                listed[cells] = item[own]
            rows[members] = sum(map(len, panels)) + np.arange(len(kind))
            panels.append(Panel(kind, listed, np.ones(len(kind)), len(CATEGORIES), items))
        return cls(panels, rows), place

    @property
    def items(self) -> int:
        return self.panels[0].items

    @functools.cached_property
    def counts(self) -> Floats:
        return np.concatenate([panel.counts for panel in self.panels])

    @functools.cached_property
    def totals(self) -> Floats:
        """The number of responses by category and item."""
        totals = sum(block.counts @ block.indicator() for block in self.blocks())
        return np.reshape(totals, (len(CATEGORIES), self.items))

    def blocks(self, rows: Callable[[int], int] = lambda width: 250_000 // width) -> list[Panel]:
        """The panels in parts, whose number of rows depends on the panel's width."""
        return [block for panel in self.panels for block in panel.split(rows(panel.width))]

    def busiest(self, sets: Floats) -> Floats:
        """A few of the patterns with most responses in each set of categories, and in all sets.

        They are marked by set, pattern and item. `sets` has a row of 0s and 1s for each set.
        """

        def most(amounts: Floats | Ints) -> Ints:
            return np.unique(np.argsort([*amounts, amounts.sum(axis=0)], kind="stable")[:, -8:])

        marks = []
        for block in self.blocks():
            own = block[most(sets @ block.kind_counts().T)]
            kinds = np.zeros((len(own), own.kinds + 1, own.items))
            np.put_along_axis(kinds.reshape(len(own), -1), own.columns(), 1, axis=1)
            marks.append(sets @ kinds[:, :-1] > 0)
        met = np.concatenate(marks).transpose(1, 0, 2)
        return met.take(most(met.sum(axis=2)), axis=1).astype(float)


def option_by_category(taken: Sequence[int | None]) -> Ints:
    """The option that each category takes, and then a blank does. It is -1 for none."""
    return np.array([-1 if option is None else option for option in (*taken, None)], np.int8)


def check_size(responses: Responses, parameters_per_item: int) -> None:
    persons, items = len(responses.persons), len(responses.items)
    if persons < 2 or items < 2:
        raise DataError(
            f"A whole test needs at least 2 persons and 2 items, not {persons} and {items}."
        )
    if items * parameters_per_item > MAX_ITEM_PARAMETERS:
        raise DataError(
            f"{items:,} items give {items * parameters_per_item:,} item parameters, past the limit "
            f"of {MAX_ITEM_PARAMETERS:,}. Select fewer items, or survey the pairs."
        )
    sizes = (("persons", persons, MAX_PERSONS), ("responses", len(responses.item), MAX_RESPONSES))
    for what, size, limit in sizes:
        if size > limit:
            raise DataError(
                f"{size:,} {what} are past a whole test's limit of {limit:,}. "
                "Select fewer persons, or survey the pairs."
            )


def blocks(rows: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def accumulate[Part](
    function: Callable[[Part, Floats], list[Floats]], parts: Sequence[Part], size: int = 0
) -> list[Floats]:
    """A square matrix that `function` adds to for each part, then the sums of what it returns."""

    def add_up(own: Sequence[Part]) -> list[Floats]:
        square, totals = np.zeros((size, size)), None
        for part in own:
            sums = function(part, square)
            totals = sums if totals is None else list(map(np.add, totals, sums, strict=True))
        return [square, *(totals or [])]

    # A few blocks are done before threads would have started, or large matrices been added up.
    many = len(parts) > 1 + size // 200
    tasks = min(TASKS, max(1, len(parts) // (8 + size // 50)) * 2) if many else 1
    sums = parallel_map(add_up, [parts[task::tasks] for task in range(tasks)])
    return [sum(rest, first) for first, *rest in zip(*sums, strict=True)]
