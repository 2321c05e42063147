"""Tables from data frames, JSON, and the files of R, SPSS and Stata."""

import io
import json
import re
import warnings
from typing import Any

import pandas as pd
lazy import pyreadstat
lazy import rdata

from fastslow.base.errors import DataError
from fastslow.reading.names import HeaderFinder
from fastslow.reading.table import Table, choose_sheet


def frame_table(frame: pd.DataFrame, source: str = "the data frame") -> Table:
    """A frame's columns, and the named levels of its index."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = frame.reset_index(levels, allow_duplicates=True) if levels else frame
    names = ["_".join(filter(None, map(str, n))) if isinstance(n, tuple) else n for n in flat]
    return Table(source, names, lambda at: flat.iloc[:, at])


def json_table(text: str, source: str) -> Table:
    """Records as a list, one a line or under one key, or an object of columns."""
    try:
        lines = [line for line in re.split("[\r\n]", text) if line.strip()]
        one_a_line = len(lines) > 1 and re.fullmatch(r"\s*\{.*\}\s*", lines[0])
        data = json.loads("[" + ",\n".join(lines) + "]" if one_a_line else text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{source} is not valid JSON: {error}.") from error
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        nested = [value for value in lists if value and isinstance(value[0], dict)]
        is_columns = len(lists) == len(data) and len(set(map(len, lists))) == 1
        is_columns |= all(isinstance(value, dict) for value in data.values())
        data = nested[0] if len(nested) == 1 else data if is_columns else [data]
    elif not isinstance(data, list) or not all(isinstance(record, dict) for record in data):
        data = []
    table = frame_table(pd.DataFrame(data, dtype=object), source)
    table.first_row = "record", 1
    return table


def package_table(content: bytes, source: str, kind: str) -> Table:
    """The stored codes of SPSS or Stata. Values that the file declares missing are missing."""
    read = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    try:
        return frame_table(read(io.BytesIO(content))[0], source)
    except Exception as error:  # Its errors have no common base, and not all are public.
        raise DataError(f"{source} cannot be read as {kind} data: {error}.") from error


def r_table(content: bytes, source: str, sheet: object, finder: HeaderFinder) -> Table:
    """The data frame of an .rds file, or the one among the objects of an .rda file."""
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _r_dates, "POSIXct": _r_moments}
    try:
        # It warns of each class, such as a tibble, that it reads as the class below.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            found = rdata.conversion.convert(rdata.parser.parse_data(content), classes)
    except Exception as error:  # A damaged file fails in any way.
        raise DataError(f"{source} cannot be read as R data: {str(error)[:100]}.") from error
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(name): one for name, one in objects.items() if isinstance(one, pd.DataFrame)}
    if not frames:
        raise DataError(f"{source} holds no data frame. Save one, as from as.data.frame().")
    ranks = {name: finder.rank([list(map(str, frame))]) for name, frame in frames.items()}
    name = choose_sheet(source, ranks, sheet, "data frames")
    return frame_table(frames[name], f"{source}, {name}" if name else source)


def _r_dates(days: Any, attributes: Any) -> Any:
    return pd.to_datetime(pd.Series(days), unit="D").array


def _r_moments(seconds: Any, attributes: Any) -> Any:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(pd.Series(seconds), unit="s", utc=True).dt.tz_convert(zone).array
