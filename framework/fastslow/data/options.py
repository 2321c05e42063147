"""The options that say how trials are read, and which of them count."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from fastslow.base.options import Label, Positive, Several

#: A column's name or pattern. False or "none" means that no column has the role.
type Column = Label | Literal[False] | None
type SplitRule = Literal[
    "half-deadline", "item-median", "person-median", "grand-median", "residual"
]
type Codes = Mapping[str, Label | Sequence[Label]]


class ReadOptions(TypedDict, total=False):
    """How a file, folder or frame is read. Columns with usual names need not be named.

    Attributes:
        person: The column of persons.
        item: The column of items.
        correct: The column of accuracy, or a pattern such as Y{item}.
        rt: The column of response times, or a pattern such as RT{item}.
        condition: The column of conditions, or several whose crossing is the condition.
        group: The column of between-participant groups.
        time: The column of dates and times.
        answer: The column of the answers given.
        keep: Further columns to keep, as numbers or labels.
        missing: Missing-value codes by role, such as correct=9.
        where: The rows to keep, such as practice=no or trial>10.
        trim: The shortest and the longest response time to keep.
        sheet: The sheet of a workbook or the data frame of an R file, by name or by number from 1.
        decimal: The decimal mark.
        dates: How to read 01/02/2024.
        timezone: The zone whose calendar days count, such as Europe/Amsterdam.
        encoding: The encoding of a text file, such as cp1251.
        case: Whether labels that differ only in letter case stay apart.
        sign: What the sign of a response time holds: negative is wrong, or one of two answers.
        as_is: Take the times and accuracy as they are, without the checks for codes and units.
    """

    person: Column
    item: Column
    correct: Column
    rt: Column
    condition: Column | Several[Label]
    group: Column
    time: Column
    answer: Column
    keep: Several[Label]
    missing: Codes
    where: str | Sequence[str] | Codes
    trim: tuple[float | None, float | None]
    sheet: Label
    decimal: Literal["point", "comma", ".", ","]
    dates: Literal["day-first", "month-first"]
    timezone: str
    encoding: str
    case: Literal["keep", "merge"]
    sign: Literal["correct", "answer"]
    as_is: bool


class AdmissionOptions(TypedDict, total=False):
    """Which responses count.

    Attributes:
        deadline: The time limit, in the data's unit: one time, one for each item, or the column
            that holds them. Limits at which time-outs pile up are found without it.
        repeats: What becomes of repeats of an item, without a time column. Default: error.
        exclude_answers: Answers to leave out.
    """

    deadline: Positive | str | Mapping[str, Positive]
    repeats: Literal["error", "first"]
    exclude_answers: Sequence[Label]


class ScoringOptions(AdmissionOptions, total=False):
    """Which responses count, and which of them are fast.

    Attributes:
        split: Below which time a response is fast: a rule, one time, one for each item, or the
            column that holds them. Default: half the deadline if there is one, and else the
            item's median.
        timeouts: What becomes of responses at or past the deadline. Default: drop.
    """

    split: SplitRule | Positive | str | Mapping[str, Positive]
    timeouts: Literal["drop", "wrong"]


class ItemOptions(ScoringOptions, total=False):
    """The options of scoring, and a choice of items.

    Attributes:
        items: Only these items. Two make a pair.
    """

    items: Several[Label]
