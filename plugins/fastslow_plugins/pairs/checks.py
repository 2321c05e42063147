"""What must hold of a model, an estimator or a test on pair tables."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastslow.analyses.compare import fit
from fastslow.analyses.run_test import run_test
from fastslow.analyses.simulate import simulate
from fastslow.conformance.estimators import estimator_cases
from fastslow.conformance.outcome import require, require_close
from fastslow.conformance.samples import usual_pair
from fastslow.core.components import Check, Checker, Estimator, Test
from fastslow.core.fits import Status
from fastslow.core.model import Component, Model
from fastslow.core.registry import Registry
from fastslow_plugins.pairs.fits import TableFit
from fastslow_plugins.pairs.tables import CELLS, PairTables
from fastslow_plugins.split_models.checks import trial_values, true_coefficients
from fastslow_plugins.split_models.model import SpecModel


class PairChecks(Checker):
    def checks(self, component: Component, registry: Registry) -> Iterator[Check]:
        if isinstance(component, SpecModel):
            yield "simulation recovers the item contrasts", partial(_contrasts, component, registry)
        if isinstance(component, Estimator):
            for where, model, _ in estimator_cases(component, registry, (PairTables,)):
                yield (
                    f"{where}: simulation recovers the cells",
                    partial(_recovers, component, model),
                )
                if isinstance(model, SpecModel):
                    yield (
                        f"{where}: df equals the cells less the rank",
                        partial(_df, component, model),
                    )
        if isinstance(component, Test) and component.needs_fits and PairTables in component.accepts:
            yield "on PairTables: seldom rejects a true model", partial(_level, component, registry)


def _contrasts(model: SpecModel, registry: Registry) -> None:
    items = {name: values.ravel() for name, values in trial_values(model)[1].items()}
    found = fit(
        simulate(model, "pair", persons=10**9, values=items, seed=1), model, registry=registry
    )
    require(found.status[0] != Status.NOT_CONVERGED, "the fit did not converge")
    assert isinstance(found, TableFit) and found.estimates is not None and found.errors is not None
    truth = true_coefficients(model)[0][model.design().class_count :]
    require(found.chi2[0] < 60, f"the model misfits its own data: chi2 = {found.chi2[0]:.1f}")
    off = np.abs(found.estimates[0] - truth) > 5 * found.errors[0]
    require(not off.any(), f"estimated {found.estimates[0]} where the truth is {truth}")


def _large_fit(estimator: Estimator, model: Model) -> TableFit:
    fit = estimator.fit(model, simulate(model, "pair", persons=10**8, replicates=3, seed=1))
    assert isinstance(fit, TableFit), "the fit is not a TableFit"
    require_close(fit.expected.sum(axis=1), fit.data.persons, 1e-6)
    return fit


def _recovers(estimator: Estimator, model: Model) -> None:
    fit = _large_fit(estimator, model)
    require_close(fit.expected / 10**8, fit.data.counts / 10**8, 5e-4)


def _df(estimator: Estimator, model: SpecModel) -> None:
    rank = np.linalg.matrix_rank(model.design().matrix)
    require_close(_large_fit(estimator, model).df, CELLS - rank)


def _level(test: Test, registry: Registry) -> None:
    models = usual_pair(PairTables, registry)
    tables = simulate(models[0], "pair", persons=5000, replicates=400, seed=1)
    table = run_test(test, tables, models, registry=registry).table
    rate = (table.loc[table["model"] == models[0].name, "p"] < 0.05).mean()
    require(rate < 0.1, f"it rejects {rate:.0%} of true models at .05")
