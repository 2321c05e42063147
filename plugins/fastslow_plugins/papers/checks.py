"""Holds specs to the paper's tables of cell probabilities, or to one that a user typed."""

from collections.abc import Iterator
from functools import partial

import attrs

from fastslow.base.errors import FastSlowError
from fastslow.base.files import PathLike
from fastslow.conformance.outcome import require
from fastslow.core.components import Check, Checker
from fastslow.core.model import Component
from fastslow.core.registry import Registry
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
lazy from fastslow_plugins.papers.printed_tables import PrintedTable, printed_tables


@attrs.frozen
class TableProofs(Checker):
    """A spec is held to `table`, or else to any table of the paper for a model of its name.

    Attributes:
        table: Also prove the spec equal to this typed table.
    """

    table: PathLike | None = None

    def checks(self, component: Component, registry: Registry) -> Iterator[Check]:
        for table in self._tables():
            if self.table or (table.model == component.name and isinstance(component, SpecModel)):
                yield _proof(table, component)

    def unasked(self, registry: Registry) -> Iterator[tuple[str, Check]]:
        return ((t.model, _proof(t, registry.model(t.model))) for t in self._tables())

    def _tables(self) -> list[PrintedTable]:
        return [PrintedTable.read(self.table)] if self.table else printed_tables()


def _proof(table: PrintedTable, model: Component) -> Check:
    if not isinstance(model, SpecModel):
        raise FastSlowError(f"{model.name} is not a spec, so it cannot be held to {table.title}.")
    cells = table.differences(model)
    detail = f"it differs in {'cells' if cells[1:] else 'cell'} {listing(cells, 16)}"
    return f"equals {table.title}", partial(require, not cells, detail)
