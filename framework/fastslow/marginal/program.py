"""A SymPy expression as steps on arrays, with its gradient by the chain rule in reverse.

On a triangular grid the k-th person parameter varies along k axes. A value's *level* is the number
of such axes that it has, in front of the axis of responses. Each step runs at the lowest level
that it can, so most of the work never sees the whole grid.
"""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
lazy import sympy
lazy from scipy import special

from fastslow.base.arrays import Floats
from fastslow.specs.formula import Expr
from fastslow.specs.functions import SPECIAL, asinh, sinh, symbolic

type Unary = tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]

#: Each function of x, and its slope given x and the function's value.
UNARY: dict[str, Unary] = {
    "exp": (np.exp, lambda x, value: value),
    "log": (np.log, lambda x, value: 1 / x),
    "Abs": (np.abs, lambda x, value: np.sign(x)),
    "tanh": (np.tanh, lambda x, value: 1 - value * value),
    "sinh": (sinh, lambda x, value: np.sqrt(1 + value * value)),
    "asinh": (asinh, lambda x, value: 1 / np.sqrt(1 + x * x)),
    "erfc": (lambda x: special.erfc(x), lambda x, value: -1.1283791670955126 * np.exp(-x * x)),
    "loggamma": (lambda x: special.gammaln(x), lambda x, value: special.digamma(x)),
    **SPECIAL,
}
SOFTPLUS = UNARY["softplus"]
BINARY = {"+": np.add, "-": np.subtract, "*": np.multiply}


@attrs.frozen(eq=False)
class Run:
    """The value of every step, and for a step of softplus what is known of its derivatives."""

    values: list[Any]
    slopes: dict[int, Floats] = attrs.Factory(dict)
    curvatures: dict[int, Floats] = attrs.Factory(dict)

    def expands(self, slot: int, source: int) -> bool:
        """Whether the softplus in `slot` has derivatives everywhere. They are then kept."""
        if slot not in self.curvatures and np.isfinite(np.sum(self.values[source])):
            slope = self.slopes[slot] = SOFTPLUS[1](self.values[source], self.values[slot])
            self.curvatures[slot] = slope * (1 - slope)
        return slot in self.curvatures


