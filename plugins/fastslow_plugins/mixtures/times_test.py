"""What the tests on response times share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import attrs
import pandas as pd

from fastslow.base.errors import DataError
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.result import Evidence
from fastslow.results.text import listing
from fastslow_plugins.mixtures.times import Times


@attrs.frozen
class TimesTest[Explained: Evidence](Test):
    """A test that gives a row for each data set, and explains itself fully on a single one."""

    accepts: ClassVar[tuple[type[Data], ...]] = (Times,)

    @abstractmethod
    def rows(self, times: Times) -> pd.DataFrame:
        """The results of a batch."""

    @abstractmethod
    def explain(self, times: Times) -> Explained:
        """The same row for one data set, with a conclusion and details."""

    def summarise(self, table: pd.DataFrame) -> str:
        return f"p is below .05 in {(table['p'] < 0.05).mean():.1%} of {len(table):,} data sets."

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        if not isinstance(data, Times):
            raise DataError(f"The {self.name} test needs response times by condition.")
        if data.datasets == 1:
            return self.evidence(data)
        table: pd.DataFrame = pd.concat(data.map_chunks(self.rows), ignore_index=True)
        record: dict[str, Any] = {"options": attrs.asdict(self), "ledger": data.ledger}
        return Evidence(title=self.title, conclusion=self.summarise(table), table=table, **record)

    def evidence(self, times: Times) -> Explained:
        """On one data set."""
        times = times.without_empty_conditions()
        return attrs.evolve(self.explain(times), options=attrs.asdict(self), ledger=times.ledger)


def require_three(times: Times, test: str) -> None:
    if len(times.conditions) < 3:
        raise DataError(
            f"The {test} test needs three conditions: any two distributions are mixtures of each "
            "other's parts. For two, use mixture or the mixture-verdict test."
        )


def too_few_conditions(times: Times) -> tuple[str, ...]:
    """A note that names the participants whose conditions cannot show a bend."""
    has_two = (times.counts[0] > 0).sum(axis=-1) < 3
    if not has_two.any():
        return ()
    note = (
        "These participants have only two conditions, so they count neither for nor against a "
        f"mixture: {listing(times.persons[has_two])}."
    )
    return (note,)
