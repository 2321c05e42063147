"""Files with a row for each person, and columns for each item."""

from collections.abc import Mapping

import attrs
import numpy as np

from fastslow.base.errors import DataError, listing, suggest
from fastslow.data.labels import label_order
from fastslow.reading.cells import Cells, labelled, stack
from fastslow.reading.names import ITEM, candidates, matching, wide_patterns
from fastslow.reading.table import Table


@attrs.frozen
class Wide:
    items: list[str]
    #: The pattern of each role that has one, and its column for each item.
    patterns: dict[str, str]
    columns: dict[str, list[str]]

    @property
    def names(self) -> list[str]:
        return [name for names in self.columns.values() for name in names]

    def lengthen(self, fetched: Mapping[str, Cells], source: str) -> dict[str, Cells]:
        """The cells of each role with a pattern, and the items, with a row for each response."""
        width, rows = len(self.items), len(fetched[self.names[0]])
        by_person = np.arange(rows * width).reshape(width, rows).T.ravel()
        long = {
            role: stack([fetched[name] for name in names]).take(by_person)
            for role, names in self.columns.items()
        }
        return {**long, "item": labelled(np.tile(range(width), rows), self.items, "item", source)}


def find_wide(table: Table, named: Mapping[str, str], scored: bool) -> Wide | None:
    """The layout that the named patterns give or, where no column holds all times, usual ones."""
    patterns = {role: name for role, name in named.items() if ITEM in name}
    is_long = any(role in named or candidates(role, table.names) for role in ("rt", "item"))
    if not patterns and is_long:
        return None
    if "rt" not in patterns and "rt" not in named:
        usual = wide_patterns("rt", table.names)
        if not usual and not patterns:
            return None
        patterns |= _only(table, "rt", usual)
    if "rt" not in patterns or "item" in named:
        raise DataError(f"A wide file needs a pattern for rt, such as 'RT{ITEM}', and no item=.")
    times = _columns(table, "rt", patterns["rt"], table.names)
    others = [name for name in table.names if name not in times.values()]
    if scored and "correct" not in named:
        usual = [*wide_patterns("correct", others), ITEM]
        fitting = [p for p in usual if len(_shared(times, matching(p, others))) > 1]
        patterns |= _only(table, "correct", [p for p in fitting if p != ITEM] or fitting)
    if scored and "correct" not in patterns and "rt" not in named:
        return None
    found = {role: _columns(table, role, p, others) for role, p in patterns.items() if role != "rt"}
    return _pair(table, patterns, {"rt": times, **found})


def _shared(times: Mapping[str, str], matches: Mapping[str, str]) -> set[str]:
    return set(times) & {item.casefold() for item in matches.values()}


def could_be(table: Table, role: str, names: list[str]) -> str:
    choices = listing(map(repr, names), 20)
    return f"{table.source}: the {role} column could be {choices}. Choose with {role}= (--{role})."


def _only(table: Table, role: str, patterns: list[str]) -> dict[str, str]:
    if len(patterns) > 1:
        raise DataError(could_be(table, role, patterns))
    return {role: patterns[0]} if patterns else {}


def _columns(table: Table, role: str, pattern: str, names: list[str]) -> dict[str, str]:
    """The column of each item, by the item in lower case."""
    matches = matching(pattern, names)
    if not matches:
        hint = suggest(pattern, table.names)
        raise DataError(f"{table.source}: no column fits {role}={pattern!r}. {hint}")
    columns = {item.casefold(): name for name, item in matches.items()}
    if len(columns) < len(matches):
        raise DataError(f"{table.source}: columns that fit {pattern!r} differ only in letter case.")
    return columns


def _pair(table: Table, patterns: dict[str, str], found: dict[str, dict[str, str]]) -> Wide:
    items = [item for item in found["rt"] if all(item in columns for columns in found.values())]
    items = [items[at] for at in label_order(items)] if items else []
    for role, columns in found.items():
        odd = {item: name for item, name in columns.items() if item not in items}
        for item, name in odd.items():
            # "Year" fits Y{item} by chance, but "Y7" is an item whose partner is lost.
            if not items or (patterns[role] != ITEM and any(map(str.isdigit, item))):
                lacking = next(other for other in found if item not in found[other])
                raise DataError(
                    f"{table.source} has the column {name!r} but no "
                    f"{patterns[lacking].replace(ITEM, item)!r}. Add the one or remove the other."
                )
        if odd and patterns[role] != ITEM:
            table.notes.append(f"Not items, for lack of a partner column: {listing(odd.values())}.")
    spelled = matching(patterns["rt"], table.names)
    columns_by_role = {role: [columns[item] for item in items] for role, columns in found.items()}
    return Wide([spelled[name] for name in columns_by_role["rt"]], patterns, columns_by_role)
