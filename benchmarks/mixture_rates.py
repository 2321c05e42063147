"""What the calibrations of the mixture verdict share."""

import itertools

import numpy as np
import pandas as pd

import fastslow as fs
from fastslow.experiments import Times
from fastslow_plugins.mixtures.cells import Cells
from fastslow_plugins.mixtures.sequence import TrialSequence

BATCH = 50


def batch(frames):
    """Clean frames of one design as one batch, which is several times quicker to test."""
    trials = pd.concat(frames, keys=range(len(frames)))
    keys = [trials.index.codes[0], trials["person"].to_numpy(), trials["condition"].to_numpy()]
    keys = [np.unique_inverse(key).inverse_indices for key in keys]
    shape = tuple(key.max() + 1 for key in keys)
    sequence = TrialSequence(
        cell=np.ravel_multi_index(keys, shape),
        rt=trials["rt"].to_numpy(float),
        turn=trials.groupby(keys[:2]).cumcount().to_numpy(),
        wrong=trials["correct"].to_numpy() == 0 if "correct" in trials else None,
    )
    kept = sequence.analysed
    return Times(Cells.gather(sequence.rt[kept], sequence.cell[kept], shape), sequence=sequence)


def verdicts(frames):
    return _verdicts(map(batch, itertools.batched(frames, BATCH, strict=False)))


def simulated_verdicts(model, scenario, datasets, seed):
    simulate, rng = fs.installed().model(model).simulate, np.random.default_rng(seed)
    sizes = (min(BATCH, datasets - at) for at in range(0, datasets, BATCH))
    return _verdicts(simulate(scenario, rng, size) for size in sizes)


def _verdicts(batches):
    return pd.concat(fs.installed().test("mixture-verdict").run(times).table for times in batches)


def percentages(table):
    """A near mixture counts as a claim of a mixture."""
    return {
        "mixture": 100 * table["verdict"].isin(["mixture", "near mixture"]).mean(),
        "not mixture": 100 * (table["verdict"] == "not mixture").mean(),
        "differ": 100 * (table["p_no_effect"] < 0.05).mean(),
    }


def show(rows):
    """Prints a Markdown table, each row as it ends."""
    for at, row in enumerate(rows):
        if not at:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row.values())
        print("|", " | ".join(cells), "|", flush=True)
