"""The paper's tables of cell probabilities, and the proof that a derivation equals one."""

import itertools
from collections.abc import Sequence

import attrs
import numpy as np
import sympy

from fastslow.base.arrays import Floats
from fastslow.base.files import PathLike
from fastslow.specs.formula import Expr, Formula
from fastslow.specs.source import Source, read_yaml
from fastslow_plugins.pairs.tables import CELLS
from fastslow_plugins.split_models.derivation import Cells, alphas, monomial
from fastslow_plugins.split_models.manifest import for_item
from fastslow_plugins.split_models.model import SpecModel
from fastslow_specs import FOLDER

KEYS = ("title", "model", "given", "alphas", "where", "cells")


@attrs.frozen
class PrintedTable:
    title: str
    model: str
    fields: dict[str, Source]

    @classmethod
    def read(cls, path: PathLike) -> PrintedTable:
        fields = read_yaml(path).mapping("A table", KEYS, required=("title", "model", "cells"))
        return cls(fields["title"].text("title"), fields["model"].text("model"), fields)

    @property
    def alphas(self) -> list[Expr]:
        names = self.fields["alphas"].items("alphas") if "alphas" in self.fields else []
        return [sympy.Symbol(f"printed_{name.text('An alpha')}", positive=True) for name in names]

    def cells(self, model: SpecModel) -> list[Expr]:
        names = {f"p{k + 1}": sympy.Symbol(f"p{k + 1}", positive=True) for k in range(CELLS)}
        names |= {alpha.name.removeprefix("printed_"): alpha for alpha in self.alphas}
        for symbol in model.latent.person:
            names[symbol.name] = symbol
        for symbol, item in itertools.product(model.latent.item, (1, 2)):
            names[f"{symbol.name}_{item}"] = for_item(symbol, model.latent, item)
        where = self.fields["where"].mapping("where") if "where" in self.fields else {}
        for name, source in where.items():
            names[name] = Formula.parse(source, names).to_sympy(names)
        sources = [
            cell for row in self.fields["cells"].items("cells") for cell in row.items("A row")
        ]
        if len(sources) != CELLS:
            raise self.fields["cells"].error(f"a table has {CELLS} cells, not {len(sources)}.")
        return [Formula.parse(source, names).to_sympy(names) for source in sources]

    def differences(self, model: SpecModel) -> list[int]:
        """The cells (from 1) that are not identically equal to the derived ones."""
        printed, derived = self.cells(model), Cells(model, 2)
        if "given" in self.fields:
            return _unequal(printed, derived.conditional())
        design = model.design()
        shares = [cell.free_symbols - set(self.alphas) for cell in printed]
        ours, theirs = (
            np.equal.outer(design.classes, design.classes),
            np.equal.outer(shares, shares),
        )
        if (ours != theirs).any():
            return (np.flatnonzero((ours != theirs).any(axis=1)) + 1).tolist()

        # Names and contrasts are a free choice, so ours are first put in the paper's terms.
        translation = self.translation(model)
        renamed = {
            a: monomial(self.alphas, row)
            for a, row in zip(alphas(design), translation, strict=True)
        }
        for number, share in zip(design.classes, shares, strict=True):
            renamed[sympy.Symbol(f"phi{number + 1}", positive=True)] = sympy.Mul(*share)
        unequal = _unequal(printed, [cell.xreplace(renamed) for cell in derived.manifest()])
        if unequal or np.linalg.matrix_rank(translation) == len(design.contrasts):
            return unequal
        # The table is only a special case of the derivation.
        return (np.flatnonzero(ours.sum(axis=1) > 1) + 1).tolist()

    def translation(self, model: SpecModel) -> Floats:
        """The matrix from the printed log alphas to ours under which the most cells agree."""
        design, printed = model.design(), self.cells(model)
        ours, theirs = [], []
        for a, b in itertools.combinations(range(CELLS), 2):
            if design.classes[a] == design.classes[b] and (
                powers := _powers(sympy.cancel(printed[a] / printed[b]), self.alphas)
            ):
                ours.append(design.exponents[a] - design.exponents[b])
                theirs.append(powers)
        size = len(design.contrasts)
        subsets = itertools.combinations(range(len(ours)), size) if size else ()
        candidates = [np.zeros((size, len(self.alphas)))] + [
            np.linalg.pinv(np.take(ours, subset, axis=0)) @ np.take(theirs, subset, axis=0)
            for subset in itertools.islice(subsets, 5000)
        ]
        point = np.random.default_rng(0).normal(size=len(self.alphas))
        values = dict(zip(self.alphas, np.exp(point), strict=True))
        shares = [float(c.subs(dict.fromkeys(c.free_symbols, 1) | values)) for c in printed]

        def agreeing(matrix: Floats) -> int:
            weight = np.exp(design.offset + design.exponents @ matrix @ point)
            total = np.bincount(design.classes, weight)[design.classes]
            return int(np.isclose(weight / total, shares).sum())

        return max(candidates, key=agreeing)


def printed_tables() -> list[PrintedTable]:
    """Tables 6 to 10 of Coomans et al. (2016)."""
    folder = FOLDER / "papers"
    return [PrintedTable.read(folder / f"coomans-table-{number}.yaml") for number in range(6, 11)]


def _powers(ratio: Expr, symbols: Sequence[Expr]) -> list[float] | None:
    """The exponents, if the ratio is a product of powers of the symbols."""
    powers = [float(ratio.as_powers_dict().get(symbol, 0)) for symbol in symbols]
    return powers if ratio == monomial(symbols, powers) else None


def _unequal(printed: Sequence[Expr], derived: Sequence[Expr]) -> list[int]:
    return [
        cell
        for cell, (theirs, ours) in enumerate(zip(printed, derived, strict=True), start=1)
        if sympy.powsimp(theirs / ours) != 1 and sympy.cancel(theirs - ours) != 0
    ]
