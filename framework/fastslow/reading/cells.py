"""A column as it was stored, which can say where each of its cells came from."""

import contextlib
import functools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.arrays import Bools, Ints
from fastslow.base.errors import DataError
from fastslow.data.labels import label_text

#: What programs write for "no value", in lower case.
NO_VALUE = ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "#null!", "none", "undefined"]
NO_VALUE += [".", "-", "[]"]
_POINT_ZERO = r"^(-?\d+)[.,]0+$"
_SAMPLE_RUN = 30


@attrs.frozen(eq=False, slots=False)
class Cells:
    #: An Arrow array of any type.
    values: Any
    name: str
    #: The file, line and column of a cell, for messages.
    locate: Callable[[int], str]
    #: The file's field separator, which hints at its decimal mark.
    separator: str = ""
    #: For a piece of a log, texts that stand for the whole column, so that all pieces read alike.
    elsewhere: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Cells:
        values, locate = self.values.take(rows), self.locate
        return attrs.evolve(self, values=values, locate=lambda row: locate(int(rows[row])))

    @functools.cached_property
    def distinct(self) -> tuple[Ints, Any]:
        """Each cell's position among the distinct values, and those values as trimmed text."""
        encoded = whole(pc.dictionary_encode(self.values))
        texts = as_text(encoded.dictionary)
        if self.separator:  # An apostrophe keeps a spreadsheet from taking a label for a formula.
            texts = pc.replace_substring_regex(texts, r"^'('*\s*[-+=@])", r"\1")
        texts = pa.concat_arrays([texts, pa.array([*self.elsewhere, ""])])
        codes = encoded.indices.cast(pa.int32()).fill_null(len(texts) - 1)
        return codes.to_numpy(), texts

    def spread(self, per_text: Any) -> Any:
        """A value for each cell, from a value for each distinct text."""
        return np.asarray(per_text)[self.distinct[0]]

    @functools.cached_property
    def counts(self) -> Ints:
        """How many cells hold each distinct text."""
        np.add.at(counts := np.zeros(len(self.distinct[1]), dtype=int), self.distinct[0], 1)
        return counts

    def texts_among(self, words: Iterable[str]) -> Bools:
        """Which distinct texts are one of these words, in any case. 9 and 9.0 are one word."""
        texts = pc.replace_substring_regex(pc.utf8_lower(self.distinct[1]), _POINT_ZERO, r"\1")
        return np.asarray(pc.is_in(texts, pa.array(map(comparable, words), pa.string())))

    def is_among(self, words: Iterable[str]) -> Bools:
        return np.asarray(self.spread(self.texts_among(words)))

    def text(self, row: int) -> str:
        return str(as_text(whole(self.values[row : row + 1]))[0].as_py())

    @functools.cached_property
    def sample(self) -> list[str]:
        """Some values that are not missing, as text. It is empty only if there are none."""
        if self.elsewhere:
            return [text for text in self.elsewhere if text.lower() not in NO_VALUE]
        starts = range(0, len(self), max(_SAMPLE_RUN, len(self) // 10))
        runs = [whole(self.values[start : start + _SAMPLE_RUN]) for start in starts]
        for values in (pa.chunked_array(runs, self.values.type), self.values):
            texts = as_text(whole(values.drop_null()).unique())[: 10 * _SAMPLE_RUN].to_pylist()
            if found := [text for text in texts if text.lower() not in NO_VALUE]:
                return found
        return []

    @property
    def is_empty(self) -> bool:
        if len(self) and is_number(self.values) and not self.elsewhere:
            first = self.values[0].as_py()
            if first is not None and not math.isnan(first):  # This spares making the sample.
                return False
        return not self.sample

    def reject(self, bad: Bools, problem: str) -> None:
        """Raise for the first bad cell, if there is one. `{value}` in `problem` is its text."""
        if bad.any():
            row, count = int(bad.argmax()), int(bad.sum())
            value = self.text(row)[:60]
            others = f" ({count - 1:,} more like it.)" if count > 1 else ""
            raise DataError(f"{self.locate(row)}: {problem.replace('{value}', value)}{others}")


def comparable(word: str) -> str:
    return re.sub(_POINT_ZERO, r"\1", unicodedata.normalize("NFC", word).strip().lower())


def whole(values: Any) -> Any:
    """An Arrow array in one chunk."""
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def is_number(values: Any) -> bool:
    return bool(pa.types.is_integer(values.type) or pa.types.is_floating(values.type))


def is_text(values: Any) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def as_text(values: Any) -> Any:
    """Values as trimmed text, with '' for none."""
    if pa.types.is_dictionary(values.type):
        return as_text(values.dictionary).take(values.indices).fill_null("")
    if pa.types.is_integer(values.type):
        return values.cast(pa.string()).fill_null("")
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        return pa.array(["" if np.isnan(x) else label_text(x) for x in numbers], pa.string())
    try:
        texts = values.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        texts = pa.array(["" if x is None else str(x) for x in values.to_pylist()], pa.string())
    if pc.all(pc.string_is_ascii(texts)).as_py() is False:
        # Systems differ in whether an accent is a letter of its own.
        texts = pa.array([unicodedata.normalize("NFC", x) for x in texts.to_pylist()], pa.string())
    return pc.utf8_trim(pc.utf8_trim_whitespace(texts), "\ufeff\u200b")


def to_arrow(values: Any) -> Any:
    """A list, series or Arrow array as an Arrow array of a plain type. Mixed kinds become text."""
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else _from_python(values)
    kind = array.type
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return as_text(whole(array))
    if pa.types.is_null(kind) or pa.types.is_decimal(kind) or pa.types.is_string_view(kind):
        return array.cast(pa.string())
    return array


def _from_python(values: Any) -> Any:
    with contextlib.suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        array = pa.array(values, from_pandas=True)
        # After a first plain date, Arrow would cut the time of day from the others.
        if not pa.types.is_date(array.type) and not isinstance(array.type, pa.BaseExtensionType):
            return array
    gaps = pd.Series(values, dtype=object).isna()
    texts = [None if gap else label_text(x) for x, gap in zip(values, gaps, strict=True)]
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())


def stack(parts: Sequence[Cells]) -> Cells:
    """Columns one below the other."""
    arrays = [whole(part.values) for part in parts]
    kinds = {array.type for array in arrays if array.null_count < len(array)} or {pa.string()}
    if kinds == {pa.int64(), pa.float64()}:
        with contextlib.suppress(pa.ArrowInvalid):  # Too long a number stays exact as text.
            arrays, kinds = [array.cast(pa.float64()) for array in arrays], {pa.float64()}
    if len(kinds) > 1:
        arrays, kinds = [as_text(array) for array in arrays], {pa.string()}
    kind = kinds.pop()
    arrays = [array if array.type == kind else pa.nulls(len(array), kind) for array in arrays]
    starts = np.cumsum([0, *map(len, parts)])

    def locate(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return parts[part].locate(row - int(starts[part]))

    return attrs.evolve(parts[0], values=pa.chunked_array(arrays, kind), locate=locate)


def labelled(codes: Ints, labels: Sequence[str], name: str, source: str) -> Cells:
    """A column that is not stored as one, such as the names of files."""
    values = pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(labels, pa.string()))
    return Cells(values, name, lambda _: f"{source}, {name}")
