"""The conformance kit as an analysis."""

from collections.abc import Iterator
from typing import Unpack

import pandas as pd

from fastslow.analyses.models import find_model
from fastslow.analyses.options import Options, PluginOptions
from fastslow.base.errors import PluginError, suggest
from fastslow.base.files import PathLike
from fastslow.base.progress import working
from fastslow.conformance.kit import run_checks
from fastslow.conformance.outcome import attempt
from fastslow.core.model import Component
from fastslow.core.registry import Registry, installed
from fastslow.results.checks import Checks
from fastslow.specs.spec import SUFFIXES


@working("Checking")
def check(
    *names: Component | PathLike, registry: Registry | None = None, **options: Unpack[PluginOptions]
) -> Checks:
    """Check spec files or registered components. With none, prove the papers' printed tables.

    Args:
        *names: Spec files, components or their names.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of the plugins' checkers, such as `table`.

    Returns:
        A row for each check. If not all `passed`, the command exits with 1.

    Example:
        >>> fs.check().passed
    """
    registry, given = registry or installed(), Options(options)
    checkers = [given.configure(checker) for checker in registry.call("checkers")]
    given.require_all_used()
    unasked = [] if names else [found for one in checkers for found in one.unasked(registry)]
    outcomes = [(name, attempt(one)) for name, one in unasked]
    for component in (found for name in names for found in _components(name, registry)):
        outcomes += [(component.name, one) for one in run_checks(component, registry, checkers)]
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
