"""What the fixed-point test returns for one data set, and its figures."""

import itertools

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.results.result import Drawer, Evidence

#: With more pairs than this, a legend would hide the curves.
MOST_NAMED_PAIRS = 6
DASHES = ("-", "--", ":", "-.")


@attrs.frozen(kw_only=True, eq=False, repr=False)
class FixedPointEvidence(Evidence):
    identifier = "fastslow:FixedPointEvidence"

    #: A row an effect: pair, and with groups also group and pair:group.
    anova: pd.DataFrame
    #: Participants x pairs of conditions.
    crossings: pd.DataFrame
    #: The test at other bandwidths.
    sweep: pd.DataFrame
    #: Times x conditions: the participants' average densities.
    densities: pd.DataFrame

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            "Fixed point": self.table[["n", "bandwidth", "fixed_point", "low", "high", "d_prime"]],
            "ANOVA of the crossings": self.anova.dropna(subset="f"),
            "Bandwidth sweep": self.sweep.dropna(axis=1, how="all"),
        }

    def figures(self) -> dict[str, Drawer]:
        return {"densities": self._draw_densities, "sweep": self._draw_sweep}

    def _draw_densities(self, figure: Figure) -> None:
        figure.set_label("Densities and their differences. In a mixture, all cross at one time.")
        figure.set_size_inches(7, max(5.5, 4 + 0.16 * self.crossings.shape[1]))
        heights = [1, 1, max(0.6, 0.08 * self.crossings.shape[1])]
        top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=heights)
        time = self.densities.index
        for at, (condition, density) in enumerate(self.densities.items()):
            top.plot(time, density, DASHES[at % 4], label=f" {condition}")
        top.set(ylabel="Density", title="Densities, averaged over participants")
        top.legend(title="Condition", ncols=1 + self.densities.shape[1] // 5)

        pairs = itertools.combinations(self.densities.to_numpy().T, 2)
        for at, (first, second) in enumerate(pairs):
            name, crossings = self.crossings.columns[at], self.crossings.iloc[:, at]
            (line,) = middle.plot(time, first - second, DASHES[at % 4], label=f" {name}")
            heights_of_dots = at + np.linspace(-0.2, 0.2, len(crossings) + 2)[1:-1]
            bottom.plot(crossings, heights_of_dots, ".", color=line.get_color(), alpha=0.6)
            bottom.plot(crossings.mean(), at, "|", color="black", markersize=12)
        middle.axhline(0, color="0.6", linewidth=0.6)
        middle.set(ylabel="Difference", title="Differences between the densities")
        if self.crossings.shape[1] <= MOST_NAMED_PAIRS:
            middle.legend()
        bottom.set_yticks(range(self.crossings.shape[1]), self.crossings.columns)
        bottom.set_ylim(self.crossings.shape[1] - 0.5, -0.5)
        bottom.set(xlabel="Response time", title="Each participant's crossings, and their means")
        for axes in (top, middle, bottom):
            axes.axvline(self.table["fixed_point"].iloc[0], color="0.6", linewidth=0.6)

    def _draw_sweep(self, figure: Figure) -> None:
        figure.set_label("The fixed-point test over a range of bandwidths.")
        figure.set_size_inches(7, 2.6)
        panels = {
            "fixed_point": ("Mean crossing", None),
            "p": ("p", self.options.get("alpha", 0.05)),
            "bf10": ("BF10", 1),
        }
        shown = {name: panel for name, panel in panels.items() if self.sweep[name].notna().any()}
        bandwidths = self.sweep["bandwidth"]
        for at, (name, (title, threshold)) in enumerate(shown.items()):
            axes = figure.add_subplot(1, len(shown), at + 1)
            values = self.sweep[name]
            if threshold is not None:
                # Plain powers of ten, because the style keeps labels free of mathematical markup.
                values = pd.Series(np.log10(values.clip(1e-300, 1e300)))
                axes.axhline(np.log10(threshold), color="0.6", linestyle="--", linewidth=0.8)
                axes.set_ylabel("log10")
            axes.plot(np.log(bandwidths), values, "o-")
            axes.axvline(np.log(self.table["bandwidth"].iloc[0]), color="0.6", linewidth=0.6)
            axes.set_xticks(np.log(bandwidths), [f"{b:.3g}" for b in bandwidths], rotation=45)
            axes.set(title=title, xlabel="Bandwidth")
