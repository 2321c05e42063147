"""Proves derivations equal to the paper's tables, and runs the conformance kit."""

from collections.abc import Iterator

import attrs
import pandas as pd

from fastslow.analyses.inputs import find_model
from fastslow.base.errors import FastSlowError, PluginError, suggest
from fastslow.base.files import PathLike
from fastslow.core.components import Component
from fastslow.core.registry import Registry, installed
from fastslow.results.result import Result
from fastslow.results.text import listing
from fastslow.specs.spec import SUFFIXES
from fastslow.testing import Outcome, run_checks
from fastslow_plugins.papers.printed_tables import PrintedTable, printed_tables
from fastslow_plugins.split_models.model import SpecModel


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Checks(Result):
    rows_shown = None

    @property
    def passed(self) -> bool:
        return bool((self.table["result"] == "ok").all())


def check(
    *names: Component | PathLike, table: PathLike | None = None, registry: Registry | None = None
) -> Checks:
    """Check spec files or registered components. With none, prove Tables 6-10 of the paper.

    A spec is also held to `table`, or else to any table of the paper for a model of its name.
    """
    registry = registry or installed()
    tables = [PrintedTable.read(table)] if table else printed_tables()
    outcomes: list[tuple[str, Outcome]] = []
    if not names:
        outcomes = [(t.model, _proof(t, registry.model(t.model))) for t in tables]
    for component in (found for name in names for found in _components(name, registry)):
        proofs = [_proof(t, component) for t in tables if table or t.model == component.name]
        outcomes += [(component.name, one) for one in (*proofs, *run_checks(component, registry))]
    rows = [
        (name, one.check, "ok" if one.passed else "FAILED", one.detail) for name, one in outcomes
    ]
    failed = [f"{name}, {one.check}: {one.detail}" for name, one in outcomes if not one.passed]
    return Checks(
        title="Checks",
        conclusion=f"{len(failed)} of {len(rows)} checks fail. {'; '.join(failed)}."
        if failed
        else f"All {len(rows)} checks pass.",
        table=pd.DataFrame(rows, columns=["name", "check", "result", "detail"]),
        versions=registry.versions(),
    )


def _components(name: Component | PathLike, registry: Registry) -> Iterator[Component]:
    if isinstance(name, Component):
        yield name
    elif not isinstance(name, str) or name.lower().endswith(SUFFIXES):
        yield find_model(name, registry)
    elif found := [
        e.component for e in registry.entries if name in (e.component.name, e.full_name)
    ]:
        yield from found
    else:
        known = (entry.component.name for entry in registry.entries)
        raise PluginError(f"Nothing is registered as {name!r}. {suggest(name, known)}")


def _proof(table: PrintedTable, model: Component) -> Outcome:
    if not isinstance(model, SpecModel):
        raise FastSlowError(f"{model.name} is not a spec, so it cannot be held to {table.title}.")
    cells = table.differences(model)
    detail = f"{'cells' if cells[1:] else 'cell'} {listing(cells, 16)}" if cells else ""
    return Outcome(f"equals {table.title}", not cells, detail and f"it differs in {detail}")
