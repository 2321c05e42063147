"""Results as versioned JSON, and back.

The values are plain JSON, for any script to read. What JSON cannot say (that a list was a tuple,
or a null a NaN) is kept apart under "$types". docs/results.md describes the format.
"""

import importlib
import json
import math
import os
import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

import fastslow
from fastslow.base.errors import DataError, FastSlowError
from fastslow.base.files import PathLike
from fastslow.core.registry import installed
from fastslow.data.ledger import Ledger
from fastslow.results.result import Evidence, Result

FORMAT = 1
_NOT_FINITE = {math.inf: "Infinity", -math.inf: "-Infinity"}


def to_json(result: Result) -> str:
    values, types = _encode(result)
    kind = {"$kind": types["kind"], "$package": types["package"]}
    return _laid_out({"$format": FORMAT, **kind, **values, "$types": types["parts"]})


def load(path: PathLike) -> Result:
    """A result that was saved as .json, by this or any earlier release."""
    try:
        stored = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a saved result, as it is not JSON: {error}.") from error
    if not isinstance(stored, dict) or not isinstance(stored.get("$format"), int):
        raise DataError(f"{path} is not a saved result. For data, use read_trials or read_tables.")
    if stored["$format"] > FORMAT:
        raise DataError(f"{path} has format {stored['$format']}. Upgrade fastslow to open it.")
    try:
        values = {name: value for name, value in stored.items() if not name.startswith("$")}
        return _result(stored["$kind"], stored["$package"], _parts(values, stored["$types"]))
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as e:
        raise DataError(f"{path} is damaged: {type(e).__name__}: {e}") from e


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each key, so that a table has a line for each column."""
    if not isinstance(value, dict) or not value or "type" in value:
        return json.dumps(value, allow_nan=False)
    inner = indent + "  "
    lines = [f"{inner}{json.dumps(key)}: {_laid_out(part, inner)}" for key, part in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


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
    if isinstance(value, Ledger | Result):
        fields = [field for field in attrs.fields(type(value)) if field.init]
        values, parts = _encode_parts({f.alias: getattr(value, f.name) for f in fields})
        if isinstance(value, Ledger):
            return {**values, "used": value.used}, {"type": "ledger", "parts": parts}
        kind, package = _name_of(type(value))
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


def _encode_column(column: pd.Series) -> tuple[list[Any], Any]:
    dtype = column.dtype
    types: dict[str, Any] = {"dtype": str(dtype)}
    if isinstance(dtype, pd.CategoricalDtype):
        categories = _encode_column(pd.Series(dtype.categories))
        labels = np.fromiter([*categories[0], None], dtype=object)
        types |= {"categories": categories, "ordered": dtype.ordered}
        return labels[column.cat.codes.to_numpy()].tolist(), types
    if dtype == np.dtype(object):
        cells, described = _encode(column.tolist())
        return cells, {**types, "cells": described}
    values = (column.astype(str) if dtype.kind in "mM" else column).to_numpy(object, copy=True)
    if dtype.kind == "f":
        for number, word in _NOT_FINITE.items():
            values[column.to_numpy(float, na_value=np.nan) == number] = word
    values[column.isna().to_numpy()] = None
    return values.tolist(), types


def _decode(value: Any, types: Any) -> Any:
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
            parts = [_decode(part, types["parts"].get(str(at))) for at, part in enumerate(value)]
            return parts if name == "list" else tuple(parts)
        case "dict":
            found = _parts(value, types["parts"])
            keys = _decode(*types["keys"]) if "keys" in types else found
            return dict(zip(keys, found.values(), strict=True))
        case "ledger":
            return _build(Ledger, _parts(value, types["parts"]))
        case "result":
            return _result(types["kind"], types["package"], _parts(value, types["parts"]))
    raise ValueError(f"unknown type {types['type']!r}")


def _parts(values: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _decode(value, types.get(name)) for name, value in values.items()}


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


def _decode_column(values: list[Any], types: Any) -> pd.Series:
    dtype = types["dtype"]
    column: pd.Series
    if dtype == "category":
        stored, own = types["categories"]
        codes = pd.Index(stored, dtype=object).get_indexer(pd.Index(values, dtype=object))
        categories = pd.Index(_decode_column(stored, own))
        return pd.Series(pd.Categorical.from_codes(codes, categories, types["ordered"]))
    if dtype == "object":
        column = pd.Series(_decode(values, types["cells"]), dtype=object)
    elif dtype.lower().startswith("float"):
        column = pd.Series(np.array(values, dtype=float)).astype(dtype)
    else:
        column = pd.Series(values, dtype=dtype)
    return column


def _name_of(kind: type[Result]) -> tuple[str, str]:
    """A class that is renamed keeps its files readable by setting `stored_as` to its old name."""
    return vars(kind).get("stored_as", kind.__name__), kind.__module__.partition(".")[0]


def _build(kind: Any, fields: Mapping[str, Any]) -> Any:
    """Fields that the class has since dropped are ignored, and new ones take their defaults."""
    return kind(**{f.alias: fields[f.alias] for f in attrs.fields(kind) if f.alias in fields})


def _result(name: str, package: str, fields: dict[str, Any]) -> Result:
    if not isinstance(fields["table"], pd.DataFrame) or not isinstance(fields["conclusion"], str):
        raise TypeError("its table or conclusion is not one")
    for _ in _importing(package):
        for kind in reversed(list(_subclasses(Result))):
            if _name_of(kind) == (name, package):
                result: Result = _build(kind, fields)
                return result
    frames = {key: part for key, part in fields.items() if isinstance(part, pd.DataFrame)}
    details = {key: frame for key, frame in frames.items() if key != "table"}
    note = f"This is a {name} from {package}, which is not installed. Only its tables are loaded."
    extra = {"details": fields.get("details", {}) | details, "notes": (*fields["notes"], note)}
    plain: Result = _build(Evidence, fields | extra)
    return plain


def _subclasses(kind: type[Result]) -> Iterator[type[Result]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _subclasses(subclass)


def _importing(package: str) -> Iterator[object]:
    """Brings ever more result classes into being. The file never chooses what is imported."""
    yield None
    if package != "fastslow":
        yield installed()
        return
    for module in pkgutil.walk_packages(fastslow.__path__, "fastslow."):
        if module.name.split(".")[1] not in ("__main__", "cli"):
            yield importlib.import_module(module.name)
