"""Functions that SymPy lacks, or would compute unsafely. Formulas call them by name.

Log densities need only absolute precision, so these keep to `exp` and `log` where they can. NumPy's
`log1p`, `sinh` and `arcsinh` are ten times slower on processors without AVX-512.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
lazy import sympy
lazy from scipy import special

from fastslow.base.arrays import Floats

#: The log density of what cannot happen. It is finite so that a mixture can outweigh it.
IMPOSSIBLE = -1e4


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x))."""
    # Past 40 it is x to the last digit, and exp would overflow.
    value = np.asarray(np.clip(x, -60.0, 40.0))
    np.exp(value, out=value)
    value += 1
    np.log(value, out=value)
    np.maximum(value, x, out=value)
    return value


def sinh(x: Floats) -> Floats:
    growth = np.exp(x)
    value: Floats = (growth - 1 / growth) / 2
    return value


def asinh(x: Floats) -> Floats:
    value: Floats = np.sign(x) * np.log(np.abs(x) + np.sqrt(1 + x * x))
    return value


def log_normal_tail(x: Floats) -> Floats:
    """log P(Z > x) for a standard normal Z."""
    value: Floats = np.maximum(np.log(special.ndtr(-x)), np.minimum(-x * x / 2 - 5, -60))
    return value


def log_one_minus_exp(x: Floats) -> Floats:
    """log(1 - exp(x)), kept finite where rounding takes a probability to 1."""
    value: Floats = np.log(-np.expm1(np.minimum(x, -1e-6)))
    return value


def log_sinhc(x: Floats) -> Floats:
    """log(sinh(x)/x), which is 0 at 0."""
    size = np.maximum(np.abs(x), 1e-12)
    value: Floats = size + np.log(-np.expm1(-2 * size) / (2 * size))
    return value


def _log_sinhc_slope(x: Floats, _: Floats) -> Floats:
    return np.where(np.abs(x) < 0.02, x / 3 - x * x * x / 45, 1 / np.tanh(x) - 1 / x)


def log_wiener(u: Floats) -> Floats:
    """The log density of first passage through one bound, at time u, with no drift.

    The bounds are 1 apart, and the start is halfway. The series for small and for large times
    (Navarro and Fuss, 2009) are then alike, and three terms of the better one give 15 digits.
    """
    early, u, q = _wiener_terms(u)
    lead = np.where(
        early,
        -0.125 / u - 1.5 * np.log(u) - 1.612085713764618,  # log(8 pi)/2
        1.1447298858494002 - np.pi**2 / 2 * u,  # log(pi)
    )
    value: Floats = lead + np.log(1 + q * (5 * q * q - 3))
    return value


def _log_wiener_slope(time: Floats, _: Floats) -> Floats:
    early, u, q = _wiener_terms(time)
    rest = q * (15 * q * q - 3) / (1 + q * (5 * q * q - 3))
    slope = np.where(early, ((0.125 + rest) / u - 1.5) / u, -(np.pi**2) * (0.5 + 4 * rest))
    return np.where(time < u, 0, slope)


def _wiener_terms(time: Floats) -> tuple[Any, Floats, Floats]:
    u = np.maximum(time, -0.125 / IMPOSSIBLE)
    return u < 1 / (2 * np.pi), u, np.exp(-np.minimum(np.maximum(1 / u, 4 * np.pi**2 * u), 25))


#: Each function of x, and its slope given x and the function's value.
SPECIAL: dict[str, tuple[Callable[[Floats], Floats], Callable[[Floats, Floats], Floats]]] = {
    "softplus": (softplus, lambda x, value: np.exp(x - value)),
    "log_normal_tail": (
        log_normal_tail,
        lambda x, value: -np.exp(-x * x / 2 - value - 0.9189385332046727),
    ),
    "log_one_minus_exp": (
        log_one_minus_exp,
        lambda x, value: np.where(x < -1e-6, -np.exp(x - value), 0),
    ),
    "or_impossible": (
        lambda x: np.fmax(x, IMPOSSIBLE),
        lambda x, value: np.sign(value - IMPOSSIBLE),
    ),
    "at_most_zero": (lambda x: np.minimum(x, 0), lambda x, value: -np.sign(value)),
    "log_sinhc": (log_sinhc, _log_sinhc_slope),
    "log_wiener": (log_wiener, _log_wiener_slope),
}


@functools.cache
def symbolic(name: str) -> Any:
    """The function in SymPy. `numeric` can compute a special one, and its derivative."""
    if name == "logistic":
        return lambda x: 1 / (1 + sympy.exp(-x))
    if name not in SPECIAL:
        return getattr(sympy, name)
    value, slope = SPECIAL[name]
    derivative = sympy.Function(f"{name}_slope", _imp_=staticmethod(lambda x: slope(x, value(x))))
    methods = {"_imp_": staticmethod(value), "fdiff": lambda self, _=1: derivative(*self.args)}
    return type(name, (sympy.Function,), methods)
