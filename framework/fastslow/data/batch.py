"""What estimators and tests work on, and what models simulate from."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

lazy import pandas as pd

lazy from fastslow.data.ledger import Ledger


class Data(ABC):
    """A batch of data sets of one kind. A user's data are a batch of one."""

    ledger: Ledger
    #: Whether its times have been split into fast and slow.
    is_split: ClassVar[bool] = False

    @property
    def datasets(self) -> int:
        """The size of the batch."""
        return 1

    @property
    def seed(self) -> int | None:
        """The seed that gave these data, if they are simulated."""
        return self.ledger.seed

    def select(self, datasets: slice, /) -> Data:
        """Some of the batch. A kind that holds several data sets overrides this."""
        return self

    @classmethod
    @abstractmethod
    def from_trials(cls, trials: Any) -> Data:
        """Prepare `Trials` as this kind of data. A subclass's keywords are the kind's options."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The data in a form that can be saved and read again."""


class Scenario:
    """A design to simulate. Subclasses are attrs classes, whose fields are its settings.

    Attributes:
        name: What `design=` calls it.
        gives: The class of the data that a model simulates on it.
        usual: Whether it is chosen, when none is named, before a model's other designs.
        batch_size: The most replicates that one call of `Model.simulate` should be asked for.
        sizes: The settings that say how much data it collects. They have flags of their own.
        small: Settings that give small data for the conformance kit.
        pooled: Whether a replicate holds many data sets, so that power is a share of those.
    """

    name: ClassVar[str]
    gives: ClassVar[type[Data]]
    usual: ClassVar[bool] = False
    batch_size: ClassVar[int] = 1
    sizes: ClassVar[tuple[str, ...]] = ()
    small: ClassVar[Mapping[str, Any]] = {}
    pooled: ClassVar[bool] = False

    @classmethod
    def reordering(cls, trials: Any, rng: Any) -> Any:
        """Another order of the rows of its `Trials`, on which no result may depend."""
        return rng.permutation(len(trials))

    def preparation(self) -> dict[str, Any]:
        """The options with which its trials are analysed, unless the user gives others."""
        return {}
