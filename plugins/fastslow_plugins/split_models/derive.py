"""Shows what a spec implies for a table of response patterns."""

from functools import partial

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import FastSlowError
from fastslow.data.categories import CATEGORY_NAMES
from fastslow.results.references import COOMANS
from fastslow.results.result import Drawer, Result
from fastslow.specs.formula import Expr
from fastslow_plugins.split_models import tree_figure
from fastslow_plugins.split_models.model import SpecModel
lazy from fastslow_plugins.split_models.derivation import Cells
lazy from fastslow_plugins.split_models.manifest import patterns
lazy from fastslow_plugins.split_models.printing import as_latex, as_text, latex_contrast

#: A class total with more terms than this is written once, under a name.
LONGEST_TOTAL = 4


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Derivation(Result):
    """`table` has a row a cell, with its probability in any population and given the person."""

    identifier = "fastslow:Derivation"
    rows_shown = None

    parameters: int
    df: int
    #: What the alphas and the named totals stand for.
    definitions: pd.DataFrame
    latex_lines: dict[str, tuple[str, ...]]
    tree: tuple[tree_figure.Branch, ...]
    #: The model is not saved: a loaded derivation has its formulas as text only.
    _model: SpecModel | None = attrs.field(default=None, init=False)

    @property
    def saturated(self) -> bool:
        return self.df == 0

    @property
    def cells(self) -> list[Expr]:
        """The manifest probabilities, in SymPy."""
        return self._symbolic().manifest()

    @property
    def conditional_cells(self) -> list[Expr]:
        """The probabilities given the person parameters, in SymPy."""
        return self._symbolic().conditional()

    def _symbolic(self) -> Cells:

        if self._model is None:
            raise FastSlowError("A saved derivation holds text only. Derive the model again.")
        return Cells(self._model, self.options["items"])

    def _forms(self) -> list[str]:
        return (
            ["manifest", "conditional"]
            if self.options["show"] == "both"
            else [self.options["show"]]
        )

    def sections(self) -> dict[str, pd.DataFrame]:
        sections = {}
        if "manifest" in self._forms():
            sections["In any population"] = self.table.drop(columns="conditional")
            sections["Where"] = self.definitions
        if "conditional" in self._forms():
            sections["Given the person parameters"] = self.table[["cell", "conditional"]]
        return sections

    def export(self, format: str) -> str:
        """In LaTeX, the cells are `align*` environments, which need amsmath."""
        if format != "latex":
            return super().export(format)
        blocks = (" \\\\\n".join(self.latex_lines[form]) for form in self._forms())
        return (
            "\n\n".join(f"\\begin{{align*}}\n{block}\n\\end{{align*}}" for block in blocks) + "\n"
        )

    def figures(self) -> dict[str, Drawer]:
        return {"tree": partial(tree_figure.draw_tree, self.tree)}


def derive_cells(model: SpecModel, items: int, show: str) -> Derivation:
    design, cells = model.design(items), Cells(model, items)
    manifest = cells.manifest(LONGEST_TOTAL)
    totals = {
        number: total
        for number, total in enumerate(cells.totals, start=1)
        if total.is_Add and len(total.args) > LONGEST_TOTAL
    }
    contrasts = dict(enumerate(design.contrasts, start=1))

    responses = np.array(CATEGORY_NAMES)[patterns(items)]
    table = pd.DataFrame(responses, columns=[f"item_{item + 1}" for item in range(items)])
    table.insert(0, "cell", range(1, len(table) + 1))
    table["class"] = design.classes + 1
    table["manifest"] = [as_text(cell) for cell in manifest]
    table["conditional"] = cells.products(as_text, " * ".join)
    definitions = [(f"a{k}", f"exp({contrast})") for k, contrast in contrasts.items()]
    definitions += [(f"D{k}", as_text(total)) for k, total in totals.items()]
    latex = {
        "manifest": (
            *(f"P_{{{c}}} &= {as_latex(cell)}" for c, cell in enumerate(manifest, start=1)),
            *(rf"\log\alpha_{{{k}}} &= {latex_contrast(text)}" for k, text in contrasts.items()),
            *(f"D_{{{k}}} &= {as_latex(total)}" for k, total in totals.items()),
        ),
        "conditional": tuple(
            rf"P_{{{c}}}(\theta) &= {cell}"
            for c, cell in enumerate(cells.products(as_latex, r" \\ &\quad \times ".join), start=1)
        ),
    }
    outcome = (
        "is saturated: it leaves nothing to test" if design.df == 0 else f"has {design.df:,} df"
    )
    result = Derivation(
        title=f"{model.name}: {model.title}".rstrip(": "),
        conclusion=(
            f"On {items} items, {len(table):,} cells fall into {design.class_count:,} score "
            f"classes with {len(contrasts)} item contrasts. With its {design.parameters:,} "
            f"parameters, {model.name} {outcome}."
        ),
        table=table,
        parameters=design.parameters,
        df=design.df,
        definitions=pd.DataFrame(definitions, columns=["symbol", "definition"]),
        latex_lines=latex,
        tree=tree_figure.branches(model),
        notes=("phiK is the probability of class K, and name[i] is a parameter of item i.",),
        references=(COOMANS,),
        options={"model": model.name, "items": items, "show": show},
    )
    object.__setattr__(result, "_model", model)
    return result
