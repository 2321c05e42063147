"""Text files with a row a line: CSV, TSV and their relatives. Arrow parses them all."""

import contextlib
import io
import itertools
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fastslow.base.errors import DataError
from fastslow.reading.names import HEAD_LINES, HeaderFinder
from fastslow.reading.table import Table

_QUOTED = rb'"(?:[^"]|"")*+"'
#: Stands for a run of spaces between fields.
_GAP = "\x1f"


def _parse(content: Any, mark: str, width: int, at: Sequence[int] = (), **options: Any) -> Any:
    """The columns `at` these positions, or all, as text. Each line is a row, if only of nulls."""
    return pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(width))),
            block_size=1 << 22,
            use_threads="invalid_row_handler" not in options,  # Threads lose the rows' numbers.
        ),
        pyarrow.csv.ParseOptions(delimiter=mark, ignore_empty_lines=False, **options),
        pyarrow.csv.ConvertOptions(
            include_columns=list(map(str, at)),
            default_column_type=pa.string(),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _unpadded(content: bytes, separator: str) -> tuple[bytes, str]:
    """Arrow knows neither runs of spaces as a separator, nor spaces before a quote."""
    if separator == " ":
        content = re.sub(rb' *("[^"\n]*"(?!\S)|[^ \n]+) *', rb"\1" + _GAP.encode(), content)
        return content.replace(f"{_GAP}\n".encode(), b"\n"), _GAP
    pattern = rb"(?m)(^|[%b]) *(%b)" % (separator.encode(), _QUOTED)
    return re.sub(pattern, rb"\1\2", content) if b' "' in content else content, separator


def split_line(line: str, separator: str) -> list[str]:
    content, mark = _unpadded(line.strip(" \n").encode() + b"\n", separator)
    fields = content[:-1].decode().split(mark)
    if '"' in line and not line.count('"') % 2:
        with contextlib.suppress(pa.ArrowInvalid):  # A title need not be valid.
            row = _parse(content, mark, len(fields), pad_short_rows=True)
            values = [column[0].as_py() or "" for column in row.columns]
            return values[: len(fields) - "".join(values).count(mark)]
    return fields


def _separators_in(line: str) -> list[str]:
    """Commas may be decimal, and spaces also part the words of a name."""
    return [mark for mark in "\t;|," if mark in line] or [" " if " " in line.strip() else ","]


def is_remark(line: str) -> bool:
    """Whether a line is a comment, a code fence or Excel's hint at the separator."""
    return line.lstrip(' "').startswith(("#", "```", "sep="))


class DelimitedTable(Table):
    def __init__(self, content: bytes, source: str, finder: HeaderFinder) -> None:
        lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
        head = list(itertools.islice(lines, HEAD_LINES))
        self.lines = [line.rstrip("\r\n") for line in head]
        if not "".join(head).strip():
            raise DataError(f"{source} is empty.")
        ways = [(at, mark) for at, line in enumerate(self.lines) for mark in _separators_in(line)]
        best, names, self.has_header = finder.find(split_line(self.lines[n], x) for n, x in ways)
        super().__init__(source, names)
        at, self.separator = ways[best]
        self._above = at + self.has_header
        self._content, self._start = content, len("".join(head[: self._above]).encode())
        #: The rows that go on in a further line, once for each such line.
        self._longer: list[int] = []
        if at:
            self.notes.append(f"The table starts on line {at + 1}.")

    def place(self, row: int) -> str:
        return f"line {self._above + 1 + row + sum(other < row for other in self._longer)}"

    def read(self, positions: Sequence[int]) -> list[Any]:
        return self._read_regular(positions) or self._read_irregular(positions)

    def _read_regular(self, positions: Sequence[int]) -> list[Any] | None:
        """A file in which each line is one full row needs no preparing."""
        content, start, quoted = self._content, self._start, b'"' in self._content
        padded = (f'{mark} "'.encode() in content for mark in (self.separator, "\n"))
        if self.separator == " " or (quoted and any(padded)):
            return None
        end = len(content) - len(content[-100:]) + len(content[-100:].rstrip(b"\r\n"))
        try:
            body = pa.py_buffer(content)[start : max(start, end)]
            table = _parse(body, self.separator, len(self.names), positions)
        except pa.ArrowInvalid:
            return None
        # A stray quote would swallow the lines below it.
        is_whole = not quoted or len(table) == content.count(b"\n", start, end) + 1
        return list(table.columns) if is_whole else None

    def _read_irregular(self, positions: Sequence[int]) -> list[Any]:
        body = self._content[self._start :].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        body, mark = _unpadded(body.rstrip(b"\n\x1a") + b"\n", self.separator)
        self._check_quotes(body, mark)
        shift = self._has_row_names()
        widths, remarks = {len(self.names) + shift}, []
        needed = shift + max((at + 1 for at, name in enumerate(self.names) if name), default=0)
        expected, unfit = max(widths), []

        def judge(row: Any) -> str:
            spare = row.actual_columns - expected
            trailing = re.search(f"[{mark} ]*$", row.text[-1000:])
            if is_remark(row.text) or not row.text.strip(f' \t"{mark}'):
                remarks.append(row.number - 1)
            elif row.actual_columns < needed or (trailing and trailing[0].count(mark) < spare):
                unfit.append(row)
            widths.add(row.actual_columns)
            return "skip"

        at = [position + shift for position in positions]
        parse = partial(_parse, body, mark, at=at, newlines_in_values=True)
        table = parse(expected, invalid_row_handler=judge)
        for row in unfit[:1]:
            raise DataError(
                f"{self.source}, {self.place(row.number - 1)}: the row has {row.actual_columns} "
                f"fields, but there are {needed} columns. Give each row a field for each column, "
                f"and put quotes around a value that holds {self.separator!r}."
            )
        table = parse(max(widths), pad_short_rows=True) if len(widths) > 1 else table
        skipped = pc.is_in(pa.arange(0, len(table)), pa.array(remarks, pa.int64()))
        return [pc.if_else(skipped, None, column) for column in table.columns]

    def _check_quotes(self, body: bytes, mark: str) -> None:
        self._longer, row, counted = [], 0, 0
        opening = rb'(?m)(?:^|(?<=[%b]))(?:(%b) *(?=[%b]|$)|")'
        pattern = opening % (mark.encode(), _QUOTED, mark.encode())
        for field in re.finditer(pattern, body) if b'"' in body else ():
            row, counted = row + body.count(b"\n", counted, field.start()), field.end()
            if field[1] is None:
                raise DataError(
                    f"{self.source}, {self.place(row)}: a quote is not closed where its value "
                    'ends. Close it, or write a quote inside a value as "".'
                )
            self._longer += [row] * field[1].count(b"\n")

    def _has_row_names(self) -> bool:
        """R's write.table starts each row with a name of its own, under no heading."""
        lines = [line for line in self.lines[self._above :] if line.strip()]
        rows = [split_line(line, self.separator) for line in lines]
        return (
            # Among commas an extra field may be a decimal, but R puts its names in quotes.
            (self.separator != "," or all(re.match(r'"\d+",', line) for line in lines))
            and all(len(row) == len(self.names) + 1 and row[-1].strip() for row in rows)
            and len({row[0] for row in rows}) == len(rows) > 1
        )
