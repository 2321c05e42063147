"""Ratings are binomial. Their mean is the same after any answer, or higher after a right one."""

import attrs
import numpy as np
import pandas as pd
lazy import scipy.stats

import fastslow as fs
from fastslow_example.ratings.data import Ratings, RatingStudy


class Binomial(fs.Model):
    describes = default_for = (Ratings,)

    def __init__(self, name: str, title: str, informed: bool) -> None:
        self.name, self.title, self.informed = name, title, informed

    def simulate(
        self, scenario: fs.Scenario, rng: np.random.Generator, replicates: int = 1
    ) -> fs.Trials:
        assert isinstance(scenario, RatingStudy)
        correct = rng.binomial(1, 0.7, scenario.persons)
        rating = 1 + rng.binomial(3, 0.5 + self.informed * scenario.insight * correct)
        rt = rng.lognormal(size=scenario.persons)
        columns = {"person": range(len(rt)), "correct": correct, "rt": rt, "answer": rating}
        return fs.read_trials(pd.DataFrame(columns), answer="answer")


@attrs.frozen
class Means(fs.Estimator):
    name = "means"
    title = "The mean rating"
    accepts = default_for = (Ratings,)
    methods = "The mean rating is the maximum-likelihood estimate of a binomial's mean."

    def supports(self, model: fs.Model, data: fs.Data) -> bool:
        return isinstance(model, Binomial) and isinstance(data, Ratings)

    def fit(self, model: fs.Model, data: fs.Data) -> fs.Fit:
        assert isinstance(model, Binomial) and isinstance(data, Ratings)
        counts = data.counts if model.informed else data.counts.sum(axis=0, keepdims=True)
        steps = np.arange(counts.shape[1])
        share = counts @ steps / counts.sum(axis=1) / steps[-1]
        chances = scipy.stats.binom.pmf(steps, steps[-1], share[:, None])
        return fs.Fit(
            model=model,
            estimator=self.name,
            data=data,
            n=np.array([counts.sum()]),
            parameters=np.array([len(counts)]),
            loglik=np.array([scipy.special.xlogy(counts, chances).sum()]),
            status=np.array([fs.Status.OK]),
        )
