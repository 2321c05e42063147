"""Numbers that are not what their column says, which only all trials together can show."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import attrs
import numpy as np

from fastslow.base.errors import DataError
from fastslow.data.admission import ENOUGH_TO_VARY
from fastslow.data.partitions import Partitions
from fastslow.data.time_codes import find_codes
from fastslow.data.time_tally import TimeTally
from fastslow.data.timeouts import FEWEST_TIMES, TimeLimits, find_limits
from fastslow.data.trials import Trials
from fastslow.data.units import FILE, check_units


def screen(parts: Partitions, source: str, options: Mapping[str, Any]) -> Partitions:
    """Refuse or leave out what is no response time, and trim, by the options of `read_trials`."""
    columns, origins = parts.peek(_columns)
    on_items = "item" in columns and "correct" in columns
    by = "item" if on_items else "condition" if "condition" in columns else None
    trim, is_checked = options.get("trim"), not options.get("as_is")
    as_read, tally = parts, parts.reduce(TimeTally.of, TimeTally.merge)
    if is_checked and len(tally):
        codes, timeouts = find_codes(parts, tally, by, trim or (0, np.inf), source)
        if codes:
            parts = parts.map(partial(_without_codes, codes))
        # Units go before the trim, which would hide the persons that they concern.
        if len(tally) >= FEWEST_TIMES:
            check_units(parts, tally, columns, timeouts, source)
    if trim:
        parts = parts.map(partial(_trimmed, *trim))
    # Analyses of items find their own time-outs, since a deadline or repeats may come first.
    is_experiment = by == "condition" and is_checked and len(tally)
    unchanged = tally if parts is as_read else None
    if is_experiment and (limits := find_limits(parts, "condition", unchanged)):
        parts = parts.map(partial(_in_time, limits))
    right, total = tally.right.sum(), tally.responses.sum()
    if parts is not as_read:
        right, total = np.sum(parts.gather(_right_and_all), axis=0)
    if not total:
        ledger = parts.ledger()
        raise DataError(" ".join([f"No rows of {source} are left. {ledger}", *ledger.notes]))
    doubts = {}
    if is_checked and "correct" in columns and total >= ENOUGH_TO_VARY and right in (0, total):
        doubts["correct"] = (
            f"{source}: the column {origins.get('correct', 'correct')!r} is {int(right > 0)} in "
            f"all {total:,} responses, so it holds no accuracy to compare. Score the answers, name "
            "another column with correct= (--correct), or do without it with --correct none."
        )
        if not right:  # Experiments often keep the right answers alone.
            raise DataError(doubts["correct"])
    return parts.map(partial(_finished, doubts)) if doubts or FILE in columns else parts


def _columns(trials: Trials) -> tuple[list[str], Mapping[str, str]]:
    return list(trials.frame.columns), trials.origins


def _without_codes(codes: list[float], trials: Trials) -> Trials:
    for code in codes:
        trials = trials.noting(
            f"A response time of {code:g} is taken to mean that there was no response."
        )
    return trials.without(np.isin(trials.rt, codes), "missing")


def _trimmed(low: float, high: float, trials: Trials) -> Trials:
    return trials.without((trials.rt < low) | (trials.rt > high), "trimmed")


def _in_time(limits: TimeLimits, trials: Trials) -> Trials:
    return trials.noting(limits.describe()).without(limits.timed_out(trials), "timed out")


def _right_and_all(trials: Trials) -> tuple[int, int]:
    return int(np.count_nonzero(trials.frame.get("correct", 0))), len(trials)


def _finished(doubts: Mapping[str, str], trials: Trials) -> Trials:
    frame = trials.frame.drop(columns=FILE, errors="ignore")
    return attrs.evolve(trials, frame=frame, doubts={**trials.doubts, **doubts})
