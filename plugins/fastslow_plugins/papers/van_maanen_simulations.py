"""Simulations 2 to 4 of van Maanen, de Jong and van Rijn (2014), with the fp package's rule."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats
from fastslow.base.parallel import parallel_map
from fastslow.core.registry import installed
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.papers.record import Curves, Reproduced, Value

type Generate = Callable[[np.random.Generator, int], Times]

#: Replicates in a task. It is fixed, so that a seed gives one result on any number of workers.
CHUNK = 20
FULL_REPLICATES = 10_000
BANDWIDTHS = (0.1, 0.25, 0.5, 1.0, 2.0)


def replicate(
    generate: Generate, replicates: int, bandwidths: Sequence[float], seed: tuple[int, ...]
) -> pd.DataFrame:
    """The fixed-point test of simulated data sets: a row for each of them at each bandwidth."""
    tasks = [(min(CHUNK, replicates - at), (*seed, at)) for at in range(0, replicates, CHUNK)]
    run = functools.partial(_test_chunk, generate, bandwidths)
    return pd.concat(parallel_map(run, tasks, "van Maanen"), ignore_index=True)


def _test_chunk(
    generate: Generate, bandwidths: Sequence[float], task: tuple[int, tuple[int, ...]]
) -> pd.DataFrame:
    size, seed = task
    times, test = generate(np.random.default_rng(seed), size), installed().test("fixed-point")
    tests = [test.with_options(bandwidth=bandwidth, crossing="fp") for bandwidth in bandwidths]
    return pd.concat([each.run(times).table for each in tests])


def effect_size(full: bool, seed: int) -> Reproduced:
    # The paper's 4,500 data sets, spread over 20 effects and two truths.
    replicates, gains = 113 if full else 12, range(25, 1000, 50)
    medians = {
        truth: pd.DataFrame(
            replicate(
                functools.partial(_wald_times, gain, truth), replicates, (100,), (seed, 2, at, gain)
            ).median()
            for gain in gains
        )
        for at, truth in enumerate(("mixture", "shift"))
    }
    d_prime = _d_prime(np.array(gains))
    # As in the paper: the smallest simulated effect from which the shift's factor is above 1.
    below = np.flatnonzero(medians["shift"]["bf10"] < 1)
    parting = min(int(below.max(initial=-1)) + 1, len(gains) - 1)

    def panel(title: str, column: str, log_y: bool = False) -> Curves:
        lines = {truth: table[column] for truth, table in medians.items()}
        return Curves(title, f"Median {title}", pd.DataFrame({"d'": d_prime, **lines}), log_y)

    panels = (
        panel("BF10", "bf10", log_y=True),
        panel("F", "f", log_y=True),
        panel("difference between crossings", "crossing_range"),
        *_wald_panels(gains[0], gains[parting], gains[-1]),
    )
    return Reproduced(
        "van Maanen, Simulation 2",
        (
            Value("smallest d'", 0.1, d_prime[0], 0.05),
            Value("largest d'", 1.2, d_prime[-1], 0.15),
            Value("d' from which a shift has BF10 > 1", 0.4, d_prime[parting], 0.1),
            Value("largest median BF10 of a mixture", math.nan, medians["mixture"]["bf10"].max()),
        ),
        {"van-maanen-fig-4": panels},
        note=(
            "The paper does not define d'. Ours divides by the root mean square of the two SDs. "
            f"The next smaller effect simulated has d' = {d_prime[max(parting - 1, 0)]:.2f}."
        ),
    )


def _wald_times(gain: float, truth: str, rng: np.random.Generator, replicates: int) -> Times:
    shape, weights = (replicates, 50, 3, 200), np.array([[0], [0.5], [1]])
    added = gain * (rng.random(shape) < weights if truth == "mixture" else weights)
    return Times(rng.wald(200 + added, 100 + added, shape))


def _d_prime(gain: Any) -> Any:
    return gain / np.sqrt((200**3 / 100 + (200 + gain) ** 3 / (100 + gain)) / 2)


def _wald_panels(least: float, parting: float, most: float) -> tuple[Curves, ...]:
    time = np.linspace(1, 1200, 400)

    def density(gain: float) -> Floats:
        shape = 100 + gain
        return np.asarray(scipy.stats.invgauss.pdf(time, (200 + gain) / shape, scale=shape))

    def panel(title: str, y_label: str, lines: dict[str, Any]) -> Curves:
        return Curves(title, y_label, pd.DataFrame({"RT": time, **lines}))

    first, shifted, second = density(0), density(parting / 2), density(parting)
    mixed = (first + second) / 2
    others = {f"d' = {_d_prime(gain):.2f}": density(gain) for gain in (least, parting, most)}
    differences = {
        "first - second": first - second,
        "first - mixture": first - mixed,
        "first - shift": first - shifted,
        "shift - second": shifted - second,
    }
    return (
        panel("Base distributions", "Density", {"first": first, **others}),
        panel("The middle condition", "Density", {"mixture": mixed, "shift": shifted}),
        panel("Differences", "Density difference", differences),
    )


def sample_size(full: bool, seed: int) -> Reproduced:
    designs = {f"{size} participants": (size, 200) for size in (10, 50, 100)}
    summary, panels = _over_bandwidths(designs, full, (seed, 3))
    # A mode needs many replicates, and this is the one that the paper prints.
    few = functools.partial(_normal_times, 10, 200)
    factors = 1 / replicate(few, FULL_REPLICATES if full else 1000, (1,), (seed, 3))["bf10"]
    values = [
        Value("modal BF01, 10 participants, h = 1", 4.5, _mode(factors), 0.3),
        Value("mean BF01, 10 participants, h = 1", math.nan, factors.mean()),
    ]
    values += [
        Value(f"{_typical(full)} BF01, {design}, h = 1", math.nan, summary["BF01"][design][1.0])
        for design in list(designs)[1:]
    ]
    return Reproduced(
        "van Maanen, Simulation 3",
        tuple(values),
        {"van-maanen-fig-5": panels},
        note="The paper's text calls 4.5 an average. It is the mode, as in its figure.",
    )


def observations(full: bool, seed: int) -> Reproduced:
    designs = {f"{trials} trials": (50, trials) for trials in (100, 200, 500)}
    summary, panels = _over_bandwidths(designs, full, (seed, 4))
    values = tuple(
        Value(f"{name}, {design}, h = 1", math.nan, summary[column][design][1.0])
        for column, name in (("BF01", f"{_typical(full)} BF01"), ("RMSD", "RMSD of the crossings"))
        for design in designs
    )
    return Reproduced(
        "van Maanen, Simulation 4",
        values,
        {"van-maanen-fig-6": panels},
        note="The paper gives only a figure: more trials make the crossings more precise.",
    )


def _normal_times(persons: int, trials: int, rng: np.random.Generator, replicates: int) -> Times:
    shape = (replicates, persons, 3, trials)
    second = rng.random(shape) < np.array([[0.1], [0.5], [0.9]])
    return Times(rng.standard_normal(shape) + 1.5 * second)


def _over_bandwidths(
    designs: dict[str, tuple[int, int]], full: bool, seed: tuple[int, int]
) -> tuple[dict[str, pd.DataFrame], tuple[Curves, ...]]:
    """Three summaries, each as bandwidths x designs, and their panels."""
    tables = {
        name: replicate(
            functools.partial(_normal_times, *sizes),
            FULL_REPLICATES if full else 2 * CHUNK,
            BANDWIDTHS,
            (*seed, *sizes),
        )
        for name, sizes in designs.items()
    }
    table = pd.concat(tables, names=["design"]).reset_index("design")
    cells = table.assign(bf01=1 / table["bf10"]).groupby(["bandwidth", "design"], sort=False)
    typical: Any = _mode if full else "median"
    summary = {
        "BF01": cells["bf01"].agg(typical).unstack(),
        "F": cells["f"].agg(typical).unstack(),
        "RMSD": cells["crossing_rmsd"].mean().unstack(),
    }
    labels = {name: f"{_typical(full)} {name}" for name in ("BF01", "F")} | {"RMSD": "mean RMSD"}
    return summary, tuple(
        Curves(label, label, summary[name][list(designs)].rename_axis("Kernel SD").reset_index())
        for name, label in labels.items()
    )


def _typical(full: bool) -> str:
    """The paper draws modes, which the few replicates of a quick run cannot locate."""
    return "modal" if full else "median"


def _mode(values: pd.Series) -> float:
    """The peak of a kernel density, with Silverman's bandwidth as in R."""
    values = values.dropna()
    spread = min(values.std(), scipy.stats.iqr(values) / 1.34)
    density = scipy.stats.gaussian_kde(values, 0.9 * len(values) ** -0.2 * spread / values.std())
    grid = np.linspace(values.min(), values.quantile(0.99), 400)
    return float(grid[density(grid).argmax()])
