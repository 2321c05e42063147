"""What the verdict returns for one data set, and the figures of its evidence."""

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.arrays import Floats
from fastslow.results.result import Drawer, Evidence
from fastslow_plugins.mixtures.panels import panels, short, spaced, time_axis

BENDS = {
    "shift": "Times, from\na shift's line",
    "mixture": "Times, from\na mixture's line",
    "accuracy": "Error rates, from\na mixture's line",
    "spread": "Times, from a change\nof location and spread",
}
MOST_PANELS = 6


@attrs.frozen(kw_only=True, eq=False, repr=False)
class VerdictEvidence(Evidence):
    """The verdict on one data set.

    Attributes:
        bends: For each test: the `participants`' values and their mean `t`, in standard errors of
            that mean, the `margin` of its interval, and any `allowance` for blocks below that.
        quantiles: Shares x conditions: the participants' average quantiles.
        delay: With two conditions, the effect on the trials that it falls on.
        unit: That of the times.
    """

    identifier = "fastslow:VerdictEvidence"

    bends: Mapping[str, Mapping[str, Any]]
    quantiles: pd.DataFrame
    delay: float = math.nan
    unit: str

    @property
    def weights(self) -> pd.DataFrame:
        return next(iter(self.details.values()))

    def figures(self) -> dict[str, Drawer]:
        if not self.table["n"].iloc[0]:
            return {}
        return {"evidence": self._draw_evidence, "predictions": self._draw_predictions}

    def _draw_evidence(self, figure: Figure) -> None:
        figure.set_label(
            "The verdict's evidence. Above: each participant's departure from a model (dots) and "
            "their mean, whose interval leaves out 0 where the test rejects. Below: mixing."
        )
        figure.set_size_inches(7, 2.2 + 0.6 * len(self.bends))
        top, bottom = figure.subplots(2, height_ratios=[len(self.bends), 0.6])
        sizes = np.concat([np.abs(bend["participants"]) for bend in self.bends.values()])
        widest = max(abs(bend["t"]) + bend["margin"] for bend in self.bends.values())
        reach = 1.2 * max(np.quantile(sizes, 0.9), widest)
        for at, bend in enumerate(self.bends.values()):
            heights = at + np.linspace(-0.3, 0.3, len(bend["participants"]) + 2)[1:-1]
            top.plot(np.clip(bend["participants"], -reach, reach), heights, ".", alpha=0.5)
            margins = [[bend["margin"] + bend.get("allowance", 0)], [bend["margin"]]]
            top.errorbar(bend["t"], at, xerr=margins, fmt="o", color="black", capsize=3)
        top.axvline(0, color="0.6", linewidth=0.8)
        top.set_yticks(range(len(self.bends)), [BENDS[name] for name in self.bends])
        top.set(
            xlabel="Departure (standard errors of the mean)", ylim=(len(self.bends) - 0.5, -0.5)
        )
        row = self.table.iloc[0]
        bottom.plot([row["mixing_low"], row["mixing_high"]], [0, 0], "|-", color="black")
        bottom.plot(row["mixing"], 0, "o", color="black")
        rival = "Location and spread" if "spread" in self.bends else "Shift"
        bottom.set_xticks(
            [0, 0.25, 0.5, 0.75, 1], [f"0\n{rival}", ".25", ".5", ".75", "1\nMixture"]
        )
        bottom.set_yticks([0], ["Mixing"])
        bottom.set_xlim(-0.1, 1.1)

    def _draw_predictions(self, figure: Figure) -> None:
        figure.set_label(
            "Observed against predicted quantiles, averaged over participants. Each is shown as "
            "its distance from the quantile of the fastest condition, or of the control."
        )
        curves, shares = self.quantiles.to_numpy().T, self.quantiles.index.to_numpy()
        weights = self.weights["weight"].fillna(0.5).to_numpy()
        order, two = np.lexsort([curves.mean(axis=-1), weights]), len(curves) == 2
        first, shown = curves[order[0]], order[1:] if two else order[1:-1]
        last = first + self.delay if two else curves[order[-1]]
        shown = spaced(shown, MOST_PANELS)
        inner = slice(1, -2)  # The outermost quantiles are too noisy to show.
        for at, axes in zip(shown, panels(figure, len(shown)), strict=True):
            observed, basis = curves[at], np.c_[last - first]
            if two:
                basis = np.c_[np.ones(len(first)), first]
            shifted = basis @ np.linalg.lstsq(basis[inner], (observed - first)[inner])[0]
            mixed = _mixed(first, last, weights[at], shares) - first
            axes.plot(first[inner], (observed - first)[inner], "k.", label="Observed")
            axes.plot(first[inner], mixed[inner], label="Mixture")
            rival = "Location and spread" if two else "Shift"
            axes.plot(first[inner], shifted[inner], "--", label=rival)
            time_axis(
                axes, self.unit, f"Time in condition {short(self.quantiles.columns[order[0]])}"
            )
            axes.set_ylabel(f"Effect ({self.unit})")
            axes.set_title(f"Condition {short(self.quantiles.columns[at])}")
        figure.axes[0].legend()


def _mixed(first: Floats, last: Floats, weight: float, shares: Floats) -> Floats:
    """The quantiles of a mixture, from those of its components."""
    times = np.sort(np.concat([first, last]))
    below = [np.interp(times, each, shares, 0, 1) for each in (first, last)]
    return np.asarray(np.interp(shares, (1 - weight) * below[0] + weight * below[1], times))
