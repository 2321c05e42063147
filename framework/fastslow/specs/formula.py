"""Formulas in specs: checked as syntax trees, and never run."""

import ast
import functools
import math
import operator
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import attrs
lazy import sympy

from fastslow.base.errors import suggest
from fastslow.specs.functions import SPECIAL, symbolic
from fastslow.specs.source import Source

#: A SymPy expression. SymPy is imported on first use, and has no usable types.
type Expr = Any

#: The functions that a formula may call, and their names in SymPy.
FUNCTIONS = {"exp": "exp", "log": "log", "sqrt": "sqrt", "abs": "Abs"}
#: Models and families of the times have more. These names are not reserved.
ALL_FUNCTIONS = FUNCTIONS | {
    name: name for name in ("tanh", "sinh", "asinh", "erfc", "loggamma", "logistic", *SPECIAL)
}
OPERATORS: dict[type[ast.AST], Callable[..., Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
MAX_LENGTH = 1000
MAX_DEPTH = 50
MAX_CALL_DEPTH = 3
MAX_POWER = 8
MAX_TERMS = 500
MAX_NUMBER = 1e6


@attrs.frozen
class Formula:
    """Arithmetic on declared names."""

    text: str
    source: Source = attrs.field(eq=False, repr=False)
    functions: Mapping[str, str] = attrs.field(default=FUNCTIONS, eq=False, repr=False)

    @classmethod
    def parse(
        cls, source: Source, names: Collection[str], functions: Mapping[str, str] = FUNCTIONS
    ) -> Formula:
        formula = cls(" ".join(source.text("A formula").split()), source, functions)
        if len(formula.text) > MAX_LENGTH:
            raise source.error(f"the formula is longer than the limit of {MAX_LENGTH} characters.")
        formula._check(formula._tree(), names, depth=0, calls=0, power=1)
        return formula

    @property
    def names(self) -> frozenset[str]:
        return _names(self)

    def to_sympy(self, values: Mapping[str, Expr]) -> Expr:
        """The formula with each name replaced by its value."""

        def build(node: Any) -> Expr:
            if isinstance(node, ast.Constant):
                return sympy.Rational(repr(node.value))
            if isinstance(node, ast.Name):
                return values[node.id]
            if isinstance(node, ast.BinOp):
                value = OPERATORS[type(node.op)](build(node.left), build(node.right))
            elif isinstance(node, ast.UnaryOp):
                value = OPERATORS[type(node.op)](build(node.operand))
            else:
                value = symbolic(self.functions[node.func.id])(build(node.args[0]))
            # Checked at each step, so that exp(exp(exp(99))) is never worked out.
            if value.has(sympy.zoo, sympy.nan, sympy.I) or (
                value.is_number and not (value.is_real and abs(float(value)) <= MAX_NUMBER)
            ):
                raise self.source.error(
                    f"`{ast.unparse(node)}` is not always a real number within the limit of 1e6."
                )
            return value

        return build(self._tree())

    def _tree(self) -> ast.expr:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise self.source.error(
                f"cannot read the formula `{self.text}`. Check its brackets, and write products "
                "with *, as in 2*(ability - difficulty)."
            ) from error

    def _check(
        self, node: ast.expr, names: Collection[str], depth: int, calls: int, power: float
    ) -> int:
        """Refuse all but arithmetic. Returns a bound on the terms that the node expands to."""
        fail = self.source.error
        if depth > MAX_DEPTH or calls > MAX_CALL_DEPTH:
            raise fail(
                f"the formula nests past the limit of {MAX_DEPTH} operations or "
                f"{MAX_CALL_DEPTH} functions."
            )
        check = functools.partial(
            self._check, names=names, depth=depth + 1, calls=calls, power=power
        )
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                if value and not 1 / MAX_NUMBER <= value <= MAX_NUMBER:
                    raise fail("a number is outside the limits of 1e-6 and 1e6.")
                terms = 1
            case ast.Name(id=name):
                if name not in names:
                    raise fail(f"the symbol {name!r} is not declared. {suggest(name, names)}")
                terms = 1
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                terms = check(node.operand)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                terms = check(node.left) + check(node.right)
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                terms = check(node.left) * check(node.right)
            case ast.BinOp(op=ast.Pow()):
                exponent = self._exponent(node.right)
                if power * exponent > MAX_POWER:
                    raise fail(f"a power is past the limit of {MAX_POWER}.")
                check(node.right)
                base = check(node.left, power=power * exponent)
                terms = math.comb(base + math.ceil(exponent) - 1, base - 1)
            case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if (
                name in self.functions
            ):
                terms = check(inner, calls=calls + 1)
            case _:
                raise fail(
                    f"the formula `{self.text}` is not allowed. It may hold numbers, declared "
                    f"names, + - * /, ** for powers, and {', '.join(self.functions)}."
                )
        if terms > MAX_TERMS:
            raise fail(f"the formula expands past the limit of {MAX_TERMS} terms.")
        return terms

    def _exponent(self, node: ast.expr) -> float:
        """The size of an exponent, at least 1."""
        match node.operand if isinstance(node, ast.UnaryOp) else node:
            case ast.Constant(value=int() | float() as value):
                return max(1, min(value, MAX_POWER + 1))
        raise self.source.error("a power must be a plain number, such as 2 or 0.5.")


@functools.lru_cache(maxsize=1024)
def _names(formula: Formula) -> frozenset[str]:
    nodes = list(ast.walk(formula._tree()))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name) and node not in called)


def numeric(symbols: Sequence[Expr], expressions: Sequence[Expr]) -> Callable[..., list[Any]]:
    """A NumPy function of the symbols, in order, that returns the expressions' values."""

    # With dummy symbols, no text from a spec reaches the code that SymPy prints.
    function: Callable[..., list[Any]] = sympy.lambdify(
        list(symbols), list(expressions), ["scipy", "numpy"], dummify=True, cse=True
    )
    return function
