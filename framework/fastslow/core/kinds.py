"""A kind of data: all that the analyses need to know about it."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from fastslow.base.options import Option, options_of
from fastslow.core.components import Test
from fastslow.core.model import Component, Model
lazy from fastslow.core.fits import Fit
lazy from fastslow.data.batch import Data, Scenario
lazy from fastslow.data.trials import Trials
lazy from fastslow.results.result import Comparison, Evidence


class DataKind(Component):
    """Says when trials suit a class of data, what simulates it, and how a comparison of it reads.

    A subclass sets `name`, `title` and `data`. All else has a plain default.

    Attributes:
        data: The class. The keywords of its `from_trials` are the options that prepare it.
        designs: The scenarios that `simulate` and `power` offer for its models.
        tests: The tests that `compare` runs on it.
        power_tests: The tests that `power` runs, if not the same.
    """

    data: type[Data]
    designs: tuple[type[Scenario], ...] = ()
    tests: tuple[Test, ...] = ()
    power_tests: tuple[Test, ...] = ()

    def suits(self, trials: Trials, options: Mapping[str, Any]) -> float:
        """How well trials suit it, where the models leave a choice. The highest number wins."""
        return 0

    def claims(self, source: object, reading: Mapping[str, Any]) -> bool:
        """Whether a file, frame or array holds these data themselves, and not trials."""
        return False

    def read(self, source: Any, reading: Mapping[str, Any]) -> Data:
        """The data in a source that it claims."""
        raise NotImplementedError

    def example(self) -> Data | None:
        """Data for a command that is given no file."""
        return None

    def usual(
        self, models: Sequence[Model], data: Data | None, options: Mapping[str, Any]
    ) -> Sequence[Model]:
        """Those of its default models that make sense for the data, as loaded, and the options.

        There are no data yet where they are to be simulated.
        """
        return models

    def report(
        self, plain: Comparison, data: Any, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
    ) -> Comparison:
        """The result of `compare`, from the plain ranking and the evidence of each of `tests`."""
        found = evidence.values()
        return attrs.evolve(
            plain,
            conclusion=" ".join([*(one.conclusion for one in found), plain.conclusion]),
            details={one.title: one.table for one in found},
            notes=(*plain.notes, *(note for one in found for note in one.notes)),
            methods=" ".join([plain.methods, *(one.methods for one in found)]).strip(),
            references=(*plain.references, *(work for one in found for work in one.references)),
        )

    def preparing_options(self) -> dict[str, Option]:
        return dict(list(options_of(self.data.from_trials).items())[1:])

    def is_among(self, classes: tuple[type[Data], ...]) -> bool:
        return issubclass(self.data, classes)


class PlainKind(DataKind):
    """The kind of a class of data that no plugin registered one for."""

    def __init__(self, data: type[Data]) -> None:
        self.data, self.name, self.title = data, data.__name__, data.__name__
