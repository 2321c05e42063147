"""How often each wrong answer was given, fast and slow."""

from typing import Any, Unpack

import attrs
import pandas as pd

from fastslow.base.errors import DataError
from fastslow.data.batch import Data
from fastslow.data.categories import CATEGORY_NAMES
from fastslow.data.labels import as_labels, find_labels
from fastslow.data.ledger import Ledger
from fastslow.data.options import ScoringOptions
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials


def _counts(frame: pd.DataFrame) -> pd.DataFrame:
    numbers = frame[["fast", "slow"]].apply(pd.to_numeric, errors="coerce")
    if not ((numbers >= 0) & (numbers % 1 == 0)).all(axis=None):
        raise DataError("The columns `fast` and `slow` must hold whole numbers of wrong answers.")
    item = frame["item"]
    labelled = item if isinstance(item.dtype, pd.CategoricalDtype) else as_labels(item)
    columns = {"item": labelled, "answer": as_labels(frame["answer"]), **numbers.astype(int)}
    return pd.DataFrame(columns).query("fast + slow > 0")


@attrs.frozen(eq=False)
class WrongAnswers(Data):
    """`counts` has the columns `item`, `answer`, `fast` and `slow`."""

    is_split = True

    counts: pd.DataFrame = attrs.field(converter=_counts)
    ledger: Ledger = attrs.Factory(
        lambda self: Ledger(int(self.counts[["fast", "slow"]].to_numpy().sum())), takes_self=True
    )

    @classmethod
    def from_trials(
        cls, trials: Trials, items: Any = None, **options: Unpack[ScoringOptions]
    ) -> WrongAnswers:
        trials.require("answer", purpose="Comparing errors")
        # One response a person keeps the counts independent.
        trials = Scoring.from_options({**options}).apply(trials, by_day=False)
        if items is not None:
            trials = trials.on_items(find_labels(trials.labels("item"), items, "item"))
        trials = trials.without(trials.frame["correct"].to_numpy() == 1, "correct")
        trials = trials.without(trials.frame["answer"].isna().to_numpy(), "without an answer")
        fast = trials.frame["category"] == CATEGORY_NAMES.index("fast wrong")
        speeds = trials.frame[["item", "answer"]].assign(fast=fast, slow=~fast)
        counts = speeds.groupby(["item", "answer"], observed=True).sum().reset_index()
        return cls(counts, trials.ledger)

    def to_frame(self) -> pd.DataFrame:
        return self.counts.copy()
