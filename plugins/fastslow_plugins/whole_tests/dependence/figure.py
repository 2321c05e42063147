"""The evidence that accuracy depends on time."""

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow_plugins.split_models.drawing import draw_intervals


def draw_dependence(
    figure: Figure, overall: pd.DataFrame, effects: pd.DataFrame, curve: pd.DataFrame
) -> None:
    figure.set_label(
        "Left: accuracy by time, each against what is usual for that person and item; without "
        "dependence the points lie on the line. Right: each item's effect, and the overall one."
    )
    figure.set_size_inches(8, 4.2)
    known = effects.dropna(subset="effect")
    panels = figure.subplots(1, 2 if len(known) else 1, squeeze=False)[0]
    points = 100 * curve[["accuracy", "low", "high"]]
    panels[0].axhline(0, color="0.6", linewidth=0.8)
    panels[0].vlines(curve["time"], points["low"], points["high"], linewidth=0.8)
    panels[0].plot(curve["time"], points["accuracy"], "o-", markersize=4)
    panels[0].set(
        xlabel="Log time above the usual (SD)",
        ylabel="Accuracy above the usual (percentage points)",
    )
    if len(known):
        draw_intervals(panels[1], known, "effect", "Fast minus slow accuracy (logits)")
        effect, low, high = overall[["effect", "low", "high"]].iloc[0]
        if np.isfinite(effect):
            panels[1].axvspan(
                low, high, color="#009E73", alpha=0.25, linewidth=0, label="all items"
            )
        panels[1].figure.legend(loc="outside upper right", ncols=3)
    if 0 < len(known) < len(effects):
        panels[1].set_ylabel(f"Item ({len(effects) - len(known):,} without an estimate not shown)")
