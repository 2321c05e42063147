"""Shows what a spec implies."""

from typing import Any, Literal

from fastslow.analyses.models import ModelLike, compilers, find_model
from fastslow.base.errors import FastSlowError, check_choice
from fastslow.base.progress import working
from fastslow.core.registry import Registry, installed


@working("Deriving")
def derive(
    model: ModelLike,
    items: int = 2,
    *,
    show: Literal["both", "manifest", "conditional"] = "both",
    registry: Registry | None = None,
) -> Any:
    """Show what SymPy derives from a model or spec file.

    Args:
        model: A model, its name or its spec file.
        items: The number of items.
        show: The probabilities in any population, given the person parameters, or both.
        registry: The plugins to use, in place of the installed ones.

    Returns:
        The derivation of that sort of spec. Its `export("latex")` gives the formulas.

    Example:
        >>> fs.derive("mine.yaml", items=3).export("latex")  # doctest: +SKIP
    """
    check_choice("show", show, ("both", "manifest", "conditional"))
    found = find_model(model, registry or installed())
    for compiler in compilers(registry):
        if isinstance(found, compiler.makes):
            return compiler.derive(found, items, show)
    raise FastSlowError(f"{found.name} is not a speed-accuracy spec, so it has no cells.")
