"""Lists what is registered."""

import pandas as pd

from fastslow.core.registry import SORTS, Registry, installed
from fastslow.results.result import Result
from fastslow.results.text import listing


def plugins(registry: Registry | None = None) -> Result:
    """List every registered component, with the package and version that it comes from.

    Args:
        registry: The plugins to list, in place of the installed ones.

    Returns:
        A result whose table has a row a component.

    Example:
        >>> fs.plugins().table.query("kind == 'model'")
    """
    registry = registry or installed()
    rows = [
        (kind, entry.component.name, entry.package, entry.version, entry.component.title)
        for kind in SORTS
        for entry in registry.entries
        if entry.kind == kind
    ]
    table = pd.DataFrame(rows, columns=["kind", "name", "package", "version", "title"])
    counts = (f"{(table['kind'] == sort).sum()} {hook}" for sort, (_, hook) in SORTS.items())
    return Result(
        title="Plugins",
        conclusion=f"{listing(counts)} are registered.",
        table=table,
        notes=tuple(registry.problems),
        versions=registry.versions(),
    )
