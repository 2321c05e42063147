"""Right and wrong, as people and programs write them."""

from collections.abc import Sequence

import numpy as np

from fastslow.base.arrays import Ints
from fastslow.reading.cells import NO_VALUE, Cells, comparable
from fastslow.reading.numbers import as_numbers

# Spreadsheets save TRUE and FALSE in their own language.
TRUE = ("1", "true", "t", "yes", "y", "wahr", "waar", "vrai", "verdadero", "vero", "ja")
FALSE = ("0", "false", "f", "no", "n", "falsch", "onwaar", "faux", "falso", "nee", "nein")
_SCORES = dict.fromkeys((*TRUE, "correct", "right"), 1)
_SCORES |= dict.fromkeys((*FALSE, "incorrect", "wrong", "error"), 0)
MISSING, _INVALID = -1, -2


def read_accuracy(cells: Cells, codes: Sequence[str] = ()) -> Ints:
    """1, 0 or `MISSING` for each cell."""
    known = {**_SCORES, **dict.fromkeys((*NO_VALUE, *map(comparable, codes)), MISSING)}

    def score(text: str) -> int:
        numbers = [f"{number + 0:g}" for number in as_numbers([text]) if number in (0, 1)]
        words = [comparable(text), text.lower().rstrip("."), *numbers]
        return next((known[word] for word in words if word in known), _INVALID)

    scores: Ints = cells.spread(np.array([*map(score, cells.distinct[1].to_pylist())], np.int8))
    cells.reject(
        scores == _INVALID,
        "'{value}' is not an accuracy, which is 1 or 0, true or false, or correct or wrong. If it "
        "marks a missing response, give missing={'correct': ['{value}']} (--missing "
        "correct={value}). If the accuracy is in another column, name it with --correct.",
    )
    return scores
