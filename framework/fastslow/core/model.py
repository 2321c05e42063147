"""What every registered component has, and the model."""

from abc import ABC, abstractmethod
from typing import Any, Self

import attrs
lazy import numpy as np

from fastslow.base.errors import FastSlowError, suggest
lazy from fastslow.data.batch import Data, Scenario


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
                raise FastSlowError(f"{self.name} has no option {option!r}. {hint}", about=option)
        original: Any = self
        return attrs.evolve(original, **options) if options else self


class Model(Component, ABC):
    """Says what the data would look like.

    Attributes:
        describes: The classes of data that it is a model of.
        default_for: The classes of data on which `compare` includes it unasked.
    """

    describes: tuple[type[Data], ...] = ()
    default_for: tuple[type[Data], ...] = ()

    @property
    def processes(self) -> int | None:
        """Whether it stands for one process or two, where that can be said."""
        return None

    @property
    def columns(self) -> tuple[str, ...]:
        """Further columns of the data that it uses. They are kept when a file is read for it."""
        return ()

    def parameter_names(self) -> tuple[str, ...]:
        """The parameters whose true values `simulate` takes as keywords."""
        return ()

    @abstractmethod
    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Data:
        """A batch of `replicates` data sets."""
