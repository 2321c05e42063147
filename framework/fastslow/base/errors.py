"""Errors that users can act on, and the checks that many options share."""

import difflib
import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real


class FastSlowError(Exception):
    """Bad input. The message names the cause and the fix.

    Attributes:
        about: The option or the value at fault, by which a study file finds the line.
    """

    def __init__(self, message: str, *, about: str | None = None) -> None:
        super().__init__(message)
        self.about = about


class DataError(FastSlowError):
    """A data file, frame or table cannot be used as it is."""


class SpecError(FastSlowError):
    """A spec or study file is not valid."""


class PluginError(FastSlowError):
    """A model, estimator or test is unknown, ambiguous or broken."""


def suggest(word: object, known: Iterable[object], most: int = 20) -> str:
    """The end of a message about an unknown name: the nearest match, then the choices."""
    names = [str(name) for name in known]
    if not names:
        return "There are none to choose from."
    by_folded = {name.casefold(): name for name in names}
    close = difflib.get_close_matches(str(word)[:100].casefold(), by_folded, n=1)
    choices = ", ".join(names[:most]) + (", ..." if len(names) > most else "")
    return (f"Did you mean {by_folded[close[0]]!r}? " if close else "") + f"Choose from: {choices}."


def check_choice(option: str, value: object, choices: Collection[str]) -> str:
    """The value of an option, if it is one of the choices. Else an error suggests the nearest."""
    if not isinstance(value, str) or value not in choices:
        raise FastSlowError(
            f"{option} cannot be {value!r}. {suggest(value, choices)}", about=option
        )
    return value


def check_options(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            hint = suggest(name, known)
            raise FastSlowError(f"The option {name!r} does not apply here. {hint}", about=name)


def check_count(option: str, value: object, least: int = 1, most: float = math.inf) -> int:
    """The value of an option, if it is a whole number from `least` to `most`. Else an error."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise FastSlowError(
            f"{option} must be a whole number of at least {least}, not {value!r}.", about=option
        )
    if int(value) > most:
        raise FastSlowError(f"{option} is {value}, past the limit of {most:,}.", about=option)
    return int(value)


def check_between(option: str, value: object, low: float = 0, high: float = math.inf) -> float:
    """The value of an option, if it lies strictly between `low` and `high`. Else an error."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        bounds = f"above {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise FastSlowError(f"{option} must be a number {bounds}, not {value!r}.", about=option)
    return float(value)


def listing(names: Iterable[object], most: int = 10) -> str:
    """'a, b and c'."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
