"""Cells as the labels of persons, items, conditions, groups and answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.data.labels import label_order
from fastslow.reading.cells import NO_VALUE, Cells, comparable

CASES = ("keep", "merge")
_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?$"


def read_labels(
    cells: Cells, role: str, codes: Sequence[str], case: str | None, notes: list[str]
) -> pd.Categorical:
    """The cells as text in `label_order`, missing where they are empty or hold a code."""
    positions, texts = cells.distinct
    counts = np.bincount(positions, minlength=len(texts))
    lower = pc.utf8_lower(texts)
    if codes:
        counts = np.bincount(positions[~cells.is_among(codes)], minlength=len(texts))
    present = (counts > 0) & np.asarray(pc.not_equal(texts, ""))

    # Among numbers, NA is R's missing value. Among words, it may be initials or North America.
    doubtful = present & np.asarray(pc.is_in(lower, pa.array(NO_VALUE)))
    if doubtful.any():
        if np.asarray(pc.match_substring_regex(texts, _NUMBER))[present & ~doubtful].all():
            present &= ~doubtful
        elif comparable(word := texts[int(doubtful.argmax())].as_py()) not in ("none", "-"):
            notes.append(
                f"The {role} {word!r} is kept as a label. If it marks a missing value, give "
                f"--missing {role}={word}."
            )
    if role == "answer":  # A column with gaps is often saved with 0.0 for the answer 0.
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0$", r"\1")
    elif case != "keep":
        texts = _settle_case(cells, role, np.where(present, counts, 0), case, notes)

    merged = pc.dictionary_encode(pc.if_else(present, texts, pa.scalar(None, pa.string())))
    labels = pd.Index(merged.dictionary.to_pandas(), dtype=str)
    order = label_order(labels)
    recode = np.append(np.argsort(order), -1)[merged.indices.fill_null(-1).to_numpy()]
    smallest = recode.astype(np.min_scalar_type(-len(labels) - 2))
    return pd.Categorical.from_codes(smallest[positions], labels[order], validate=False)


def _settle_case(cells: Cells, role: str, counts: Any, case: str | None, notes: list[str]) -> Any:
    """Where texts differ only in case: 'Speed' is a slip, but 'a' and 'A' may be two items."""
    texts = cells.distinct[1]
    folded = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    folded = pc.replace_substring_regex(folded, r"\.0?$", "")  # Also 7.0 beside 7.
    if folded.equals(texts) or len(folded.filter(counts > 0).unique()) == len(
        texts.filter(counts > 0).unique()
    ):
        return texts
    found = pd.DataFrame({"text": texts.to_pylist(), "folded": folded.to_pylist(), "count": counts})
    found["count"] = found.groupby("text")["count"].transform("sum")
    commonest = found.groupby("folded")["count"].transform("idxmax").to_numpy()
    usual = found.iloc[commonest].reset_index(drop=True)
    if case == "merge":
        return texts.take(commonest)
    differs = (found["text"] != usual["text"]) & (counts > 0)
    rare = role in ("condition", "group") or found["count"] < usual["count"] / 2
    cells.reject(
        cells.spread(differs & rare),
        f"the {role} '{{value}}' differs from another only in case or by '.' or '.0'. Give "
        "case= (--case merge) if they are the same, or --case keep if they are not.",
    )
    notes.append(f"Some {role}s differ only in letter case, and are kept apart (see --case).")
    return texts
