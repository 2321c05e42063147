"""Reads trials from a file, a folder or a data frame."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Unpack, get_args

import attrs
import pandas as pd

from fastslow.base.errors import DataError, check_choice, check_options, suggest
from fastslow.base.options import options_of
from fastslow.data.labels import label_list
from fastslow.data.options import ReadOptions
from fastslow.data.partitions import InMemory
from fastslow.data.repeats import with_repeats_explained
from fastslow.data.screening import screen
from fastslow.data.trials import Trials
from fastslow.data.units import FILE
from fastslow.reading.cleaning import Cleaner
from fastslow.reading.filters import as_words, parse_filters
from fastslow.reading.folder import FolderTable
from fastslow.reading.labels import Fixes
from fastslow.reading.layout import Layout, lay_out
from fastslow.reading.names import ROLES, HeaderFinder, key
from fastslow.reading.numbers import decimal_mark
from fastslow.reading.sources import Opener, as_path, checksum
from fastslow.reading.table import Table


def read_trials(source: Any, **options: Unpack[ReadOptions]) -> Trials:
    """Read responses, in the order of their rows.

    Args:
        source: A file of text, Excel, OpenDocument, Parquet, JSON, R, SPSS or Stata, a folder of
            those, or a data frame.
        **options: The columns, the rows to leave out, and what a file can leave open.

    Returns:
        The trials. Their `ledger` accounts for every row, and says what was decided.

    Example:
        >>> fs.read_trials({"id": [1, 1], "item": ["a", "b"], "acc": [1, 0], "rt": [2.5, 4]})
    """
    return Reader.of(options).trials(source)


@attrs.frozen
class Reader:
    """The options of `read_trials`, checked, and what follows from them."""

    options: Mapping[str, Any]
    #: The columns that the user named, by role, and the roles that are to have none.
    named: Mapping[str, str]
    unwanted: list[str]
    #: The columns whose crossing is the condition.
    factors: tuple[str, ...]
    #: Further columns to keep if the data have them.
    optional: Sequence[str]

    @classmethod
    def of(cls, options: Mapping[str, Any], optional: Sequence[str] = ()) -> Reader:
        check_options(options, known := options_of(ReadOptions))
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"case", "dates", "sign"}:
            check_choice(name, given[name], get_args(known[name].type))
        given |= {"trim": _bounds(given.get("trim")), "decimal": decimal_mark(given.get("decimal"))}
        given |= {"where": parse_filters(given.get("where"))}
        columns = {role: label_list(given[role]) for role in ROLES if role in given}
        factors = columns["condition"] if len(columns.get("condition", ())) > 1 else ()
        unwanted = [role for role in columns if given[role] is False or columns[role] == ("none",)]
        unwanted += [role for role in (given.get("sign"), factors and "condition") if role]
        named = {role: ",".join(names) for role, names in columns.items() if role not in unwanted}
        return cls(given, named, unwanted, factors, optional)

    def open(self, source: Any) -> Table:
        finder = HeaderFinder(self.named)
        return Opener(finder, self.options.get("sheet"), self.options.get("encoding")).open(source)

    def trials(self, source: Any) -> Trials:
        table, path = self.open(source), as_path(source)
        with ThreadPoolExecutor(1) as meanwhile:
            digest = path and meanwhile.submit(checksum, path, getattr(table, "paths", None))
            parts = screen(InMemory(self.read(table)), table.source, self.options)
        trials = parts.peek(lambda part: part)
        origin, sha = str(source) if path else None, (digest and digest.result()) or trials.digest()
        ledger = attrs.evolve(trials.ledger, source=origin, checksum=sha)
        asked = {name: self.options.get(name) for name in ("missing", "trim")}
        asked["group"] = self.named.get("group")
        return attrs.evolve(trials, ledger=ledger, asked={k: v for k, v in asked.items() if v})

    def extra(self, table: Table) -> tuple[list[str], list[str]]:
        """The columns that are asked for besides those with a role, and those of them to keep."""
        optional = [name for name in self.optional if table.matches(name)]
        kept = [*label_list(self.options.get("keep", ())), *optional]
        return [*(one.column for one in self.options["where"]), *self.factors, *kept], kept

    def read(self, table: Table, fixes: Mapping[str, Fixes] | None = None) -> Trials:
        """Trials that are not yet screened. With `fixes`, the table is a piece of a larger log."""
        extra, kept = self.extra(table)
        layout = lay_out(table, self.named, self.unwanted, extra)
        for name in {*kept} & set(ROLES):
            if key(layout.origins.get(name, "")) != name:
                raise DataError(f"A column that is kept cannot be called {name!r}. Rename it.")
        codes = _missing_codes(self.options.get("missing"), layout)
        asked = {*self.named, *codes, *kept, *(["condition"] if self.factors else [])}
        found = {*layout.cells, *layout.unclear, *asked}
        # The analysis that the data are for needs its roles. Another's faults wait for that one.
        on_items = "item" in found and ("condition" not in asked or "item" in asked)
        needed = {"person", "rt", *asked, *(("item", "correct", "time") if on_items else ())}
        needed |= set() if on_items else {"condition" if "condition" in found else "correct"}
        for role in (role for role in layout.unclear if role in needed):
            raise DataError(layout.unclear[role])
        cleaner = Cleaner(layout, needed, codes, self.options, fixes, table.notes)
        frame = cleaner.clean(self.factors, kept)
        left = slice(None) if cleaner.rows is None else cleaner.rows
        if isinstance(table, FolderTable) and layout.files is not None:
            files = layout.files[left]
            table.check_pooling(frame["person"], files, self.named.get("person", FILE) != FILE)
            frame[FILE] = pd.Categorical.from_codes(files, pd.Index(map(str, table.paths)))
        # On a test, a column that is merely named like a group is not used.
        unused = {"group"} - asked if on_items and "condition" not in found else set()
        ledger = attrs.evolve(cleaner.ledger, notes=_notes(table, layout, unused))
        trials = Trials(frame, ledger, doubts=layout.unclear, origins=layout.origins)
        if table.offset or layout.rows is None or self.options.get("as_is"):
            return trials
        return with_repeats_explained(trials, partial(_head, table, layout.rows[left]))


def _head(table: Table, rows: Any, count: int) -> dict[str, Any]:
    heads = (cells.take(rows[:count]) for cells in table.distinct_columns())
    return {cells.name: cells.spread(cells.distinct[1]) for cells in heads}


def _missing_codes(missing: object, layout: Layout) -> dict[str, tuple[str, ...]]:
    """The codes of each role, under the role or its column's name, and those of kept columns."""
    if not isinstance(missing, Mapping | None):
        raise DataError("missing= gives codes by role, as in {'correct': [9], 'rt': [10000]}.")
    roles = {key(name): name for name in layout.extra}
    roles |= {key(name): role for role, name in layout.origins.items()} | {r: r for r in ROLES}
    codes: dict[str, tuple[str, ...]] = {}
    for name, values in (missing or {}).items():
        role = roles.get(key(str(name)))
        if role is None:
            raise DataError(f"missing= has codes for {name!r}. {suggest(name, ROLES)}")
        if role in ROLES and role not in layout.cells and role not in layout.unclear:
            raise DataError(f"missing= has codes for {role}, but no such column. Give {role}=.")
        codes[role] = (*codes.get(role, ()), *as_words(values))
    return codes


def _bounds(trim: Any) -> tuple[float, float] | None:
    if trim is None:
        return None
    try:
        low, high = trim.replace(",", " ").split() if isinstance(trim, str) else trim
        low, high = float(0 if low is None else low), float(math.inf if high is None else high)
    except TypeError, ValueError, OverflowError:
        low = high = math.nan
    if not 0 <= low < high:
        raise DataError(f"trim is the shortest and the longest time to keep, not {trim!r}.")
    return low, high


def _notes(table: Table, layout: Layout, silent: set[str]) -> tuple[str, ...]:
    roles = [role for role in ROLES if role not in silent and role not in layout.unclear]
    used = {role: layout.origins.get(role, role) for role in roles}
    taken = [f"{role} from {name!r}" for role, name in used.items() if name != role]
    columns = [f"Columns: {', '.join(taken)}."] if taken else []
    unused = [f"No {role} column is used. {why}" for role, why in layout.unclear.items()]
    return tuple(dict.fromkeys([*columns, *table.notes, *unused]))
