"""The responses by which groups are compared, whichever models were fitted."""

import attrs
import numpy as np

from fastslow.base.errors import DataError
from fastslow.data.batch import Data
from fastslow_plugins.time_models.responses import TimedResponses
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow.marginal.summaries import quantiles_by

AT_THE_MEDIAN = "To compare the groups, responses in time were split at each item's median. "


def split_with_groups(data: Data, test: str) -> tuple[Responses, str]:
    """Split responses, and a sentence of methods if it took a split to get them."""
    if not isinstance(data, Responses | TimedResponses) or not data.background.grouped:
        raise DataError(
            f"The {test} test needs a whole test with groups. Name their column with group= "
            "(--group)."
        )
    if isinstance(data, Responses):
        return data, ""
    own = data.observations.of_rows(np.flatnonzero(~data.observations.late))
    time, correct = own.columns["time"], own.columns["correct"] > 0
    fast = time < quantiles_by(own.item, own.items, time, (0.5,))[0, own.item]
    split = Responses(
        person=own.person,
        item=own.item,
        category=(2 * correct + (correct == fast)).astype(np.int8),
        persons=data.persons,
        items=data.items,
        rt=time,
        background=attrs.evolve(data.background, covariates={}),
        ledger=data.ledger,
    )
    return split, AT_THE_MEDIAN
