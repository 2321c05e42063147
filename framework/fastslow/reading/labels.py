"""Cells as the labels of persons, items, conditions, groups and answers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.arrays import Ints
from fastslow.data.labels import label_order
from fastslow.reading.cells import NO_VALUE, Cells, comparable, is_number

#: The texts that stand for another label, or with "" for none.
type Fixes = Mapping[str, str]
_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?$"


def read_labels(cells: Cells, role: str, codes: Sequence[str], fixes: Fixes) -> pd.Categorical:
    """The cells as text in `label_order`, missing where they are empty or hold a code."""
    positions, texts = cells.distinct
    if fixes:
        texts = pa.array([fixes.get(text, text) for text in texts.to_pylist()])
    if role == "answer":  # A column with gaps is often saved with 0.0 for the answer 0.
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0$", r"\1")
    present = (cells.counts > 0) & np.asarray(pc.not_equal(texts, ""))
    present &= ~cells.texts_among(codes) if codes else True
    if not is_number(cells.values):
        broken = present & np.asarray(pc.match_substring_regex(texts, r"^#([A-Z/0]+!|NAME\?)$"))
        if broken.any():
            cells.reject(cells.spread(broken), "{value} is a spreadsheet's error. Mend that cell.")
    merged = pc.dictionary_encode(pc.if_else(present, texts, pa.scalar(None, pa.string())))
    order = label_order(merged.dictionary)
    labels = pd.Index(pd.array(merged.dictionary.take(order), dtype="str"))
    recode = np.append(np.argsort(order), -1)[merged.indices.fill_null(-1).to_numpy()]
    smallest = recode.astype(np.min_scalar_type(-len(labels) - 2))
    return pd.Categorical.from_codes(smallest[positions], labels, validate=False)


def label_fixes(cells: Cells, counts: Ints, role: str, case: str | None, notes: list[str]) -> Fixes:
    """What only the whole column can tell: whether NA is a label, and which spellings are one."""
    if is_number(cells.values):
        return {}
    texts, fixes = cells.distinct[1], {}
    counts = counts * np.asarray(pc.not_equal(texts, ""))
    # Among numbers, NA is R's missing value. Among words, it may be initials or North America.
    doubtful = (counts > 0) & cells.texts_among(NO_VALUE)
    if words := texts.filter(doubtful).to_pylist():
        if np.asarray(pc.match_substring_regex(texts, _NUMBER))[(counts > 0) & ~doubtful].all():
            fixes, counts = dict.fromkeys(words, ""), counts * ~doubtful
        elif comparable(word := min(words)) not in ("none", "-"):
            notes.append(f"The {role} {word!r} is kept as a label (see --missing {role}={word}).")
    # 'Speed' beside 'speed' is a slip, as is 7.0 beside 7, but 'a' and 'A' may be two items.
    folded = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    folded = pc.replace_substring_regex(folded, r"\.0?$", "")
    if case == "keep" or role == "answer" or folded.equals(texts):
        return fixes
    if len(folded.filter(counts > 0).unique()) == len(texts.filter(counts > 0).unique()):
        return fixes
    found = pd.DataFrame({"text": texts.to_pylist(), "folded": folded.to_pylist(), "count": counts})
    found["count"] = found.groupby("text")["count"].transform("sum")
    commonest = found.sort_values("text").groupby("folded")["count"].transform("idxmax")
    usual = found.iloc[commonest.sort_index()].reset_index(drop=True)
    differs = (found["text"] != usual["text"]) & (counts > 0)
    if case == "merge":
        return fixes | dict(zip(found["text"][differs], usual["text"][differs], strict=True))
    rare = role not in ("person", "item") or found["count"] < usual["count"] / 2
    cells.reject(
        cells.spread(differs & rare),
        f"the {role} '{{value}}' differs from another only in case or by '.' or '.0'. Give "
        "case= (--case merge) if they are the same, or --case keep if they are not.",
    )
    notes.append(f"Some {role}s differ only in letter case, and are kept apart (see --case).")
    return fixes
