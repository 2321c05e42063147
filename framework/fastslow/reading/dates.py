"""Dates and times, as the clock on the wall showed them."""

import contextlib
import re
import zoneinfo
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.errors import DataError
from fastslow.reading.cells import NO_VALUE, Cells, is_number, is_text
from fastslow.reading.names import key
from fastslow.reading.numbers import as_numbers, clock_seconds, read_numbers

_CLOCK = r"(?P<h>\d\d?)[:h](?P<m>[0-5]\d)(?:[:.](?P<s>[0-6]\d(?:[.,]\d+)?))?\s*(?P<p>[ap]\.?m\.?)?"
_ZONE = r"(?P<zone>(?:z|utc|gmt)?(?:[-+](?P<zone_h>\d\d):?(?P<zone_m>\d\d)?)?)"
_STAMP = rf"^(?P<date>.+?)(?:[t_,\s]+{_CLOCK}\s*{_ZONE})?$"
_FIX = 'Write dates as 2024-01-31 14:05:00, or give time="none" (--time none) to do without.'
_DAY, _EPOCH = 86_400, np.datetime64(0, "us")


def holds_dates(cells: Cells) -> bool:
    """False for a column of durations, counts or times of day."""
    if len(as_numbers(cells.sample)) > len(cells.sample) / 2:
        return _numeric_kind(cells) is not None
    return not holds_clock(cells) and any(re.search(r"\d.*\d.*\d", text) for text in cells.sample)


def holds_clock(cells: Cells) -> bool:
    return all(re.fullmatch(_CLOCK, text.lower()) for text in cells.sample)


def _numeric_kind(cells: Cells, codes: Sequence[str] = ()) -> str | float | None:
    """What numbers of this size are: a date format, a count of days, or seconds a unit."""
    numbers = sorted(set(as_numbers(cells.sample)) - {0, *as_numbers(codes)}) or [0]
    early, typical, late = np.quantile(numbers, [0.1, 0.5, 0.9], method="nearest")
    # The Item Response Warehouse allows seconds since the first response. Dates vary less.
    if key(cells.name) == "date" and early < 0.7 * late and 400 < late < 3e8:
        return "seconds since the first response"
    kinds: dict[str | float, tuple[float, float]] = {"a spreadsheet's day numbers": (3e4, 6e4)}
    kinds |= {"%Y%m%d": (19e6, 21e6), "%Y%m%d%H%M%S": (19e12, 21e12)}
    kinds |= {unit: (3e8 / unit, 5e9 / unit) for unit in (1, 1e-3, 1e-6, 1e-9)}
    return next((kind for kind, (low, high) in kinds.items() if low < typical < high), None)


