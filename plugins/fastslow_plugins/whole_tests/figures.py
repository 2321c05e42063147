"""Figures of a whole-test comparison."""

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow_plugins.split_models.drawing import (
    MARKED,
    PLAIN,
    draw_diagonal,
    draw_intervals,
    panels,
    short_label,
)

MOST_POINTS = 3000


def draw_difficulties(figure: Figure, differences: pd.DataFrame, model: str) -> None:
    figure.set_label("Each item's difficulty when fast and when slow, and their difference.")
    figure.set_size_inches(8, 4.2)
    scatter, intervals = figure.subplots(1, 2)
    known = differences[np.isfinite(differences["difference"])]
    apart = (known["low"] > 0) | (known["high"] < 0)
    for rows, colour, marker in ((~apart, PLAIN, "o"), (apart, MARKED, "D")):
        scatter.scatter(known["slow"][rows], known["fast"][rows], s=14, c=colour, marker=marker)
    draw_diagonal(scatter)
    scatter.set(xlabel="Difficulty when slow (logits)", ylabel="Difficulty when fast (logits)")
    centred = ", centred" if differences["centred"].any() else ""
    draw_intervals(intervals, known, "difference", f"Fast minus slow difficulty{centred} (logits)")
    if len(known):
        figure.legend(loc="outside lower right", ncols=2)
    missing = len(differences) - len(known)
    left_out = f"; {missing} without a finite estimate not shown" if missing else ""
    figure.suptitle(f"Item difficulties ({short_label(model)}{left_out})", fontsize=10)


def draw_fits(figure: Figure, shares: pd.DataFrame) -> None:
    figure.set_label("Observed against fitted shares of responses. Each item has three points.")
    models = list(shares["model"].unique())
    for axes, model in zip(panels(figure, models), models, strict=True):
        kinds = shares[shares["model"] == model].groupby("share", sort=False)
        for (share, rows), marker in zip(kinds, "so^", strict=False):
            axes.plot(rows["fitted"], rows["observed"], marker, ms=3, alpha=0.7, label=share)
        draw_diagonal(axes, (-0.03, 1.03))
        axes.set(xlabel="Fitted proportion", ylabel="Observed proportion")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)


def draw_ability_scores(figure: Figure, groups: pd.DataFrame) -> None:
    figure.set_label(
        "Persons in groups by ability. A slope on the left means another spread when fast. "
        "Points above the line on the right mean another ability."
    )
    figure.set_size_inches(7.5, 3.3)
    plots = (
        ("difference", 0, "Fast minus slow ability (logits)"),
        ("dispersion", 1, "Variance of that difference,\nover that with one ability"),
    )
    for axes, (column, null, label) in zip(figure.subplots(1, 2), plots, strict=True):
        axes.axhline(null, color="0.6", linewidth=0.8)
        axes.errorbar(groups["ability"], groups[column], groups[f"{column}_margin"], fmt="o")
        axes.set(xlabel="Ability above the mean (logits)", ylabel=label)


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
    draw_diagonal(axes)
    title = f"Person estimates ({model})"
    for estimate, low, high in correlation[["estimate", "low", "high"]].dropna().to_numpy():
        title += f"\nLatent correlation {estimate:.2f} ({low:.2f} to {high:.2f})"
    axes.set(xlabel="Ability when slow (logits)", ylabel="Ability when fast (logits)", title=title)


def draw_models(figure: Figure, table: pd.DataFrame) -> None:
    """A panel for each set of models that can be compared."""
    figure.set_label("The models by AIC. A shorter bar is a better model.")
    groups = [rows for _, rows in table.groupby("likelihood", sort=False)]
    figure.set_size_inches(5, 0.8 + 0.3 * len(table) + 0.4 * len(groups))
    grid = figure.subplots(len(groups), squeeze=False, height_ratios=list(map(len, groups)))
    for axes, rows in zip(grid[:, 0], groups, strict=True):
        gaps = rows["delta_aic"]
        labels = ["not ranked" if np.isnan(gap) else f"{gap:,.1f}" for gap in gaps]
        axes.bar_label(
            axes.barh(
                range(len(rows)), gaps.fillna(0), tick_label=list(map(short_label, rows["model"]))
            ),
            labels,
            padding=3,
        )
        axes.set_xlim(0, 1.2 * max(gaps.fillna(0).max(), 1))
        axes.invert_yaxis()
    grid[-1, 0].set_xlabel("AIC above the best comparable model")
