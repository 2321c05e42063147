"""The three things that plugins add: models, estimators and tests."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import attrs
lazy import numpy as np

from fastslow.base.errors import FastSlowError, suggest
lazy from fastslow.core.fits import Fit
lazy from fastslow.data.batch import Data, Scenario
lazy from fastslow.results.result import Evidence


class Component:
    """Something with a name in the registry. If it is an attrs class, its fields are options."""

    name: str
    title: str = ""

    def option_names(self) -> tuple[str, ...]:
        kind = type(self)
        return tuple(field.alias for field in attrs.fields(kind)) if attrs.has(kind) else ()

    def with_options(self, **options: Any) -> Self:
        """A copy with these options set."""
        for option in options:
            if option not in self.option_names():
                hint = suggest(option, self.option_names())
                raise FastSlowError(f"{self.name} has no option {option!r}. {hint}")
        original: Any = self
        return attrs.evolve(original, **options) if options else self


class Model(Component, ABC):
    """Says what the data would look like."""

    #: The kinds of data that the model describes.
    describes: tuple[type[Data], ...] = ()
    #: Whether it stands for one process or two, where that can be said.
    processes: int | None = None
    #: The kinds of data on which `compare` includes the model unasked.
    default_for: tuple[type[Data], ...] = ()

    @abstractmethod
    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Data:
        """A batch of `replicates` data sets."""


class Estimator(Component, ABC):
    """Fits the models that it supports, a batch at a time."""

    #: The kinds of data on which the estimator is used unasked.
    default_for: ClassVar[tuple[type[Data], ...]] = ()

    @abstractmethod
    def supports(self, model: Model, data: Data) -> bool: ...

    @abstractmethod
    def fit(self, model: Model, data: Data) -> Fit:
        """Fit the model to every data set of the batch."""


class Test(Component, ABC):
    """Turns data, or fits to them, into evidence."""

    __test__ = False  # Keeps pytest from collecting this class and its subclasses.

    #: The kinds of data that the test takes. Trials are turned into the first that they suit.
    accepts: ClassVar[tuple[type[Data], ...]]
    #: Whether `run` needs fitted models.
    needs_fits: ClassVar[bool] = False

    @abstractmethod
    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        """Evidence with a `p` column and a row for each data set (and model, if it has fits)."""
