"""What must hold of an estimator."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastslow.analyses.simulate import simulate
from fastslow.conformance.outcome import Check, require, require_close
from fastslow.conformance.samples import Sample, sample_of
from fastslow.core.components import Estimator, Model
from fastslow.core.fits import Fit, Status
from fastslow.core.registry import Registry
from fastslow_plugins.pairs.fits import TableFit
from fastslow_plugins.pairs.tables import CELLS, PairTables
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.responses import Responses


def estimator_checks(estimator: Estimator, registry: Registry) -> Iterator[Check]:
    """On each kind of data, with the first and the last model that it supports there."""
    supported = False
    for kind in dict.fromkeys(kind for model in registry.models for kind in model.describes):
        sample = sample_of(kind, registry)
        models = [model for model in registry.models if estimator.supports(model, sample.data)]
        usual = [model for model in models if kind in model.default_for] or models
        for model in {model.name: model for model in usual[:1] + usual[-1:]}.values():
            supported, where = True, f"{model.name} on {kind.__name__}"
            yield (
                f"{where}: gives a fit for each data set",
                partial(_fits, estimator, model, sample),
            )
            yield f"{where}: a batch equals a loop", partial(_batch, estimator, model, sample)
            yield f"{where}: row order does not matter", partial(_order, estimator, model, sample)
            if kind is PairTables:
                yield (
                    f"{where}: simulation recovers the cells",
                    partial(_recovers, estimator, model),
                )
            if kind is PairTables and isinstance(model, SpecModel):
                yield f"{where}: df equals the cells less the rank", partial(_df, estimator, model)
            if kind is Responses and model is usual[0]:
                yield (
                    f"{where}: more persons give a like fit",
                    partial(_doubles, estimator, model, sample),
                )
    yield "supports a registered model", partial(require, supported, "`supports` is never true")


def _fits(estimator: Estimator, model: Model, sample: Sample) -> None:
    fit = estimator.fit(model, sample.batch)
    wanted = TableFit if isinstance(sample.batch, PairTables) else Fit
    require(isinstance(fit, wanted), f"gave {type(fit).__name__}, not {wanted.__name__}")
    require(len(fit.to_frame()) == sample.batch.datasets, "the arrays are not one a data set")
    require(np.isfinite(fit.loglik).all(), "a log-likelihood is not finite")
    require(np.isin(fit.status, list(Status)).all(), "a status is not a fastslow.Status")
    require((fit.status != Status.NOT_CONVERGED).all(), "an ordinary fit did not converge")
    if isinstance(fit, TableFit):
        require_close(fit.expected.sum(axis=1), fit.data.persons, 1e-6)


def _batch(estimator: Estimator, model: Model, sample: Sample) -> None:
    singly = [estimator.fit(model, single).loglik[0] for single in sample.singles()]
    require_close(estimator.fit(model, sample.batch).loglik, singly, 1e-5)


def _order(estimator: Estimator, model: Model, sample: Sample) -> None:
    found, wanted = (estimator.fit(model, data).loglik for data in (sample.reordered, sample.data))
    require_close(found, wanted, 1e-6)


def _large_fit(estimator: Estimator, model: Model) -> TableFit:
    fit = estimator.fit(model, simulate(model, "pair", persons=10**8, replicates=3, seed=1))
    assert isinstance(fit, TableFit), "the fit is not a TableFit"
    return fit


def _recovers(estimator: Estimator, model: Model) -> None:
    fit = _large_fit(estimator, model)
    require_close(fit.expected / 10**8, fit.data.counts / 10**8, 5e-4)


def _df(estimator: Estimator, model: SpecModel) -> None:
    rank = np.linalg.matrix_rank(model.design().matrix)
    require_close(_large_fit(estimator, model).df, CELLS - rank)


def _doubles(estimator: Estimator, model: Model, sample: Sample) -> None:
    """Every person twice gives the same estimates, and so twice the log-likelihood."""
    data = sample.data
    assert isinstance(data, Responses)
    twice = Responses(
        person=np.r_[data.person, data.person.astype(int) + len(data.persons)],
        item=np.tile(data.item, 2),
        category=np.tile(data.category, 2),
        persons=data.persons.append(data.persons + " again"),
        items=data.items,
    )
    require_close(estimator.fit(model, twice).loglik, 2 * estimator.fit(model, data).loglik, 1e-4)
