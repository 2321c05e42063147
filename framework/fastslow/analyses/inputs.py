"""Turns what users pass into data, models and an estimator."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import FastSlowError, check_options
from fastslow.base.files import PathLike
from fastslow.core.components import Component, Estimator, Model
from fastslow.core.fits import Fit
from fastslow.core.registry import Registry
from fastslow.data.batch import Data
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials
from fastslow.specs.spec import SUFFIXES
from fastslow_plugins.pairs.tables import PairTable, PairTables
from fastslow_plugins.split_models.model import load_spec
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow.reading.trials import READ_OPTIONS, read_trials
lazy from fastslow_plugins.pairs.count_files import holds_counts, read_tables

type ModelLike = Model | PathLike
type ModelsLike = ModelLike | Iterable[ModelLike] | None


class Options:
    """Keyword options, handed to whichever step knows them. Those left over prepare the data."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.given = {name: value for name, value in given.items() if value is not None}
        self.claimed: set[str] = set()
        self.known: set[str] = set()
        #: What a result records: the options given, and the defaults that applied.
        self.record = {name: _plain(value) for name, value in self.given.items()}

    def take(self, names: Iterable[str]) -> dict[str, Any]:
        self.known |= (known := set(names))
        self.claimed |= known
        return {name: value for name, value in self.given.items() if name in known}

    def configure[C: Component](self, component: C, **defaults: Any) -> C:
        names = component.option_names()
        own = {name: value for name, value in defaults.items() if name in names}
        return component.with_options(**(own | self.take(names)))

    def rest(self) -> dict[str, Any]:
        return self.take(set(self.given) - self.claimed)

    def require_all_used(self) -> None:
        check_options([name for name in self.given if name not in self.claimed], sorted(self.known))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | range | np.ndarray | pd.Index | pd.Series):
        return tuple(_plain(item) for item in value)
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, int | float | None) else str(value)


def load_data(source: Any, options: Options) -> Data:
    """Data as they are, counts as tables, and any other file or frame as trials."""
    if isinstance(source, Data):
        return source
    if isinstance(source, np.ndarray) or (
        isinstance(source, list | tuple) and not any(isinstance(row, Mapping) for row in source)
    ):
        return PairTable(source)

    reading = options.take(READ_OPTIONS)
    if not reading.keys() & {"rt", "correct", "item", "person"} and holds_counts(source):
        return read_tables(source, **reading)
    return read_trials(source, **reading)


def prepare(data: Data, kind: type[Data], options: Options, purpose: str) -> Data:
    """The data as the given kind. This uses up the options, so it comes last."""
    if isinstance(data, Trials) and kind is not Trials:
        rest = options.rest()
        prepared = kind.from_trials(data, **rest)
        if prepared.is_split:
            scoring = {name: rest[name] for name in attrs.fields_dict(Scoring) if name in rest}
            options.record |= _plain(Scoring(**scoring).options())
        return prepared
    if not isinstance(data, kind):
        raise FastSlowError(
            f"{purpose} needs trials or {kind.__name__}, not {type(data).__name__}."
        )
    options.require_all_used()
    return data


def kind_for(
    data: Data, allowed: Sequence[type[Data]], options: Options, whole: bool
) -> type[Data]:
    """Which of the allowed kinds the data are, or suit. Two items are a pair unless `whole`."""
    if not isinstance(data, Trials) or Trials in allowed:
        return next((kind for kind in allowed if isinstance(data, kind)), allowed[0])
    if not data.has("item") or (data.has("condition") and not data.has("correct")):
        return next((kind for kind in allowed if not kind.is_split), allowed[0])
    named = options.given.get("items")
    is_pair = (
        np.size(named) == 2 if named is not None else len(data.labels("item")) == 2 and not whole
    )
    preferred = (PairTables, Responses) if is_pair else (Responses, PairTables)
    return next((kind for kind in preferred if kind in allowed), allowed[0])


def find_model(model: ModelLike, registry: Registry) -> Model:
    """A model, the name of one, or the path of a spec."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise FastSlowError(f"A model is given by its name or its spec file, not by {model!r}.")
    if isinstance(model, str) and not model.lower().endswith(SUFFIXES):
        return registry.model(model)
    return load_spec(Path(model), registry=registry)


def find_models(models: ModelsLike, registry: Registry) -> list[Model]:
    several = models if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    found = [find_model(model, registry) for model in several if model is not None]
    names = [model.name for model in found]
    for name in names:
        if names.count(name) > 1:
            raise FastSlowError(f"Two of the models are named {name!r}. Give each its own name.")
    return found


def default_models(kind: type[Data], registry: Registry) -> list[Model]:
    return [model for model in registry.models if issubclass(kind, model.default_for)]


@attrs.frozen
class Fitting:
    """Models, and the estimators that may fit them."""

    models: Sequence[Model]
    estimators: Sequence[Estimator]

    @classmethod
    def plan(
        cls,
        models: Sequence[Model],
        estimator: str | Estimator | None,
        kind: type[Data],
        options: Options,
        registry: Registry,
    ) -> Fitting:
        if estimator is None:
            found = registry.estimators
        else:
            found = [registry.estimator(estimator) if isinstance(estimator, str) else estimator]
        usual = [e for e in found if estimator is not None or issubclass(kind, e.default_for)]
        return cls(
            [options.configure(model) for model in models or default_models(kind, registry)],
            [options.configure(e) if e in usual else e for e in found],
        )

    def fit(self, data: Data) -> list[Fit]:
        return [self.estimator_for(model, data).fit(model, data) for model in self.models]

    def estimator_for(self, model: Model, data: Data) -> Estimator:
        able = [estimator for estimator in self.estimators if estimator.supports(model, data)]
        chosen = [
            estimator for estimator in able if isinstance(data, estimator.default_for)
        ] or able
        if len(chosen) == 1:
            return chosen[0]
        names = ", ".join(estimator.name for estimator in chosen or self.estimators)
        if chosen:
            raise FastSlowError(f"Several estimators fit {model.name}. Choose one of: {names}.")
        raise FastSlowError(
            f"{model.name} cannot be fitted to {type(data).__name__} by this estimator: {names}."
        )

    def record(self, data: Data) -> dict[str, Any]:
        used = dict.fromkeys(self.estimator_for(model, data).name for model in self.models)
        return {"models": tuple(model.name for model in self.models), "estimator": ", ".join(used)}
