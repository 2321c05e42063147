"""New responses from a fitted model, recorded as the data's were."""

import attrs
import numpy as np

from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Observations
from fastslow.marginal.sampling import draw, draw_persons
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.responses import TimedResponses

REDRAWS = 12


def replicate(
    spec: Spec, values: Values, data: TimedResponses, rng: np.random.Generator
) -> TimedResponses:
    """New persons answer the same items, under the same limits and on the same clock."""
    design = data.observations
    persons = draw_persons(values, design, rng)
    limit = np.where(design.late, design.columns["time"], data.limits[design.item])
    # Where time-outs were left out, every response in the data beat the limit.
    unseen = np.isfinite(limit) & ~design.late.any()
    time, correct, rows = np.zeros(len(design)), np.zeros(len(design)), np.arange(len(design))
    for _ in range(REDRAWS):
        drawn = draw(spec, values, design.of_rows(rows), persons, rng)
        time[rows], correct[rows] = drawn["time"], drawn["correct"]
        if not len(rows := np.flatnonzero(unseen & (time >= limit))):
            break
    late = time >= limit
    if design.tick:
        time = np.floor(time / design.tick + design.rounds_up) * design.tick
    columns = {"time": np.where(late, limit, time), "correct": correct * ~late}
    new: Observations = attrs.evolve(design, columns={**design.columns, **columns}, late=late)
    new = new.of_rows(np.flatnonzero(~(late & unseen)))
    return attrs.evolve(data, observations=new, ledger=type(data.ledger)(len(new)))
