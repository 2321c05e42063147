"""One check, and how it went."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.core.components import Check


@attrs.frozen
class Outcome:
    """What a `check` was of, whether it `passed`, and if not, the `detail` of why."""

    check: str
    passed: bool
    detail: str = ""


def attempt(check: Check) -> Outcome:
    name, run = check
    try:
        run()
    except AssertionError as failure:
        return Outcome(name, False, str(failure))
    except Exception as error:
        return Outcome(name, False, f"{type(error).__name__}: {error}")
    return Outcome(name, True)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def require_close(found: ArrayLike, wanted: ArrayLike, tolerance: float = 1e-8) -> None:
    left, right = np.broadcast_arrays(np.asarray(found, float), np.asarray(wanted, float))
    apart = ~np.isclose(left, right, rtol=tolerance, atol=tolerance, equal_nan=True)
    if apart.any():
        raise AssertionError(f"found {left[apart][0]:.8g} in place of {right[apart][0]:.8g}")
