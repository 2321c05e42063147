"""From trials as read to the cells of an experiment, with an account of what is left out."""

from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Ints
from fastslow.base.errors import DataError, check_count
from fastslow.data.labels import numbered
from fastslow.data.ledger import Ledger
from fastslow.data.partitions import InMemory
from fastslow.data.timeouts import find_limits
from fastslow.data.trials import Trials
from fastslow.results.text import listing
from fastslow_plugins.mixtures.cells import stable_order
from fastslow_plugins.mixtures.sequence import TrialSequence

#: The fewest trials from which a condition's shape, and its sampling error, can be estimated.
FEWEST_TRIALS = 5
MOST_CONDITIONS = 40
MOST_CELLS = 2_000_000
TWO_NEEDED = "At least two are needed, and three give a verdict with fewer assumptions."


@attrs.frozen
class Prepared:
    sequence: TrialSequence
    persons: pd.Index
    conditions: pd.Index
    groups: pd.Categorical[Any] | None
    ledger: Ledger


def prepare(trials: Trials, keep_errors: bool, least: int) -> Prepared:
    """The cells with enough trials, of participants who have conditions to compare."""
    trials = _in_time(trials)
    person, persons = _in_use(trials.codes("person"), trials.labels("person"))
    condition, conditions = _in_use(trials.codes("condition"), trials.labels("condition"))
    _check_size(persons, conditions)
    wrong = trials.frame["correct"].to_numpy() == 0 if trials.has("correct") else None
    dropped = np.zeros(len(trials), bool) if wrong is None or keep_errors else wrong
    ledger, rt = trials.ledger.without(int(dropped.sum()), "error trials"), trials.rt

    cell = person * len(conditions) + condition
    size = len(persons) * len(conditions)
    counts = np.bincount(cell[~dropped], minlength=size).reshape(len(persons), -1)
    enough = counts >= least
    compared = enough.sum(axis=1) >= 2
    if not compared.any():
        raise DataError(
            f"No participant has {least} or more usable trials in each of two conditions. "
            f"The conditions must vary within participants. {ledger}"
        )
    usable = compared & _varies(rt, person, enough.ravel()[cell] & ~dropped, len(persons))
    if not usable.any():
        raise DataError("The response times do not vary. Name the right column with rt= (--rt).")
    reason = f"in a participant's condition with under {least} trials"
    ledger = ledger.without(int(counts[~enough].sum()), reason)
    reason = "of participants with one condition or with constant times"
    ledger = ledger.without(int(counts[enough & ~usable[:, None]].sum()), reason)
    kept = enough & usable[:, None]
    present = kept.any(axis=0)
    for kind, labels, used in (
        ("Participants", persons, usable),
        ("Conditions", conditions, present),
    ):
        if not used.all():
            lost = listing(labels[~used])
            ledger = ledger.noting(f"{kind} left out for lack of usable trials: {lost}.")

    row = np.flatnonzero(kept.ravel()[cell])
    renumbered = (np.cumsum(usable) - 1)[:, None] * present.sum() + np.cumsum(present) - 1
    person, persons = (np.cumsum(usable) - 1)[person[row]], persons[usable]
    sequence = TrialSequence(
        cell=renumbered.ravel()[cell[row]],
        rt=rt[row],
        turn=_turns(trials, row, person, len(persons)),
        wrong=None if wrong is None else wrong[row],
        errors_kept=keep_errors,
        source=trials,
    )
    groups = _groups(trials, row, person, persons)
    return Prepared(sequence, persons, conditions[present], groups, ledger)


def binned(trials: Trials, bins: int) -> Trials:
    """Cuts a numeric condition into bins, with equal shares of each participant's trials."""
    check_count("bins", bins, 2, MOST_CONDITIONS)
    labels = trials.labels("condition")
    numbers = pd.to_numeric(labels.to_series(), errors="coerce").to_numpy(float)
    values = pd.Series(numbers[trials.codes("condition")])
    if not np.isfinite(values).all():
        label = labels[trials.codes("condition")[np.argmin(np.isfinite(values))]]
        raise DataError(f"bins needs a condition column of numbers, and {label!r} is not one.")
    own = values.groupby(trials.codes("person"))
    codes = ((own.rank() - 0.5) / own.transform("size") * bins).astype(int)
    medians = [f"{v:.4g} in bin {at}" for at, v in values.groupby(codes + 1).median().items()]
    note = (
        f"The predictor was cut into {bins} bins with equal shares of each participant's trials. "
        f"Its median is {listing(medians)}."
    )
    condition = pd.Categorical.from_codes(codes, numbered(bins))
    frame = trials.frame.assign(condition=condition, predictor=values.to_numpy())
    return attrs.evolve(trials, frame=frame).noting(note)


def _in_time(trials: Trials) -> Trials:
    """Reading leaves time-outs in a file that has items and accuracy, for analyses of the items."""
    if "item" not in trials.frame or not trials.has("correct") or not len(trials):
        return trials
    if not (limits := find_limits(InMemory(trials), "condition")):
        return trials
    return trials.noting(limits.describe()).without(limits.timed_out(trials), "timed out")


def _in_use(codes: Ints, labels: pd.Index) -> tuple[Ints, pd.Index]:
    """Each row's position among the labels that still have rows, and those labels."""
    codes = codes.astype(np.intp)
    used = np.bincount(codes, minlength=len(labels)) > 0
    return (codes, labels) if used.all() else ((np.cumsum(used) - 1)[codes], labels[used])


def _check_size(persons: pd.Index, conditions: pd.Index) -> None:
    if len(conditions) < 2:
        raise DataError(f"The data have one condition ({listing(conditions)}). {TWO_NEEDED}")
    if len(conditions) > MOST_CONDITIONS:
        raise DataError(
            f"The condition column has {len(conditions):,} values, past the limit of "
            f"{MOST_CONDITIONS}. Name the right column with condition= (--condition), or cut a "
            "continuous predictor with bins= (--bins)."
        )
    check_count("participants x conditions", len(persons) * len(conditions), most=MOST_CELLS)


def _varies(rt: Any, person: Ints, rows: Bools, persons: int) -> Bools:
    """Whether each participant's times in these rows are not all the same."""
    rt, person, example = rt[rows], person[rows], np.zeros(persons)
    example[person] = rt
    varies = np.zeros(persons, bool)
    varies[person[rt != example[person]]] = True
    return varies


def _turns(trials: Trials, row: Ints, person: Ints, persons: int) -> Ints:
    """Each trial's place among its participant's: by the clock if there is one, or else by row."""
    order: Ints
    if trials.has("time"):
        order = np.lexsort([trials.frame["time"].to_numpy()[row], person])
    else:
        order = stable_order(person, persons)
    counts, turn = np.bincount(person), np.empty(len(row), int)
    turn[order] = np.arange(len(row)) - np.repeat(np.cumsum(counts) - counts, counts)
    return turn


def _groups(
    trials: Trials, row: Ints, person: Ints, persons: pd.Index
) -> pd.Categorical[Any] | None:
    if not trials.has("group"):
        return None
    group, groups = _in_use(trials.codes("group")[row], trials.labels("group"))
    of_person = np.zeros(len(persons), dtype=int)
    of_person[person] = group
    if (moved := of_person[person] != group).any():
        raise DataError(
            f"Participant {persons[person[moved][0]]!r} is in more than one group. A group is a "
            "between-participant factor: give each participant one group and a label of their own."
        )
    return pd.Categorical.from_codes(of_person, groups)
