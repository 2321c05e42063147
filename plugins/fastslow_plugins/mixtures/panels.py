"""What the figures of experiments share."""

import textwrap
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

LONGEST_LABEL = 28


def panels(figure: Figure, count: int) -> list[Axes]:
    """Axes in rows of up to three, with one scale."""
    columns = min(count, 3)
    rows = -(-count // columns)
    figure.set_size_inches(7, 1 + 2.3 * rows)
    first = figure.add_subplot(rows, columns, 1)
    others = range(2, count + 1)
    return [first, *(figure.add_subplot(rows, columns, at, sharey=first) for at in others)]


def time_axis(axes: Axes, unit: str, name: str = "Response time") -> None:
    """Starts at 0 and names the unit, if that is known. Call it after drawing."""
    axes.set_xlabel(f"{name} ({unit})" if unit else name)
    if axes.get_xlim()[1] > 0:
        axes.set_xlim(left=0)


def spaced(values: Any, most: int) -> Any:
    """At most this many of an array's values, evenly spaced from the first to the last."""
    return values[np.linspace(0, len(values) - 1, min(len(values), most)).astype(int)]


def short(label: object) -> str:
    return "\n".join(textwrap.wrap(str(label), LONGEST_LABEL, max_lines=2, placeholder="..."))
