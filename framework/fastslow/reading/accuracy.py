"""Right and wrong, as people and programs write them."""

import re
from collections.abc import Sequence

import numpy as np

from fastslow.base.arrays import Bools, Ints
from fastslow.data.time_codes import if_a_code
from fastslow.reading.cells import NO_VALUE, Cells, comparable
from fastslow.reading.numbers import as_numbers

# Spreadsheets save TRUE and FALSE in their own language.
TRUE = ("1", "true", "t", "yes", "y", "wahr", "waar", "vrai", "verdadero", "vero", "ja")
FALSE = ("0", "false", "f", "no", "n", "falsch", "onwaar", "faux", "falso", "nee", "nein")
_SCORES = dict.fromkeys((*TRUE, "correct", "right"), 1)
_SCORES |= dict.fromkeys((*FALSE, "incorrect", "wrong", "error"), 0)
MISSING, _INVALID = -1, -2
_LIKE_A_CODE = r"-\d+|[789]|\d\d+|.*(miss|time|late|slow|skip|omit|resp).*"


def read_accuracy(cells: Cells, codes: Sequence[str], unanswered: Bools) -> Ints:
    """1, 0 or `MISSING` for each cell. Those of `unanswered` rows may hold anything."""
    known = {**_SCORES, **dict.fromkeys((*NO_VALUE, *map(comparable, codes)), MISSING)}

    def score(text: str) -> int:
        numbers = [f"{number + 0:g}" for number in as_numbers([text]) if number in (0, 1)]
        words = [comparable(text), text.lower().rstrip("."), *numbers]
        return next((known[word] for word in words if word in known), _INVALID)

    scores: Ints = cells.spread(np.array([*map(score, cells.distinct[1].to_pylist())], np.int8))
    if (invalid := scores == _INVALID).any():
        texts = cells.distinct[1].take(np.unique(cells.distinct[0][invalid]))
        odd = set(map(comparable, texts.to_pylist()))
        # To leave out the 2 of answers coded 1 and 2, or of partial credit, would bias the rest.
        is_code = len(odd) < 4 and all(re.fullmatch(_LIKE_A_CODE, text) for text in odd)
        is_code &= odd != {"-1"} or bool((scores == 0).any())
        fix = (
            if_a_code("correct")
            if is_code
            else "If these are answers or credits, score them as 1 or 0."
        )
        cells.reject(
            invalid & ~unanswered,
            "'{value}' is not an accuracy, which is 1 or 0, true or false, or correct or wrong. "
            f"{fix} If the accuracy is in another column, name it with --correct.",
        )
    return np.maximum(scores, MISSING)
