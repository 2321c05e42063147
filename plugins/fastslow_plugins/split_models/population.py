"""True values for any spec. Each parameter's role is read from the spec, not from its name."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_between, check_count, check_options
from fastslow.data.batch import Data, Scenario
from fastslow_plugins.split_models.data import Responding
lazy from fastslow.specs.spec import Spec
lazy from fastslow_plugins.split_models.latent import latent_form


@attrs.frozen(kw_only=True)
class Population(Scenario, ABC):
    """Persons and items. Item values that `values` does not fix are drawn for each replicate."""

    persons: int = 500
    #: Between two abilities, such as the fast and the slow one.
    correlation: float = 0.7
    #: Between speed and each ability.
    speed_correlation: float = 0.3
    #: The skewness of every person parameter.
    skew: float = 0.0
    person_sd: float = 1.0
    item_sd: float = 0.8
    #: The SD of the difference between an item's two difficulties.
    difference_sd: float = 0.5
    #: The SD of the log of a discrimination.
    discrimination_sd: float = 0.3
    #: By name: an item parameter's value for each item, or a person parameter's SD.
    values: Mapping[str, Any] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        check_count("persons", self.persons, most=10**12)
        for name in ("correlation", "speed_correlation"):
            check_between(name, getattr(self, name), -1 - 1e-9, 1 + 1e-9)
        if not isinstance(self.values, Mapping):
            raise FastSlowError("values maps names to true values, as in {'intensity': [0, 1]}.")
        check_between("skew", self.skew, -20, 20)
        for name in ("person_sd", "item_sd", "difference_sd", "discrimination_sd"):
            check_between(name, getattr(self, name), -1e-9, 20)

    @abstractmethod
    def generate(self, model: Responding, rng: np.random.Generator, replicates: int) -> Data: ...

    def person_values(self, spec: Spec, normals: Floats) -> dict[str, Floats]:
        """Person parameters from independent standard normals, one row for each parameter."""
        is_speed = np.array([name in _speed_parameters(spec) for name in spec.person])
        alike = np.equal.outer(is_speed, is_speed)
        correlations = np.where(alike, self.correlation, self.speed_correlation).astype(float)
        np.fill_diagonal(correlations, 1)
        variances, axes = np.linalg.eigh(correlations)
        if variances.min(initial=0) < -1e-9:
            raise FastSlowError(
                "No population has this correlation and speed_correlation together."
            )
        scores = _skewed((axes * np.sqrt(np.abs(variances))) @ axes.T @ normals, self.skew)
        return {
            name: self._given(name, ()) * score if name in self.values else self.person_sd * score
            for name, score in zip(spec.person, scores, strict=True)
        }

    def item_values(
        self, spec: Spec, rng: np.random.Generator, shape: tuple[int, ...]
    ) -> dict[str, Floats]:
        """Item parameters, with items on the last axis."""
        check_options(self.values, (*spec.declared_person, *spec.declared_item))
        for_speed, for_accuracy = self.item_sd * rng.standard_normal((2, *shape))
        values = {}
        for name in spec.item:
            own = rng.standard_normal(shape)
            if name in self.values:
                values[name] = self._given(name, shape)
            elif name in _discriminations(spec):
                values[name] = np.exp(self.discrimination_sd * own)
            else:
                common = for_speed if name in _speed_parameters(spec) else for_accuracy
                values[name] = common + self.difference_sd / np.sqrt(2) * own
        return values

    def _given(self, name: str, shape: tuple[int, ...]) -> Floats:
        try:
            return np.broadcast_to(np.asarray_chkfinite(self.values[name], dtype=float), shape)
        except (TypeError, ValueError) as error:
            wanted = f"one number, or one for each of the {shape[-1]} items" if shape else "its SD"
            raise FastSlowError(f"The value of {name} must be {wanted}.") from error


def chances_of(
    model: Responding, values: Mapping[str, ArrayLike], shape: tuple[int, ...] = ()
) -> Floats:
    """The probabilities to draw responses from. Values at which there are none are an error."""
    chances = model.probabilities(values, shape)
    undefined = np.isnan(chances).any(axis=0)
    if undefined.any():
        example = ", ".join(
            f"{name} = {np.broadcast_to(value, undefined.shape).flat[undefined.argmax()]:.3g}"
            for name, value in values.items()
        )
        raise FastSlowError(
            f"{model.spec.name} cannot be simulated: its formulas give no number at {example}. "
            "Write exp(parameter) where a positive value is needed, or give other true values."
        )
    return chances


def _skewed(normals: Floats, skew: float) -> Floats:
    """A lognormal with mean 0, SD 1 and the given skewness."""
    if abs(skew) < 1e-3:
        return normals
    spread = 2 * np.sinh(np.arcsinh(skew / 2) / 3)
    shape = np.sign(skew) * np.sqrt(np.log1p(spread**2))
    skewed: Floats = np.expm1(shape * normals - shape**2 / 2) / spread
    return skewed


@functools.lru_cache(maxsize=256)
def _speed_parameters(spec: Spec) -> set[str]:
    """The parameters that no node for accuracy uses."""
    equal = dict(spec.equal)
    accuracy = [node.logit for node in spec.nodes if node.outcome == "correct"]
    used = {equal.get(name, name) for logit in accuracy for name in logit.names}
    return {name for name in (*spec.person, *spec.item) if spec.nodes and name not in used}


@functools.lru_cache(maxsize=256)
def _discriminations(spec: Spec) -> set[str]:
    """The item parameters on which the slope of some logit depends."""

    latent = latent_form(spec)
    weights = [weight for choice in latent.choices for weight in choice.log_weights]
    slopes = [weight.diff(symbol) for weight in weights for symbol in latent.person]
    linear = [slope for slope in slopes if not slope.has(*latent.person)]
    return {symbol.name for symbol in latent.item if any(slope.has(symbol) for slope in linear)}
