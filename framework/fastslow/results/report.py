"""Results as HTML: a page that stands alone, and a fragment for notebooks."""

import base64
import functools
from collections.abc import Collection, Mapping
from typing import Any

import attrs
import jinja2
import pandas as pd

from fastslow.results.export import flat, is_numeric
from fastslow.results.headings import heading
from fastslow.results.record import Drawer, Record
from fastslow.results.text import shown
lazy from fastslow.results.plotting import draw, image

REPORT_ROWS = 1000
#: Twice what a screen shows, so that figures stay sharp on fine screens and in print.
REPORT_DPI = 200


@attrs.frozen
class ShownTable:
    heading: str
    names: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    #: The rows that are not shown.
    more: int

    @classmethod
    def of(
        cls, title: str, frame: pd.DataFrame, most: int | None, labels: Collection[str]
    ) -> ShownTable:
        head = flat(frame.iloc[:most])
        numeric = [is_numeric(column) for _, column in head.items()]
        rows = shown(head, None).to_numpy().tolist()
        return cls(
            title,
            [heading(name, labels) for name in head.columns],
            numeric,
            rows,
            len(frame) - len(head),
        )


def notebook_html(result: Record) -> str:
    return _template("notebook.html").render(
        result=result, tables=_tables(result, result.rows_shown)
    )


def report_html(result: Record) -> str:
    options = {name: _option_text(value) for name, value in result.options.items()}
    return _template("report.html").render(
        result=result,
        figures=[_figure(name, drawer) for name, drawer in result.figures().items()],
        tables=_tables(result, REPORT_ROWS),
        options={name: text for name, text in options.items() if text},
    )


def _figure(name: str, drawer: Drawer) -> dict[str, Any]:

    figure = draw(drawer)
    words = name.replace("-", " ").replace("_", " ")
    return {
        "caption": figure.get_label() or words[:1].upper() + words[1:],
        "png": base64.b64encode(image(figure, "png", REPORT_DPI)).decode(),
        "width": round(figure.get_figwidth() * 110),
    }


def _tables(result: Record, most: int | None) -> list[ShownTable]:
    sections, labels = result.sections().items(), result.options.get("models") or ()
    return [ShownTable.of(title, frame, most, labels) for title, frame in sections if len(frame)]


def _option_text(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_option_text(part)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_option_text, value))
    return "" if value is None else str(value)


@functools.cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fastslow.results"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template(name)
