"""Figures of the results on pairs."""

import math
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.data.categories import CATEGORY_NAMES
from fastslow.data.labels import as_labels
from fastslow_plugins.pairs.tables import SIDE

#: The most rows of the item map. Beyond this, neighbouring items share a row.
MAP_SIZE = 400


def _panels(figure: Figure, names: list[str]) -> list[Any]:
    columns = 2 if len(names) in (2, 4) else min(len(names), 3)
    rows = math.ceil(len(names) / columns)
    figure.set_size_inches(min(3.2 * columns + 0.9, 9), 3 * rows)
    return [figure.add_subplot(rows, columns, i + 1, title=name) for i, name in enumerate(names)]


def draw_residuals(residuals: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("Pearson residuals. Red cells hold more persons than the model expects.")
    panels = _panels(figure, list(residuals.columns))
    limit = max(3.0, float(np.abs(residuals.to_numpy()).max()))
    ticks = [name.replace(" ", "\n") for name in CATEGORY_NAMES]
    for axes, model in zip(panels, residuals, strict=True):
        values = residuals[model].to_numpy().reshape(SIDE, SIDE)
        image = axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(column, row, f"{value:z.1f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(SIDE), ticks)
        axes.set_yticks(range(SIDE), ticks)
        axes.set(xlabel="Item 2", ylabel="Item 1")
        axes.spines[:].set_visible(False)
    figure.colorbar(image, ax=panels, shrink=0.6, label="Pearson residual")


def draw_item_map(rows: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("The evidence against each model, for every pair of items.")
    items = as_labels(pd.concat([rows["item_1"], rows["item_2"]]))
    size = min(len(items.categories), MAP_SIZE)
    first, second = items.codes.astype(int).reshape(2, -1) * size // len(items.categories)
    evidence = -np.log10(rows["p"].clip(lower=1e-300).to_numpy())
    models = list(rows["model"].unique())
    panels = _panels(figure, models)
    ticks = np.unique(np.linspace(0, size - 1, 8).round().astype(int))
    labels = [label[:12] for label in items.categories[-(-ticks * len(items.categories) // size)]]
    for axes, model in zip(panels, models, strict=True):
        own = (rows["model"] == model).to_numpy()
        grid = np.full((size, size), np.nan)
        np.fmax.at(grid, (first[own], second[own]), evidence[own])
        image = axes.imshow(np.fmax(grid, grid.T), cmap="cividis", vmin=0, vmax=4)
        axes.set_xticks(ticks, labels, rotation=90)
        axes.set_yticks(ticks, labels)
        axes.set(xlabel="Item", ylabel="Item")
    label = "Misfit, -log10 p (white: not tested)"
    figure.colorbar(image, ax=panels, shrink=0.6, extend="max", label=label)


def draw_splits(splits: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("The share of pairs that reject each model, under each split.")
    axes = figure.subplots()
    for (model, rows), marker in zip(
        splits.groupby("model", sort=False), "os^Dv<>" * 9, strict=False
    ):
        axes.plot(rows["split"], rows["rate"], marker=marker, label=model)
    axes.set(xlabel="Split", ylabel="Share of tested pairs rejected", ylim=(-0.03, 1.03))
    figure.legend(loc="outside right center")
