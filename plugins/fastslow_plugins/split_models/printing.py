"""Derived expressions as text and as LaTeX."""

import re

import sympy

from fastslow.specs.formula import Expr


def as_text(expression: Expr) -> str:
    return str(
        sympy.sstr(expression, order="rev-lex" if expression.is_rational_function() else None)
    )


def as_latex(expression: Expr) -> str:
    names = {symbol: _latex_name(symbol) for symbol in expression.free_symbols}
    return str(sympy.latex(expression, symbol_names=names))


def _latex_name(symbol: Expr) -> str:
    # Parameters of a spec are real; the symbols that the derivation adds are not marked so.
    if symbol.is_positive or not symbol.is_real:
        letter, number = re.split(r"(\d+)", symbol.name)[:2]
        return {"a": r"\alpha", "phi": r"\varphi"}.get(letter, letter) + f"_{{{number}}}"
    return latex_contrast(symbol.name)


def latex_contrast(text: str) -> str:
    """Text such as `difficulty_fast[1]/2`, with upright names and the item as a subscript."""
    names = re.sub(r"[A-Za-z]\w*", lambda name: rf"\mathrm{{{name[0]}}}", text).replace("_", r"\_")
    return re.sub(r"\[(\d+)\]", r"_{\1}", names).replace("**", "^").replace("*", r"\,")
