"""Lists what is registered."""

import pandas as pd

from fastslow.core.registry import KINDS, Registry, installed
from fastslow.results.result import Result
from fastslow.results.text import listing


def plugins(registry: Registry | None = None) -> Result:
    """Every model, estimator and test, with the package and version that it comes from."""
    registry = registry or installed()
    rows = [
        (kind, entry.component.name, entry.package, entry.version, entry.component.title)
        for kind in KINDS
        for entry in registry.entries
        if entry.kind == kind
    ]
    table = pd.DataFrame(rows, columns=["kind", "name", "package", "version", "title"])
    counts = (f"{(table['kind'] == kind).sum()} {kind}s" for kind in KINDS)
    return Result(
        title="Plugins",
        conclusion=f"{listing(counts)} are registered.",
        table=table,
        notes=tuple(registry.problems),
        versions=registry.versions(),
    )
