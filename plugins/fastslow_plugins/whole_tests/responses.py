"""Responses scored as fast or slow and right or wrong."""

from typing import Any, Unpack

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.data.background import Background
from fastslow.data.categories import CATEGORIES
from fastslow.data.labels import find_labels
from fastslow.data.ledger import Ledger
from fastslow.data.options import ScoringOptions
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials
from fastslow.marginal.observations import Observations
from fastslow_plugins.split_models.data import SplitData
from fastslow_plugins.split_models.wording import split_methods


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Responses(SplitData):
    """A whole test in long form, with at most one response for a person and item.

    `person` and `item` index `persons` and `items`, and `category` indexes `CATEGORIES`. Without
    the times in `rt`, the dependence test has only fast and slow to go by.
    """

    person: Ints
    item: Ints
    category: Ints
    persons: pd.Index
    items: pd.Index
    rt: Floats | None = None
    background: Background = attrs.Factory(Background)
    ledger: Ledger = attrs.Factory(lambda self: Ledger(len(self.item)), takes_self=True)

    @classmethod
    def from_trials(
        cls, trials: Trials, items: Any = None, **options: Unpack[ScoringOptions]
    ) -> Responses:
        scored, cuts = Scoring.from_options({**options}).apply_with_cuts(trials, by_day=False)
        if items is not None:
            scored = scored.on_items(find_labels(scored.labels("item"), items, "item"))
        person = scored.frame["person"].cat.remove_unused_categories().cat
        item = scored.frame["item"].cat.remove_unused_categories().cat
        return cls(
            person=person.codes.to_numpy(),
            item=item.codes.to_numpy(),
            category=scored.frame["category"].to_numpy(),
            persons=person.categories,
            items=item.categories,
            rt=scored.rt,
            background=Background.of(scored, cuts=cuts),
            ledger=scored.ledger,
        )

    def observations(self) -> Observations:
        """The responses as the general engine takes them."""
        correct, fast = np.array(CATEGORIES, dtype=float).T[:, self.category]
        return Observations(
            person=self.person.astype(np.intp),
            item=self.item.astype(np.intp),
            columns={**self.background.covariates, "correct": correct, "fast": fast},
            persons=len(self.persons),
            items=len(self.items),
            group=self.background.codes(len(self.persons)),
        )

    def matrix(self) -> Ints:
        """Categories by person and item, with -1 where there is no response."""
        matrix = np.full((len(self.persons), len(self.items)), -1, dtype=np.int8)
        matrix[self.person, self.item] = self.category
        return matrix

    def counts(self) -> Floats:
        """The number of responses by category and item."""
        shape = (len(CATEGORIES), len(self.items))
        cells = self.category.astype(np.intp) * shape[1] + self.item
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)

    def to_frame(self) -> pd.DataFrame:
        """Times are 0.5 if fast and 1.5 if slow, so `split=1` gives these responses again."""
        correct, fast = np.array(CATEGORIES, dtype=np.int8)[self.category].T
        return pd.DataFrame(
            {
                "person": pd.Categorical.from_codes(self.person, self.persons),
                "item": pd.Categorical.from_codes(self.item, self.items),
                "correct": correct,
                "rt": 1.5 - fast,
            }
            | self.background.columns(self.person)
        )

    def methods(self) -> str:
        """The opening of a methods paragraph."""
        return (
            f"The {len(self.item):,} responses of {len(self.persons):,} persons to "
            f"{len(self.items):,} items were classed as fast or slow and as right or wrong "
            f"(Coomans et al., 2016). {split_methods(self.ledger)}"
        )

    def __repr__(self) -> str:
        return f"Responses of {len(self.persons):,} persons to {len(self.items):,} items"
