"""Figures of a whole-test comparison."""

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

LABELLED = 5
MOST_POINTS = 3000


def draw_difficulties(figure: Figure, differences: pd.DataFrame, model: str) -> None:
    figure.set_label("Each item's difficulty when fast and when slow, and their difference.")
    scatter, intervals = figure.subplots(1, 2)
    known = differences[np.isfinite(differences["difference"])]
    apart = (known["low"] > 0) | (known["high"] < 0)
    ordered = known.assign(place=known["difference"].rank(method="first"))
    kinds = ((~apart, "C0", "o", "interval holds 0"), (apart, "C1", "D", "interval excludes 0"))
    for rows, colour, marker, label in kinds:
        own = ordered[rows]
        scatter.scatter(own["slow"], own["fast"], s=14, color=colour, marker=marker)
        intervals.vlines(own["place"], own["low"], own["high"], color=colour, linewidth=0.8)
        intervals.plot(own["place"], own["difference"], marker, color=colour, ms=3, label=label)
    for row in (known["difference"] / known["se"]).abs()[apart].nlargest(LABELLED).index:
        place = (known["slow"][row], known["fast"][row])
        scatter.annotate(known["item"][row], place, (3, 3), textcoords="offset points", fontsize=7)
    _diagonal(scatter)
    scatter.set(xlabel="Difficulty when slow", ylabel="Difficulty when fast")
    centred = ", centred" if differences["centred"].any() else ""
    intervals.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    intervals.set(xlabel="Items, in order", ylabel=f"Fast minus slow{centred}", xticks=[])
    intervals.legend(loc="lower right")
    missing = len(differences) - len(known)
    left_out = f"; {missing} without a finite estimate not shown" if missing else ""
    figure.suptitle(f"Item difficulties ({model}{left_out})", fontsize=10)


def draw_abilities(
    figure: Figure,
    persons: pd.DataFrame,
    names: tuple[str, str],
    correlation: pd.DataFrame,
    model: str,
) -> None:
    figure.set_label("Each person's estimated ability when fast and when slow.")
    figure.set_size_inches(4.6, 4.4)
    axes = figure.subplots()
    wide = persons.pivot(index="person", columns="parameter", values="estimate")
    known = wide.reindex(columns=list(names)).dropna()
    fast, slow = (known[name] for name in names)
    if len(known) > MOST_POINTS:
        cells = axes.hexbin(slow, fast, gridsize=50, mincnt=1, bins="log", linewidths=0.1)
        figure.colorbar(cells, label="Persons")
    else:
        axes.scatter(slow, fast, s=10, alpha=0.5, linewidths=0)
    _diagonal(axes)
    title = f"Person estimates ({model})"
    for estimate, low, high in correlation[["estimate", "low", "high"]].dropna().to_numpy():
        title += f"\nLatent correlation {estimate:.2f} ({low:.2f} to {high:.2f})"
    axes.set(xlabel="Ability when slow", ylabel="Ability when fast", title=title)


def draw_models(figure: Figure, table: pd.DataFrame) -> None:
    """A panel for each set of models that can be compared."""
    figure.set_label("The models by AIC. A shorter bar is a better model.")
    groups = [rows for _, rows in table.groupby("likelihood", sort=False)]
    figure.set_size_inches(5, 0.8 + 0.3 * len(table) + 0.4 * len(groups))
    panels = figure.subplots(len(groups), squeeze=False, height_ratios=list(map(len, groups)))
    for axes, rows in zip(panels[:, 0], groups, strict=True):
        gaps = rows["delta_aic"]
        labels = ["not ranked" if np.isnan(gap) else f"{gap:,.1f}" for gap in gaps]
        axes.bar_label(axes.barh(rows["model"], gaps.fillna(0)), labels, padding=3)
        axes.set_xlim(0, 1.2 * max(gaps.fillna(0).max(), 1))
        axes.invert_yaxis()
    panels[-1, 0].set_xlabel("AIC above the best comparable model")


def _diagonal(axes: Axes) -> None:
    ends = (*axes.get_xlim(), *axes.get_ylim())
    limits = (min(ends), max(ends))
    axes.plot(limits, limits, color="0.6", linewidth=0.8, zorder=0)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
