"""Estimators, tests, analyses and the other components that plugins add."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import attrs

from fastslow.core.model import Component, Model
lazy from fastslow.core.fits import Fit
lazy from fastslow.data.batch import Data
lazy from fastslow.results.result import Comparison, Evidence, Result
lazy from fastslow.specs.spec import Spec

#: What should hold, and a function that raises if it does not.
type Check = tuple[str, Callable[[], object]]


class Estimator(Component, ABC):
    """Fits the models that it supports, a batch at a time.

    Attributes:
        accepts: The classes of data that it fits. Estimators for different data may share a name.
        default_for: The classes of data on which it is used unasked.
        methods: How it works, in a sentence or two for a methods section.
        references: The works that `methods` cites.
    """

    accepts: ClassVar[tuple[type[Data], ...]] = ()
    default_for: ClassVar[tuple[type[Data], ...]] = ()
    methods: ClassVar[str] = ""
    references: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def supports(self, model: Model, data: Data) -> bool: ...

    def check_limits(self, model: Model, data: Data) -> None:
        """Refuse data that are too large. It is asked for every model before any is fitted."""

    @abstractmethod
    def fit(self, model: Model, data: Data) -> Fit:
        """Fit the model to every data set of the batch."""


class Test(Component, ABC):
    """Turns data, or fits to them, into evidence.

    Attributes:
        accepts: The classes of data that it takes. Tests of different data may share a name.
        needs_fits: Whether `run` needs fitted models.
        needs_groups: Whether the persons must come in groups.
    """

    __test__ = False  # Keeps pytest from collecting this class and its subclasses.

    accepts: ClassVar[tuple[type[Data], ...]]
    needs_fits: ClassVar[bool] = False
    needs_groups: ClassVar[bool] = False

    @abstractmethod
    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        """Evidence with a `p` column and a row for each data set (and model, if it has fits)."""


@attrs.frozen
class Analysis(Component):
    """A function that is also a command, and an `analysis` of study files.

    The function's signature and docstring give the options. If it has a `registry` keyword, it is
    given the one in use.

    Attributes:
        name: The command.
        title: Its line in `fastslow --help`.
        target: The function, or "module:function" to import it only when it is used.
        reads_data: Whether its first argument is the data.
        frames: Frames of its result, with their help, that each get an option to save them.
    """

    name: str
    title: str
    target: str | Callable[..., Any]
    reads_data: bool = True
    frames: Mapping[str, str] = attrs.Factory(dict)

    @property
    def function(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target


class Compiler(ABC):
    """Turns the specs that it understands into models, and shows what they imply."""

    #: The class of its models, which keep their `spec`.
    makes: ClassVar[type[Model]]

    @abstractmethod
    def compile(self, spec: Spec, default_for: tuple[type[Data], ...]) -> Model | None:
        """The spec's model, or None if the spec is another compiler's."""

    @abstractmethod
    def derive(self, model: Any, items: int, show: str) -> Result:
        """What `derive` returns for one of its models."""


class Supplement(ABC):
    """Adds to the comparisons of kinds of data that other plugins bring."""

    @abstractmethod
    def add(self, result: Comparison, data: Data, fits: Sequence[Fit]) -> Comparison:
        """The result with further evidence in its `supplements`, or as it is."""


class Checker(Component):
    """Adds to the conformance kit. If it is an attrs class, its fields are options of `check`."""

    def checks(self, component: Component, registry: Any) -> Iterable[Check]:
        """What must hold of this component, if anything."""
        return ()

    def unasked(self, registry: Any) -> Iterable[tuple[str, Check]]:
        """What `check` does when it is given no names: each check, after what it is about."""
        return ()
