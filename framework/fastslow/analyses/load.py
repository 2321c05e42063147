"""Opens a saved result."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from fastslow.analyses.power_result import Power
from fastslow.base.errors import DataError
from fastslow.base.files import PathLike
from fastslow.core.registry import installed
from fastslow.results.checks import Checks
from fastslow.results.combined import StudyResult
from fastslow.results.result import Evidence, Result
from fastslow.results.storage import FORMAT, build_from, from_json, identifier_of, packed


def load(path: PathLike) -> Any:
    """A result that was saved as .json, by this or any earlier release.

    Args:
        path: The file.

    Returns:
        The result, of the class that it had. Without its plugin, only its text and tables.

    Example:
        >>> fs.compare(fs.example()).save("result.json")
        >>> fs.load("result.json").conclusion
    """
    try:
        stored = json.loads(Path(path).read_bytes(), array_hook=packed)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a saved result, as it is not JSON: {error}.") from error
    if not isinstance(stored, dict) or not isinstance(stored.get("$format"), int):
        raise DataError(f"{path} is not a saved result. For data, use read_trials or read_tables.")
    if stored["$format"] > FORMAT:
        raise DataError(f"{path} has format {stored['$format']}. Upgrade fastslow to open it.")
    try:
        return from_json(stored, _result)
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as e:
        raise DataError(f"{path} is damaged: {type(e).__name__}: {e}") from e


def _result(identifier: str, fields: dict[str, Any]) -> Any:
    if not isinstance(fields["table"], pd.DataFrame) or not isinstance(fields["conclusion"], str):
        raise TypeError("its table or conclusion is not one")
    # The file never chooses what is imported.
    known = (Checks, Power, StudyResult, *installed().call("results"), *_subclasses(Result))
    for kind in reversed(known):
        if identifier_of(kind) == identifier:
            return build_from(kind, fields)
    package, _, name = identifier.partition(":")
    frames = {key: part for key, part in fields.items() if isinstance(part, pd.DataFrame)}
    details = {key: frame for key, frame in frames.items() if key != "table"}
    note = f"This is a {name} from {package}, which is not installed. Only its tables are loaded."
    extra = {"details": fields.get("details", {}) | details, "notes": (*fields["notes"], note)}
    return build_from(Evidence, fields | extra)


def _subclasses(kind: type[Result]) -> Iterator[type[Result]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _subclasses(subclass)
