"""Dates and times, as the clock on the wall showed them."""

import datetime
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
from fastslow.reading.numbers import as_numbers, read_numbers

DATE_ORDERS = ("day-first", "month-first")
CLOCK = (
    r"(?P<hour>\d{1,2})[:h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>[ap]\.?m\.?)?"
)
_STAMP = rf"^(?P<date>.+?)(?:[t_,\s]+{CLOCK}\s*(?P<zone>(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?))?$"
_NUMERIC_DATE = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_FIX = 'Write dates as 2024-01-31 14:05:00, or give time="none" (--time none) to do without.'
_DAY = 86_400
_MOMENT = "datetime64[us]"


def holds_dates(cells: Cells) -> bool:
    """False for a column of durations, counts or times of day."""
    sample = cells.sample
    numbers = as_numbers(sample)
    if len(numbers) > len(sample) / 2:
        return _numeric_kind(float(np.median(numbers))) is not None
    return not holds_clock(cells) and any(re.search(r"\d.*\d.*\d", text) for text in sample)


def holds_clock(cells: Cells) -> bool:
    return all(re.fullmatch(CLOCK, text.lower()) for text in cells.sample)


def _numeric_kind(typical: float) -> str | float | None:
    """What a number of this size is: a date format, a spreadsheet's day, or seconds a unit."""
    if 30_000 < typical < 60_000:
        return "serial"
    for scale, digits in ((1, "%Y%m%d"), (1e6, "%Y%m%d%H%M%S")):
        if 19e6 < typical / scale < 21e6:
            return digits
    return next((unit for unit in (1, 1e-3, 1e-6, 1e-9) if 3e8 < typical * unit < 5e9), None)


