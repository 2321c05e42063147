"""The fixed-point test on 50 participants x 3 conditions x 200 trials, beside R."""

import math
import tempfile
from pathlib import Path

import numpy as np
from harness import has_r, row, run_r, show, timed

import fastslow as fs
from fastslow.experiments import ExperimentScenario

SCENARIO = ExperimentScenario(participants=50, trials=200)
BANDWIDTH = 100
BATCH, CHUNK, REPLICATES = 500, 40, 10_000
PEER = "R density, aov and anovaBF"


def simulate(seed, replicates):
    return (
        fs.installed().model("mixture").simulate(SCENARIO, np.random.default_rng(seed), replicates)
    )


def in_r(frame):
    """R's seconds, F and BF10."""
    if not has_r("BayesFactor"):
        return math.nan, math.nan, math.nan
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trials.csv"
        frame.to_csv(path, index=False)
        printed = run_r(Path(__file__).with_name("fixed_point.R"), path, BANDWIDTH)
    return tuple(map(float, printed.split()))


def measure():
    test = fs.installed().test("fixed-point").with_options(bandwidth=BANDWIDTH)
    batch = simulate(1, BATCH)
    frame = batch.select(slice(1)).to_frame().astype({"person": int, "condition": int})
    r_seconds, r_f, r_factor = in_r(frame)
    peer = None if math.isnan(r_seconds) else PEER

    def agrees(f, factor):
        # R bins its densities on another grid, and samples its Bayes factor.
        close = math.isclose(f, r_f, rel_tol=0.02, abs_tol=0.02)
        return close and math.isclose(factor, r_factor, rel_tol=0.1) if peer else None

    def replicates():
        seeds = range(REPLICATES // CHUNK)
        return fs.parallel_map(lambda seed: test.run(simulate(seed, CHUNK)).table, seeds)

    batch_seconds, evidence = timed(lambda: test.run(batch))
    whole_seconds, result = timed(lambda: fs.mixture(frame, bandwidth=BANDWIDTH), 10)
    default_seconds, _ = timed(lambda: fs.mixture(frame), 10)
    trials = fs.read_trials(frame)
    read_seconds, _ = timed(lambda: fs.mixture(trials), 10)
    replicate_seconds, _ = timed(replicates, 1)
    return [
        row(
            "fixed-point test, a data set in a batch",
            batch_seconds / BATCH,
            peer,
            r_seconds,
            agrees(*evidence.table.loc[0, ["f", "bf10"]]),
        ),
        row(
            f"fixed-point test, each of {REPLICATES:,} replicates with generation",
            replicate_seconds / REPLICATES,
            peer,
            r_seconds,
        ),
        row(
            "fs.mixture from a data frame, R's bandwidth",
            whole_seconds,
            peer,
            r_seconds,
            agrees(*result.anova.loc["pair", ["f", "bf10"]]),
        ),
        row("fs.mixture from a data frame, defaults", default_seconds, peer, r_seconds),
        row("fs.mixture from trials already read, as R's are", read_seconds, peer, r_seconds),
    ]


if __name__ == "__main__":
    show(measure())
