"""The designs that a spec can be simulated on."""

from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import FastSlowError, check_between, check_count
from fastslow.data.categories import CATEGORIES, draw_categories
from fastslow.data.labels import numbered
from fastslow.data.trials import Trials
from fastslow.specs.spec import Spec
from fastslow_plugins.split_models.data import Responding
from fastslow_plugins.split_models.population import Population, chances_of

CORRECT, FAST = np.array(CATEGORIES, dtype=bool).T
MAX_RESPONSES = 200_000_000
RESPONSES_AT_ONCE = 1 << 16


@attrs.frozen(kw_only=True)
class WholeTestScenario(Population):
    """Every person answers every item. A fast response takes less than half the deadline."""

    name = "test"
    gives = Trials
    usual = True
    sizes: ClassVar[tuple[str, ...]] = ("persons", "items")
    small: ClassVar[Mapping[str, Any]] = {"persons": 400, "items": 8}

    items: int = 20
    deadline: float = 20.0
    #: The share of responses that time out: the slowest, stored as wrong at the deadline.
    timeouts: float = 0.0

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        check_count("items", self.items, 2, 1_000_000)
        check_between("deadline", self.deadline)
        check_between("timeouts", self.timeouts, -1e-9, 0.4)
        check_count("The number of responses", self.responses, most=MAX_RESPONSES)

    def preparation(self) -> dict[str, Any]:
        return {"deadline": self.deadline}

    @property
    def responses(self) -> int:
        return self.persons * self.items

    def generate(self, model: Responding, rng: np.random.Generator, replicates: int) -> Trials:
        if replicates != 1:
            raise FastSlowError("Tests and logs are simulated one at a time. Loop over seeds.")
        items = self.item_values(model.spec, rng, (self.items,))
        normals = rng.standard_normal((len(model.spec.person), self.persons))
        persons = self.person_values(model.spec, normals)
        person = np.arange(self.persons, dtype=np.int32).repeat(self.responses // self.persons)
        item = self.present(model, persons, items, rng)
        covariates = self.covariates(model.spec, rng)

        correct, lateness = np.empty(len(item), dtype=np.int8), np.empty(len(item))
        for start in range(0, len(item), RESPONSES_AT_ONCE):
            rows = slice(start, start + RESPONSES_AT_ONCE)
            values = {name: value[person[rows]] for name, value in persons.items()}
            values |= {name: value[item[rows]] for name, value in items.items()}
            values |= {name: column[rows] for name, column in covariates.items()}
            correct[rows], lateness[rows] = _respond(
                chances_of(model, values, item[rows].shape), rng
            )
        rt = self.deadline * scipy.special.expit(lateness / 2)
        if self.timeouts:
            late = lateness >= max(np.quantile(lateness, 1 - self.timeouts), 0)
            rt[late], correct[late] = self.deadline, 0
        columns = {
            "person": pd.Categorical.from_codes(person, numbered(self.persons)),
            "item": pd.Categorical.from_codes(item, numbered(self.items)),
            "correct": correct,
            "rt": rt,
        }
        return Trials(pd.DataFrame(columns | covariates | self.schedule(rng)))

    def present(
        self,
        model: Responding,
        persons: Mapping[str, Floats],
        items: Mapping[str, Floats],
        rng: np.random.Generator,
    ) -> Ints:
        """The item of each response, person by person."""
        return np.tile(np.arange(self.items, dtype=np.int32), self.persons)

    def schedule(self, rng: np.random.Generator) -> dict[str, object]:
        return {}

    def covariates(self, spec: Spec, rng: np.random.Generator) -> dict[str, Floats]:
        """A value for each response. Plain specs have none."""
        return {}


def _respond(chances: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Accuracy, and a logistic variable that is negative exactly when the response is fast.

    Cutting that variable anywhere else gives a Rasch model of speed too, as real times would.
    """
    category = draw_categories(chances, rng)
    fast = np.clip(chances[FAST].sum(axis=0), 1e-12, 1 - 1e-12)
    within = rng.uniform(1e-9, 1 - 1e-9, len(category))
    quantile = np.where(FAST[category], fast * within, fast + (1 - fast) * within)
    slowness = scipy.special.logit(quantile) - scipy.special.logit(fast)
    return CORRECT[category].view(np.int8), slowness


@attrs.frozen(kw_only=True)
class LogScenario(WholeTestScenario):
    """Adaptive practice: on each day a person gets items near a success rate of 75%."""

    name = "log"
    usual = False
    pooled = True
    sizes = ("persons", "items", "days", "per_day")
    small: ClassVar[Mapping[str, Any]] = {"persons": 150, "items": 3}

    items: int = 100
    days: int = 4
    per_day: int = 15
    #: The SD of the choice around the best-suited item, in places of the difficulty order.
    window: float = 15.0

    def __attrs_post_init__(self) -> None:
        check_count("days", self.days, most=10_000)
        check_count("per_day", self.per_day, most=1000)
        check_between("window", self.window)
        super().__attrs_post_init__()

    @property
    def responses(self) -> int:
        return self.persons * self.days * self.per_day

    def present(
        self,
        model: Responding,
        persons: Mapping[str, Floats],
        items: Mapping[str, Floats],
        rng: np.random.Generator,
    ) -> Ints:
        def success(values: Mapping[str, Floats | float], size: int) -> Floats:
            chance = chances_of(model, values, (size,))[CORRECT].sum(axis=0)
            return np.asarray(scipy.special.logit(np.clip(chance, 1e-9, 1 - 1e-9)))

        ease = success({**items, **dict.fromkeys(persons, 0.0)}, self.items)
        skill = success({**persons, **{k: float(v.mean()) for k, v in items.items()}}, self.persons)
        order = np.argsort(ease)
        suited = np.searchsorted(ease[order], scipy.special.logit(0.75) - skill + ease.mean())
        scatter = rng.normal(0, self.window, (self.persons, self.days * self.per_day))
        place = np.floor(suited[:, None] + scatter).astype(np.int32).ravel() % (2 * self.items)
        return np.r_[order, order[::-1]].astype(np.int32)[place]  # type: ignore[no-any-return]

    def schedule(self, rng: np.random.Generator) -> dict[str, object]:
        day = np.cumsum(rng.integers(1, 8, (self.persons, self.days, 1)), axis=1)
        seconds = (24 * day + 9) * 3600 + 30 * np.arange(self.per_day)
        return {"time": np.datetime64("2020-01-01T00:00:00") + seconds.ravel().astype("m8[s]")}
