"""Which models are defined under a split of the times."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.results.text import listing
from fastslow_plugins.split_models.data import SplitData
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.split_models.structure import structure


def needs_half_deadline(model: Model) -> bool:
    """Whether it is a scoring rule with no parameter that takes up a move of the threshold."""
    if not isinstance(model, SpecModel) or model.spec.log_weight is None:
        return False
    # One parameter cannot set both speed and accuracy, which spares most runs SymPy's import.
    return len(model.spec.item) < 2 or not structure(model).free_threshold


def halves_deadline(options: Mapping[str, Any]) -> bool:
    """Whether these scoring options make fast mean below half the deadline."""
    split, deadline = options.get("split"), options.get("deadline")
    if split is None or isinstance(split, str):
        return deadline is not None and split in (None, "half-deadline")
    return isinstance(split, int | float) and deadline == 2 * split


def _halved(data: Data | None, options: Mapping[str, Any]) -> bool:
    """Data that are split already know it themselves. Those yet to be simulated have a deadline."""
    if isinstance(data, SplitData):
        return data.at_half_deadline or halves_deadline(options)
    return halves_deadline({"deadline": 1, **options} if data is None else options)


def defined_models(
    models: Sequence[Model], data: Data | None, options: Mapping[str, Any]
) -> list[Model]:
    """The models that are defined for the data, split by these options."""
    return [model for model in models if _halved(data, options) or not needs_half_deadline(model)]


def undefined_notes(
    models: Sequence[Model], data: Data, options: Mapping[str, Any]
) -> Iterator[str]:
    """For models that were asked for by name."""
    if _halved(data, options):
        return
    if names := listing(model.name for model in models if needs_half_deadline(model)):
        yield (
            f"The scoring rule of {names} holds only where fast means below half the deadline. "
            "Under this split it can fail even if it is true."
        )
