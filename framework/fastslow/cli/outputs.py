"""What a command prints and saves."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import attrs
import click

from fastslow.analyses import SIMULATE
from fastslow.base.errors import FastSlowError
from fastslow.core.components import Analysis
from fastslow.data.batch import Data
from fastslow.results import output
from fastslow.results.export import table_text
from fastslow.results.result import Result
from fastslow.results.storage import to_json


def output_flags(analysis: Analysis) -> list[click.Option]:
    def formats(*names: str) -> click.Option:
        text = "What goes to standard output."
        return click.Option(["--format"], type=click.Choice(names), default=names[0], help=text)

    def file(name: str, help: str, metavar: str = "FILE", multiple: bool = False) -> click.Option:
        return click.Option([f"--{name}"], help=help, metavar=metavar, multiple=multiple)

    if analysis is SIMULATE:
        saving = file("output", "Write a .csv or .parquet file.", multiple=True)
        return [formats("csv", "text", "json"), saving]
    return [
        formats("text", "csv", "json", "markdown", "latex"),
        file("output", f"Also save as {', '.join(output.SUFFIXES)}. Repeatable.", multiple=True),
        file("report", "Also write an HTML report."),
        file("figures", "Also save each figure here, as PNG.", metavar="FOLDER"),
        *(file(name, help) for name, help in analysis.frames.items()),
    ]


@attrs.frozen
class Outputs:
    format: str
    #: Each file, and the endings that it may have.
    files: list[tuple[str, tuple[str, ...]]]
    #: The file of each frame that is wanted.
    frames: Mapping[str, str]
    figures: str | None

    @classmethod
    def taken_from(cls, typed: dict[str, Any], analysis: Analysis) -> Outputs:
        suffixes = output.FRAME_SUFFIXES if analysis is SIMULATE else output.SUFFIXES
        files: list[tuple[str, tuple[str, ...]]] = [
            (path, suffixes) for path in typed.pop("output")
        ]
        if (report := typed.pop("report", None)) is not None:
            files.append((report, output.REPORT_SUFFIXES))
        frames = {name: path for name in analysis.frames if (path := typed.pop(name)) is not None}
        return cls(typed.pop("format"), files, frames, typed.pop("figures", None))

    def check(self) -> None:
        frames = [(path, output.FRAME_SUFFIXES) for path in self.frames.values()]
        figures = [(f"{self.figures}/figure.png", output.FIGURE_SUFFIXES)] if self.figures else []
        output.check_outputs([*self.files, *frames, *figures])

    def emit(self, result: Result | Data) -> None:
        """Save first, since printing can fail. One output that fails does not cost the others."""
        if isinstance(result, Data):
            return self._emit_data(result)
        saves: list[Callable[[], None]] = [partial(result.save, path) for path, _ in self.files]
        for name, path in self.frames.items():
            saves.append(partial(output.save_frame, getattr(result, name), path))
        for name in result.figures() if self.figures else ():
            saves.append(partial(output.save, result, f"{self.figures}/{name}.png", name))
        failures = []
        for save in saves:
            try:
                save()
            except FastSlowError as error:
                failures.append(str(error))
        if self.format == "text":
            encoding = sys.stdout.encoding or "utf-8"
            click.echo(str(result).encode(encoding, "backslashreplace").decode(encoding))
        else:
            _print_file(to_json(result) if self.format == "json" else result.export(self.format))
        if failures:
            raise FastSlowError("\n".join(failures))
        if not getattr(result, "passed", True):
            raise SystemExit(1)
        return None

    def _emit_data(self, data: Data) -> None:
        frame = data.to_frame()
        for path, _ in self.files:
            output.save_frame(frame, path)
        if not self.files and self.format == "json":
            _print_file(
                frame.to_json(orient="records", date_format="iso", double_precision=15) + "\n"
            )
        elif not self.files:
            _print_file(table_text(frame, "csv"))
        click.echo(data.ledger.notes[-1], err=True)


def _print_file(text: str) -> None:
    """What another program will read is UTF-8, as a saved file is, whatever the console's code."""
    click.echo(text.encode(), nl=False)
