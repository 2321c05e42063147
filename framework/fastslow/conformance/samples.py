"""Small simulated data of every kind, for the checks to run on."""

from collections.abc import Iterator

import attrs
import numpy as np

from fastslow import experiments
from fastslow.analyses.inputs import default_models
from fastslow.analyses.simulate import simulate
from fastslow.core.components import Model
from fastslow.core.registry import Registry
from fastslow.data.batch import Data
from fastslow.data.labels import as_labels
from fastslow.data.trials import Trials
from fastslow.reading.trials import read_trials
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.whole_tests.responses import Responses


@attrs.frozen
class Sample:
    data: Data
    #: The same data from rows in another order.
    reordered: Data
    batch: Data

    def singles(self) -> Iterator[Data]:
        return (self.batch.select(slice(at, at + 1)) for at in range(self.batch.datasets))


def sample_of(kind: type[Data], registry: Registry, model: Model | None = None) -> Sample:
    """Data of this kind from the model, or from the first default model that can give them."""
    rng = np.random.default_rng(1)
    batch = None
    if issubclass(kind, experiments.Times):
        truth = model or default_models(kind, registry)[0]
        batch = simulate(truth, participants=6, trials=60, replicates=2, seed=1)
        trials, options = read_trials(batch.select(slice(0, 1)).to_frame()), {}
    else:
        truth = model or default_models(Responses, registry)[0]
        persons, items = (150, 3) if issubclass(kind, PairTables) else (400, 8)
        frame = simulate(truth, "test", persons=persons, items=items, seed=1).to_frame()
        frame["answer"] = as_labels(rng.integers(4, size=len(frame)))
        trials, options = Trials(frame), {"deadline": 20} if kind.is_split else {}
    shuffled = Trials(trials.frame.iloc[rng.permutation(len(trials))].reset_index(drop=True))
    data, reordered = (kind.from_trials(rows, **options) for rows in (trials, shuffled))
    return Sample(data, reordered, batch or data)
