"""Describes the two classes of a fitted two-process model."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.marginal.observations import Observations
from fastslow.marginal.posterior import summarise
from fastslow.marginal.sampling import draw, draw_persons
from fastslow_plugins.time_models.contest import Entry

#: The responses that are simulated to measure the separation.
DRAWS = 10_000
#: The median absolute difference between two standard normal draws.
MEDIAN_DIFFERENCE = 0.9539


@attrs.frozen(eq=False)
class Classes:
    #: Each response's probability of coming from the faster class.
    fast: Floats
    #: How far apart the classes' log times are for one person and item, in their own SDs.
    separation: float
    #: The share of the variance of the class that lies within persons: 0 if nobody switches.
    switching: float

    @property
    def share(self) -> float:
        """That of the faster class."""
        return float(self.fast.mean())

    def accuracies(self, data: Observations) -> tuple[float, float]:
        """That of the fast class, and that of the slow one on the same items."""
        correct, answered = data.columns["correct"], ~data.late
        fast, slow = self.fast * answered + 1e-12, (1 - self.fast) * answered + 1e-12
        by_item = np.bincount(data.item, slow * correct) / np.bincount(data.item, slow)
        own, other = np.average([correct, by_item[data.item]], axis=1, weights=fast)
        return float(own), float(other)

    def to_frame(self, data: Observations) -> pd.DataFrame:
        """A row for each class. Time-outs count as past the limit, and have no accuracy."""
        rows = []
        for name, weights in (("fast", self.fast + 1e-12), ("slow", 1 - self.fast + 1e-12)):
            time = np.quantile(data.columns["time"], 0.5, weights=weights, method="inverted_cdf")
            accuracy = np.average(data.columns["correct"], weights=weights * ~data.late)
            rows.append((name, weights.mean(), float(time), accuracy))
        return pd.DataFrame(rows, columns=["process", "share", "median_time", "accuracy"])


def classes_of(entry: Entry, data: Observations) -> Classes:
    hidden, rng = entry.model.spec.hidden[0], np.random.default_rng(0)
    parts = entry.climb.likelihood.integrals(entry.values)
    chance = summarise(entry.spec, data, parts).hidden[hidden]
    rows, persons = (
        data.of_rows(rng.integers(len(data), size=DRAWS)),
        draw_persons(entry.values, data, rng),
    )
    logs = np.log(
        [
            [
                draw(entry.spec, entry.values, rows, persons, rng, (hidden, state))["time"]
                for _ in "ab"
            ]
            for state in (0, 1)
        ]
    )
    spreads = np.median(np.abs(logs[:, 0] - logs[:, 1]), axis=1) / MEDIAN_DIFFERENCE
    saving = np.median(logs[0] - logs[1])
    separation = float(abs(saving) / np.sqrt(np.mean(spreads**2)))
    return Classes(chance if saving > 0 else 1 - chance, separation, _switching(chance, data))


def _switching(chance: Floats, data: Observations) -> float:
    own = (np.bincount(data.person, chance) / np.bincount(data.person))[data.person]
    return float(np.mean(own * (1 - own)) / max(own.mean() * (1 - own.mean()), 1e-12))
