"""An option that gives a time for each item: one number, a mapping, or a column's name."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import DataError, check_between, listing
from fastslow.data.labels import label_text
from fastslow.data.partitions import Partitions
from fastslow.data.trials import Trials

type ItemTimes = float | str | Mapping[str, float]


def as_item_times(value: Any) -> Any:
    """A mapping or series gets labels for keys, and None in it means no limit."""
    if not isinstance(value, Mapping | pd.Series):
        return value
    return frozendict({label_text(item): np.inf if x is None else x for item, x in value.items()})


def check_item_times(option: str, value: object) -> None:
    if isinstance(value, Mapping):
        for item, time in value.items():
            if time != np.inf:
                check_between(f"The {option} of item {item!r}", time)
    elif not isinstance(value, str | None):
        check_between(option, value)


def plain_item_times(value: Any) -> Any:
    """The option as JSON holds it."""
    if not isinstance(value, Mapping):
        return value
    return {item: float(time) if np.isfinite(time) else None for item, time in value.items()}


def for_each_item(option: str, value: ItemTimes, parts: Partitions) -> Floats:
    """The time of each of `labels("item")`."""
    if isinstance(value, str):
        lows, highs = zip(*parts.gather(partial(_range_by_item, option, value)), strict=True)
        low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
        for at in np.flatnonzero((low < high) | (low <= 0))[:1]:
            raise DataError(
                f"The column {value!r} must hold one {option} above 0 for each item, but for item "
                f"{item_labels(parts)[at]!r} it runs from {low[at]:g} to {high[at]:g}."
            )
        return np.where(np.isnan(low), np.inf, low)
    labels = item_labels(parts)
    if not isinstance(value, Mapping):
        return np.full(len(labels), float(value))
    is_lacking = ~labels.isin(list(value))
    if is_lacking.any() and (lacking := list(labels[is_lacking & in_use(parts)])):
        raise DataError(
            f"There is no {option} for the item{'s' * (len(lacking) > 1)} "
            f"{listing(map(repr, lacking))}. There is one for {listing(map(repr, value), 5)}."
        )
    return np.array([value.get(label, np.inf) for label in labels], dtype=float)


def item_labels(parts: Partitions) -> pd.Index:
    return parts.peek(partial(Trials.labels, column="item"))


def in_use(parts: Partitions) -> Any:
    """Which of `labels("item")` have a response."""
    return np.sum(parts.gather(_responses_by_item), axis=0) > 0


def _responses_by_item(trials: Trials) -> Any:
    return np.bincount(trials.codes("item"), minlength=len(trials.labels("item")))


def _range_by_item(option: str, column: str, trials: Trials) -> tuple[Floats, Floats]:
    if column not in trials.frame or trials.frame[column].dtype.kind not in "iuf":
        raise DataError(
            f"{option} must be a number or a column of numbers, and there is no such column "
            f"{column!r}. Trials that are read beforehand need keep={column!r}.",
            about=option,
        )
    by_item = trials.frame[column].groupby(trials.frame["item"], observed=False)
    return by_item.min().to_numpy(float), by_item.max().to_numpy(float)
