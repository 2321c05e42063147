"""What estimators and tests work on, and what models simulate from."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

lazy import pandas as pd

lazy from fastslow.data.ledger import Ledger
lazy from fastslow.data.trials import Trials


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
    def from_trials(cls, trials: Trials, **options: Any) -> Data:
        """Prepare trials as this kind of data."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The data in a form that can be saved and read again."""


class Scenario:
    """The sizes and true values of a study to simulate. Subclasses are attrs classes."""

    #: The kind of data that it gives.
    gives: ClassVar[type[Data]]
    #: The most replicates that one call of `Model.simulate` should be asked for.
    batch_size: ClassVar[int] = 1
