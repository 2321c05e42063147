"""Observed against expected: for the whole test, for items and for persons."""

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.results.text import p_text

MOST_CURVES = 6
MOST_LABELS = 20
LONGEST_LABEL = 14


def short(label: object) -> str:
    text = str(label)
    return text if len(text) <= LONGEST_LABEL else f"{text[:6]}…{text[7 - LONGEST_LABEL :]}"


def draw_model_fit(accuracy: pd.DataFrame, pairs: pd.DataFrame, model: str, figure: Figure) -> None:
    figure.set_label(
        f"Observed against expected under {model}. Left: each item's accuracy. Right: how much "
        "more than expected two items go together, in accuracy (above) and in speed (below)."
    )
    figure.set_size_inches(8, 3.9)
    left, right = figure.subplots(1, 2)
    left.axline((0, 0), slope=1, color="0.6", linewidth=0.8)
    for (speed, own), marker in zip(accuracy.groupby("speed"), "o^", strict=False):
        left.scatter(
            own["expected"], own["observed"], s=14, marker=marker, label=f"{speed} responses"
        )
    left.set(xlabel="Expected share right", ylabel="Observed share right", title="Items")
    left.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    if len(accuracy):
        left.legend(loc="upper left")

    items = pd.Index(pd.unique(pairs[["item", "other"]].to_numpy().ravel()))
    first, second = (items.get_indexer(pd.Index(pairs[side])) for side in ("item", "other"))
    first, second = np.minimum(first, second), np.maximum(first, second)
    cells = np.full((len(items),) * 2, np.nan)
    cells[first, second], cells[second, first] = pairs["z_accuracy"], pairs["z_speed"]
    image = right.imshow(cells, cmap="RdBu_r", vmin=-6, vmax=6, interpolation="nearest")
    ticks = np.arange(0, len(items), -(-len(items) // MOST_LABELS))
    labels = [short(label) for label in items[ticks]]
    right.set_xticks(ticks, labels, rotation=90, fontsize=7)
    right.set_yticks(ticks, labels, fontsize=7)
    right.set(xlabel="Item", title="Pairs: accuracy above, speed below")
    figure.colorbar(image, label="Observed minus expected (z)", extend="both", shrink=0.8)


def draw_item_curves(table: pd.DataFrame, curves: pd.DataFrame, figure: Figure) -> None:
    shown = table[table["item"].isin(curves["item"])].sort_values("p")
    # The curves cannot show a misfit in speed, so items that misfit in accuracy come first.
    worst = shown.sort_values("aspect", key=lambda a: a != "accuracy", kind="stable")[:MOST_CURVES]
    figure.set_label(
        f"Observed and expected accuracy on the items whose accuracy fits {table['model'].iloc[0]} "
        "worst, with 95% intervals. An item's p also covers its speed, which is not shown."
    )
    columns = min(len(worst), 3)
    rows = -(-len(worst) // columns)
    figure.set_size_inches(7, 0.6 + 2 * rows)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, item, p in zip(panels, worst["item"], worst["p"], strict=False):
        own = curves[curves["item"] == item]
        error = 1.96 * np.sqrt((own["observed"] * (1 - own["observed"]) + 1 / own["n"]) / own["n"])
        axes.plot(own["ability"], own["expected"], color="C1", label="Expected")
        axes.errorbar(own["ability"], own["observed"], error, fmt="o", ms=3, label="Observed")
        axes.set(title=f"Item {short(item)}, {p_text(p)}", ylim=(0, 1))
    for axes in panels[len(worst) :]:
        axes.set_visible(False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    figure.supxlabel("Ability by the other responses (SD)", fontsize=9)
    figure.supylabel("Share right", fontsize=9)


def draw_person_fit(table: pd.DataFrame, figure: Figure) -> None:
    figure.set_label(
        f"The persons' p-values under {table['model'].iloc[0]}, against those that chance would "
        "give. Persons above the line respond more unusually than chance explains."
    )
    figure.set_size_inches(7, 3.4)
    for axes, part in zip(figure.subplots(1, 2, sharey=True), ("accuracy", "speed"), strict=True):
        p = np.sort(table[f"p_{part}"].dropna().to_numpy())
        # All of the smallest, and ever fewer of the rest.
        shown = np.unique(np.geomspace(1, max(len(p), 1), 1000).astype(int))[: len(p)] - 1
        observed = -np.log10(p[shown].clip(1e-12))
        axes.axline((0, 0), slope=1, color="0.6", linewidth=0.8)
        axes.scatter(-np.log10((shown + 0.5) / max(len(p), 1)), observed, s=8)
        axes.set(xlabel="Expected -log10 p", title=part.capitalize())
    figure.axes[0].set(ylabel="Observed -log10 p (at most 12)")
