"""Accuracy and frequency by residual time, in the data and in replicates from fitted models."""

from collections.abc import Mapping

import attrs
import numpy as np
import pandas as pd

from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Observations
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.recording import residual_times
from fastslow_plugins.time_models.replicates import replicate
from fastslow_plugins.time_models.responses import TimedResponses

OBSERVED = "observed"
#: About how many responses a fitted curve is simulated from, and the most that any curve uses.
SIMULATED, MOST = 40_000, 200_000
WIDTH, REACH = 0.25, 8.0


def curves(data: TimedResponses, fitted: Mapping[str, tuple[Spec, Values]]) -> pd.DataFrame:
    """A row for each source and bin: its `residual`, `responses`, `correct` and `density`.

    The residual uses no model, so that the same thing is shown for the data and for each fit.
    """
    rng, design = np.random.default_rng(0), data.observations
    if len(design) > MOST:
        some = rng.permutation(design.persons)[: design.persons * MOST // len(design)]
        data = attrs.evolve(data, observations=design.of_persons(np.sort(some)))
    times = min(max(round(SIMULATED / len(data.observations)), 1), 10)
    sources = {OBSERVED: [data.observations]} | {
        name: [replicate(spec, values, data, rng).observations for _ in range(times)]
        for name, (spec, values) in fitted.items()
    }
    middles, frames = np.arange(-REACH + WIDTH / 2, REACH, WIDTH), []
    for name, parts in sources.items():
        responses, correct, total = np.sum([_tally(part, rng) for part in parts], axis=0)
        density = responses / max(total[0], 1) / WIDTH
        columns = {"residual": middles, "responses": responses, "correct": correct}
        frames.append(pd.DataFrame({"source": name, **columns, "density": density}))
    return pd.concat(frames, ignore_index=True)


def _tally(data: Observations, rng: np.random.Generator) -> np.ndarray:
    # Spreading rounded times over their tick keeps the bins from beating against the clock.
    earliest, latest = data.interval()
    residual = residual_times(data.person, data.item, rng.uniform(earliest, latest) + 1e-12)
    bins = round(2 * REACH / WIDTH)
    shown = ~data.late & (np.abs(residual) < REACH)
    place = np.minimum((residual[shown] + REACH) // WIDTH, bins - 1).astype(int)
    counts = [
        np.bincount(place, weights, bins) for weights in (None, data.columns["correct"][shown])
    ]
    return np.array([*counts, np.full(bins, np.count_nonzero(~data.late))])