class Program:
    """Computes an expression as a sum of one part for each level."""

    def __init__(self, expression: Expr, person: Sequence[str], varied: Collection[str]) -> None:
        self._person, self._varied = list(person), {*person, *varied}
        self._slots: dict[Any, int] = {}
        self._constants: list[Any] = []
        self._levels: list[int] = []
        self._needs_slope: list[bool] = []
        self._steps: list[tuple[int, Any, int, int]] = []
        #: Where the value of each name goes.
        self.inputs: dict[str, int] = {}
        terms = [self._signed(term) for term in sympy.Add.make_args(expression)]
        levels = sorted({self._levels[slot] for _, slot in terms})
        #: The sign and the slot of each level's part.
        self._parts = {
            level: self._sum([term for term in terms if self._levels[term[1]] == level])
            for level in levels
        }

    def run(self, inputs: Mapping[str, Any], near: Run | None = None) -> Run:
        """Beside a run that is `near`, for a finite difference, softplus follows its tangent."""
        run = Run(values := self._constants.copy())
        for name, slot in self.inputs.items():
            values[slot] = inputs[name]
        for slot, step, a, b in self._steps:
            if near and step is SOFTPLUS and near.expands(slot, a):
                change = values[a] - near.values[a]
                values[slot] = near.slopes[slot] * change + near.values[slot]
                run.slopes[slot] = near.curvatures[slot] * change + near.slopes[slot]
            else:
                values[slot] = step[0](values[a]) if b < 0 else BINARY[step](values[a], values[b])
        return run

    def parts(self, run: Run) -> list[tuple[int, Any]]:
        """The signs and the arrays whose sum is the expression."""
        return [(sign, run.values[slot]) for sign, slot in self._parts.values()]

    def __call__(self, inputs: Mapping[str, Any]) -> Any:
        return sum(sign * part for sign, part in self.parts(self.run(inputs)))

    def gradient(
        self, run: Run, weights: Callable[[int], Floats], summed: bool = True
    ) -> dict[str, Floats]:
        """Each name's derivative by response, times the weights of the grid at a level.

        If `summed`, it is summed over the axes that the name's own value lacks.
        """
        slopes = self._backwards(run, weights, summed, _product)
        if all(np.isfinite(slope.sum()) for slope in slopes.values()):
            return slopes
        # Outside a density's support, a weight of 0 meets a slope that is not a number.
        return self._backwards(run, weights, summed, _finite_product)

    def _backwards(
        self,
        run: Run,
        weights: Callable[[int], Floats],
        summed: bool,
        product: Callable[[Floats, Any, int], Floats],
    ) -> dict[str, Floats]:
        # Signs travel beside the arrays, which saves negating them.
        pending: dict[int, tuple[int, Floats]] = {}
        values = run.values

        def send(slot: int, sign: int, slope: Floats, factor: Any = None) -> None:
            if not self._needs_slope[slot]:
                return
            extra = slope.ndim - 1 - self._levels[slot] if summed else 0
            if factor is not None:
                slope = product(slope, factor, extra)
            elif extra:
                slope = _sum_leading(slope, extra)
            if slot in pending:
                kept, before = pending[slot]
                sign, slope = kept, before + slope if kept == sign else before - slope
            pending[slot] = sign, slope

        for level, (sign, slot) in self._parts.items():
            if self._needs_slope[slot]:
                send(slot, sign, weights(level))
        for slot, step, a, b in reversed(self._steps):
            if slot not in pending:
                continue
            sign, slope = pending.pop(slot)
            if slot in run.slopes:
                send(a, sign, slope, run.slopes[slot])
            elif b < 0:
                send(a, sign, slope, step[1](values[a], values[slot]))
            elif step == "*":
                send(a, sign, slope, values[b])
                send(b, sign, slope, values[a])
            else:
                send(a, sign, slope)
                send(b, sign if step == "+" else -sign, slope)
        found = {name: pending[slot] for name, slot in self.inputs.items() if slot in pending}
        return {name: slope if sign > 0 else -slope for name, (sign, slope) in found.items()}

    def _new(self, key: Any, level: int, needs_slope: bool, constant: float | None = None) -> int:
        self._slots[key] = len(self._levels)
        self._levels.append(level)
        self._needs_slope.append(needs_slope)
        self._constants.append(constant)
        return self._slots[key]

    def _step(self, step: Any, a: int, b: int = -1) -> int:
        if (step, a, b) not in self._slots:
            used = [slot for slot in (a, b) if slot >= 0]
            level = max(self._levels[slot] for slot in used)
            slot = self._new((step, a, b), level, any(self._needs_slope[slot] for slot in used))
            self._steps.append((slot, step, a, b))
        return self._slots[step, a, b]

    def _constant(self, value: float) -> int:
        key = ("constant", value)
        return self._slots[key] if key in self._slots else self._new(key, 0, False, value)

    def _signed(self, expression: Expr) -> tuple[int, int]:
        if expression.is_Mul and expression.args[0].is_Number and expression.args[0] < 0:
            return -1, self._compile(-expression)
        return 1, self._compile(expression)

    def _sum(self, terms: Sequence[tuple[int, int]]) -> tuple[int, int]:
        (sign, total), *rest = sorted(terms, key=lambda term: self._levels[term[1]])
        for own, slot in rest:
            if sign < own:
                sign, total = 1, self._step("-", slot, total)
            else:
                total = self._step("+" if own == sign else "-", total, slot)
        return sign, total

    def _compile(self, expression: Expr) -> int:
        if expression not in self._slots:
            self._slots[expression] = self._translate(expression)
        return self._slots[expression]

    def _translate(self, expression: Expr) -> int:
        if expression.is_Symbol:
            name = expression.name
            level = self._person.index(name) + 1 if name in self._person else 0
            self.inputs[name] = self._new(expression, level, name in self._varied)
            return self.inputs[name]
        if expression.is_number and not expression.has(*map(symbolic, SPECIAL)):
            return self._constant(float(expression))
        if expression.is_Add:
            sign, slot = self._sum([self._signed(term) for term in expression.args])
            return slot if sign > 0 else self._step("-", self._constant(0.0), slot)
        if expression.is_Mul:
            factors = sorted(map(self._compile, expression.args), key=self._levels.__getitem__)
            return functools.reduce(functools.partial(self._step, "*"), factors)
        if expression.is_Pow:
            return self._step(_power(float(expression.exp)), self._compile(expression.base))
        return self._step(UNARY[type(expression).__name__], self._compile(expression.args[0]))


@functools.cache
def _power(exponent: float) -> Unary:
    if exponent == 2:
        return np.square, lambda x, value: x + x
    if exponent == 0.5:
        return np.sqrt, lambda x, value: 0.5 / value
    if exponent == -0.5:
        return lambda x: 1 / np.sqrt(x), lambda x, value: -0.5 * value / x
    if exponent == -1:
        return np.reciprocal, lambda x, value: -value * value
    return lambda x: np.power(x, exponent), lambda x, value: exponent * np.power(x, exponent - 1)


def _sum_leading(array: Floats, axes: int) -> Floats:
    total: Floats = np.add.reduce(array.reshape(-1, *array.shape[axes:]))
    return total


def _product(slope: Floats, factor: Any, extra: int) -> Floats:
    """slope * factor, summed over the first `extra` axes."""
    if not extra:
        return np.asarray(slope * factor)
    if np.ndim(factor) < slope.ndim:
        return _sum_leading(slope * factor, extra)
    shape = (-1, slope[(0,) * extra].size)
    total: Floats = np.einsum("qr,qr->r", slope.reshape(shape), factor.reshape(shape))
    return total.reshape(slope.shape[extra:])


def _finite_product(slope: Floats, factor: Any, extra: int) -> Floats:
    return _product(slope, np.nan_to_num(factor, posinf=0, neginf=0), extra)
