"""A fit as a result: it saves, loads, and scores new persons."""

from collections.abc import Mapping
from typing import Any, Unpack

import attrs
import pandas as pd

from fastslow.data.options import ReadOptions
from fastslow.results.result import Drawer, Result
lazy from fastslow.marginal.new_persons import score_persons


@attrs.frozen(kw_only=True, eq=False, repr=False)
class SavedFit(Result):
    """`table` has the item parameters. It holds nothing about any one person.

    Attributes:
        summary: One row: the log-likelihood, the information criteria and the status.
        shared_parameters: A row for each parameter that all items share.
        person_population: The means, standard deviations and correlations of each group.
        scoring: All that scoring needs: the spec, its values, the thresholds and time limits.
        absolute_fit: How well the model fits the data, if that was tested.
    """

    identifier = "fastslow:SavedFit"

    summary: pd.DataFrame
    shared_parameters: pd.DataFrame
    person_population: pd.DataFrame
    scoring: Mapping[str, Any]
    absolute_fit: Result | None = None

    def items(self) -> pd.DataFrame:
        return self.table.copy()

    def shared(self) -> pd.DataFrame:
        return self.shared_parameters.copy()

    def population(self) -> pd.DataFrame:
        return self.person_population.copy()

    def persons(self, data: Any, **options: Unpack[ReadOptions]) -> pd.DataFrame:
        """Score new persons exactly as those of the fit were scored.

        Args:
            data: A file, a folder, a data frame or trials, on some or all of the fit's items.
            **options: Those of reading. The columns, `missing` and `trim` default to the fit's.

        Returns:
            A row for each parameter of each person: its posterior mean and standard deviation.
        """
        return score_persons(self.scoring, data, options)[0]

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            "Fit": self.summary,
            **(self.absolute_fit.sections() if self.absolute_fit else {}),
            "Shared parameters": self.shared_parameters,
            "Population": self.person_population,
            "Items": self.table,
        }

    def figures(self) -> dict[str, Drawer]:
        return self.absolute_fit.figures() if self.absolute_fit else {}
