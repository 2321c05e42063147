"""The fixed-point test of van Maanen, de Jong and van Rijn (2014)."""

import itertools
from typing import Any, Literal

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats
from fastslow.base.errors import check_between, check_choice, check_count
from fastslow.base.options import Level, Positive, Seed
from fastslow.results.references import VAN_MAANEN
from fastslow.results.text import listing, number_text, p_text
from fastslow_plugins.mixtures.anova import f_tests, sums_of_squares
from fastslow_plugins.mixtures.bayes_factors import bayes_factors
from fastslow_plugins.mixtures.cells import Stack
from fastslow_plugins.mixtures.crossings import RULES, find_crossings
from fastslow_plugins.mixtures.densities import average_densities, bandwidths
from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
from fastslow_plugins.mixtures.methods import ROUDER
from fastslow_plugins.mixtures.times import CHUNK_TIMES, Times
from fastslow_plugins.mixtures.times_test import TimesTest

#: The multiples of the bandwidth at which the test is repeated.
SWEEP = (0.25, 0.5, 1, 2, 4)
SWEEP_COLUMNS = ("bandwidth", "n", "fixed_point", "f", "p", "bf10")
RESAMPLES = 400
#: d' leaves out times this many spreads above the participant's highest upper quartile.
WILD = 15


