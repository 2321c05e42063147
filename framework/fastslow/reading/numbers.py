"""Numbers as people and programs write them."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.arrays import Floats
from fastslow.base.errors import check_choice
from fastslow.reading.cells import NO_VALUE, Cells, comparable, is_number, is_text

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_MINUTES = r"^(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:[.,]\d+)?)$"


def decimal_mark(option: object) -> str | None:
    return None if option is None else _MARKS[check_choice("decimal", option, _MARKS)]


def _grouped(mark: str) -> str:
    """A pattern for a number in which `mark` could separate thousands."""
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+"


def as_numbers(words: Iterable[str]) -> list[float]:
    """Those of the words that are numbers."""
    words = [word.lower().replace(",", ".") for word in words]
    return [float(word) for word in words if re.match(_PLAIN, word)]


def read_numbers(cells: Cells, decimal: str | None, fix: str, codes: Sequence[str] = ()) -> Floats:
    """The cells as floats, with NaN for those that are missing or hold one of the `codes`."""
    numbers = _stored_numbers(cells, decimal)
    if numbers is None:
        numbers = _written_numbers(cells, decimal, fix, codes)
    coded = np.array(as_numbers(codes))
    if pa.types.is_float32(cells.values.type):
        coded = coded.astype(np.float32)
    return np.where(np.isin(numbers, coded), np.nan, numbers) if len(coded) else numbers


def _stored_numbers(cells: Cells, decimal: str | None) -> Floats | None:
    """The fast way, for typed columns and for text that can be read in only one way."""
    values = cells.values
    if pa.types.is_duration(values.type):
        return np.asarray(np.asarray(values) / np.timedelta64(1, "s"), dtype=float)
    if is_text(values) and decimal != ",":
        dotted = [text for text in cells.sample if "." in text]
        may_be_thousands = dotted and all(re.match(_grouped(".") + "$", text) for text in dotted)
        if not decimal and (may_be_thousands or "," in "".join(cells.sample)):
            return None
        with contextlib.suppress(pa.ArrowInvalid):
            values = values.cast(pa.float64())
    return np.asarray(values.cast(pa.float64(), safe=False)) if is_number(values) else None


def _written_numbers(cells: Cells, decimal: str | None, fix: str, codes: Sequence[str]) -> Floats:
    texts = pc.utf8_lower(cells.distinct[1])
    if pc.all(pc.string_is_ascii(texts)).as_py() is False:
        plain = [unicodedata.normalize("NFKC", text) for text in texts.to_pylist()]
        texts = pc.replace_substring(pa.array(plain), "\u2212", "-")
    absent = pc.is_in(texts, pa.array([*NO_VALUE, *map(comparable, codes)]))
    texts = pc.if_else(absent, "", texts)
    # PsychoPy puts a time in brackets, and spaces or apostrophes can separate thousands.
    texts = pc.replace_substring_regex(texts, r"^\[([^, ]*)\]$", r"\1")
    texts = _without_grouping(texts, " '\u2019")
    on_clock = pc.match_substring_regex(texts, _MINUTES)
    clocks, texts = texts.filter(on_clock), pc.if_else(on_clock, "0", texts)
    decimal = decimal or _decimal_mark(cells, texts)
    if decimal != "either":
        texts = _without_grouping(texts, "," if decimal == "." else ".")
        foreign = pc.match_substring(texts, "," if decimal == "." else ".")
        texts = pc.if_else(foreign, "?", texts)
    texts = pc.replace_substring(texts, ",", ".")
    valid = pc.match_substring_regex(texts, _PLAIN)
    if (bad := ~cells.spread(pc.or_(valid, absent))).any():
        # A word may be a code, but to leave out '2 s' or #REF! would lose a time.
        is_word = not re.search(r"\d|^#", cells.text(int(bad.argmax())))
        cells.reject(bad, f"'{{value}}' is not a number. {fix if is_word else 'Mend that cell.'}")
    numbers = np.array(pc.if_else(valid, texts, "nan").cast(pa.float64()))
    numbers[np.asarray(on_clock)] = clock_seconds(*pc.extract_regex(clocks, _MINUTES).flatten())
    return np.asarray(cells.spread(numbers))


def clock_seconds(*parts: Any) -> Floats:
    """From the texts of hours, minutes and perhaps seconds. Any may be empty."""
    texts = (pc.utf8_lpad(pc.replace_substring(part, ",", "."), 1, "0") for part in parts)
    return np.asarray(np.dot([3600, 60, 1][: len(parts)], [x.cast(pa.float64()) for x in texts]))


def _without_grouping(texts: Any, marks: str) -> Any:
    grouped = pc.match_substring_regex(texts, _grouped(marks) + r"([.,]\d*)?$")
    if not pc.any(grouped).as_py():
        return texts
    return pc.if_else(grouped, pc.replace_substring_regex(texts, f"[{marks}]", ""), texts)


def _decimal_mark(cells: Cells, texts: Any) -> str:
    """The mark that the column's own values show to be the decimal one."""

    def fit(pattern: str) -> Any:
        return np.asarray(pc.match_substring_regex(texts, pattern))

    marked = {mark: fit(rf"^[-+]?\d*[{mark}]\d+(e[-+]?\d+)?$") for mark in ".,"}
    unclear = {mark: marked[mark] & fit(_grouped(mark) + "$") for mark in ".,"}
    for mark, other in (".,", ",."):
        if fit(_grouped(other) + rf"([{mark}]\d+|[{other}]\d{{3}})$").any():
            return mark
    sure = {mark: (marked[mark] & ~unclear[mark]).any() for mark in ".,"}
    # Beside 856, the number 1.234 may well be 1234.
    hundreds = fit(r"^\d{3}$").any() and not fit(r"^\d{4,}$").any()
    usual = {".": not marked[","].any(), ",": cells.separator == ";" and not marked["."].any()}
    for mark in ".,":
        if not sure[mark] and (hundreds or not usual[mark]):
            cells.reject(
                cells.spread(unclear[mark]),
                f"in '{{value}}', {mark!r} may be the decimal mark or separate thousands. Give "
                "the decimal mark with decimal= (--decimal point or --decimal comma).",
            )
    return "either"
