"""Simulated tests with times."""

from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_between, check_count, check_options
from fastslow.data.batch import Scenario
from fastslow.data.labels import numbered
from fastslow.data.trials import Trials
from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Observations
from fastslow.specs.spec import Spec
lazy from fastslow.marginal.sampling import LONGEST, draw, draw_persons
lazy from fastslow.marginal.starts import suited_values

MOST_RESPONSES = 20_000_000
#: That of a model which needs one, in typical times.
USUAL_DEADLINE = 2.5


@attrs.frozen(kw_only=True)
class TimedTestScenario(Scenario):
    """Every person answers every item. Values that are not given vary in pace and ease by item.

    Attributes:
        persons: The persons in a test.
        items: The items in a test.
        typical_time: The median time of a typical item.
        deadline: The time limit. Time-outs are stored as wrong answers at it.
        correlation: Between person parameters.
        values: By name: an item or shared parameter's values, or a person parameter's SD.
    """

    name = "test"
    gives = Trials
    usual = True
    sizes: ClassVar[tuple[str, ...]] = ("persons", "items")
    small: ClassVar[Mapping[str, Any]] = {"persons": 200, "items": 6}

    persons: int = 500
    items: int = 20
    typical_time: float = 10.0
    deadline: float | None = None
    correlation: float = 0.3
    values: Mapping[str, Any] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        check_count("persons", self.persons)
        check_count("items", self.items, 2)
        check_count("The number of responses", self.persons * self.items, most=MOST_RESPONSES)
        check_between("typical_time", self.typical_time, 1e-3, 1e5)
        check_between("correlation", self.correlation, -1, 1)
        if self.deadline is not None:
            check_between("deadline", self.deadline)
        if not isinstance(self.values, Mapping):
            raise FastSlowError("values maps names to true values, as in {'intensity': [2, 3]}.")

    def preparation(self) -> dict[str, Any]:
        return {} if self.deadline is None else {"deadline": self.deadline}

    def true_values(self, spec: Spec, rng: np.random.Generator) -> Values:
        check_options(self.values, (*spec.person, *spec.item, *spec.shared))
        median = self.typical_time * rng.lognormal(0, 0.3, self.items)
        spread = rng.uniform(0.4, 0.65, self.items)
        summaries = {
            "median_time": median,
            "least_time": 0.3 * median,
            "sd_time": median * np.sinh(spread),
            "sd_log_time": spread,
            "accuracy_logit": rng.normal(0.3, 0.7, self.items),
            "time_contrast": np.linspace(-1.7, 1.7, self.items),
        }
        averages = dict.fromkeys(spec.covariates, np.zeros(1)) | {"deadline": self._limit(1)}
        values = suited_values(
            attrs.evolve(spec, start=spec.start + spec.typical), summaries, averages
        )
        for name in self.values:
            values[name] = self._given(name, self.items if name in spec.item else 1)
        timing = frozenset().union(*(n.names for n in spec.time_nodes if len(n.gives) == 1))
        sds = [values.get(name, [0.3 if name in timing else 1])[0] for name in spec.person]
        linked = np.array([name not in spec.uncorrelated for name in spec.person], bool)
        correlations = np.where(np.eye(len(sds)), 1, self.correlation * np.outer(linked, linked))
        if np.linalg.eigvalsh(correlations).min(initial=1) < 1e-9:
            raise FastSlowError(f"{len(sds)} parameters cannot all correlate {self.correlation}.")
        root = np.array(sds)[:, None] * np.linalg.cholesky(correlations)
        return Values(
            np.array([values[name] + 0 * median for name in spec.item]).reshape(-1, self.items),
            np.array([values[name][0] for name in spec.shared]),
            np.column_stack([root, np.zeros(len(sds))])[None],
        )

    def generate(self, spec: Spec, rng: np.random.Generator) -> Trials:
        values = self.true_values(spec, rng)
        person, item = np.indices((self.persons, self.items)).reshape(2, -1)
        covariates = {name: rng.standard_normal(len(item)) for name in spec.covariates}
        design = Observations(
            person=person,
            item=item,
            columns=covariates | {"deadline": self._limit(len(item))},
            persons=self.persons,
            items=self.items,
        )
        drawn = draw(spec, values, design, draw_persons(values, design, rng), rng)
        limit = np.inf if self.deadline is None else self.deadline
        if np.isin(np.minimum(drawn["time"], limit), (1 / LONGEST, LONGEST)).any():
            raise FastSlowError(f"{spec.name} gives times of 0 or infinity at these values.")
        columns = {
            "person": pd.Categorical.from_codes(person, numbered(self.persons)),
            "item": pd.Categorical.from_codes(item, numbered(self.items)),
            "correct": (drawn["correct"] * (drawn["time"] < limit)).astype(np.int8),
            "rt": np.minimum(drawn["time"], limit),
        }
        return Trials(pd.DataFrame(columns | covariates))

    def _limit(self, count: int) -> Floats:
        return np.full(count, float(self.deadline or USUAL_DEADLINE * self.typical_time))

    def _given(self, name: str, count: int) -> Floats:
        try:
            return np.broadcast_to(np.asarray_chkfinite(self.values[name], dtype=float), count)
        except (TypeError, ValueError) as error:
            each = f", or one for each of the {count} items" if count > 1 else ""
            raise FastSlowError(f"The value of {name} must be one number{each}.") from error
