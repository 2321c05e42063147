"""Small simulated data of every kind, for the checks to run on."""

from collections.abc import Iterator

import attrs
import numpy as np

from fastslow.analyses.models import default_models
from fastslow.analyses.simulate import simulate
from fastslow.base.errors import PluginError
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.core.registry import Registry
from fastslow.data.background import grouped_by
from fastslow.data.batch import Data
from fastslow.data.labels import as_labels
from fastslow.data.trials import Trials
from fastslow.reading.trials import read_trials


@attrs.frozen
class Sample:
    data: Data
    #: The same data from rows in another order.
    reordered: Data
    batch: Data

    def singles(self) -> Iterator[Data]:
        return (self.batch.select(slice(at, at + 1)) for at in range(self.batch.datasets))


def sample_of(kind: DataKind, registry: Registry, grouped: bool = False) -> Sample:
    """Data from a kind's design that has `small` settings. A kind with none borrows trials."""
    lenders = [other for other in registry.kinds if any(d.usual for d in other.designs)]
    source = next((one for one in (kind, *lenders) if one.designs), kind)
    models = [model for model in registry.models if source.is_among(model.describes)]
    if not source.designs or not models:
        raise PluginError(f"Nothing that is registered simulates {kind.data.__name__}.")
    design = max(source.designs, key=lambda design: bool(design.small))
    truth, rng = (default_models(source, registry) or models)[0], np.random.default_rng(1)
    scenario = design(**design.small)
    replicates = min(scenario.batch_size, 2)
    batch = simulate(
        truth, design.name, replicates=replicates, seed=1, registry=registry, **design.small
    )
    frame = batch.select(slice(0, 1)).to_frame()
    if "answer" not in frame:
        frame["answer"] = as_labels(rng.integers(4, size=len(frame)))
    trials = Trials(frame) if isinstance(batch, Trials) else read_trials(frame)
    if grouped:
        trials = grouped_by(Trials(trials.frame.assign(half=trials.codes("person") % 2)), "half")
    order = design.reordering(trials, rng)
    shuffled = Trials(trials.frame.iloc[order].reset_index(drop=True), asked=trials.asked)
    known = kind.preparing_options()
    options = {name: v for name, v in scenario.preparation().items() if name in known}
    data, reordered = (kind.data.from_trials(rows, **options) for rows in (trials, shuffled))
    return Sample(data, reordered, batch if replicates > 1 and source is kind else data)


def usual_pair(data: type[Data], registry: Registry) -> list[Model]:
    """The first and the third default model. One lies in the other, for tests of nested models."""
    return default_models(registry.kinds_among([data])[0], registry)[:3:2]
