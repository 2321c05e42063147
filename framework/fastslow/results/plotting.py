"""The style that all figures share."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure
from matplotlib.text import Text

from fastslow.base.errors import FastSlowError, check_choice
from fastslow.results.record import Drawer, Record

_styling = threading.RLock()

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.formatter.use_mathtext": False,
    "font.size": 9,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "text.usetex": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A label such as "$5 + $3" is text.
}


@contextmanager
def _styled() -> Iterator[None]:
    """Matplotlib has one set of settings for the process, so threads take turns."""
    with _styling, mpl.rc_context(STYLE):
        yield


class NotebookFigure(Figure):
    """A figure that shows in a notebook without pyplot's global state."""

    def _repr_png_(self) -> bytes:
        return image(self, "png", round(self.dpi))


def draw(drawer: Drawer) -> Figure:
    with _styled():
        figure = NotebookFigure(figsize=(7, 4), dpi=150, layout="constrained")
        drawer(figure)
        _write_log_ticks_plainly(figure)
        _find_fonts(figure)
    return figure


def _write_log_ticks_plainly(figure: Figure) -> None:
    """Matplotlib writes them as mathematics, which is switched off."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(ticker.LogFormatter())


def _find_fonts(figure: Figure) -> None:
    """Add installed fonts for the letters that the usual one lacks, such as Chinese or Thai."""
    ticks = [
        tick for axes in figure.axes for tick in axes.get_xticklabels() + axes.get_yticklabels()
    ]
    texts = [*ticks, *figure.findobj(Text)]
    missing = {ord(letter) for text in texts for letter in text.get_text() if not letter.isascii()}
    families = list(mpl.rcParams["font.family"])
    usual = font_manager.findfont(font_manager.FontProperties(family=families))
    missing -= font_manager.get_font(usual).get_charmap().keys() if missing else set()
    fonts = font_manager.fontManager.ttflist if missing else []
    # The last resort has a box for every letter.
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name, font.fname)):
        if missing and font.style == "normal" and not font.name.startswith("Last Resort"):
            found = missing & font_manager.get_font(font.fname).get_charmap().keys()
            families += [font.name] * bool(found)
            missing -= found
    for text in texts if fonts else ():
        text.set_fontfamily(families)


def plot(result: Record, name: str | None) -> Figure:
    drawers = result.figures()
    if not drawers:
        raise FastSlowError(f"This result has no figure: {result.title}.")
    return draw(drawers[check_choice("figure", name or next(iter(drawers)), drawers)])


def image(figure: Figure, format: str, dpi: int) -> bytes:
    content = io.BytesIO()
    with _styled():  # Ticks are made only now, so they need the style too.
        figure.savefig(content, format=format, dpi=dpi)
    return content.getvalue()
