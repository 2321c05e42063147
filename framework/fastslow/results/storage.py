"""Results as versioned JSON, and back.

The values are plain JSON, for any script to read. What JSON cannot say (that a list was a tuple,
or a null a NaN) is kept apart under "$types". docs/results.md describes the format.
"""

import functools
import json
import math
import operator
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import FastSlowError
from fastslow.data.ledger import Ledger
from fastslow.results.record import Record

FORMAT = 1
#: Makes a result from its identifier and its fields.
type Builder = Callable[[str, dict[str, Any]], Any]
_NOT_FINITE = {math.inf: "Infinity", -math.inf: "-Infinity"}
_LONG_LIST = 100_000


def to_json(result: Record) -> str:
    return "".join(json_pieces(result))


def json_pieces(result: Record) -> Iterator[str]:
    values, types = _encode(result)
    kind = {"$kind": types["kind"], "$package": types["package"]}
    yield from _laid_out({"$format": FORMAT, **kind, **values, "$types": types["parts"]})
    yield "\n"


def packed(cells: list[Any]) -> Any:
    """For JSON's `array_hook`. As Python objects, a large table's cells may not fit in memory."""
    if len(cells) < _LONG_LIST:
        return cells
    return functools.partial(pickle.loads, pickle.dumps(cells))


def _unpacked(value: Any) -> Any:
    return value() if callable(value) else value


def from_json(stored: dict[str, Any], build: Builder) -> Any:
    values = {name: value for name, value in stored.items() if not name.startswith("$")}
    return build(f"{stored['$package']}:{stored['$kind']}", _parts(values, stored["$types"], build))


def _laid_out(value: Any, indent: str = "") -> Iterator[str]:
    """JSON with a line for each key, so that a table has a line for each column."""
    if not isinstance(value, dict) or not value or "type" in value:
        yield json.dumps(value, allow_nan=False, default=operator.call)
        return
    for place, (key, part) in enumerate(value.items()):
        yield f"{',' if place else '{'}\n{indent}  {json.dumps(key)}: "
        yield from _laid_out(part, indent + "  ")
    yield f"\n{indent}}}"


# Each value becomes plain JSON and a description of its type, which is None if it needs none.


def _encode(value: Any) -> tuple[Any, Any]:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return _NOT_FINITE.get(value), {"type": "float"}
    if value is None or isinstance(value, str | int | float):
        return value, None
    if value is pd.NA:
        return None, {"type": "na"}
    if isinstance(value, os.PathLike):
        return os.fspath(value), None
    if isinstance(value, pd.DataFrame):
        return _encode_frame(value)
    if isinstance(value, np.ndarray):
        cells, types = _encode_column(pd.Series(value.ravel()))
        return cells, {"type": "array", "shape": value.shape, "column": types}
    if isinstance(value, tuple | list | range):
        values, parts = _encode_parts(dict(zip(map(str, range(len(value))), value, strict=True)))
        name = "list" if isinstance(value, list) else "tuple"
        return list(values.values()), {"type": name, "parts": parts}
    if isinstance(value, Mapping):
        values, parts = _encode_parts(dict(zip(_unique(value), value.values(), strict=True)))
        keys = {} if list(values) == list(value) else {"keys": _encode(list(value))}
        return values, {"type": "dict", "parts": parts, **keys}
    if isinstance(value, Ledger | Record):
        fields = [field for field in attrs.fields(type(value)) if field.init]
        values, parts = _encode_parts({f.alias: getattr(value, f.name) for f in fields})
        if isinstance(value, Ledger):
            return {**values, "used": value.used}, {"type": "ledger", "parts": parts}
        package, _, kind = identifier_of(type(value)).partition(":")
        return values, {"type": "result", "kind": kind, "package": package, "parts": parts}
    raise FastSlowError(
        f"A result that holds a {type(value).__name__} cannot be saved. Its fields must be frames, "
        "arrays, JSON values, tuples, dicts or other results."
    )


