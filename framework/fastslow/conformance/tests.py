"""What must hold of a test."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fastslow.analyses.inputs import default_models
from fastslow.analyses.run_test import run_test
from fastslow.analyses.simulate import simulate
from fastslow.base.arrays import Floats
from fastslow.conformance.outcome import Check, require, require_close
from fastslow.conformance.samples import Sample, sample_of
from fastslow.core.components import Test
from fastslow.core.registry import Registry
from fastslow.data.batch import Data
from fastslow_plugins.pairs.tables import PairTables

PValues = Callable[[Data], Floats]


def checks_of_test(test: Test, registry: Registry) -> Iterator[Check]:
    def p_values(data: Data) -> Floats:
        # The first model lies in the third, which gives a test of nested models something to do.
        models = default_models(type(data), registry)[:3:2] if test.needs_fits else None
        return run_test(test, data, models, registry=registry).table["p"].to_numpy(dtype=float)

    for kind in test.accepts:
        sample, where = sample_of(kind, registry), f"on {kind.__name__}"
        yield f"{where}: gives p-values", partial(_gives_p, p_values, sample)
        yield f"{where}: repeats", partial(_same, p_values, sample.data, sample.data)
        yield (
            f"{where}: row order does not matter",
            partial(_same, p_values, sample.data, sample.reordered),
        )
        if sample.batch.datasets > 1:
            yield f"{where}: a batch equals a loop", partial(_batch, p_values, sample)
        if kind is PairTables and test.needs_fits:
            yield f"{where}: seldom rejects a true model", partial(_level, test, registry)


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


def _level(test: Test, registry: Registry) -> None:
    models = default_models(PairTables, registry)[:3:2]
    tables = simulate(models[0], "pair", persons=5000, replicates=400, seed=1)
    table = run_test(test, tables, models, registry=registry).table
    rate = (table.loc[table["model"] == models[0].name, "p"] < 0.05).mean()
    require(rate < 0.1, f"it rejects {rate:.0%} of true models at .05")
