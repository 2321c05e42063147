"""Both papers recomputed, with each printed value beside ours."""

import math
from functools import partial
from typing import Any, Literal

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.errors import check_choice, check_count
from fastslow.base.files import PathLike
from fastslow.base.progress import working
from fastslow.results.references import COOMANS, VAN_MAANEN
from fastslow.results.result import Drawer, Result
from fastslow.results.text import listing
from fastslow_plugins.papers.record import Reproduced, Value
lazy from fastslow_plugins.papers import coomans, van_maanen

PAPERS = ("both", "coomans", "van-maanen")


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Reproduction(Result):
    identifier = "fastslow:Reproduction"
    rows_shown = None

    #: Each figure's panels, as the fields of `Curves`.
    panels: dict[str, tuple[dict[str, Any], ...]]

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            f"{source}{', on SIMULATED data' if rows['simulated'].any() else ''}": rows[
                ["quantity", "printed", "ours", "agreement"]
            ]
            for source, rows in self.table.groupby("source", sort=False)
        }

    def figures(self) -> dict[str, Drawer]:
        return {name: partial(_draw, panels) for name, panels in self.panels.items()}


@working("Reproducing")
def reproduce(
    paper: Literal["both", "coomans", "van-maanen"] = "both",
    *,
    chess: PathLike | None = None,
    full: bool = False,
    seed: int = 0,
) -> Reproduction:
    """Recompute the papers, and set each printed value beside ours.

    Args:
        paper: Which: both, coomans or van-maanen.
        chess: The file of the Amsterdam Chess Test, for Table 4.
        full: Run the simulations at the paper's size.
        seed: The seed of the simulations.

    Returns:
        A row for each printed value, and the papers' figures.

    Example:
        >>> fs.reproduce("coomans").conclusion
    """

    check_choice("paper", paper, PAPERS)
    check_count("seed", seed, least=0)
    parts: list[Reproduced] = []
    if paper != "van-maanen":
        parts += coomans.reproduce(chess, seed)
    if paper != "coomans":
        parts += van_maanen.reproduce(full, seed)
    table = pd.DataFrame(
        (part.source, v.quantity, float(v.printed), float(v.ours), _agreement(v), part.simulated)
        for part in parts
        for v in part.values
    ).set_axis(["source", "quantity", "printed", "ours", "agreement", "simulated"], axis=1)
    agree, differ = table["agreement"] == "agrees", table["agreement"] == "differs"
    where = (
        f" The others are in {listing(table.loc[differ, 'source'].unique())}."
        if differ.any()
        else ""
    )
    return Reproduction(
        title="The papers, recomputed",
        conclusion=f"{agree.sum()} of the {(agree | differ).sum()} printed values that can be "
        f"recomputed agree, within rounding or sampling error.{where}",
        table=table,
        panels={
            name: tuple(attrs.asdict(panel, recurse=False) for panel in panels)
            for part in parts
            for name, panels in part.figures.items()
        },
        notes=tuple(f"{part.source}: {part.note}" for part in parts if part.note),
        references=(COOMANS, VAN_MAANEN),
        options={"paper": paper, "chess": chess and str(chess), "full": full, "seed": seed},
    )


def _agreement(value: Value) -> str:
    if value.tolerance is None or math.isnan(value.printed):
        return "-"
    return "agrees" if abs(value.ours - value.printed) <= value.tolerance + 1e-9 else "differs"


def _draw(panels: tuple[dict[str, Any], ...], figure: Figure) -> None:
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure.set_size_inches(3.3 * columns, 2.8 * rows)
    for place, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place, title=panel["title"])
        x, *names = panel["lines"]
        for name, style in zip(names, ["-", "--", "-.", ":"] * len(names), strict=False):
            line = panel["lines"][[x, name]].dropna()
            axes.plot(line[x], line[name], linestyle=style, label=name)
        axes.set(xlabel=x, ylabel=panel["y_label"], yscale="log" if panel["log_y"] else "linear")
        axes.legend(fontsize=7)