@attrs.define
class DateReader:
    order: str | None
    timezone: str | None
    notes: list[str]

    def __attrs_post_init__(self) -> None:
        try:
            self.timezone and zoneinfo.ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError, TypeError) as error:
            raise DataError(
                f"There is no time zone {self.timezone!r}. Write it like Europe/Amsterdam."
            ) from error

    def read(self, cells: Cells, codes: Sequence[str] = ()) -> Any:
        """The cells as datetime64, with NaT for those that are missing."""
        values = cells.values
        if pa.types.is_timestamp(values.type) and not codes:
            if not values.type.tz:
                return np.asarray(values).astype(_MOMENT, copy=False)
            return self._local(np.asarray(values).astype(_MOMENT), values.type.tz)
        sample = cells.sample
        if is_number(values) or len(as_numbers(sample)) > len(sample) / 2:
            return self._from_numbers(cells, codes)
        if is_text(values) and not codes:
            try:
                return np.asarray(values.cast(pa.timestamp("us")))
            except pa.ArrowInvalid:
                pass  # Not all are plain ISO dates.
        return self._from_text(cells, codes)

    def _local(self, utc: Any, zone: str = "UTC") -> Any:
        zone = self.timezone or zone
        hint = "" if self.timezone else " Give timezone= (--timezone) for another."
        self.notes.append(f"Days are those of the time zone {zone}.{hint}")
        return pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy()

    def _from_numbers(self, cells: Cells, codes: Sequence[str]) -> Any:
        mark = "," if any("," in text for text in cells.sample) else "."
        numbers = read_numbers(cells, mark, _FIX, codes)
        given = ~np.isnan(numbers)
        if not given.any():
            return _moments(numbers)
        kind = _numeric_kind(float(np.median(numbers[given][:: 1 + len(numbers) // 1000])))
        if kind is None and re.search("day|session", key(cells.name)):
            cells.reject(given & ~(abs(numbers) < 1e6), f"{{value}} is no day number. {_FIX}")
            return _moments(numbers * _DAY)
        if kind is None:
            cells.reject(
                given,
                "{value} is not a date or a Unix time. time= names the moment of a response; if "
                "these are response times, name the column with rt= (--rt).",
            )
        if isinstance(kind, str) and kind != "serial":
            texts = [text.partition(".")[0] for text in cells.distinct[1].to_pylist()]
            moments = cells.spread(pd.to_datetime(texts, format=kind, errors="coerce"))
            cells.reject(given & np.isnat(moments), f"{{value}} is not a date. {_FIX}")
            return moments.astype(_MOMENT)
        seconds = (numbers - 25_569) * _DAY if isinstance(kind, str) else numbers * (kind or 1)
        far = given & ~((seconds > 1e8) & (seconds < 5e9))
        cells.reject(far, f"{{value}} is not a date in the unit of the others. {_FIX}")
        if kind == "serial":
            self.notes.append(f"Column {cells.name!r} is read as a spreadsheet's day numbers.")
            return _moments(seconds.round(3))
        return self._local(_moments(seconds))

    def _from_text(self, cells: Cells, codes: Sequence[str]) -> Any:
        parts = pc.extract_regex(pc.utf8_lower(cells.distinct[1]), _STAMP).flatten()
        date, hour, minute, second, half, zone = (part.fill_null("") for part in parts)
        absent = cells.is_among([*NO_VALUE, *codes])
        days = pc.dictionary_encode(date)
        spelled = days.dictionary.to_pylist()
        day_first = self._day_first(cells, spelled, days.indices.to_numpy())
        midnights = np.array([_parse_date(text, day_first) for text in spelled], dtype=_MOMENT)

        hours, minutes, seconds = map(_clock_part, (hour, minute, second))
        afternoon = np.asarray(pc.starts_with(half, "p"))
        hours = np.where(np.asarray(pc.equal(half, "")), hours, hours % 12 + 12 * afternoon)
        clock = hours * 3600 + minutes * 60 + seconds
        clock[(clock > _DAY) | (minutes > 59) | (seconds > 61)] = np.nan
        moments = midnights[days.indices.to_numpy()] + (_moments(clock) - np.datetime64(0, "us"))

        zoned = np.asarray(pc.not_equal(zone, ""))
        if zoned.any() and self.timezone:
            zones = pc.dictionary_encode(zone)
            offsets = np.array([_offset(text) for text in zones.dictionary.to_pylist()], "m8[m]")
            moments = np.where(zoned, self._local(moments - offsets[zones.indices]), moments)
        elif zoned.any():
            self.notes.append("Days are as written. Give timezone= (--timezone) to convert them.")
        moments = cells.spread(moments)
        cells.reject(np.isnat(moments) & ~absent, f"'{{value}}' is not a date. {_FIX}")
        return np.where(absent, np.datetime64("NaT", "us"), moments)

    def _day_first(self, cells: Cells, dates: list[str], date_of_text: Any) -> bool:
        """Whether 01/02/2024 is in February, as the option or the column's other dates show."""
        if self.order:
            return self.order == "day-first"
        matches = [_NUMERIC_DATE.fullmatch(date) for date in dates]
        found = [match for match in matches if match]
        if any(int(match[1]) > 12 for match in found):
            return True
        if any(int(match[3]) > 12 for match in found):
            return False
        unclear = np.array([bool(m and m[2] != "." and int(m[1]) != int(m[3])) for m in matches])
        cells.reject(
            cells.spread(unclear[date_of_text]),
            "'{value}' may start with the day or with the month. Say which with dates= "
            "(--dates day-first or --dates month-first).",
        )
        return True


def _parse_date(text: str, day_first: bool) -> datetime.date | None:
    try:
        if match := _NUMERIC_DATE.fullmatch(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            year = "%Y" if len(match[4]) == 4 else "%y"
            return datetime.datetime.strptime(f"{day} {month} {match[4]}", f"%d %m {year}").date()
        # Without three parts, pandas would fill in the rest from today's date.
        if len(re.findall(r"\d+|[a-z]+", text)) >= 3 and re.search(r"\d{4}|-[a-z]{3}-\d\d$", text):
            return pd.Timestamp(text.replace("_", " ")).date()
    except ValueError, OverflowError:
        pass
    return None


def _clock_part(texts: Any) -> Any:
    padded = pc.utf8_lpad(pc.replace_substring(texts, ",", "."), 1, "0")
    return np.asarray(padded.cast(pa.float64()))


def _offset(zone: str) -> int:
    """Minutes ahead of UTC."""
    match = re.search(r"([-+])(\d\d):?(\d\d)?", zone)
    return int(f"{match[1]}{int(match[2]) * 60 + int(match[3] or 0)}") if match else 0


def _moments(seconds: Any) -> Any:
    """Seconds since 1970 as datetime64."""
    gaps = np.isnan(seconds)
    moments = np.rint(np.where(gaps, 0, seconds) * 1e6).astype(np.int64).view(_MOMENT)
    moments[gaps] = np.datetime64("NaT", "us")
    return moments
