"""Saves a result in the form that the file's suffix asks for."""

from pathlib import Path

from fastslow.base.errors import FastSlowError, suggest
from fastslow.base.files import PathLike, replacing, write_text
from fastslow.results.result import Result
lazy from fastslow.results.report import image, report_html
lazy from fastslow.results.storage import to_json

TABLE_FORMATS = {".csv": "csv", ".md": "markdown", ".tex": "latex"}
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
REPORT_SUFFIXES = (".html", ".htm")
SUFFIXES = (".json", *TABLE_FORMATS, *REPORT_SUFFIXES, *FIGURE_SUFFIXES)


def check_output(path: PathLike) -> str:
    """The suffix of an output file. Call it before a long analysis, to fail early."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise FastSlowError(
            f"Cannot tell from its ending how to write {path}. {suggest(suffix, SUFFIXES)}"
        )
    return suffix


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Also through links, and in another letter case where the file system ignores it."""
    try:
        return Path(first).samefile(second)
    except OSError, ValueError:
        return False


def save(result: Result, path: PathLike) -> None:
    suffix = check_output(path)
    if result.ledger and result.ledger.source and is_same_file(path, result.ledger.source):
        raise FastSlowError(f"{path} holds the data that were analysed. Save under another name.")
    if suffix == ".json":
        write_text(path, to_json(result) + "\n")
    elif suffix in TABLE_FORMATS:
        write_text(path, result.export(TABLE_FORMATS[suffix]))
    elif suffix in REPORT_SUFFIXES:
        write_text(path, report_html(result))
    else:
        save_figure(result, path)


def save_figure(result: Result, path: PathLike, figure: str | None = None) -> None:

    content = image(result.plot(figure), Path(path).suffix.lower()[1:], dpi=300)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
