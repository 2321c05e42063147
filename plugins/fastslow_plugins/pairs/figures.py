"""Figures of the results on pairs."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.data.categories import CATEGORY_NAMES
from fastslow.data.labels import as_labels
from fastslow_plugins.pairs.tables import SIDE
from fastslow_plugins.split_models.drawing import draw_diagonal, panels, short_label

#: The most rows of the item map. Beyond this, neighbouring items share a row.
MAP_SIZE = 400
MOST_ANSWERS = 15


def draw_residuals(residuals: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("Pearson residuals. Red cells hold more persons than the model expects.")
    grid = panels(figure, list(residuals.columns))
    limit = max(3.0, float(np.abs(residuals.to_numpy()).max()))
    ticks = [name.replace(" ", "\n") for name in CATEGORY_NAMES]
    for axes, model in zip(grid, residuals, strict=True):
        values = residuals[model].to_numpy().reshape(SIDE, SIDE)
        image = axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(column, row, f"{value:z.1f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(SIDE), ticks)
        axes.set_yticks(range(SIDE), ticks)
        axes.set(xlabel="Item 2", ylabel="Item 1")
        axes.spines[:].set_visible(False)
    figure.colorbar(image, ax=grid, shrink=0.6, label="Pearson residual")


def draw_fits(observed: pd.Series[Any], expected: pd.DataFrame, figure: Figure) -> None:
    figure.set_label(
        "Observed against fitted counts of the 16 cells, on a square-root scale. Chance alone "
        "keeps most points within the band."
    )
    top = 1.08 * max(observed.max(), expected.to_numpy().max(), 1)
    roots = np.linspace(0, top**0.5, 200)
    ticks = sorted({float(f"{value:.1g}") for value in np.linspace(0, top**0.5, 6)[:-1] ** 2})
    scale = (lambda count: np.sqrt(np.abs(count)), np.square)
    for axes, model in zip(panels(figure, list(expected.columns)), expected, strict=True):
        # The square root of a count has a standard deviation of about a half.
        band = ((roots - 1).clip(0) ** 2, (roots + 1) ** 2)
        axes.fill_between(roots**2, *band, color="0.88", linewidth=0, zorder=0)
        axes.plot(expected[model], observed, "o", markersize=3.5)
        axes.set_xscale("function", functions=scale)
        axes.set_yscale("function", functions=scale)
        axes.set(xticks=ticks, yticks=ticks, xlabel="Fitted persons", ylabel="Observed persons")
        draw_diagonal(axes, (0, top))


def draw_rates(p: pd.DataFrame, figure: Figure) -> None:
    figure.set_label(
        "The observed share of pairs that reject each model, against the most that a true model "
        "gives: a model that fits stays on or below the line."
    )
    figure.set_size_inches(5.6, 4.2)
    axes, levels = figure.subplots(), np.logspace(-3, 0, 31)
    for model, style in zip(p, itertools.cycle(("-", "--", "-.", ":"))):
        if len(tested := np.sort(p[model].dropna())):
            rates = np.searchsorted(tested, levels, side="right") / len(tested)
            axes.plot(levels, rates, style, label=short_label(model))
    axes.plot(levels, levels, color="0.6", linewidth=0.8, zorder=0, label="true model")
    axes.set(xscale="log", xlabel="Significance level", ylabel="Share of tested pairs rejected")
    axes.set_xticks([0.001, 0.01, 0.1, 1], [".001", ".01", ".1", "1"])
    figure.legend(loc="outside right center")


def draw_errors(counts: pd.DataFrame, items: Sequence[str], figure: Figure) -> None:
    figure.set_label(
        "The share of fast and of slow errors that gave each wrong answer, on the items where they "
        "differ most clearly."
    )
    for axes, item in zip(panels(figure, [f"Item {item}" for item in items]), items, strict=True):
        rows = counts[counts["item"] == item].head(MOST_ANSWERS)
        places = np.arange(len(rows))
        for speed, offset in (("fast", -0.2), ("slow", 0.2)):
            share = 100 * rows[speed] / counts.loc[counts["item"] == item, speed].sum()
            axes.barh(places + offset, share, 0.4, label=speed)
        axes.set_yticks(places, list(map(short_label, rows["answer"])))
        axes.set(xlabel="Share of errors (%)", ylabel="Answer")
        axes.invert_yaxis()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)


def draw_item_map(rows: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("The evidence against each model, for every pair of items.")
    items = as_labels(pd.concat([rows["item_1"], rows["item_2"]]))
    size = min(len(items.categories), MAP_SIZE)
    first, second = items.codes.astype(int).reshape(2, -1) * size // len(items.categories)
    evidence = -np.log10(rows["p"].clip(lower=1e-300).to_numpy())
    models = list(rows["model"].unique())
    grid = panels(figure, models)
    ticks = np.unique(np.linspace(0, size - 1, 8).round().astype(int))
    labels = [
        short_label(label) for label in items.categories[-(-ticks * len(items.categories) // size)]
    ]
    for axes, model in zip(grid, models, strict=True):
        own = (rows["model"] == model).to_numpy()
        worst = np.full((size, size), np.nan)
        np.fmax.at(worst, (first[own], second[own]), evidence[own])
        image = axes.imshow(np.fmax(worst, worst.T), cmap="cividis", vmin=0, vmax=4)
        axes.set_xticks(ticks, labels, rotation=90)
        axes.set_yticks(ticks, labels)
        axes.set(xlabel="Item", ylabel="Item")
    label = "Misfit, -log10 p (white: not tested)"
    figure.colorbar(image, ax=grid, shrink=0.6, extend="max", label=label)


def draw_splits(splits: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("The share of pairs that reject each model, under each split.")
    axes = figure.subplots()
    for (model, rows), marker in zip(
        splits.groupby("model", sort=False), "os^Dv<>" * 9, strict=False
    ):
        axes.plot(rows["split"], rows["rate"], marker=marker, label=model)
    axes.set(xlabel="Split", ylabel="Share of tested pairs rejected", ylim=(-0.03, 1.03))
    figure.legend(loc="outside right center")
