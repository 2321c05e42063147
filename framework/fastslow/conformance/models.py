"""What must hold of any model."""

from collections.abc import Iterator
from functools import partial

from fastslow.analyses.simulate import designs_of, simulate
from fastslow.conformance.outcome import require
from fastslow.core.components import Check
from fastslow.core.model import Model
from fastslow.core.registry import Registry


def model_checks(model: Model, registry: Registry) -> Iterator[Check]:
    designs = designs_of(model, registry)
    yield (
        "describes a kind of data",
        partial(require, designs, "none that it describes has a design"),
    )
    for design in designs:
        yield (
            f"simulates the {design} design, and repeats it",
            partial(_simulates, model, design, registry),
        )


def _simulates(model: Model, design: str, registry: Registry) -> None:
    first, again, other = (
        simulate(model, design, seed=seed, registry=registry) for seed in (1, 1, 2)
    )
    wanted = designs_of(model, registry)[design][0].gives
    require(isinstance(first, wanted), f"gave {type(first).__name__}, not {wanted.__name__}")
    require(first.to_frame().equals(again.to_frame()), "one seed gave different data; use `rng`")
    require(not first.to_frame().equals(other.to_frame()), "two seeds gave the same data")
