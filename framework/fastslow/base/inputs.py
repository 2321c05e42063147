"""Remembers every file and folder that was read, so that nothing is ever saved over one."""

import contextlib
import os
from pathlib import Path

from fastslow.base.errors import FastSlowError

#: The outputs that the next run on a folder would read as data.
READ_AS_DATA = (".csv", ".json", ".parquet")

_read: set[Path] = set()


def note_read(*paths: str | os.PathLike[str]) -> None:
    """Protect these files, and the data in these folders, from now on."""
    for path in paths:
        with contextlib.suppress(ValueError):  # No file has such a name, as its reader will say.
            _read.add(Path(os.path.expanduser(path)).resolve())  # noqa: PTH111


def forget_inputs() -> None:
    """Start afresh, as a new command does."""
    _read.clear()


def check_not_input(path: Path) -> None:
    """Refuse an output that is an input, by any name or link, or that would become one."""
    places = {_identity(path): "is an input of the analysis"}
    if path.suffix.lower() in READ_AS_DATA:
        problem = "is in a folder of data, where it would replace data or be read as data"
        folders = (*path.resolve().parents, *Path(os.path.normpath(path.absolute())).parents)
        places |= dict.fromkeys(map(_identity, folders), problem)
    places.pop(None, None)
    for known in _read.copy() if places else ():
        if found := places.get(_identity(known)):
            raise FastSlowError(f"{path} {found}. Choose another name.")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
