"""What the fixed-point test returns for one data set, and its figures."""

import itertools

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.arrays import Floats
from fastslow.results.result import Drawer, Evidence
from fastslow_plugins.mixtures.panels import short, spaced, time_axis

#: More conditions than this would hide each other's curves.
MOST_SHOWN = 5
DASHES = ("-", "--", ":", "-.")


@attrs.frozen(kw_only=True, eq=False, repr=False)
class FixedPointEvidence(Evidence):
    """The published fixed-point analysis of one data set.

    Attributes:
        anova: A row an effect: pair, and with groups also group and pair:group.
        crossings: Participants x pairs of conditions.
        sweep: The test at other bandwidths.
        densities: Times x conditions: the participants' average densities.
        unit: That of the times.
    """

    identifier = "fastslow:FixedPointEvidence"

    anova: pd.DataFrame
    crossings: pd.DataFrame
    sweep: pd.DataFrame
    densities: pd.DataFrame
    unit: str = ""

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            "Fixed point": self.table[["n", "bandwidth", "fixed_point", "low", "high", "d_prime"]],
            "ANOVA of the crossings": self.anova.dropna(subset="f"),
            "Bandwidth sweep": self.sweep.dropna(axis=1, how="all"),
        }

    def figures(self) -> dict[str, Drawer]:
        return {"densities": self._draw_densities, "sweep": self._draw_sweep}

    def _draw_densities(self, figure: Figure) -> None:
        time, curves = self.densities.index.to_numpy(), self.densities.to_numpy().T
        by_speed = np.argsort(curves @ time / np.maximum(curves.sum(axis=-1), 1e-300))
        shown = spaced(by_speed, MOST_SHOWN)
        every = list(itertools.combinations(range(len(curves)), 2))
        pairs = [pair for pair in every if set(pair) <= set(shown)]
        figure.set_label(
            "Densities and their differences. In a mixture, all cross at one time. Circles mark "
            "where the curves drawn cross, and the line the median of those."
            + f" {MOST_SHOWN} conditions are shown."
            * (len(curves) > MOST_SHOWN)
        )
        figure.set_size_inches(7, 5.5 + 0.15 * len(pairs))
        heights = [1, 1, max(0.6, 0.13 * len(pairs))]
        top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=heights)
        for at in sorted(shown):
            top.plot(
                time, curves[at], DASHES[at % 4], label=f" {short(self.densities.columns[at])}"
            )
        per = f" (per {self.unit})" if self.unit else ""
        top.set(ylabel=f"Density{per}", title="Densities, averaged over participants")
        top.legend(title="Condition")

        drawn = []
        for at, (first, second) in enumerate(pairs):
            crossings = self.crossings.iloc[:, every.index((first, second))]
            difference = curves[first] - curves[second]
            (line,) = middle.plot(time, difference, DASHES[at % 4])
            for crossing in _main_crossing(time, difference):
                drawn.append(crossing)
                top.plot(crossing, np.interp(crossing, time, curves[first]), "ko", fillstyle="none")
                middle.plot(crossing, 0, "o", color=line.get_color(), fillstyle="none")
            heights_of_dots = at + np.linspace(-0.2, 0.2, len(crossings) + 2)[1:-1]
            bottom.plot(crossings, heights_of_dots, ".", color=line.get_color(), alpha=0.6)
            bottom.plot(crossings.mean(), at, "|", color="black", markersize=12)
        middle.axhline(0, color="0.6", linewidth=0.6)
        middle.set(
            ylabel=f"Difference{per}", title="Differences, in the colours of the pairs below"
        )
        names = [short(self.crossings.columns[every.index(pair)]) for pair in pairs]
        bottom.set_yticks(range(len(pairs)), names)
        bottom.set(title="Each participant's crossings, and their means")
        bottom.set(xlim=(time[0], time[-1]), ylim=(len(pairs) - 0.5, -0.5))
        time_axis(bottom, self.unit)
        for axes in (top, middle) if drawn else ():
            axes.axvline(sorted(drawn)[len(drawn) // 2], color="0.6", linewidth=0.6)

    def _draw_sweep(self, figure: Figure) -> None:
        figure.set_label("The fixed-point test over a range of bandwidths.")
        figure.set_size_inches(7, 2.6)
        unit = f" ({self.unit})" if self.unit else ""
        panels = {
            "fixed_point": (f"Mean crossing{unit}", None),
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
            axes.set(title=title, xlabel=f"Bandwidth{unit}")


def _main_crossing(time: Floats, difference: Floats) -> list[float]:
    """The sign change at which two distribution functions are furthest apart, if there is one."""
    flips = np.flatnonzero(difference[:-1] * difference[1:] < 0)
    if not len(flips):
        return []
    at = flips[np.abs(np.cumsum(difference))[flips].argmax()]
    share = difference[at] / (difference[at] - difference[at + 1])
    return [time[at] + share * (time[at + 1] - time[at])]
