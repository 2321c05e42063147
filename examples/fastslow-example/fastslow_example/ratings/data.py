"""The data, the design that simulates them, and the kind that ties the two together."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

import fastslow as fs


@attrs.frozen(eq=False)
class Ratings(fs.Data):
    """How often each rating of confidence followed a wrong answer (row 0) and a right one."""

    counts: fs.Ints
    ledger: fs.Ledger

    @classmethod
    def from_trials(cls, trials: fs.Trials, levels: int = 4) -> Ratings:
        """Count the ratings in the `answer` column.

        Args:
            levels: The highest rating of confidence. The lowest is 1.
        """
        fs.check_count("levels", levels, least=2, most=1000)
        trials.require("correct", "answer", purpose="An analysis of confidence")
        trials = trials.without(trials.frame["answer"].isna().to_numpy(), "not rated")
        rating = pd.to_numeric(trials.frame["answer"].astype(str), errors="coerce")
        if not rating.isin(range(1, levels + 1)).all():
            raise fs.DataError(f"Ratings must be whole numbers from 1 to {levels}. Give levels=.")
        cell = trials.frame["correct"].astype(int) * levels + rating.astype(int) - 1
        counts = np.bincount(cell, minlength=2 * levels).reshape(2, levels)
        if not counts.any(axis=1).all():
            raise fs.DataError("An analysis of confidence needs both right and wrong answers.")
        return cls(counts, trials.ledger)

    def to_frame(self) -> pd.DataFrame:
        wrong, right = self.counts
        return pd.DataFrame({"rating": range(1, len(wrong) + 1), "wrong": wrong, "right": right})


@attrs.frozen(kw_only=True)
class RatingStudy(fs.Scenario):
    """Each person gives one answer, and rates it from 1 to 4."""

    name = "ratings"
    gives = fs.Trials
    sizes = ("persons",)

    persons: int = 300
    #: How much more confident an informed person is after a right answer, from 0 to 0.5.
    insight: float = 0.15


class Confidence(fs.DataKind):
    name = "ratings"
    title = "Ratings of confidence"
    data = Ratings
    designs = (RatingStudy,)

    def suits(self, trials: fs.Trials, options: Mapping[str, Any]) -> float:
        """With no models named, trials that are neither a test nor an experiment are ours."""
        return trials.has("answer") and not trials.has("item") and not trials.has("condition")
