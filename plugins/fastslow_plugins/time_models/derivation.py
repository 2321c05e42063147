"""Shows the joint density that a spec implies, and its derivatives."""

import attrs
import pandas as pd
lazy import sympy

from fastslow.base.errors import FastSlowError
from fastslow.marginal.density import log_density, symbols
from fastslow.results.result import Result
from fastslow.results.text import listing
from fastslow.specs.formula import Expr
from fastslow_plugins.time_models import methods
from fastslow_plugins.time_models.model import TimeModel

MEANINGS = {
    "softplus": "softplus(x) is log(1 + exp(x)), and softplus_slope is the logistic function.",
    "log_sinhc": "log_sinhc(x) is log(sinh(x)/x).",
    "log_wiener": "log_wiener(u) is the log density of first passage at drift 0 and boundary 1.",
    "or_impossible": "or_impossible(x) is x where the density is defined.",
}


@attrs.frozen(kw_only=True, eq=False, repr=False)
class DensityDerivation(Result):
    """`table` has the log density and each derivative. `definitions` has their common parts."""

    identifier = "fastslow:DensityDerivation"
    rows_shown = None

    definitions: pd.DataFrame
    latex_lines: tuple[str, ...]
    #: The model is not saved: a loaded derivation has its formulas as text only.
    _model: TimeModel | None = attrs.field(default=None, init=False)

    @property
    def log_density(self) -> Expr:
        """The log density of `correct` and `time` given the person, in SymPy."""
        if self._model is None:
            raise FastSlowError("A saved derivation holds text only. Derive the model again.")
        return log_density(self._model.spec)

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Given the person parameters": self.table, "Where": self.definitions}

    def export(self, format: str) -> str:
        """In LaTeX, the formulas are an `align*` environment, which needs amsmath."""
        if format != "latex":
            return super().export(format)
        return "\\begin{align*}\n" + " \\\\\n".join(self.latex_lines) + "\n\\end{align*}\n"


def derive_density(model: TimeModel) -> DensityDerivation:
    spec, names = model.spec, model.parameter_names()
    density = log_density(spec)
    slopes = [density.diff(symbols(spec)[name]) for name in names]
    parts, formulas = sympy.cse([density, *slopes], sympy.numbered_symbols("x", real=True, start=1))
    upright = {symbol: _upright(symbol.name) for symbol in density.free_symbols}
    left = [r"\log f", *(rf"\partial \log f / \partial\,{_upright(name)}" for name in names)]
    left += [sympy.latex(symbol) for symbol, _ in parts]
    right = [sympy.latex(one, symbol_names=upright) for one in (*formulas, *dict(parts).values())]
    counts = [(spec.person, "a person"), (spec.item, "an item"), (spec.shared, "shared")]
    summed = f", summed over the hidden {listing(spec.hidden)}" if spec.hidden else ""
    result = DensityDerivation(
        title=f"{model.name}: {model.title}".rstrip(": "),
        conclusion=(
            f"f is the joint density of one response's accuracy and time{summed}. Its parameters "
            f"are {listing(f'{len(own)} {whose}' for own, whose in counts if own) or 'none'}."
        ),
        table=pd.DataFrame(
            {
                "quantity": ["log f", *(f"d log f / d {name}" for name in names)],
                "formula": [str(formula) for formula in formulas],
            }
        ),
        definitions=pd.DataFrame(
            [(str(symbol), str(part)) for symbol, part in parts], columns=["symbol", "definition"]
        ),
        latex_lines=tuple(
            f"{name} &= {formula}" for name, formula in zip(left, right, strict=True)
        ),
        notes=tuple(meaning for name, meaning in MEANINGS.items() if f"{name}(" in str(density)),
        methods=methods.definitions([model]),
        references=methods.references([model]),
        options={"model": model.name},
    )
    object.__setattr__(result, "_model", model)
    return result


def _upright(name: str) -> str:
    return rf"\mathrm{{{name.replace('_', r'\_')}}}"
