"""The result of a power analysis."""

import itertools
import math
from collections.abc import Collection
from functools import partial

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.results.result import Drawer, Result


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Power(Result):
    """`table` has a row for each true model, design, test and outcome."""

    identifier = "fastslow:Power"
    rows_shown = None

    #: The settings that the grid varies.
    varied: tuple[str, ...]
    #: The settings that say how much data a design collects.
    sizes: tuple[str, ...] = ("persons", "participants", "items", "trials", "days", "per_day")

    def smallest(self, target: float | None = None) -> pd.DataFrame:
        """For each outcome, the design with the least data that reaches the wanted rate."""
        return smallest_designs(
            self.table, *split_settings(self.varied, self.sizes), target or self.options["target"]
        )

    def sections(self) -> dict[str, pd.DataFrame]:
        cells = map("{:.2f} ({:.2f})".format, self.table["rate"], self.table["error"], strict=False)
        rates = self.table.assign(cell=list(cells))
        sizes, others = split_settings(self.varied, self.sizes)
        rates["size"] = _describe(rates, sizes) if sizes else "rate"
        rows = ["truth", *others, "test", "outcome"]
        wide = rates.pivot_table("cell", rows, "size", "first", sort=False)
        heading = f"The smallest design that reaches {self.options['target']:.0%}"
        return {
            "Rates, with Monte Carlo errors": wide.rename_axis(columns=None).reset_index(),
            heading: self.smallest().drop(columns=["count", "answered", "replicates"])
            if sizes
            else pd.DataFrame(),
        }

    def figures(self) -> dict[str, Drawer]:
        return {"curves": partial(_draw, self)}


def split_settings(varied: Collection[str], sizes: Collection[str]) -> tuple[list[str], list[str]]:
    """The settings that are sizes, and the others."""
    sizes = [name for name in varied if name in sizes]
    return sizes, [name for name in varied if name not in sizes]


def smallest_designs(
    table: pd.DataFrame, sizes: list[str], others: list[str], target: float
) -> pd.DataFrame:
    reached = table[table["rate"] >= target]
    amount = reached[[size for size in sizes if table[size].dtype.kind in "if"]].prod(axis=1)
    ordered = reached.loc[amount.sort_values(kind="stable").index]
    first = ordered.drop_duplicates(["truth", *others, "test", "outcome"])
    return first.sort_index().reset_index(drop=True)


def _describe(rows: pd.DataFrame, names: list[str]) -> list[str]:
    return [", ".join(f"{name}={row[name]}" for name in names) for _, row in rows.iterrows()]


def _draw(power: Power, figure: Figure) -> None:
    figure.set_label("How often each outcome comes up. The dotted line is the wanted rate.")
    sizes, others = split_settings(power.varied, power.sizes)
    across, *rest = (*sizes, *others, "replicates")
    table = power.table.assign(line=power.table["outcome"])
    if rest[:-1]:
        table["line"] += "; " + pd.Series(_describe(table, rest[:-1]), index=table.index)
    panels = table.groupby(["truth", "test"], sort=False)
    columns = min(table["test"].nunique(), 4)
    rows = math.ceil(panels.ngroups / columns)
    figure.set_size_inches(max(3 * columns, 5), 3.2 * rows)
    for place, ((truth, test), panel) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place, title=f"{test}, when {truth} is true")
        markers = itertools.cycle("os^Dv<>")
        for name, line in panel.groupby("line", sort=False):
            points = line[across], line["rate"], line["error"]
            axes.errorbar(*points, marker=next(markers), ms=4, label=name)
        axes.axhline(power.options["target"], color="0.7", linestyle=":")
        axes.set(xlabel=across, ylabel="Rate", ylim=(-0.03, 1.03))
        axes.legend(fontsize=7, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.25))
