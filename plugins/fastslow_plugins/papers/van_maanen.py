"""van Maanen, de Jong and van Rijn (2014): its illustrations, and its analyses of one data set."""

import itertools
import math

import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats
from fastslow_plugins.mixtures.fixed_point import FixedPoint
from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.papers import van_maanen_simulations as simulations
from fastslow_plugins.papers.record import Curves, Reproduced, Value

SIMULATION_1_BANDWIDTH = 0.5


def reproduce(full: bool, seed: int) -> list[Reproduced]:
    return [
        figure_1(),
        figure_2(),
        simulation_1(full, seed),
        simulations.effect_size(full, seed),
        simulations.sample_size(full, seed),
        simulations.observations(full, seed),
        task_switching(seed),
    ]


def figure_1() -> Reproduced:
    time = np.linspace(100, 1100, 1001)
    first, second = scipy.stats.norm.pdf(time, 500, 100), scipy.stats.norm.pdf(time, 600, 150)
    bases = pd.DataFrame({"Strategy 1": first, "Strategy 2": second}, pd.Index(time, name="RT"))
    mixed = pd.DataFrame({f"p = {p}": bases @ [p, 1 - p] for p in (0.2, 0.5, 0.8)})
    crossing = _crossings(mixed.loc[500:])[0]
    panels = (
        _curves("Base distributions", "Density", bases),
        _curves("Mixtures", "Density", mixed),
    )
    return Reproduced(
        "van Maanen, Fig. 1",
        (Value("fixed point (ms)", 590, crossing, 5),),
        {"van-maanen-fig-1": panels},
    )


def figure_2() -> Reproduced:
    x = pd.Index(np.linspace(-3, 7, 1000), name="x")
    normal = scipy.stats.norm.pdf
    mixed = pd.DataFrame(
        {f"p = {p}": (1 - p) * normal(x, 1) + p * normal(x, 3) for p in (0.1, 0.3, 0.9)}, x
    )
    shifted = pd.DataFrame({f"mean {mean}": normal(x, mean) for mean in (1.2, 1.6, 2.8)}, x)
    values = [
        Value(f"{kind}: crossing of {pair}", printed, crossing, tolerance)
        for kind, densities, printed, tolerance in (
            ("mixtures", mixed, 2, 0.005),
            ("shifts", shifted, math.nan, None),
        )
        for pair, crossing in zip(_differences(densities), _crossings(densities), strict=True)
    ]
    panels = (*_density_panels("Mixtures", mixed), *_density_panels("Shifts", shifted))
    return Reproduced("van Maanen, Fig. 2", tuple(values), {"van-maanen-fig-2": panels})


def simulation_1(full: bool, seed: int) -> Reproduced:
    """The paper shows one random data set, so its values are set beside the spread of many."""
    bandwidths = (0.1, SIMULATION_1_BANDWIDTH)
    both = simulations.replicate(_simulation_1_times, 2000 if full else 100, bandwidths, (seed, 1))
    narrow, table = (both[both["bandwidth"] == bandwidth] for bandwidth in bandwidths)
    evidence = _published_analysis(
        _simulation_1_times(np.random.default_rng((seed, 1)), 1), SIMULATION_1_BANDWIDTH
    )
    low, high = table["bf10"].quantile([0.025, 0.975])
    return Reproduced(
        "van Maanen, Simulation 1",
        (
            Value("BF10 (ours: the median)", 0.098, table["bf10"].median()),
            Value("F (ours: the median)", 0.40, table["f"].median()),
            Value("p (ours: the median)", 0.67, table["p_uncorrected"].median()),
            Value("error df", 49, table["df2"].median()),
        ),
        {"van-maanen-fig-3": _evidence_panels("Simulation 1", evidence)},
        note=(
            f"The paper reports one random data set. In {len(table):,} of ours, 95% of BF10 lie "
            f"between {low:.3f} and {high:.3f}. Its 'BF01 = 0.098' is BF10, and its F has 2 and 98 "
            f"df. It gives no bandwidth here. Ours is {SIMULATION_1_BANDWIDTH}, which meets its "
            "advice of at least one SD; at 0.1 the uncorrected F rejects "
            f"{(narrow['p_uncorrected'] < 0.05).mean():.0%} of these true mixtures."
        ),
    )


