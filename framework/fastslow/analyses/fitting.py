"""Pairs each model with the estimator that fits it."""

from collections.abc import Sequence
from typing import Any

import attrs

from fastslow.analyses.models import default_models
from fastslow.analyses.options import Options
from fastslow.base.errors import FastSlowError
from fastslow.core.components import Estimator
from fastslow.core.fits import Fit
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.core.registry import Registry
from fastslow.data.batch import Data


@attrs.frozen
class Fitting:
    """Models, and the estimators that may fit them."""

    models: Sequence[Model] = ()
    estimators: Sequence[Estimator] = ()

    @classmethod
    def plan(
        cls,
        models: Sequence[Model],
        estimator: str | Estimator | None,
        kind: DataKind,
        options: Options,
        registry: Registry,
        data: Data | None = None,
    ) -> Fitting:
        found = registry.estimators
        if estimator is not None:
            found = (
                registry.named("estimator", estimator)
                if isinstance(estimator, str)
                else [estimator]
            )
        able = [one for one in found if kind.is_among(one.accepts or (Data,))]
        usual = [e for e in able if estimator is None and kind.is_among(e.default_for)] or able
        models = models or kind.usual(default_models(kind, registry), data, options.given)
        if not models:
            raise FastSlowError(f"No model is a default for {kind.data.__name__}. Name one.")
        return cls(
            [options.configure(model) for model in models],
            [options.configure(e) if e in usual else e for e in able or found],
        )

    def fit(self, data: Data) -> list[Fit]:
        pairs = [(self.estimator_for(model, data), model) for model in self.models]
        for estimator, model in pairs:
            estimator.check_limits(model, data)
        return [_described(estimator, model, data) for estimator, model in pairs]

    def estimator_for(self, model: Model, data: Data) -> Estimator:
        able = [estimator for estimator in self.estimators if estimator.supports(model, data)]
        chosen = [one for one in able if isinstance(data, one.default_for)] or able
        if len(chosen) == 1:
            return chosen[0]
        names = ", ".join(dict.fromkeys(one.name for one in chosen or self.estimators))
        if chosen:
            raise FastSlowError(f"Several estimators fit {model.name}. Choose one of: {names}.")
        raise FastSlowError(
            f"{model.name} cannot be fitted to {type(data).__name__} by this estimator: {names}."
        )

    def record(self, data: Data) -> dict[str, Any]:
        used = dict.fromkeys(self.estimator_for(model, data).name for model in self.models)
        names = tuple(model.name for model in self.models)
        return {"models": names, "estimator": ", ".join(used)} if names else {}


def _described(estimator: Estimator, model: Model, data: Data) -> Fit:
    fit = estimator.fit(model, data)
    if fit.methods or not estimator.methods:
        return fit
    return attrs.evolve(fit, methods=estimator.methods, references=estimator.references)
