"""What must hold of any estimator."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastslow.conformance.outcome import require, require_close
from fastslow.conformance.samples import Sample, sample_of
from fastslow.core.components import Check, Estimator
from fastslow.core.fits import Fit, Status
from fastslow.core.model import Model
from fastslow.core.registry import Registry
from fastslow.data.batch import Data


def estimator_checks(estimator: Estimator, registry: Registry) -> Iterator[Check]:
    cases = list(estimator_cases(estimator, registry))
    for where, model, sample in cases:
        yield f"{where}: gives a fit for each data set", partial(_fits, estimator, model, sample)
        yield f"{where}: a batch equals a loop", partial(_batch, estimator, model, sample)
        yield f"{where}: row order does not matter", partial(_order, estimator, model, sample)
    yield "supports a registered model", partial(require, cases, "`supports` is never true")


def estimator_cases(
    estimator: Estimator, registry: Registry, among: tuple[type[Data], ...] = (Data,)
) -> Iterator[tuple[str, Model, Sample]]:
    """On each kind of data, the first and the last model that the estimator supports there."""
    for kind in registry.kinds_among(data for model in registry.models for data in model.describes):
        if kind.is_among(among) and kind.is_among(estimator.accepts or (Data,)) and kind.designs:
            sample = sample_of(kind, registry)
            models = [model for model in registry.models if estimator.supports(model, sample.data)]
            usual = [model for model in models if kind.is_among(model.default_for)] or models
            for model in {model.name: model for model in usual[:1] + usual[-1:]}.values():
                yield f"{model.name} on {kind.data.__name__}", model, sample


def _fits(estimator: Estimator, model: Model, sample: Sample) -> None:
    fit = estimator.fit(model, sample.batch)
    require(isinstance(fit, Fit), f"gave {type(fit).__name__}, not a Fit")
    require(len(fit.to_frame()) == sample.batch.datasets, "the arrays are not one a data set")
    require(np.isfinite(fit.loglik).all(), "a log-likelihood is not finite")
    require(np.isin(fit.status, list(Status)).all(), "a status is not a fastslow.Status")
    require((fit.status != Status.NOT_CONVERGED).all(), "an ordinary fit did not converge")


def _batch(estimator: Estimator, model: Model, sample: Sample) -> None:
    singly = [estimator.fit(model, single).loglik[0] for single in sample.singles()]
    require_close(estimator.fit(model, sample.batch).loglik, singly, 1e-5)


def _order(estimator: Estimator, model: Model, sample: Sample) -> None:
    found, wanted = (estimator.fit(model, data).loglik for data in (sample.reordered, sample.data))
    require_close(found, wanted, 1e-6)