@attrs.define
class DateReader:
    order: str | None
    timezone: str | None
    notes: list[str]

    def __attrs_post_init__(self) -> None:
        if self.timezone and str(self.timezone) not in zoneinfo.available_timezones():
            raise DataError(f"There is no time zone {self.timezone!r}. Write it like Europe/Paris.")

    def read(self, cells: Cells, codes: Sequence[str] = (), column: Cells | None = None) -> Any:
        """The cells, which are some of a `column`, as datetime64, with NaT for missing ones."""
        values = cells.values
        if pa.types.is_timestamp(values.type) and not codes:
            moments = np.asarray(values).astype(_EPOCH.dtype, copy=False)
            return self._local(moments, values.type.tz) if values.type.tz else moments
        if is_number(values) or len(as_numbers(cells.sample)) > len(cells.sample) / 2:
            return self._from_numbers(cells, codes, _numeric_kind(column or cells, codes))
        if is_text(values) and not codes:
            with contextlib.suppress(pa.ArrowInvalid):  # Not all are plain ISO dates.
                return np.asarray(values.cast(pa.timestamp("us")))
        return self._from_text(cells, codes)

    def _local(self, utc: Any, zone: str = "UTC") -> Any:
        zone = self.timezone or zone
        hint = "" if self.timezone else " Give timezone= (--timezone) for another."
        self.notes.append(f"Days are those of the time zone {zone}.{hint}")
        return pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy()

    def _from_numbers(self, cells: Cells, codes: Sequence[str], kind: str | float | None) -> Any:
        numbers = read_numbers(cells, "," if "," in "".join(cells.sample) else ".", _FIX, codes)
        if isinstance(kind, str) and kind.startswith("%"):
            texts = pc.replace_substring_regex(cells.distinct[1], r"\..*", "").to_pandas()
            seconds = cells.spread((_parsed(texts, kind) - _EPOCH) / np.timedelta64(1, "s"))
        elif isinstance(kind, str):
            self.notes.append(f"Column {cells.name!r} is read as {kind}.")
            seconds = numbers if "seconds" in kind else ((numbers - 25_569) * _DAY).round(3)
        else:
            counts_days = re.search("day|session", key(cells.name))
            seconds = numbers * (kind or (_DAY if counts_days else np.nan))
        earliest = -1e11 if kind is None or "seconds" in str(kind) else 1e8
        cells.reject(
            ~np.isnan(numbers) & ~((seconds > earliest) & (seconds < 5e9)),
            f"{{value}} is not a date in the unit of the others. {_FIX} time= names the moment of "
            "a response; if these are response times, name the column with rt= (--rt).",
        )
        moments = _EPOCH + _span(np.where(np.isnan(numbers), np.nan, seconds))
        return self._local(moments) if isinstance(kind, int | float) else moments

    def _from_text(self, cells: Cells, codes: Sequence[str]) -> Any:
        parts = pc.extract_regex(pc.utf8_lower(cells.distinct[1]), _STAMP).flatten()
        date, hour, minute, second, half, zone, *offset = (part.fill_null("") for part in parts)
        clock = clock_seconds(hour, minute, second)
        afternoon = _DAY / 2 * np.asarray(pc.starts_with(half, "p"))
        clock = np.where(pc.equal(half, ""), clock, clock % (_DAY / 2) + afternoon)
        moments = self._days(cells, date) + _span(np.where(clock > _DAY, np.nan, clock))
        zoned = np.asarray(pc.not_equal(zone, ""))
        if zoned.any() and self.timezone:
            ahead = np.where(pc.match_substring(zone, "-"), -1, 1) * clock_seconds(*offset)
            moments = np.where(zoned, self._local(moments - _span(ahead)), moments)
        elif zoned.any():
            self.notes.append("Days are as written. Give timezone= (--timezone) to convert them.")
        moments, absent = cells.spread(moments), cells.is_among([*NO_VALUE, *codes])
        cells.reject(np.isnat(moments) & ~absent, f"'{{value}}' is not a date. {_FIX}")
        return np.where(absent, np.datetime64("NaT", "us"), moments)

    def _days(self, cells: Cells, texts: Any) -> Any:
        """Whether 01/02/2024 is in February is for the option or the other dates to show."""
        which, dates = pd.factorize(texts.to_pandas())
        numeric = dates.str.replace(r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?", r"\1/\2/", regex=True)
        day_first, month_first = (
            np.fmin(_parsed(numeric, f"{start}/%Y"), _parsed(numeric, f"{start}/%y"))
            for start in ("%d/%m", "%m/%d")
        )
        shown = set(np.isnat(day_first) * 1 - np.isnat(month_first)) - {0}
        if not self.order and not shown:
            unclear = (day_first != month_first) & ~np.isnat(day_first) & ~dates.str.contains(r"\.")
            cells.reject(
                cells.spread(unclear[which]),
                "'{value}' may start with the day or with the month. Say which with dates= "
                "(--dates day-first or --dates month-first).",
            )
        is_month_first = self.order == "month-first" if self.order else shown == {1}
        # Without three parts and a year, pandas would fill in the rest.
        spelled = (dates.str.count(r"\d+|[a-z]+") > 2) & ~numeric.str.match(r"\d\d?/\d\d?/")
        spelled &= dates.str.contains(r"\d{4}|-[a-z]{3}-\d\d$")
        others = _parsed(dates.where(spelled).str.replace("_", " "), "mixed")
        return np.fmin(others, month_first if is_month_first else day_first)[which]


def _parsed(texts: Any, form: str) -> Any:
    moments = pd.DatetimeIndex(pd.to_datetime(texts, format=form, errors="coerce", utc=True))
    return moments.tz_localize(None).to_numpy(_EPOCH.dtype)


def _span(seconds: Any) -> Any:
    return np.rint(seconds * 1e6).astype("timedelta64[us]")
