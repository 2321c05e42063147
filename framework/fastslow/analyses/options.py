"""Hands each keyword option of an analysis to the step that knows it."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from fastslow.base.errors import check_options
from fastslow.base.options import Option, options_of
from fastslow.core.model import Component
from fastslow.core.registry import Registry
from fastslow.data.options import ItemOptions, ReadOptions


class PluginOptions(TypedDict, total=False, extra_items=Any):  # type: ignore[call-arg]
    """The options of any kind of data, design, model, estimator or test that is used."""


class DataOptions(ReadOptions, ItemOptions, PluginOptions, total=False):
    """The options of reading and scoring, and those of the components that are used."""


class DesignOptions(PluginOptions, total=False):
    """The commonest settings of a design. The others are the fields of its `Scenario`.

    Attributes:
        persons: The persons in a test, a pair or a log.
        items: The items in a test or a log.
        days: The days of a log.
        participants: The participants in an experiment.
        trials: The trials a condition in an experiment.
        values: True values, by the name of their parameter.
    """

    persons: Any
    items: Any
    days: Any
    participants: Any
    trials: Any
    values: Mapping[str, Any]


class Options:
    """Keyword options, and the account of which were taken."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = {name: value for name, value in given.items() if value is not None}
        self.known: set[str] = set()
        #: What a result records: the options given, and the defaults that applied.
        self.record: dict[str, Any] = as_plain(self.given)

    def take(self, names: Iterable[str]) -> dict[str, Any]:
        self.known |= (known := set(names))
        return {name: value for name, value in self.given.items() if name in known}

    def configure[C: Component](self, component: C, **defaults: Any) -> C:
        names = component.option_names()
        own = {name: value for name, value in defaults.items() if name in names}
        return component.with_options(**(own | self.take(names)))

    def rest(self) -> dict[str, Any]:
        return self.take(set(self.given) - self.known)

    def require_all_used(self) -> None:
        check_options(self.given, sorted(self.known))


def settings_of(component: Component) -> dict[str, Any]:
    """A component's options as a result records them."""
    return Options(
        {name: getattr(component, name, None) for name in component.option_names()}
    ).record


def as_plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | range | np.ndarray | pd.Index | pd.Series):
        return tuple(as_plain(item) for item in value)
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, int | float | None) else str(value)


def options_of_kinds(registry: Registry) -> dict[str, Option]:
    """The options that prepare any registered kind of data, and those of its usual tests."""
    options: dict[str, Option] = {}
    for kind in registry.kinds:
        options = kind.preparing_options() | options
        for test in kind.tests:
            options = options_of(type(test)) | options
    return options


def option_types(registry: Registry) -> dict[str, Any]:
    """The type of each option of a registered component. Namesakes allow either's values."""
    types = {name: option.type for name, option in options_of_kinds(registry).items()}
    for component in (*registry.models, *registry.estimators, *registry.tests):
        for name in component.option_names():
            own = options_of(type(component))[name].type
            types[name] = types[name] | own if name in types else own
    return types
