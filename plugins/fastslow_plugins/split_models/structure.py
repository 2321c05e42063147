"""How a model lets fast and slow accuracy differ, read from its probabilities."""

import functools
from collections.abc import Callable, Mapping

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow_plugins.split_models.data import Responding

STEP = 1e-4


def accuracy_logits(model: Responding, values: Mapping[str, ArrayLike]) -> Floats:
    """The log odds of a right answer if it is fast, and if it is slow."""
    with np.errstate(all="ignore"):
        fast_wrong, slow_wrong, slow_right, fast_right = np.log(model.probabilities(values))
        return np.array([fast_right - fast_wrong, slow_right - slow_wrong])


def speed_logit(model: Responding, values: Mapping[str, ArrayLike]) -> Floats:
    """The log odds of a fast response."""
    fast_wrong, slow_wrong, slow_right, fast_right = model.probabilities(values)
    return np.asarray(np.log((fast_wrong + fast_right) / (slow_wrong + slow_right)))


def logit_slopes(model: Responding, values: Mapping[str, Floats], names: tuple[str, ...]) -> Floats:
    """The derivatives of `accuracy_logits` by each of the named parameters."""
    return _slopes(accuracy_logits, model, values, names)


def _slopes(
    function: Callable[[Responding, Mapping[str, Floats]], Floats],
    model: Responding,
    values: Mapping[str, Floats],
    names: tuple[str, ...],
) -> Floats:
    def moved(name: str, step: float) -> Floats:
        return function(model, {**values, name: values[name] + step})

    with np.errstate(all="ignore"):
        return np.array([(moved(name, STEP) - moved(name, -STEP)) / (2 * STEP) for name in names])


@attrs.frozen
class Structure:
    #: Whether a person's accuracy on an item depends on the speed of the response at all.
    dependent: bool
    splits_difficulty: bool
    splits_ability: bool
    has_discriminations: bool
    #: Whether an item can be made faster while its fast and its slow accuracy stay as they are.
    free_threshold: bool
    #: The person parameters of fast and of slow accuracy, where each has exactly one of its own.
    abilities: tuple[str, str] | None

    @property
    def splits(self) -> bool:
        return self.splits_difficulty or self.splits_ability

    @property
    def gives_correlation(self) -> bool:
        """Abilities with mean 0 correlate too little unless the items can take up a shift."""
        return self.abilities is not None and self.splits_difficulty


@functools.lru_cache(maxsize=256)
def structure(model: Responding) -> Structure:
    person, item = model.spec.person, model.spec.item
    rng = np.random.default_rng(0)
    # The same person meets two different items.
    values = {name: np.full(2, rng.uniform(0.2, 0.8)) for name in person}
    values |= {name: rng.uniform(0.9, 1.6, 2) for name in item}
    by_person = np.nan_to_num(logit_slopes(model, values, person)).reshape(-1, 2, 2)
    by_item = np.nan_to_num(logit_slopes(model, values, item)).reshape(-1, 2, 2)
    speed = np.nan_to_num(_slopes(speed_logit, model, values, item)).reshape(-1, 2)
    fast, slow = (np.flatnonzero(np.abs(by_person[:, k, 0]) > 1e-6) for k in (0, 1))
    own = len(fast) == len(slow) == 1 and fast[0] != slow[0]
    return Structure(
        dependent=not np.allclose(*accuracy_logits(model, values)),
        splits_difficulty=_rank(by_item[:, :, 0]) == 2,
        splits_ability=_rank(by_person[:, :, 0]) == 2,
        has_discriminations=bool(np.abs(np.diff(by_person)).max(initial=0) > 1e-6),
        free_threshold=_rank(np.c_[by_item[:, :, 0], speed[:, 0]]) > _rank(by_item[:, :, 0]),
        abilities=(person[fast[0]], person[slow[0]]) if own else None,
    )


def _rank(slopes: Floats) -> int:
    return int(np.linalg.matrix_rank(slopes, tol=1e-6)) if len(slopes) else 0
