"""Counts what the tests and criteria decide on one batch of simulated data."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.analyses.fitting import Fitting
from fastslow.base.errors import DataError
from fastslow.core.components import Test
from fastslow.core.fits import Fit, distances_from_best
from fastslow.core.model import Model
from fastslow.data.batch import Data, Scenario

#: A test or criterion, one of its outcomes, how often that came up, and in how many data sets
#: there was an answer.
Count = tuple[str, str, int, int]


@attrs.frozen
class Batch:
    """Replicates that are simulated and analysed together, wherever the task runs."""

    truth: Model
    scenario: Scenario
    replicates: int
    seed: Sequence[int]
    kind: type[Data]
    preparation: dict[str, object]
    fitting: Fitting
    tests: Sequence[Test]
    alpha: float

    def count(self) -> list[Count]:
        rng = np.random.default_rng(self.seed)
        data = self.truth.simulate(self.scenario, rng, self.replicates)
        if not isinstance(data, self.kind):
            data = self.kind.from_trials(data, **self.preparation)
        try:
            fits = self.fitting.fit(data)
        except DataError as error:
            # A small replicate can be too thin to fit, which is a finding about the design.
            return [
                ("fit", f"fails: {str(error).split('. ')[0]}", self.replicates, self.replicates)
            ]
        counts = list(_choices(fits))
        for test in self.tests:
            if "seed" in test.option_names():
                test = test.with_options(seed=int(rng.integers(2**32)))
            table = test.run(data, fits if test.needs_fits else ()).table
            counts += _decisions(test.name, table, self.alpha)
        return counts


def _decisions(test: str, table: pd.DataFrame, alpha: float) -> Iterator[Count]:
    if "verdict" in table:
        for verdict, count in table["verdict"].value_counts(sort=False).items():
            yield test, f"says {verdict}", count, len(table)
        return
    label = pd.Series("rejects", index=table.index)
    for column, joint in (("model", " "), ("against", " for ")):
        if column in table:
            label += joint + table[column].astype(str)
    for outcome, p in table["p"].groupby(label, sort=False):
        yield test, str(outcome), int((p < alpha).sum()), p.count()


def _choices(fits: Sequence[Fit]) -> Iterator[Count]:
    """How often each model has the lowest AIC and BIC. A tie goes to the earlier model."""
    likelihoods = np.array([fit.likelihood for fit in fits])
    for criterion in ("aic", "bic") if fits else ():
        for _, rivals in distances_from_best(fits, criterion).groupby(likelihoods, sort=False):
            best = rivals.dropna(axis=1).idxmin()
            for place in rivals.index if len(rivals) > 1 else ():
                yield criterion, f"picks {fits[place].model.name}", (best == place).sum(), len(best)
