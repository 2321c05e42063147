"""Parts that the figures of pairs and of whole tests share."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

#: The most items that are named along an axis, and the inches that each name needs.
MOST_NAMED, NAME_HEIGHT = 64, 0.125
LONGEST_LABEL = 22
PLAIN, MARKED = "#0072B2", "#D55E00"


def short_label(label: object) -> str:
    """Long labels lose their middle, as they often differ only at an end."""
    text, half = " ".join(str(label).split()), LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def panels(figure: Figure, names: Sequence[str]) -> list[Axes]:
    """A titled panel for each model."""
    columns = 2 if len(names) in (2, 4) else min(len(names), 3)
    rows = math.ceil(len(names) / columns)
    figure.set_size_inches(min(3.2 * columns + 0.9, 9), 3 * rows + 0.3)
    return [
        figure.add_subplot(rows, columns, number, title=short_label(name))
        for number, name in enumerate(names, start=1)
    ]


def draw_diagonal(axes: Axes, limits: tuple[float, float] | None = None) -> None:
    ends = limits or (*axes.get_xlim(), *axes.get_ylim())
    limits = (min(ends), max(ends))
    axes.plot(limits, limits, color="0.6", linewidth=0.8, zorder=0)
    axes.set(xlim=limits, ylim=limits, aspect="equal")


def draw_intervals(axes: Axes, rows: pd.DataFrame, column: str, label: str) -> None:
    """Each `item`'s estimate with its `low` and `high`, in order. Wild ones run off the axis."""
    rows = rows.sort_values(column).assign(place=np.arange(len(rows)))
    apart = (rows["low"] > 0) | (rows["high"] < 0)
    limits = _tame_limits(rows)
    rows[["low", "high"]] = rows[["low", "high"]].clip(*limits)
    kinds = ((~apart, PLAIN, "o", "interval holds 0"), (apart, MARKED, "D", "interval excludes 0"))
    for chosen, colour, marker, meaning in kinds:
        own = rows[chosen]
        if len(own):
            thin = min(0.8, 80 / len(rows))
            axes.hlines(own["place"], own["low"], own["high"], color=colour, linewidth=thin)
            axes.plot(own[column], own["place"], marker, color=colour, ms=3, label=meaning)
    for beyond, edge, marker in zip(
        (rows[column] < limits[0], rows[column] > limits[1]), limits, "<>", strict=True
    ):
        if beyond.any():
            axes.plot(
                [edge] * beyond.sum(), rows["place"][beyond], marker, color="0.3", clip_on=False
            )
    axes.axvline(0, color="0.6", linewidth=0.8, zorder=0)
    axes.set(xlabel=label, xlim=limits, ylim=(-1, max(len(rows), 1)), ylabel="Item")
    if len(rows) > MOST_NAMED:
        axes.set(yticks=[], ylabel="Items, in order")
        return
    axes.set_yticks(rows["place"], list(map(short_label, rows["item"])), fontsize=7)
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.set_figheight(max(figure.get_figheight(), 1.1 + NAME_HEIGHT * len(rows)))


def _tame_limits(rows: pd.DataFrame) -> tuple[float, float]:
    """Limits that hold 0 and the near end of every interval, and all of those of a usual width."""
    width = rows["high"] - rows["low"]
    tame = rows[width <= 2 * width[np.isfinite(width)].median()]
    ends = np.array([0, *tame["low"], *tame["high"], rows["low"].max(), rows["high"].min()])
    ends = ends[np.isfinite(ends)]
    pad = 0.08 * float(np.ptp(ends)) or 1
    return ends.min() - pad, ends.max() + pad
