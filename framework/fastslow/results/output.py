"""Saves a result in the form that the file's suffix asks for."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from fastslow.base.errors import FastSlowError, suggest
from fastslow.base.files import PathLike, check_writable, replacing, write_text
from fastslow.base.inputs import note_read
from fastslow.base.progress import working
from fastslow.results.export import csv_pieces
from fastslow.results.record import Record
from fastslow.results.storage import json_pieces
lazy from fastslow.results.plotting import image, plot
lazy from fastslow.results.report import report_html

TABLE_FORMATS = {".csv": "csv", ".md": "markdown", ".tex": "latex"}
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
REPORT_SUFFIXES = (".html", ".htm")
FRAME_SUFFIXES = (".csv", ".parquet")
SUFFIXES = (".json", *TABLE_FORMATS, *REPORT_SUFFIXES, *FIGURE_SUFFIXES)


def check_outputs(outputs: Iterable[tuple[PathLike, Collection[str]]]) -> None:
    """Check each output, with the endings that it may have, before any long work starts."""
    targets = set()
    for path, suffixes in outputs:
        _suffix(path, suffixes)
        if (target := check_writable(path)) in targets:
            raise FastSlowError(f"{path} is written twice. Choose another name.")
        targets.add(target)


def _suffix(path: PathLike, suffixes: Collection[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        hint = suggest(suffix, suffixes)
        raise FastSlowError(f"Cannot tell from its ending how to write {path}. {hint}")
    return suffix


@working("Saving")
def save(result: Record, path: PathLike, figure: str | None = None) -> None:
    """Write the result, or one of its figures."""
    suffix = _suffix(path, FIGURE_SUFFIXES if figure else SUFFIXES)
    _protect_data(result, check_writable(path))
    if suffix == ".json":
        write_text(path, json_pieces(result))
    elif suffix == ".csv":
        save_frame(result.table, path)
    elif suffix in TABLE_FORMATS:
        write_text(path, [result.export(TABLE_FORMATS[suffix])])
    elif suffix in REPORT_SUFFIXES:
        write_text(path, [report_html(result)])
    else:
        content = image(plot(result, figure), suffix[1:], dpi=300)
        with replacing(path) as scratch:
            scratch.write_bytes(content)


def _protect_data(result: Record, target: Path) -> None:
    """A result that was loaded knows its data by name and checksum alone."""
    if result.ledger and result.ledger.source:
        note_read(result.ledger.source)
        if target.is_file():
            with target.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() == result.ledger.checksum:
                    note_read(target)


def save_frame(frame: pd.DataFrame, path: PathLike) -> None:
    if _suffix(path, FRAME_SUFFIXES) == ".csv":
        write_text(path, csv_pieces(frame))
    else:
        with replacing(path) as scratch:
            frame.to_parquet(scratch, index=False)
