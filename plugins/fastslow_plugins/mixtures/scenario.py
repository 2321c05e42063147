"""The design and true values of an experiment to simulate."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar, Literal

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import FastSlowError, check_choice, check_count
from fastslow.data.batch import Scenario
from fastslow.data.labels import numbered
from fastslow.data.ledger import Ledger
from fastslow.specs.families import family_option, load_family
from fastslow_plugins.mixtures.diffusion import diffuse
from fastslow_plugins.mixtures.preparing import FEWEST_TRIALS, MOST_CONDITIONS, TWO_NEEDED
from fastslow_plugins.mixtures.schedule import ORDERS, slowing, turns
from fastslow_plugins.mixtures.sequence import TrialSequence
from fastslow_plugins.mixtures.times import Times

#: About 30 MB of times in a batch. One data set at the limit is simulated and analysed in 8 GB.
BATCH_TIMES = 4_000_000
MOST_TIMES = 30_000_000
#: A diffusion's usual parameters, and the greatest that are allowed.
DIFFUSION = {"drift": (2.5, 50), "boundary": (1.3, 5), "delay": (300, 1e6)}


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return tuple(values) if isinstance(values, Iterable) and type(values) is not str else (values,)


def _trial_counts(trials: Any) -> Any:
    counts = _as_tuple(trials)
    return counts[0] if len(counts) == 1 else counts


def _family(value: Any) -> Any:
    return value if value == "diffusion" else family_option(value)


def _check_range(option: str, value: object, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= most:
        raise FastSlowError(f"{option} must be a number from 0 to {most:g}, not {value!r}.")


@attrs.frozen(kw_only=True)
class ExperimentScenario(Scenario):
    """An experiment to simulate. Times are in milliseconds.

    Attributes:
        participants: The participants in an experiment.
        trials: The trials a condition: one number, or one for each condition.
        weights: Each condition's share of slow trials in a mixture, or of the effect in a shift.
        effect: How much later the slow end is. Default: 150, or 0 if a diffusion's ends differ.
        family: A family's name or spec file, or diffusion. Default: the model's, or normal.
        drift: A diffusion's drift rate: one value, one for each end, or one for each condition.
        boundary: The distance between its bounds, given in the same way.
        delay: Its non-decision time, given in the same way.
        drift_sd: The SD of its drift rate from trial to trial.
        order: Whether conditions are interleaved, or in blocks in a random or a fixed order.
        wander: The SD of a slow drift in log time, from trial to trial.
        practice: How much longer the first trial takes than a practised one, in log time.
        person_sd: The SD of the participants' speeds.
        effect_sd: The SD of their effects.
        weight_sd: The SD of each of their weights.
        reordered: The share of participants whose weights are in a random order.
        incomplete: The share of participants who lack one condition.
        lost: Each cell loses a random share of its trials, up to this.
        outliers: The share of trials that are delayed by 0.5 to 3 seconds.
        frame: Times are rounded up to a multiple of this, such as 16.7.
        groups: Participants are dealt in turn to this many groups.
        group_step: How much higher each group's weights are than the last group's.
    """

    name = "experiment"
    gives = Times
    sizes = ("participants", "trials")
    small: ClassVar[Mapping[str, Any]] = {"participants": 6, "trials": 60}

    participants: int = 20
    trials: int | tuple[int, ...] = attrs.field(default=100, converter=_trial_counts)
    weights: tuple[float, ...] = attrs.field(default=(0.1, 0.5, 0.9), converter=_as_tuple)
    effect: float | None = None
    family: str | None = attrs.field(default=None, converter=_family)
    drift: tuple[float, ...] = attrs.field(default=(), converter=_as_tuple)
    boundary: tuple[float, ...] = attrs.field(default=(), converter=_as_tuple)
    delay: tuple[float, ...] = attrs.field(default=(), converter=_as_tuple)
    drift_sd: float = 1
    order: Literal["interleaved", "blocks", "fixed"] = "interleaved"
    wander: float = 0
    practice: float = 0
    person_sd: float = 30
    effect_sd: float = 0
    weight_sd: float = 0
    reordered: float = 0
    incomplete: float = 0
    lost: float = 0
    outliers: float = 0
    frame: float = 0
    groups: int = 1
    group_step: float = 0

    def __attrs_post_init__(self) -> None:
        check_count("participants", self.participants)
        check_count("groups", self.groups, most=self.participants)
        conditions = len(self.weights)
        if conditions < 2:
            raise FastSlowError(f"weights names {conditions} condition. {TWO_NEEDED}")
        check_count("The number of weights", conditions, most=MOST_CONDITIONS)
        for weight in self.weights:
            _check_range("A weight", weight, 1)
        if len(_as_tuple(self.trials)) not in (1, conditions):
            raise FastSlowError(f"trials must be one number, or {conditions}: one a condition.")
        for count in _as_tuple(self.trials):
            check_count("trials", count, FEWEST_TRIALS)
        check_count("participants x conditions x trials", math.prod(self.shape), most=MOST_TIMES)
        _check_range("effect", 0 if self.effect is None else self.effect, 1e6)
        for option in ("person_sd", "effect_sd", "frame"):
            _check_range(option, getattr(self, option), 1e6)
        for option in ("weight_sd", "reordered", "incomplete", "lost", "outliers", "group_step"):
            _check_range(option, getattr(self, option), 1)
        for option in ("wander", "practice", "drift_sd"):
            _check_range(option, getattr(self, option), 3)
        check_choice("order", self.order, ORDERS)
        for option, (_, most) in DIFFUSION.items():
            values = getattr(self, option)
            if values and self.family not in (None, "diffusion"):
                raise FastSlowError(f"{option} belongs to a diffusion, not to {self.family}.")
            if len(values) not in (0, 1, 2, conditions):
                raise FastSlowError(
                    f"{option} takes one value, two (the fast end and the slow), or {conditions}."
                )
            for value in values:
                _check_range(option, value, most)

    @classmethod
    def reordering(cls, trials: Any, rng: Any) -> Any:
        """Participants may come in any order, but each one's trials keep theirs."""
        places = rng.permutation(len(trials.labels("person")))
        return np.argsort(places[trials.codes("person")], kind="stable")

    @property
    def is_diffusion(self) -> bool:
        return self.family == "diffusion" or bool(self.drift or self.boundary or self.delay)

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
        differs = any(len(getattr(self, option)) > 1 for option in DIFFUSION)
        mean = self.effect if self.effect is not None else 0 if differs else 150
        effect = np.maximum(rng.normal(mean, self.effect_sd, each), 0)
        slow = slowness(self._weights(rng, shape[:3])[..., None], shape, rng)
        if self.is_diffusion:
            rt, wrong = self._diffusion(slow, shape, rng)
            rt += effect * slow
        else:
            rt, wrong = _base_times(self.family or "normal", effect * slow, shape, rng), None
        rt += rng.normal(0, self.person_sd, each)
        if self.outliers:
            stray = rng.random(shape) < self.outliers
            rt[stray] += rng.uniform(500, 3000, stray.sum())
        counts = self._counts(rng, shape[:3])
        present = np.arange(shape[3]) < counts[..., None]
        turn = turns(self.order, present, rng)
        if self.wander or self.practice:
            rt *= np.exp(slowing(turn, counts, self.wander, self.practice, rng))
        if self.frame:
            rt = np.ceil(rt / self.frame) * self.frame
        return self._times(rt, wrong, turn, present)

    def _times(self, rt: Floats, wrong: Bools | None, turn: Ints, present: Bools) -> Times:
        """Errors are left out of the times, as they are by default from a file's."""
        rows = slice(None) if present.all() else present.ravel()
        cell = np.arange(rt[..., 0].size, dtype=np.int32).repeat(rt.shape[-1])[rows]
        errors = None if wrong is None else wrong.ravel()[rows]
        sequence = TrialSequence(cell, rt.ravel()[rows], turn.ravel()[rows], errors)
        ledger, kept = Ledger(len(cell)), present
        if wrong is not None:
            correct = present & ~wrong
            kept = correct & (correct.sum(axis=-1, keepdims=True) >= FEWEST_TRIALS)
            ledger = ledger.without(int((present & wrong).sum()), "error trials")
            ledger = ledger.without(int((correct & ~kept).sum()), "in a condition with too few")
            if not kept.any(axis=(2, 3)).all():
                raise FastSlowError("A participant made too many errors. Simulate more trials.")
        dealt = np.arange(self.participants) % self.groups
        groups = pd.Categorical.from_codes(dealt, numbered(self.groups))
        cells = rt if kept.all() else np.where(kept, rt, np.nan)
        return Times(
            cells, groups=groups if self.groups > 1 else None, ledger=ledger, sequence=sequence
        )

    def _diffusion(
        self, slow: Floats, shape: tuple[int, ...], rng: np.random.Generator
    ) -> tuple[Floats, Bools]:
        """Participants' drift rates and boundaries vary by 15%, and delays by 75 ms either way."""

        def level(option: str) -> Floats:
            values = np.array(getattr(self, option) or DIFFUSION[option][:1], float)
            between = values[0] + slow * (values[-1] - values[0])
            return np.broadcast_to(values[:, None] if len(values) > 2 else between, shape)

        own = rng.lognormal(0, 0.15, (2, *shape[:2], 1, 1))
        drift = rng.normal(level("drift") * own[0], self.drift_sd)
        seconds, wrong = diffuse(drift, level("boundary") * own[1], rng)
        return 1000 * seconds + level("delay") + rng.uniform(-75, 75, shape), wrong

    def _weights(self, rng: np.random.Generator, cells: tuple[int, ...]) -> Floats:
        steps = self.group_step * (np.arange(self.participants) % self.groups)[:, None]
        weights = np.clip(rng.normal(self.weights, self.weight_sd, cells) + steps, 0, 1)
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
