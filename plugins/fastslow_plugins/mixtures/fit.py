"""A fit to response times, and the tables of its estimates."""

import functools
import itertools

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import check_count
from fastslow.core.fits import Fit
from fastslow_plugins.mixtures.cells import Cells
from fastslow_plugins.mixtures.drift import Session
from fastslow_plugins.mixtures.models import Mixture, TwoEnds
from fastslow_plugins.mixtures.pooling import Pooled, pool
from fastslow_plugins.mixtures.replication import ENOUGH, two_sided
from fastslow_plugins.mixtures.search import Solution
from fastslow_plugins.mixtures.sequence import TrialSequence
from fastslow_plugins.mixtures.times import Times

ALL_CONDITIONS = "(mean)"


@attrs.frozen(kw_only=True, eq=False)
class TimesFit(Fit):
    """A fit to response times that can report the estimates of its first data set."""

    def components(self) -> pd.DataFrame:
        """The columns person and component, and then one for each parameter."""
        return pd.DataFrame(columns=["person", "component"])

    def weights(self) -> pd.DataFrame:
        """The columns person, condition and weight."""
        return pd.DataFrame(columns=["person", "condition", "weight"])


@attrs.frozen(kw_only=True, eq=False)
class TwoEndsFit(TimesFit):
    """The likelihood is the maximum. A mixture's tables hold partly pooled estimates."""

    model: TwoEnds
    data: Times = attrs.field(repr=False)
    solutions: tuple[Solution, ...] = attrs.field(repr=False)

    @property
    def person_loglik(self) -> Floats:
        return np.array([solution.person_loglik for solution in self.solutions])

    @functools.cached_property
    def _pooled(self) -> Pooled | None:
        if not isinstance(self.model, Mixture):
            return None
        pooled, times = (
            pool(self.solutions[0], self.model.sharing),
            self.solutions[0].likelihood.times,
        )
        if len(times.persons) >= ENOUGH:
            return pooled
        factor = Session(times).inflation()[0].item()
        wider = {"errors": pooled.errors * factor**0.5, "covariance": pooled.covariance * factor}
        return attrs.evolve(pooled, **wider)

    @property
    def _reported(self) -> Solution:
        return self._pooled.solution if self._pooled else self.solutions[0]

    def to_frame(self) -> pd.DataFrame:
        return Fit.to_frame(self).assign(
            family=[solution.likelihood.family.name for solution in self.solutions],
            parts=[1 if _is_plain_shift(solution) else 2 for solution in self.solutions],
            sharing=["shared" if solution.shared else "own" for solution in self.solutions],
        )

    def components(self) -> pd.DataFrame:
        solution = self._reported
        columns = list(solution.likelihood.family.parameters)
        table = pd.DataFrame(solution.ends.reshape(-1, len(columns)), columns=columns)
        table.insert(0, "component", ["fast", "slow"] * len(self.data.persons))
        table.insert(0, "person", self.data.persons.repeat(2))
        return table.assign(outliers=solution.values[:, -1].repeat(2))

    def weights(self, alpha: float = 0.05) -> pd.DataFrame:
        """Each participant's share of the slow end in each condition, with a mixture's interval."""
        cells = person, condition = np.nonzero(self.data.counts[0])
        labels = {"person": self.data.persons[person], "condition": self.data.conditions[condition]}
        errors = self._pooled.errors[cells] if self._pooled else np.nan
        limits = _limits(self._reported.weights[cells], errors, np.inf, alpha, 0)
        return pd.DataFrame({**labels, "weight": self._reported.weights[cells], **limits})

    def mean_weights(self, alpha: float = 0.05) -> pd.DataFrame:
        """A mixture's weight in each condition, and each group if there are any."""
        if self._pooled is None:
            return pd.DataFrame()
        pooled, groups, conditions = self._pooled, self.data.groups, self.data.conditions
        labels = {} if groups is None else {"group": groups.categories.repeat(len(conditions))}
        weights, errors = pooled.weights.ravel(), np.sqrt(pooled.covariance.diagonal())
        columns = {"condition": np.tile(conditions, len(pooled.weights)), "weight": weights}
        table = pd.DataFrame({**labels, **columns, **_limits(weights, errors, pooled.df, alpha, 0)})
        return table[self._observed.ravel()].reset_index(drop=True)

    def group_differences(self, alpha: float = 0.05) -> pd.DataFrame:
        """A mixture's weight in each group less that in each earlier one: for each condition that
        both have, and as their mean."""
        if self._pooled is None or self.data.groups is None:
            return pd.DataFrame()
        pooled, groups, rows, contrasts = self._pooled, self.data.groups.categories, [], []
        estimated = self._observed & (pooled.covariance.diagonal() > 0).reshape(len(groups), -1)
        for first, second in itertools.combinations(range(len(groups)), 2):
            both, sides = estimated[first] & estimated[second], np.zeros((len(groups), 1))
            sides[first], sides[second] = -1, 1
            shares = dict(zip(self.data.conditions[both], np.eye(len(both))[both], strict=True))
            for name, share in (
                shares | {ALL_CONDITIONS: both / both.sum()} if shares else {}
            ).items():
                rows.append((groups[second], groups[first], name))
                contrasts.append((sides * share).ravel())
        matrix = np.reshape(contrasts, (len(rows), pooled.weights.size))
        gaps = matrix @ pooled.weights.ravel()
        errors = np.sqrt(np.vecdot(matrix @ pooled.covariance, matrix))
        t, df = gaps / errors, np.full(len(rows), pooled.df)
        return pd.DataFrame(rows, columns=["group", "against", "condition"]).assign(
            difference=gaps,
            **_limits(gaps, errors, pooled.df, alpha, -1),
            t=t,
            df=df,
            p=two_sided(t, df),
        )

    def trials(self) -> pd.DataFrame:
        """The trials in the order read, with a mixture's probability that each used the fast
        strategy (`p_fast`) and the slow one (`p_slow`). It is NaN for those that were left out."""
        if self._pooled is None:
            return pd.DataFrame()
        solution, found = self._reported, self._reported.likelihood
        times, sequence = found.times, found.times.sequence
        frame = times.to_trials().to_frame()
        person = times.persons.get_indexer(pd.Index(frame["person"].astype(str)))
        condition = times.conditions.get_indexer(pd.Index(frame["condition"].astype(str)))
        used = (person >= 0) & (condition >= 0) & (times.counts[0, person, condition] > 0)
        if sequence and sequence.wrong is not None and not sequence.errors_kept:
            used &= frame["correct"].to_numpy() != 0
        person, condition = person[used], condition[used]
        time = (frame["rt"].to_numpy()[used] - found.origin[person]) / found.unit[person]
        values, weight = solution.values[person].T, solution.weights[person, condition]
        fast, slow = (
            found.family.density(time, list(end))[0]
            for end in np.split(values[: found.personal], 2)
        )
        # An outlier's time says nothing about its strategy.
        stray = values[-1] / (1 - values[-1]) / found.span[person]
        p_slow = np.full(len(frame), np.nan)
        p_slow[used] = weight * (slow + stray) / ((1 - weight) * fast + weight * slow + stray)
        return frame.assign(p_fast=1 - p_slow, p_slow=p_slow)

    def densities(self, time: Floats) -> Floats:
        """Conditions x times: the fitted density, averaged over the trials."""
        found, counts = self._reported.likelihood, self.data.counts[0]
        total = np.zeros((counts.shape[1], len(time)))
        for who in np.array_split(np.arange(len(counts)), 1 + len(counts) // 100):
            unit, values = found.unit[who, None, None], self._reported.values[who]
            scaled = (time - found.origin[who, None, None]) / unit + np.zeros((len(total), 1))
            shares = counts[who] / np.maximum(counts.sum(axis=0), 1) * (1 - values[:, -1:])
            total += (found.density(scaled, values)[0] / unit * shares[..., None]).sum(axis=0)
        return total

    def simulate(self, rng: np.random.Generator, replicates: int = 1) -> Times:
        """Replicates of the first data set of the batch."""
        solution, data = self.solutions[0], self.data
        found, counts, drawn = solution.likelihood, data.counts[0], []
        check_count("replicates", replicates)
        for person, values in enumerate(solution.values):
            weights = np.tile(solution.weights[person].repeat(counts[person]), (replicates, 1))
            scaled = found.model.draw(found.family, values[: found.personal], weights, rng)
            rt = found.origin[person] + found.unit[person] * scaled
            stray, span = rng.random(rt.shape) < values[-1], found.span[person] * found.unit[person]
            rt[stray] = data.limits[0][0, person] + span * rng.random(stray.sum())
            drawn.append(rt)
        shape = (replicates, *counts.shape)
        cell = np.arange(np.prod(shape)).repeat(np.tile(counts.ravel(), replicates))
        rt = np.concat(drawn, axis=-1).ravel()
        # The fitted trials are independent, so any order will do.
        turn = np.concat([rng.permutation(total) for total in counts.sum(axis=-1)])
        sequence = TrialSequence(cell, rt, np.tile(turn, replicates))
        cells = Cells.gather(rt, cell, shape)
        return Times(cells, data.persons, data.conditions, data.groups, sequence=sequence)

    @property
    def _observed(self) -> Bools:
        """Groups x conditions: whether anyone has it."""
        codes = (
            np.zeros(len(self.data.persons)) if self.data.groups is None else self.data.groups.codes
        )
        return pd.DataFrame(self.data.counts[0] > 0).groupby(codes).any().to_numpy()


def _is_plain_shift(solution: Solution) -> bool:
    return solution.likelihood.model.anchored and not solution.likelihood.model.extras


def _limits(
    values: Floats, errors: Floats | float, df: float, alpha: float, least: int
) -> dict[str, Floats]:
    margin = -scipy.special.stdtrit(df, alpha / 2) * errors
    return {"low": np.clip(values - margin, least, 1), "high": np.clip(values + margin, least, 1)}