def _simulation_1_times(rng: np.random.Generator, replicates: int) -> Times:
    first = rng.random((replicates, 50, 3, 200)) < np.array([[0.1], [0.4], [0.8]])
    offsets = rng.normal(0, 0.1, (replicates, 50, 1, 1))
    conditions = pd.Index(["p = 0.1", "p = 0.4", "p = 0.8"])
    return Times(rng.wald(np.where(first, 0.8, 1.0), 5) + offsets, conditions=conditions)


def task_switching(seed: int) -> Reproduced:
    """De Jong's design, simulated under his failure-to-engage hypothesis."""
    rng = np.random.default_rng((seed, 5))
    blocks = pd.Categorical(["short"] * 10 + ["long"] * 10)
    conditions = pd.Index(["repeat, long RSI", "switch, long RSI", "switch, short RSI"])
    unprepared = np.where(np.c_[blocks == "short"], [0, 0.3, 1], [0, 0.5, 1])
    shape = (1, 20, 3, 200)
    rt = rng.normal(0.5, 0.07, shape) + rng.exponential(0.15, shape)
    rt += rng.normal(0, 0.05, (20, 1, 1)) + 0.2 * (rng.random(shape) < unprepared[..., None])
    anova = _published_analysis(Times(rt, conditions=conditions, groups=blocks)).anova
    printed = {
        "pair": ("RSI", 0.29, 0.78, 0.47, 36),
        "group": ("block", 0.51, 2.8, 0.11, 18),
        "pair:group": ("RSI x block", 0.27, 0.28, 0.76, 36),
    }
    values = []
    for effect, (name, bf10, f, p, df) in printed.items():
        ours = anova.to_dict("index")[effect]
        values += [
            Value(f"{name}: BF10", bf10, ours["bf10"]),
            Value(f"{name}: F", f, ours["f"]),
            Value(f"{name}: p", p, ours["p_uncorrected"]),
            Value(f"{name}: error df", df, ours["df2"], 0),
        ]
    panels: list[Curves] = []
    for block, d_prime in (("short", 1.30), ("long", 1.09)):
        evidence = _published_analysis(Times(rt[:, blocks == block], conditions=conditions))
        values.append(Value(f"d', {block} blocks", d_prime, evidence.table["d_prime"].iloc[0]))
        panels += _evidence_panels(f"Simulated {block} blocks", evidence)
    return Reproduced(
        "van Maanen, task switching",
        tuple(values),
        {"van-maanen-fig-7": tuple(panels)},
        simulated=True,
        note=(
            "De Jong's data are not at hand. These are simulated mixtures of his design, with a "
            "switch cost chosen to give about his d', so only the degrees of freedom must agree."
        ),
    )


def _published_analysis(times: Times, bandwidth: float = 0.1) -> FixedPointEvidence:
    return FixedPoint(bandwidth=bandwidth, crossing="fp").evidence(times)


def _curves(title: str, y_label: str, lines: pd.DataFrame) -> Curves:
    return Curves(title, y_label, lines.reset_index())


def _differences(densities: pd.DataFrame) -> pd.DataFrame:
    pairs = itertools.combinations(densities.columns, 2)
    return pd.DataFrame({f"{a} and {b}": densities[a] - densities[b] for a, b in pairs})


def _crossings(densities: pd.DataFrame) -> list[float]:
    """Where each pair of exact densities first crosses."""
    x: Floats = densities.index.to_numpy()
    found = []
    for difference in _differences(densities).to_numpy().T:
        at = np.flatnonzero(difference[:-1] * difference[1:] < 0)[0]
        share = difference[at] / (difference[at] - difference[at + 1])
        found.append(float(x[at] + share * (x[at + 1] - x[at])))
    return found


def _density_panels(title: str, densities: pd.DataFrame) -> tuple[Curves, Curves]:
    return (
        _curves(f"{title}: densities", "Density", densities),
        _curves(f"{title}: differences", "Density difference", _differences(densities)),
    )


def _evidence_panels(title: str, evidence: FixedPointEvidence) -> tuple[Curves, ...]:
    quantiles = evidence.crossings.quantile(np.linspace(0, 1, 21)).rename_axis("Quantile")
    crossings = _curves(f"{title}: crossings", "Crossing point", quantiles)
    return (*_density_panels(title, evidence.densities.rename_axis("RT (s)")), crossings)
