"""Labels of persons, items and conditions: always text, in a natural order."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError, suggest


def label_text(value: object) -> str:
    """The label of a value. A frame's 7 and 7.0 are both '7'; the text '007' stays as it is."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def label_list(values: object) -> tuple[str, ...]:
    """The labels of several values, or of one."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return tuple(label_text(value) for value in several)


def find_labels(labels: pd.Index, wanted: object, kind: str) -> list[int]:
    """The positions of the wanted labels."""
    names = label_list(wanted)
    for name in names:
        if name not in labels:
            raise DataError(f"There is no {kind} {name!r}. {suggest(name, labels)}")
        if names.count(name) > 1:
            raise DataError(f"The {kind} {name!r} is named twice.")
    return [int(position) for position in labels.get_indexer(pd.Index(names))]


def label_order(labels: Any) -> Ints:
    """The order of texts: by number if every one is a number, else as text."""
    text = labels if isinstance(labels, pa.Array) else pa.array(labels, pa.large_string())
    order: Ints = pc.sort_indices(text).to_numpy().astype(np.intp)
    numbers = np.asarray(pd.to_numeric(np.asarray(text, object), errors="coerce"), float)[order]
    return order[np.argsort(numbers, kind="stable")] if np.isfinite(numbers).all() else order


def as_labels(values: Any) -> pd.Categorical:
    """Values as a categorical of text labels in `label_order`. Missing values stay missing."""
    codes, found = pd.factorize(pd.Series(values))
    merged, texts = pd.factorize(pd.Index([label_text(value) for value in found], dtype=str))
    order = label_order(texts)
    recode = np.append(np.argsort(order)[merged], -1)
    return pd.Categorical.from_codes(recode[codes], texts[order], validate=False)


def numbered(count: int) -> pd.Index:
    """The labels '1', '2', ..."""
    return pd.RangeIndex(1, count + 1).astype(str)


def crossing(factors: Sequence[pd.Categorical]) -> pd.Categorical:
    """A label such as 'speed/word' for each combination that occurs."""
    sizes = [max(len(factor.categories), 1) for factor in factors]
    cells = np.ravel_multi_index([factor.codes for factor in factors], sizes)
    _, first, codes = np.unique(cells, return_index=True, return_inverse=True)
    names = ["/".join(str(factor[row]) for factor in factors) for row in first]
    if len(set(names)) < len(names):
        raise DataError("Two combinations of the factors get the same label. Remove '/' from one.")
    labels: pd.Index = pd.Index(names, dtype=str)
    return pd.Categorical.from_codes(codes, labels)
