"""What is known of a test's responses besides their outcomes."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import DataError, listing
from fastslow.data.labels import as_labels
from fastslow.data.trials import Trials

MOST_GROUPS = 100
ESSENTIAL = ("person", "item", "correct", "rt")
#: The columns that mean something else than a covariate.
RESERVED = (*ESSENTIAL, "condition", "group", "answer", "time", "category")


@attrs.frozen(kw_only=True, eq=False)
class Background:
    """The persons' groups, the covariates, and how the data were prepared.

    Attributes:
        groups: The labels of the groups. Empty unless groups were asked for.
        group: Each person's position among those labels.
        covariates: By name, a number for each response.
        preparation: Plain data with which new trials are prepared as these were.
    """

    groups: pd.Index = attrs.Factory(lambda: pd.Index([], dtype=str))
    group: Ints = attrs.Factory(lambda: np.zeros(0, int))
    covariates: Mapping[str, Floats] = attrs.Factory(dict)
    preparation: Mapping[str, Any] = attrs.Factory(dict)

    @classmethod
    def of(cls, trials: Trials, **preparation: Any) -> Background:
        """That of the trials that count. Persons with none of them have no number."""
        preparation["reading"] = dict(trials.asked)
        preparation["columns"] = {k: v for k, v in trials.origins.items() if k in ESSENTIAL}
        found = cls(covariates=covariates_of(trials.frame), preparation=preparation)
        if "group" not in trials.asked:
            return found
        groups, group = groups_of(trials)
        if not 2 <= len(groups) <= MOST_GROUPS:
            raise DataError(
                f"group= needs from 2 to {MOST_GROUPS} groups, and the column "
                f"{trials.asked['group']!r} has {len(groups):,}: {listing(groups, 5)}.",
                about="group",
            )
        return attrs.evolve(found, groups=groups, group=group)

    @property
    def grouped(self) -> bool:
        return len(self.groups) > 0

    def codes(self, persons: int) -> Ints:
        """Each person's group, which is 0 if there are none."""
        return self.group if self.grouped else np.zeros(persons, int)

    def columns(self, person: Ints) -> dict[str, Any]:
        """What it adds to a frame of the responses of these persons."""
        if not self.grouped:
            return dict(self.covariates)
        labels = pd.Categorical.from_codes(self.group[person], self.groups)
        return {"group": labels, **self.covariates}


def covariates_of(frame: pd.DataFrame) -> dict[str, Floats]:
    names = [name for name in frame.select_dtypes(["number", "bool"]) if name not in RESERVED]
    return {str(name): frame[name].to_numpy(float, na_value=np.nan) for name in names}


def grouped_by(trials: Trials, column: str) -> Trials:
    """Trials that have been read, with one of their columns as the group."""
    frame = trials.frame
    if column == trials.origins.get("group") or (column == "group" and column in frame):
        trials.require("group", purpose="A comparison of groups")
    elif column not in frame or column in RESERVED:
        raise DataError(
            f"These trials have no further column {column!r}. Read them with group={column!r}.",
            about="group",
        )
    else:
        trials = trials.without(frame[column].isna().to_numpy(), "missing group")
        frame = trials.frame.assign(group=as_labels(trials.frame[column]))
    return attrs.evolve(trials, frame=frame, asked={**trials.asked, "group": column})


def groups_of(trials: Trials) -> tuple[pd.Index, Ints]:
    """The groups that occur, and the group of each person who occurs."""
    trials.require("group", purpose="A comparison of groups")
    person, group = (
        trials.frame[r].cat.remove_unused_categories().cat for r in ("person", "group")
    )
    own = np.zeros(len(person.categories), int)
    own[person.codes] = group.codes
    if len(torn := np.unique(person.codes[own[person.codes] != group.codes])):
        raise DataError(
            f"A person belongs to one group, and {listing(map(repr, person.categories[torn]), 5)} "
            "are in several. If each group numbers its own persons, give them distinct labels. For "
            "what changes within a person, name the column under `covariates` in a spec.",
            about="group",
        )
    return group.categories, own
