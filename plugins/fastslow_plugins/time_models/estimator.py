"""Marginal maximum likelihood for models of the times."""

import functools

import numpy as np

from fastslow.base.errors import DataError
from fastslow.core.components import Estimator
from fastslow.core.fits import Fit, Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.marginal.observations import Record
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.responses import TimedResponses
lazy from fastslow.marginal.density import log_density
lazy from fastslow.marginal.fitting import estimate
lazy from fastslow_plugins.time_models.area import area_by_accuracy, trial_values
lazy from fastslow_plugins.time_models.fit import TimeFit
lazy from fastslow_plugins.time_models.pauses import with_pauses

LOUIS = (
    "Louis, T. A. (1982). Finding the observed information matrix when using the EM algorithm. "
    "Journal of the Royal Statistical Society: Series B, 44(2), 226-233."
)
FEWEST_PERSONS = 10


class Marginal(Estimator):
    name = "marginal"
    title = "Marginal maximum likelihood of accuracy and time, with normal persons"
    accepts = (TimedResponses,)
    default_for = (TimedResponses,)
    methods = (
        "Person parameters were multivariate normal, and were integrated out by adaptive "
        "Gauss-Hermite quadrature. Standard errors are from the observed information (Louis, 1982)."
    )
    references = (LOUIS,)

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, TimeModel) and isinstance(data, TimedResponses)

    def fit(self, model: Model, data: Data) -> Fit:
        assert isinstance(model, TimeModel) and isinstance(data, TimedResponses)
        check_size(data)
        check_density(model.spec)
        if not allows_timeouts(model.spec, data):
            raise DataError(
                f"Under {model.name} no response times out, and {data.observations.late.sum():,} "
                'did. Leave them out with timeouts="drop" (--timeouts drop).'
            )
        found = estimate(spec_for(model, data), data.observations)
        status = Status.BOUNDARY if np.isnan(found.errors).any() else Status.OK
        return TimeFit(
            model=model,
            estimator=self.name,
            data=data,
            n=np.array([len(data.persons)]),
            parameters=np.array([found.layout.size]),
            loglik=np.array([found.loglik]),
            status=np.array([status if found.converged else Status.NOT_CONVERGED]),
            likelihood="accuracy and time",
            methods=self.methods,
            references=self.references,
            estimates=found,
        )


def spec_for(model: TimeModel, data: TimedResponses) -> Spec:
    """The model's spec, with whatever these data add to every model."""
    return with_pauses(model.spec) if data.pauses else model.spec


def allows_timeouts(spec: Spec, data: TimedResponses) -> bool:
    """False if the data have time-outs, and the model's times all end at the deadline."""
    return not data.observations.late.any() or not log_density(spec, Record(points=0)).is_number


@functools.lru_cache(maxsize=256)
def check_density(spec: Spec) -> None:
    """A formula that is not a density would win or lose every comparison."""
    for node in spec.time_nodes:
        if not isinstance(node.family.written, str):
            areas = area_by_accuracy(spec, trial_values(spec)).sum(axis=0)
            if not np.allclose(areas, 1, atol=0.02):
                raise node.family.log_density.source.error(
                    f"the density must have an area of 1, but in {spec.name} it has {areas[0]:.3g}."
                )


def check_size(data: TimedResponses) -> None:
    if len(data.persons) < FEWEST_PERSONS or len(data.items) < 2:
        raise DataError(
            f"Models of the times need at least {FEWEST_PERSONS} persons and 2 items, and these "
            f"data have {len(data.persons):,} and {len(data.items):,}."
        )