def _encode_parts(parts: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    encoded = {name: _encode(part) for name, part in parts.items()}
    types = {name: types for name, (_, types) in encoded.items() if types}
    return {name: values for name, (values, _) in encoded.items()}, types


def _unique(names: Any) -> list[str]:
    keys: dict[str, None] = {}
    for name in names:
        key = str(name)
        while key in keys:
            key += "_"
        keys[key] = None
    return list(keys)


def _encode_frame(frame: pd.DataFrame) -> tuple[Any, Any]:
    """A list for each column, led by those of an index that is more than row numbers."""
    index = frame.index
    numbered = index.names == [None] and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if numbered else [index.get_level_values(at) for at in range(index.nlevels)]
    columns = [*map(pd.Series, levels), *(column for _, column in frame.items())]
    keys = _unique([*(level.name or "index" for level in levels), *frame.columns])
    encoded = dict(zip(keys, map(_encode_column, columns), strict=True))
    types = {
        "type": "frame",
        "rows": len(frame),
        "index": [level.name for level in levels],
        "columns": {key: types for key, (_, types) in encoded.items()},
    }
    if keys[len(levels) :] != list(frame.columns) or frame.columns.names != [None]:
        types |= {"headings": _encode(list(frame.columns)), "axis": list(frame.columns.names)}
    return {key: values for key, (values, _) in encoded.items()}, types


def _encode_column(column: pd.Series) -> tuple[Callable[[], list[Any]], Any]:
    """Cells are made only as they are written: those of a whole table may not fit in memory."""
    dtype = column.dtype
    types: dict[str, Any] = {"dtype": str(dtype)}
    if isinstance(dtype, pd.CategoricalDtype):
        categories = _encode_column(pd.Series(dtype.categories))
        labels = np.fromiter([*categories[0](), None], dtype=object)
        types |= {"categories": categories, "ordered": dtype.ordered}
        return lambda: labels[column.cat.codes.to_numpy()].tolist(), types
    if dtype == np.dtype(object):
        cells, described = _encode(column.tolist())
        return lambda: cells, {**types, "cells": described}
    return lambda: _cells(column), types


def _cells(column: pd.Series) -> Any:
    dtype = column.dtype
    values = (column.astype(str) if dtype.kind in "mM" else column).to_numpy(object, copy=True)
    if dtype.kind == "f":
        for number, word in _NOT_FINITE.items():
            values[column.to_numpy(float, na_value=np.nan) == number] = word
    values[column.isna().to_numpy()] = None
    return values.tolist()


def _decode(value: Any, types: Any, build: Builder | None = None) -> Any:
    value = _unpacked(value)
    match types and types["type"]:
        case None:
            return value
        case "float":
            return math.nan if value is None else float(value)
        case "na":
            return pd.NA
        case "frame":
            return _decode_frame(value, types)
        case "array":
            return _decode_column(value, types["column"]).to_numpy().reshape(types["shape"])
        case "list" | "tuple" as name:
            parts = [
                _decode(part, types["parts"].get(str(at)), build) for at, part in enumerate(value)
            ]
            return parts if name == "list" else tuple(parts)
        case "dict":
            found = _parts(value, types["parts"], build)
            keys = _decode(*types["keys"]) if "keys" in types else found
            return dict(zip(keys, found.values(), strict=True))
        case "ledger":
            return build_from(Ledger, _parts(value, types["parts"], build))
        case "result" if build:
            return build(
                f"{types['package']}:{types['kind']}", _parts(value, types["parts"], build)
            )
    raise ValueError(f"unknown type {types['type']!r}")


def _parts(
    values: Mapping[str, Any], types: Mapping[str, Any], build: Builder | None
) -> dict[str, Any]:
    return {name: _decode(value, types.get(name), build) for name, value in values.items()}


def _decode_frame(values: Mapping[str, Any], types: Any) -> pd.DataFrame:
    columns = {key: _decode_column(values[key], own) for key, own in types["columns"].items()}
    if any(len(column) != types["rows"] for column in columns.values()):
        raise ValueError("a column has lost or gained rows")
    levels = [columns.pop(next(iter(columns))).rename(name) for name in types["index"]]
    frame = pd.DataFrame(columns, index=pd.RangeIndex(types["rows"]))
    if levels:
        frame.index = pd.MultiIndex.from_arrays(levels) if levels[1:] else pd.Index(levels[0])
    if "headings" in types:
        frame.columns = pd.Index(_decode(*types["headings"])).set_names(types["axis"])
    return frame


def _decode_column(values: Any, types: Any) -> pd.Series:
    values, dtype = _unpacked(values), types["dtype"]
    column: pd.Series
    if dtype == "category":
        stored, own = types["categories"]
        codes = pd.Index(_unpacked(stored), dtype=object).get_indexer(
            pd.Index(values, dtype=object)
        )
        categories = pd.Index(_decode_column(stored, own))
        return pd.Series(pd.Categorical.from_codes(codes, categories, types["ordered"]))
    if dtype == "object":
        column = pd.Series(_decode(values, types["cells"]), dtype=object)
    elif dtype.lower().startswith("float"):
        column = pd.Series(np.array(values, dtype=float)).astype(dtype)
    else:
        column = pd.Series(values, dtype=dtype)
    return column


def identifier_of(kind: type[Record]) -> str:
    """A class without one goes by its package and its name, or the name that it is `stored_as`."""
    name = vars(kind).get("stored_as", kind.__name__)
    return str(vars(kind).get("identifier", f"{kind.__module__.partition('.')[0]}:{name}"))


def build_from(kind: Any, fields: Mapping[str, Any]) -> Any:
    """Fields that the class has since dropped are ignored, and new ones take their defaults."""
    return kind(**{f.alias: fields[f.alias] for f in attrs.fields(kind) if f.alias in fields})
