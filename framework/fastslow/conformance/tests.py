"""What must hold of any test."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fastslow.analyses.run_test import run_test
from fastslow.base.arrays import Floats
from fastslow.conformance.outcome import require, require_close
from fastslow.conformance.samples import Sample, sample_of, usual_pair
from fastslow.core.components import Check, Test
from fastslow.core.registry import Registry
from fastslow.data.batch import Data

type PValues = Callable[[Data], Floats]


def checks_of_test(test: Test, registry: Registry) -> Iterator[Check]:
    def p_values(data: Data) -> Floats:
        models = usual_pair(type(data), registry) if test.needs_fits else None
        return run_test(test, data, models, registry=registry).table["p"].to_numpy(dtype=float)

    for kind in registry.kinds_among(test.accepts):
        sample, where = sample_of(kind, registry, test.needs_groups), f"on {kind.data.__name__}"
        yield f"{where}: gives p-values", partial(_gives_p, p_values, sample)
        yield f"{where}: repeats", partial(_same, p_values, sample.data, sample.data)
        yield (
            f"{where}: row order does not matter",
            partial(_same, p_values, sample.data, sample.reordered),
        )
        if sample.batch.datasets > 1:
            yield f"{where}: a batch equals a loop", partial(_batch, p_values, sample)


def _gives_p(p_values: PValues, sample: Sample) -> None:
    p = p_values(sample.batch)
    require(len(p) and len(p) % sample.batch.datasets == 0, "the rows do not match the data sets")
    require(not np.isnan(p).all(), "every p is NaN")
    require(not ((p < 0) | (p > 1)).any(), "a p is outside 0 to 1")


def _same(p_values: PValues, first: Data, second: Data) -> None:
    require_close(p_values(second), p_values(first), 1e-5)


def _batch(p_values: PValues, sample: Sample) -> None:
    singly = np.concatenate([p_values(single) for single in sample.singles()])
    require_close(np.sort(p_values(sample.batch)), np.sort(singly), 1e-4)
