"""The design and true values of an experiment to simulate."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_count
from fastslow.data.batch import Scenario
from fastslow.data.labels import numbered
from fastslow.specs.families import family_option, load_family
from fastslow_plugins.mixtures.times import FEWEST_TRIALS, MOST_CONDITIONS, THREE_NEEDED, Times

#: About 30 MB of times in a batch, and 800 MB in one data set.
BATCH_TIMES = 4_000_000
MOST_TIMES = 100_000_000


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return tuple(values) if isinstance(values, Iterable) and type(values) is not str else (values,)


def _trial_counts(trials: Any) -> Any:
    counts = _as_tuple(trials)
    return counts[0] if len(counts) == 1 else counts


def _check_range(option: str, value: object, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= most:
        raise FastSlowError(f"{option} must be a number from 0 to {most:g}, not {value!r}.")


@attrs.frozen(kw_only=True)
class ExperimentScenario(Scenario):
    """Times are in milliseconds. The slow end of the scale is `effect` later than the fast end."""

    name = "experiment"
    gives = Times
    sizes = ("participants", "trials")
    small: ClassVar[Mapping[str, Any]] = {"participants": 6, "trials": 60}

    participants: int = 20
    #: Trials a condition: one number, or one for each condition.
    trials: int | tuple[int, ...] = attrs.field(default=100, converter=_trial_counts)
    #: Each condition's share of slow trials in a mixture, or its share of the effect in a shift.
    weights: tuple[float, ...] = attrs.field(default=(0.1, 0.5, 0.9), converter=_as_tuple)
    effect: float = 150
    #: A family's name or spec file. By default the model's, or else the normal.
    family: str | None = attrs.field(default=None, converter=family_option)
    #: Standard deviations between participants: of speed, the effect, and each weight.
    person_sd: float = 30
    effect_sd: float = 0
    weight_sd: float = 0
    #: The share of participants whose conditions are in a random order.
    reordered: float = 0
    #: The share of participants who lack one condition.
    incomplete: float = 0
    #: Each cell loses a random share of its trials, up to this.
    lost: float = 0
    #: The share of trials that are delayed by 0.5 to 3 seconds.
    outliers: float = 0
    #: Times are rounded up to a multiple of this, such as 16.7.
    frame: float = 0
    #: Participants are dealt in turn to this many groups, which do not differ.
    groups: int = 1

    def __attrs_post_init__(self) -> None:
        check_count("participants", self.participants)
        check_count("groups", self.groups, most=self.participants)
        conditions = len(self.weights)
        if conditions < 3:
            raise FastSlowError(f"weights names {conditions} condition(s). {THREE_NEEDED}")
        check_count("The number of weights", conditions, most=MOST_CONDITIONS)
        for weight in self.weights:
            _check_range("A weight", weight, 1)
        if len(_as_tuple(self.trials)) not in (1, conditions):
            raise FastSlowError(f"trials must be one number, or {conditions}: one a condition.")
        for count in _as_tuple(self.trials):
            check_count("trials", count, FEWEST_TRIALS)
        check_count("participants x conditions x trials", math.prod(self.shape), most=MOST_TIMES)
        for option in ("effect", "person_sd", "effect_sd", "frame"):
            _check_range(option, getattr(self, option), 1e6)
        for option in ("weight_sd", "reordered", "incomplete", "lost", "outliers"):
            _check_range(option, getattr(self, option), 1)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.participants, len(self.weights), max(_as_tuple(self.trials))

    @property
    def batch_size(self) -> int:  # type: ignore[override]
        return max(1, min(250, BATCH_TIMES // math.prod(self.shape)))

    def draw(
        self,
        rng: np.random.Generator,
        replicates: int,
        slowness: Callable[[Floats, tuple[int, ...], np.random.Generator], Floats],
    ) -> Times:
        """A batch. `slowness` turns the cells' weights into each trial's share of the effect."""
        shape = (check_count("replicates", replicates), *self.shape)
        each = (*shape[:2], 1, 1)
        effect = np.maximum(rng.normal(self.effect, self.effect_sd, each), 0)
        delay = effect * slowness(self._weights(rng, shape[:3])[..., None], shape, rng)
        rt = _base_times(self.family or "normal", delay, shape, rng)
        rt += rng.normal(0, self.person_sd, each)
        if self.outliers:
            slow = rng.random(shape) < self.outliers
            rt[slow] += rng.uniform(500, 3000, slow.sum())
        if self.frame:
            rt = np.ceil(rt / self.frame) * self.frame
        counts = self._counts(rng, shape[:3])
        if (counts < shape[3]).any():
            rt[np.arange(shape[3]) >= counts[..., None]] = np.nan
        dealt = np.arange(self.participants) % self.groups
        groups = pd.Categorical.from_codes(dealt, numbered(self.groups))
        return Times(rt, groups=groups if self.groups > 1 else None)

    def _weights(self, rng: np.random.Generator, cells: tuple[int, ...]) -> Floats:
        weights = np.clip(rng.normal(self.weights, self.weight_sd, cells), 0, 1)
        reordered = rng.random((*cells[:2], 1)) < self.reordered
        return np.where(reordered, rng.permuted(weights, axis=-1), weights)

    def _counts(self, rng: np.random.Generator, cells: tuple[int, ...]) -> Floats:
        counts = np.rint(np.asarray(self.trials) * (1 - self.lost * rng.random(cells)))
        incomplete = rng.random((*cells[:2], 1)) < self.incomplete
        lacking = np.arange(cells[2]) == rng.integers(cells[2], size=incomplete.shape)
        return np.where(incomplete & lacking, 0, np.maximum(counts, FEWEST_TRIALS))


def _base_times(
    family: str, delay: Floats, shape: tuple[int, ...], rng: np.random.Generator
) -> Floats:
    """Times with the sizes of a simple choice task, whose means are later by `delay`."""
    if family == "inverse_gaussian":  # Its shape changes with its mean, as in the paper.
        return 300 + rng.wald(200 + delay, 100 + delay, shape)
    if family == "normal":
        rt: Floats = rng.normal(600, 100, shape)
    elif family == "exgaussian":
        rt = rng.normal(500, 45, shape) + rng.exponential(90, shape)
    elif family == "shifted_lognormal":
        rt = 300 + rng.lognormal(math.log(250), 0.4, shape)
    else:
        spec = load_family(family)
        rt = 600 + 100 * spec.quantile(rng.random(shape), spec.start)
    rt += delay
    return rt
