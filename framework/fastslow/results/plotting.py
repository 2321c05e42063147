"""The style that all figures share."""

import io
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from fastslow.base.errors import FastSlowError, check_choice
from fastslow.results.result import Drawer, Result

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # A label such as "$5 + $3" is text.
}


class NotebookFigure(Figure):
    """A figure that shows in a notebook without pyplot's global state."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def draw(drawer: Drawer) -> Figure:
    with mpl.rc_context(STYLE):
        figure = NotebookFigure(figsize=(7, 4), dpi=150, layout="constrained")
        drawer(figure)
    return figure


def plot(result: Result, name: str | None) -> Figure:
    drawers = result.figures()
    if not drawers:
        raise FastSlowError(f"This result has no figure: {result.title}.")
    return draw(drawers[check_choice("figure", name or next(iter(drawers)), drawers)])
