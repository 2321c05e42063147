"""The option that names conditions in which only one strategy is used."""

from typing import Any

from fastslow.base.errors import FastSlowError
from fastslow.data.labels import find_labels, label_list
from fastslow_plugins.mixtures.times import Times


def pure_option(value: Any) -> Any:
    return None if value is None else label_list(value)


def pure_conditions(times: Times, pure: Any) -> list[int]:
    """Their positions among the conditions."""
    positions = find_labels(times.conditions, pure, "condition") if pure else []
    if len(positions) > min(2, len(times.conditions) - 1):
        raise FastSlowError(
            "pure names at most one condition for each strategy, and must leave one that can mix "
            f"them. It names {len(positions)} of {len(times.conditions)}.",
            about="pure",
        )
    return positions