@attrs.frozen(kw_only=True)
class FixedPoint(TimesTest[FixedPointEvidence]):
    """A small p says that the pairs of densities cross at different times.

    Attributes:
        bandwidth: The kernel's SD in the data's unit, for the fixed point. Default: from the data.
        crossing: How a crossing is found; fp is the R package's rule.
        correction: For sphericity, in the fixed-point ANOVA.
        alpha: The significance level.
        seed: The seed of anything random.
    """

    name = "fixed-point"
    title = "Fixed-point test"

    bandwidth: Positive | None = None
    crossing: Literal["sign-change", "fp"] = "sign-change"
    correction: Literal["greenhouse-geisser", "none"] = "greenhouse-geisser"
    alpha: Level = 0.05
    seed: Seed = 0

    def __attrs_post_init__(self) -> None:
        if self.bandwidth is not None:
            check_between("bandwidth", self.bandwidth)
        check_choice("crossing", self.crossing, RULES)
        check_choice("correction", self.correction, ("greenhouse-geisser", "none"))
        check_between("alpha", self.alpha, 0, 1)
        check_count("seed", self.seed, least=0)

    def rows(self, times: Times) -> pd.DataFrame:
        bandwidth = bandwidths(times, self.bandwidth)
        crossings = find_crossings(times, bandwidth, self.crossing)
        columns = self._columns(times, bandwidth, crossings, self._anova(times, crossings, "pair"))
        return pd.DataFrame(columns)

    def explain(self, times: Times) -> FixedPointEvidence:
        bandwidth = bandwidths(times, self.bandwidth)
        swept = np.multiply.outer(SWEEP, bandwidth[0])
        crossings = np.concat([find_crossings(times, each[None], self.crossing) for each in swept])
        sweep = self._columns(times, swept, crossings, self._anova(times, crossings, "pair"))
        chosen = SWEEP.index(1)
        if len(times.persons) == 1:
            sweep["low"][chosen], sweep["high"][chosen] = self._resampled_interval(times, bandwidth)
        row = {name: column[chosen] for name, column in sweep.items()}
        effects = {"pair": row}
        if times.groups is not None:
            anova = self._anova(times, crossings[[chosen]], "group", "pair:group")
            effects |= {name: {k: v[0] for k, v in anova[name].items()} for name in anova}
        names = ["f", "df1", "df2", "epsilon", "p", "p_uncorrected", "bf10"]
        pairs = [f"{a} vs {b}" for a, b in itertools.combinations(times.conditions, 2)]
        return FixedPointEvidence(
            title=self.title,
            conclusion=self._conclusion(row),
            paragraph=self._paragraph(row, times.unit),
            table=pd.DataFrame({name: sweep[name][[chosen]] for name in sweep}, copy=False),
            anova=pd.DataFrame(
                np.array([[each[name] for name in names] for each in effects.values()]),
                pd.Index(effects, name="effect"),
                names,
            ),
            crossings=pd.DataFrame(crossings[chosen], times.persons.rename("person"), pairs),
            sweep=pd.DataFrame({name: sweep[name] for name in SWEEP_COLUMNS}, copy=False),
            densities=average_densities(times, bandwidth[0]),
            unit=times.unit,
            notes=self._notes(times, crossings[chosen], sweep["p"]),
            methods=self._methods(row["bandwidth"]),
            references=(VAN_MAANEN, ROUDER),
        )

    def _anova(
        self, times: Times, crossings: Floats, *effects: str
    ) -> dict[str, dict[str, Floats]]:
        groups = np.zeros(len(times.persons), int) if times.groups is None else times.groups.codes
        sums = sums_of_squares(crossings, groups)
        tests = {name: test for name, test in f_tests(sums).items() if name in effects}
        for name, factor in bayes_factors(sums, tests).items():
            tests[name]["bf10"] = factor
            if self.correction == "none":
                tests[name]["p"] = tests[name]["p_uncorrected"]
        return tests

    def _columns(
        self,
        times: Times,
        bandwidth: Floats,
        crossings: Floats,
        anova: dict[str, dict[str, Floats]],
    ) -> dict[str, Any]:
        found = ~np.isnan(crossings)
        complete = np.asarray(found.all(axis=-1))
        # A participant's fixed point is the mean of their crossings.
        own = _mean(crossings, found)
        mean, persons = _mean(own, found.any(axis=-1)), found.any(axis=-1).sum(axis=-1)
        df = np.where(persons > 1, persons - 1, np.nan)
        error = np.sqrt(_mean((own - mean[:, None]) ** 2, found.any(axis=-1)) / df)
        margin = -scipy.special.stdtrit(df, self.alpha / 2) * error
        scatter = _mean((crossings - own[..., None]) ** 2, found)
        return {
            "n": complete.sum(axis=-1),
            "bandwidth": np.median(bandwidth, axis=-1),
            "fixed_point": mean,
            "low": np.maximum(mean - margin, times.limits[0].min(axis=-1, initial=0)),
            "high": mean + margin,
            "d_prime": np.broadcast_to(_d_prime(times), mean.shape),
            "crossing_rmsd": np.sqrt(_mean(scatter, complete)),
            "crossing_range": np.ptp(_mean(crossings.mT, complete[:, None]), axis=-1),
            **anova["pair"],
        }

    def _resampled_interval(self, times: Times, bandwidth: Floats) -> Floats:
        rng, found = np.random.default_rng(self.seed), []
        # The conditions go in an order of their own, so that their labels do not affect the draws.
        order = np.lexsort(times.rt[0, 0].T)
        cells, counts = times.rt[:, :, order], times.counts[:, :, order, None]
        at_once = int(np.clip(CHUNK_TIMES // cells.size, 1, RESAMPLES))
        for _ in range(RESAMPLES // at_once):
            picks = (rng.random((at_once, *cells.shape[1:])) * counts).astype(int)
            rt = np.where(np.isnan(cells), np.nan, np.take_along_axis(cells, picks, axis=-1))
            varied = np.nanmax(rt, axis=(1, 2, 3)) > np.nanmin(rt, axis=(1, 2, 3))
            same = bandwidth.repeat(varied.sum(), axis=0)
            found.append(find_crossings(Times(rt[varied]), same, self.crossing)[:, 0])
        means = pd.DataFrame(np.concat(found)).mean(axis=1)
        return means.quantile([self.alpha / 2, 1 - self.alpha / 2]).to_numpy()

    def _conclusion(self, row: dict[str, Any]) -> str:
        if np.isnan(row["fixed_point"]):
            return "No two densities cross."
        point, low, high = (number_text(row[name]) for name in ("fixed_point", "low", "high"))
        where = f"They average {point} ({100 * (1 - self.alpha):g}% interval {low} to {high})."
        if row["df1"] == 0:
            return f"Two conditions have only one crossing, so there is nothing to test. {where}"
        if np.isnan(row["p"]):
            return f"Too few participants have every crossing to compare the crossings. {where}"
        test = f"{p_text(row['p'])}, BF10 = {number_text(row['bf10'])}"
        if row["p"] < self.alpha:
            return f"The crossings differ between pairs of conditions ({test}). {where}"
        return (
            f"The crossings do not clearly differ between pairs of conditions ({test}). {where} "
            "This alone is no evidence of a mixture: weak shifts and equal conditions give it too."
        )

    def _paragraph(self, row: dict[str, Any], unit: str) -> str:
        if np.isnan(row["p"]):
            return ""
        epsilon = 1 if self.correction == "none" else row["epsilon"]
        df = ", ".join(f"{round(epsilon * row[name], 2):g}" for name in ("df1", "df2"))
        point, low, high = (number_text(row[name]) for name in ("fixed_point", "low", "high"))
        differed = "differed" if row["p"] < self.alpha else "did not differ significantly"
        return (
            f"The densities crossed at {point} {unit} on average, {100 * (1 - self.alpha):g}% CI "
            f"[{low}, {high}], and the crossings {differed} between pairs of conditions, F({df}) = "
            f"{row['f']:.2f}, {p_text(row['p'])}, BF10 = {number_text(row['bf10'])}."
        )

    def _notes(self, times: Times, crossings: Floats, swept_p: Floats) -> tuple[str, ...]:
        lacking = (times.counts[0] == 0).any(axis=-1)
        left_out = {
            "they lack a condition": lacking,
            "two of their densities do not cross": np.isnan(crossings).any(axis=-1) & ~lacking,
        }
        notes = [
            f"Left out of the ANOVA of crossings, because {reason}: {listing(times.persons[who])}."
            for reason, who in left_out.items()
            if who.any()
        ]
        if (swept_p < self.alpha).any() and (swept_p >= self.alpha).any():
            notes.append("Whether the crossings differ depends on the bandwidth: see the sweep.")
        return tuple(notes)

    def _methods(self, bandwidth: float) -> str:
        chosen = "" if self.bandwidth else ", the median of those chosen for each participant"
        rule = (
            "by the rule of the fp package"
            if self.crossing == "fp"
            else "at its sign change nearest to where any two distribution functions differed most"
        )
        corrected = "" if self.correction == "none" else " with the Greenhouse-Geisser correction"
        return (
            "Following van Maanen et al. (2014), we estimated each participant's densities with "
            f"one Gaussian kernel (standard deviation {bandwidth:.3g}{chosen}), took each pair's "
            f"crossing {rule}, and compared the crossings by repeated-measures ANOVA{corrected} "
            "and its default Bayes factor (Rouder et al., 2012)."
        )


def _mean(values: Floats, used: Any) -> Floats:
    """The mean of the used values on the last axis, NaN if there are none."""
    count = used.sum(axis=-1)
    mean: Floats = np.where(used, values, 0).sum(axis=-1) / np.where(count, count, np.nan)
    return mean


def _d_prime(times: Times) -> Floats:
    """The participants' mean standardised difference between the slowest and fastest condition."""
    fence = (np.fmax.reduce(times.quartiles[1], axis=-1) + WILD * times.spread).ravel()
    fastest, slowest = (limit.ravel() for limit in times.limits)

    def moments(stack: Stack) -> tuple[Floats, Floats]:
        rt, counts = stack.rt - fastest[stack.who, None, None], stack.counts
        if (counts < rt.shape[-1]).any() or (slowest > fence)[stack.who].any():
            kept = stack.rt <= fence[stack.who, None, None]
            rt, counts = np.where(kept, rt, 0), kept.sum(axis=-1)
        n = np.where(counts > 1, counts, np.nan)
        mean = rt.sum(axis=-1) / n
        return mean, np.maximum(np.vecdot(rt, rt) - n * mean**2, 0) / (n - 1)

    mean, variance = times.cells.each(moments)
    present = times.counts > 1
    place = mean + 1e-6 * np.sqrt(variance)  # Equal means go by spread, and not by label.
    level = np.nan_to_num(_mean((place - _mean(place, present)[..., None]).mT, present.mT))
    outer = np.argsort(level, axis=-1)[:, None, [0, -1]]
    gap = np.diff(np.take_along_axis(mean, outer, axis=-1))[..., 0]
    sd = np.sqrt(np.take_along_axis(variance, outer, axis=-1).mean(axis=-1))
    return _mean(gap / np.where(sd > 0, sd, np.nan), sd > 0)
