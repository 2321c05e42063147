"""What the specs of fast and slow responses describe, and what they offer."""

from collections.abc import Mapping
from typing import Protocol

from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow.data.batch import Data
from fastslow.data.trials import Trials
from fastslow.specs.spec import Spec


class SplitData(Data):
    """Responses to items, each fast or slow and right or wrong."""

    is_split = True

    @property
    def at_half_deadline(self) -> bool:
        """Whether fast means below half the deadline. A silent ledger is taken to say so."""
        splits = [note for note in self.ledger.notes if note.startswith("Fast means below")]
        return not splits or splits[0].startswith("Fast means below half")


def holds_items(trials: Trials) -> bool:
    """Whether trials are responses to items, and not the times of an experiment."""
    return trials.has("item") and (trials.has("correct") or not trials.has("condition"))


class Responding(Protocol):
    """A spec, and the probability that it gives each response."""

    @property
    def spec(self) -> Spec: ...

    def probabilities(
        self, values: Mapping[str, ArrayLike], shape: tuple[int, ...] = ()
    ) -> Floats: ...
