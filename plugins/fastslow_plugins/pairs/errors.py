"""`fs.errors`: the test of fast against slow wrong answers, as an analysis."""

from typing import Any, Unpack

from fastslow.analyses.inputs import DataLike
from fastslow.analyses.run_test import run_test
from fastslow.base.options import Level, Seed
from fastslow.core.registry import Registry
from fastslow.data.options import ItemOptions, ReadOptions
from fastslow.results.result import Evidence
from fastslow_plugins.pairs.error_types import ErrorTypes


class ErrorOptions(ReadOptions, ItemOptions, total=False):
    """The options of reading and scoring, and the test's own.

    Attributes:
        top: The number of an item's most common answers that are kept apart. Default: 10.
        alpha: The significance level, over all items. Default: 0.05.
        seed: The seed of sampled p-values.
    """

    top: int
    alpha: Level
    seed: Seed


def errors(
    data: DataLike, *, registry: Registry | None = None, **options: Unpack[ErrorOptions]
) -> Evidence:
    """Compare the wrong answers that are given fast with those given slowly.

    Args:
        data: Trials with the answers given, their file or frame, or `WrongAnswers`.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of reading and scoring, and the test's own.

    Returns:
        A row an item, with its `chi2` and `p`.

    Example:
        >>> fs.errors("log.csv", deadline=20, top=5).conclusion  # doctest: +SKIP
    """
    given: Any = options
    return run_test(ErrorTypes(), data, registry=registry, **given)
