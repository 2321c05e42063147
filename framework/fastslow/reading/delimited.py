"""Text files with a row a line: CSV, TSV and their relatives."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from fastslow.base.errors import DataError
from fastslow.reading.names import HeaderFinder
from fastslow.reading.table import Table

#: In order of preference. Other code pages cannot be told apart by a few labels.
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]
#: How far down the header may be.
HEAD_LINES = 200


def to_utf8(content: bytes, source: str, encoding: str | None) -> bytes:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, ValueError) as error:
            raise DataError(f"{source} cannot be read as {encoding}: {error}.") from error
    if content.isascii():  # There is nothing to decode, and a large log is spared two copies.
        return content
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=1000, preemptive_behaviour=False
    )
    return str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding))).encode()


def lines_of(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline=None)


def split_line(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()].strip(" \n")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _separators_in(line: str) -> list[str]:
    """Spaces come last, because they also part the words of a name."""
    return [mark for mark in ",;\t|" if mark in line] or [" " if " " in line.strip() else ","]


def is_remark(line: str) -> bool:
    """Whether a line is a comment, a code fence or Excel's hint at the separator."""
    return line.lstrip(' "').startswith(("#", "```", "sep="))


class DelimitedTable(Table):
    def __init__(self, content: bytes, source: str, finder: HeaderFinder) -> None:
        head = list(itertools.islice(lines_of(content), HEAD_LINES))
        if not "".join(head).strip():
            raise DataError(f"{source} is empty.")
        if head[0].count("\0") > 1:
            raise DataError(
                f"{source} is not text in a known encoding. Save it as CSV in UTF-8, or give "
                "its encoding= (--encoding), such as utf-16-le."
            )
        readings = [(at, mark) for at, line in enumerate(head) for mark in _separators_in(line)]
        _, best = finder.find(split_line(head[at], mark) for at, mark in readings)
        self._above, self.separator = readings[best]
        self._content = content
        self._lines: list[int] | None = None
        super().__init__(source, split_line(head[self._above], self.separator))
        if self._above:
            self.notes.append(f"The column names are on line {self._above + 1}.")

    def place(self, row: int) -> str:
        return f"line {self._above + 2 + row if self._lines is None else self._lines[row]}"

    def read(self, positions: Sequence[int]) -> list[Any]:
        return self._read_regular(positions) or self._read_by_row(positions)

    def _read_regular(self, positions: Sequence[int]) -> list[Any] | None:
        """The fast way, for a file in which each line is one full row."""
        content, quoted = self._content, b'"' in self._content
        if self.separator == " " or (quoted and f'{self.separator} "'.encode() in content):
            return None
        tail = content[-100:]
        end = len(content) - len(tail) + len(tail.rstrip(b"\r\n"))
        wanted = [str(at) for at in positions]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(content)[:end]),
                pyarrow.csv.ReadOptions(
                    skip_rows=self._above + 1,
                    column_names=[str(at) for at in range(len(self.names))],
                    block_size=1 << 22,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    include_columns=wanted,
                    column_types=dict.fromkeys(wanted, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        # A stray quote would swallow the lines below it.
        if quoted and self._above + 1 + len(table) != _count_lines(content, end):
            return None
        return list(table.columns)

    def _read_by_row(self, positions: Sequence[int]) -> list[Any]:
        width = max((at + 1 for at, name in enumerate(self.names) if name), default=0)
        columns: list[list[str | None]] = [[] for _ in positions]
        self._lines = []
        row_names = self._has_row_names()
        for line, row in self._rows():
            if len(row) != len(self.names) and is_remark(row[0]):
                continue
            row = row[row_names:]
            if len(row) < width or "".join(row[len(self.names) :]).strip():
                raise DataError(
                    f"{self.source}, line {line}: the row has {len(row)} fields, but there are "
                    f"{width} column names. Give each row a field for each column, and put quotes "
                    f"around a value that holds {self.separator!r}."
                )
            self._lines.append(line)
            for column, at in zip(columns, positions, strict=True):
                column.append(row[at] or None if at < len(row) else None)
        return [pa.array(column, pa.string()) for column in columns]

    def _has_row_names(self) -> bool:
        """R's write.table starts each row with a name of its own, under no heading."""
        rows = [row for _, row in itertools.islice(self._rows(), HEAD_LINES)]
        return (
            self.separator != ","  # There, an extra field may be a decimal comma.
            and all(len(row) == len(self.names) + 1 and row[-1].strip() for row in rows)
            and len({row[0] for row in rows}) == len(rows) > 1
        )

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold anything, each with the line on which it starts."""
        lines = itertools.islice(lines_of(self._content), self._above + 1, None)
        reader = csv.reader(
            (line.rstrip(" \n") + "\n" for line in lines),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=True,
        )
        line = first = self._above + 2
        try:
            for row in reader:
                if "".join(row).strip(" \t\x1a"):
                    yield line, row
                line = first + reader.line_num
        except csv.Error as error:
            raise DataError(
                f"{self.source}, line {line}: a quote is not closed where its value ends "
                f'({error}). Close it, or write a quote inside a value as "".'
            ) from error


def _count_lines(content: bytes, end: int) -> int:
    breaks = content.count(b"\n", 0, end)
    if b"\r" in content:
        breaks += content.count(b"\r", 0, end) - content.count(b"\r\n", 0, end)
    return breaks + 1
