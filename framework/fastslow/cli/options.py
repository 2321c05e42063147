"""Options that several commands share. Nothing heavy is imported until a command runs."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click
lazy import pandas as pd

from fastslow.base.errors import FastSlowError, check_choice
lazy from fastslow.base.files import replacing, write_text
lazy from fastslow.data.trials import Trials
lazy from fastslow.reading.trials import READ_OPTIONS, read_trials
lazy from fastslow.results.export import table_text
lazy from fastslow.results.output import check_output
lazy from fastslow.results.result import Result
lazy from fastslow.results.storage import to_json

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def group_of(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def typed(text: str) -> Any:
    """A number, truth value or comma-separated list where the text is one, else the text."""
    if "," in text:
        return tuple(typed(part.strip()) for part in text.split(",") if part.strip())
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)


def assignments(texts: Iterable[str]) -> Iterable[tuple[str, str]]:
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {text!r}.")
        yield name.strip(), value.strip()


def _missing(_context: object, _option: object, texts: tuple[str, ...]) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for column, code in assignments(texts):
        codes.setdefault(column, []).append(code)
    return codes


def _settings(_context: object, _option: object, texts: tuple[str, ...]) -> dict[str, Any]:
    return {name.replace("-", "_"): typed(value) for name, value in assignments(texts)}


def _names(_context: object, _option: object, texts: tuple[str, ...]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def names_option(*flags: str, help: str) -> Decorator:
    """An option that takes names, separated by commas or given one at a time."""
    return click.option(*flags, multiple=True, callback=_names, metavar="A,B", help=help)


def settings_option(help: str) -> Decorator:
    return click.option(
        "--set", "settings", multiple=True, callback=_settings, metavar="NAME=VALUE", help=help
    )


def _column(name: str, holds: str) -> Decorator:
    return click.option(f"--{name}", metavar="COLUMN", help=f"The column of {holds}.")


reading_options = group_of(
    _column("person", "persons"),
    _column("item", "items"),
    _column("correct", "accuracy, or a pattern such as 'Y{item}'"),
    _column("rt", "response times, or a pattern such as 'RT{item}'"),
    _column("condition", "conditions"),
    _column("group", "between-participant groups"),
    _column("time", "dates and times"),
    _column("answer", "the answers given"),
    click.option(
        "--missing",
        multiple=True,
        callback=_missing,
        metavar="ROLE=CODE",
        help="A missing-value code, such as correct=9. Repeatable.",
    ),
    click.option(
        "--where", multiple=True, metavar="FILTER", help="Keep these rows, such as practice=no."
    ),
    click.option("--trim", nargs=2, type=float, metavar="LOW HIGH", help="Keep these times."),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--decimal", metavar="point|comma", help="The decimal mark."),
    click.option("--dates", metavar="day-first|month-first", help="The order in dates."),
    click.option(
        "--timezone", help="The zone whose calendar days count, such as Europe/Amsterdam."
    ),
    click.option("--encoding", help="The text encoding, such as cp1252."),
    click.option("--case", metavar="keep|merge", help="Labels that differ only in letter case."),
)

scoring_options = group_of(
    click.option("--deadline", type=float, help="The time limit, in the data's unit."),
    click.option(
        "--split",
        type=typed,
        metavar="SPLIT",
        help="half-deadline, item-median, person-median, grand-median or a time.",
    ),
    click.option("--timeouts", type=click.Choice(["drop", "wrong"]), help="Default: drop."),
    click.option("--repeats", type=click.Choice(["error", "first"]), help="Default: error."),
    click.option(
        "--exclude-answers", multiple=True, metavar="ANSWER", help="Leave it out. Repeatable."
    ),
)

models_option = names_option("--models", "--model", help="Model names or spec files.")
alpha_option = click.option("--alpha", type=float, help="The significance level.")
seed_option = click.option("--seed", type=int, help="The seed of anything random.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler.")

output_options = group_of(
    click.option(
        "--format",
        type=click.Choice(["text", "csv", "json", "markdown", "latex"]),
        default="text",
        help="What goes to standard output.",
    ),
    click.option(
        "--output",
        multiple=True,
        type=click.Path(dir_okay=False),
        help="Also save as .json, .csv, .md, .tex, .png, .svg or .pdf. Repeatable.",
    ),
    click.option("--report", type=click.Path(dir_okay=False), help="Also write an HTML report."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, less those for `emit`, so that Python's defaults apply.

    This also checks the names of the outputs, before any long work starts.
    """
    outputs = options.get("output") or ()
    paths = [*([outputs] if isinstance(outputs, str) else outputs), options.get("report")]
    if not isinstance(outputs, str):
        for path in outputs:
            check_output(path)
    check_outputs(paths, click.get_current_context().params)
    if options.get("report") and Path(options["report"]).suffix.lower() != ".html":
        raise FastSlowError(f"A report's name ends in .html, and {options['report']} does not.")
    return dict(options.get("settings", {})) | {
        name: value
        for name, value in options.items()
        if value not in (None, (), [], {})
        and name not in ("format", "output", "report", "settings")
    }


def check_outputs(paths: Iterable[str | None], arguments: Mapping[str, Any]) -> None:
    """Refuse to write over the data, or into a folder of data."""
    sources = [
        Path(arguments[key]).resolve() for key in ("file", "like", "chess") if arguments.get(key)
    ]
    for path in filter(None, paths):
        target = Path(path).resolve()
        if target in sources or (
            target.suffix != ".html" and target.exists() and set(target.parents) & set(sources)
        ):
            raise FastSlowError(f"{path} is part of the input. Give the output another name.")


def read(file: str, options: dict[str, Any]) -> Trials:
    """Read trials. The reading options are taken out of `options`."""

    reading = {name: options.pop(name) for name in READ_OPTIONS if name in options}
    return read_trials(file, **given(reading))


def emit(result: Result, options: dict[str, Any]) -> None:
    """Print and save a result as the `output_options` ask."""
    if options["format"] == "text":
        click.echo(result)
    elif options["format"] == "json":
        click.echo(to_json(result))
    else:
        click.echo(result.export(options["format"]), nl=False)
    for path in filter(None, (*options["output"], options["report"])):
        result.save(path)


def save_frame(frame: pd.DataFrame, path: str) -> None:

    if check_choice("The file type", Path(path).suffix.lower(), (".csv", ".parquet")) == ".csv":
        write_text(path, table_text(frame, "csv"))
    else:
        with replacing(path) as scratch:
            frame.to_parquet(scratch, index=False)
