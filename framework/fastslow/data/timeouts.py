"""Finds the time limit, and checks a deadline against the data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fastslow.base.errors import DataError
from fastslow.data.trials import Trials


def slowest_times(trials: Trials) -> pd.DataFrame:
    """The two largest times, with the number of responses and of correct ones at each."""
    rt, correct = trials.rt, trials.frame["correct"].to_numpy()
    largest = rt.max(initial=-np.inf)
    rows = [
        (time, np.count_nonzero(at := rt == time), correct[at].sum())
        for time in (largest, rt.max(where=rt < largest, initial=-np.inf))
    ]
    return pd.DataFrame(rows, columns=["rt", "responses", "correct"])


def pile_of_timeouts(slowest: Sequence[pd.DataFrame]) -> float | None:
    """The largest time, if it is where time-outs were stored as wrong answers."""
    totals = pd.concat(slowest).groupby("rt").sum()
    size, correct = totals.iloc[-1]
    if size < 3 or correct > 0.1 * size:
        return None
    # A coarse clock also gives ties, but then the time just below is about as common.
    below = totals["responses"].iloc[-2]
    return float(totals.index[-1]) if size > 2 * below or size >= 20 else None


def check_deadline(deadline: float, largest: float, share_past: float) -> None:
    if share_past > 0.5:
        raise DataError(
            f"{share_past:.0%} of the responses are past the deadline of {deadline:g}. Is the "
            "deadline in seconds and the data in milliseconds? Give it in the data's unit."
        )
    if largest < deadline / 50:
        raise DataError(
            f"No response is slow: the slowest took {largest:g}, against a deadline of "
            f"{deadline:g}. Is the deadline in milliseconds and the data in seconds? Give it in "
            "the data's unit."
        )
