"""Tables and numbers as plain text."""

import math
import re

import pandas as pd

from fastslow.base.errors import listing as listing

MOST_ROWS = 60


def number_text(value: float) -> str:
    """A number to about the precision that a paper prints, such as 0.123 or 12.35."""
    if math.isnan(value):
        return "-"
    if value == 0 or math.isinf(value):
        return f"{abs(value) if value == 0 else value:g}"
    if abs(value) < 0.001 or abs(value) >= 1e9:
        return f"{value:.1e}"
    return f"{value:.3f}" if abs(value) < 10 else f"{value:.2f}"


def p_text(p: float) -> str:
    """A p-value for a sentence: "p = .042" or "p < .001"."""
    if math.isnan(p):
        return "no p-value"
    if p > 0.999:
        return "p > .999"
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")


def shown(frame: pd.DataFrame, most: int | None = MOST_ROWS) -> pd.DataFrame:
    """The first rows of a frame as text. A named index becomes columns."""
    head = frame.iloc[:most].reset_index(drop=not any(frame.index.names))
    return head.astype(object).apply(_column_text) if len(head) else head


def _column_text(column: pd.Series) -> pd.Series:
    """Numbers share their decimals, except where small values matter, as with p."""
    sizes = [abs(value) for value in column if isinstance(value, float) and math.isfinite(value)]
    largest = max(sizes, default=0)
    each_own = re.match(r"(p|bf\d*|ours|printed|value|alpha)(_|$)", str(column.name))
    is_p = re.fullmatch("p(_(?!error).*)?", str(column.name))
    fixed = not each_own and 0.01 <= largest < 1e9

    def text(value: object) -> str:
        if not isinstance(value, float):
            return "-" if value is None or value is pd.NA else str(value)
        if value == 0 and is_p:
            return "<1e-300"  # Too small for a float.
        if fixed and math.isfinite(value):
            return f"{value:z.{3 if largest < 10 else 2}f}"
        return number_text(value)

    return column.map(text)


def frame_text(frame: pd.DataFrame, most: int | None = MOST_ROWS) -> str:
    """Text is aligned to the left, and numbers to the right."""
    cells = shown(frame, most)
    numbers = set(frame.select_dtypes("number"))
    columns = []
    for name, column in cells.items():
        texts = [str(name), *column]
        align = str.rjust if name in numbers else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
    if more := len(frame) - len(cells):
        lines.append(f"... and {more:,} more rows")
    return "\n".join(lines)
