"""Writes output files whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fastslow.base.errors import FastSlowError
from fastslow.base.inputs import check_not_input

type PathLike = str | os.PathLike[str]


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FastSlowError(f"Cannot write {path}: {cause}.") from error


def check_writable(path: PathLike) -> Path:
    """The file that a path leads to, if it may be written. Nothing is made yet."""
    with _writing(path):
        target = Path(path).expanduser().resolve()
        folder = next(parent for parent in (*target.parents, target) if parent.exists())
        if target.is_dir() or not folder.is_dir():
            raise OSError("it is a folder" if target.is_dir() else f"{folder} is not a folder")
        check_not_input(Path(path).expanduser())
        for place in (folder, target):
            if place.exists() and not os.access(place, os.W_OK):
                raise OSError(f"{place} is read-only")
        if len(os.fsencode(target.name)) > 255:
            raise OSError("its name is too long")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place if the block ends without an error."""
    target = check_writable(path)
    scratch = target.with_name(f".{secrets.token_hex(8)}{target.suffix}")
    with _writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if target.exists():  # First, so that a private file's content is never open to others.
                scratch.touch()
                shutil.copymode(target, scratch)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """A large text comes in pieces, so that it is never all in memory."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(pieces)
