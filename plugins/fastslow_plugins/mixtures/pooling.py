"""A mixture whose weights and components are partly pooled across participants.

Each participant's parameters vary normally about their group's. As in Lindstrom and Bates (1990),
the fit alternates between the participants' penalised estimates and a linear mixed model of the
likelihood's curvature at those.

The pooled parameters are the fast component's SD and shapes, how far the slow one's mean, SD and
shapes differ from the fast one's, and the weights. A participant's speed is always their own.
"""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.mixtures.block_newton import climb
from fastslow_plugins.mixtures.search import Solution

MOST_ROUNDS, STEPS_A_ROUND, UPDATES_A_ROUND = 25, 6, 8
#: The fit ends when no mean moves by this many of its standard errors.
TOLERANCE = 0.05
#: The least, first and greatest variance between participants.
VARIANCES = (1e-5, 0.01, 10.0)
#: The components have different shapes if that gains this much log-likelihood.
CLEAR_GAIN = 6


@attrs.frozen(eq=False)
class Pooled:
    """The estimates.

    Attributes:
        solution: With each participant's partly pooled values.
        errors: Participants x conditions: the standard errors of their weights.
        weights: Groups x conditions: the mean weights.
        covariance: That of the mean weights, with a row for each group and condition.
        df: Its degrees of freedom.
        loglik: With the participants' parameters integrated out, by Laplace's method.
    """

    solution: Solution
    errors: Floats
    weights: Floats
    covariance: Floats
    df: float
    loglik: float


def pool(solution: Solution, sharing: str) -> Pooled:
    """Starts from the maximum-likelihood estimates.

    A skewed fast component can hand its tail to the slow one with almost no loss of fit, which
    changes every weight. So the two have one shape unless the data clearly say otherwise, and the
    intervals then allow for how far the weights would move without that assumption.
    """
    free = _fit(_Layout.of(solution, alike=False), sharing)
    if not solution.likelihood.family.shapes:
        return free
    alike = _fit(_Layout.of(solution, alike=True), sharing)
    if free.loglik > alike.loglik + CLEAR_GAIN:
        return free
    moved = (free.weights - alike.weights).ravel()
    errors = np.hypot(alike.errors, free.solution.weights - alike.solution.weights)
    return attrs.evolve(alike, errors=errors, covariance=alike.covariance + np.outer(moved, moved))


def _fit(layout: _Layout, sharing: str) -> Pooled:
    solution = layout.solution
    values, means = layout.start()
    spare = len(values) - layout.group.max() - 1
    least, variances, most = (np.full(len(layout.patterns), each) for each in VARIANCES)
    if sharing != "auto":
        least[-2:] = most[-2:] = VARIANCES[0 if sharing == "shared" else 2]
    variances = np.clip(variances, least, most) if spare else least
    for _ in range(MOST_ROUNDS):
        prior = np.tensordot(variances, layout.patterns, 1)
        values, heights = _penalised(layout, values, means[layout.index], np.linalg.inv(prior))
        information, target = layout.normal_approximation(values)
        heights -= np.linalg.slogdet(np.eye(len(prior)) + information @ prior)[1] / 2
        before = means
        for _ in range(UPDATES_A_ROUND):
            prior = np.tensordot(variances, layout.patterns, 1)
            damp = np.linalg.inv(np.eye(len(prior)) + information @ prior)
            precision, pull = damp @ information, np.matvec(damp, target)
            means, covariance = layout.best_means(precision, pull, before)
            if spare:  # A fixed point of the restricted likelihood's score.
                residuals = pull - np.matvec(precision, means[layout.index])
                own = covariance[layout.index[..., None], layout.index[:, None]]
                expected = (precision - precision @ own @ precision).sum(axis=0)
                seen, due = (
                    np.tensordot(layout.patterns, v) for v in (residuals.T @ residuals, expected)
                )
                variances = np.clip(variances * seen / np.maximum(due, 1e-9), least, most)
        if (np.abs(means - before) <= TOLERANCE * np.sqrt(covariance.diagonal())).all():
            break

    weights = slice(-len(solution.weights.T), None)
    own = covariance[layout.index[..., None], layout.index[:, None]]
    spread = prior @ damp + damp.mT @ own @ damp
    errors = np.sqrt(spread.diagonal(axis1=1, axis2=2)[:, weights]) * layout.free[:, weights]
    slots = layout.slots[:, weights]
    kept = np.tile(layout.free[0, weights], len(slots))
    covariance = covariance[np.ix_(slots.ravel(), slots.ravel())] * np.outer(kept, kept)
    found = attrs.evolve(solution, values=values)
    return Pooled(found, errors, means[slots], covariance, spare or np.inf, float(heights.sum()))


@attrs.frozen(eq=False)
class _Layout:
    """How a participant's values, the pooled parameters and the groups' means relate."""

    solution: Solution
    group: Ints
    #: Each participant's values, less the outliers, to their speed and then the pooled parameters.
    change: Floats
    #: Groups x pooled parameters: the place of each mean. Groups share the components' shapes.
    slots: Ints
    #: The covariance that each variance adds: one for each parameter of the components, one for
    #: each weight alone, and one for all of a participant's weights together.
    patterns: Floats
    #: Participants x pooled parameters: False for the weight of a pure condition.
    free: Bools
    #: Whether the components have the same shapes, on average.
    alike: bool

    @classmethod
    def of(cls, solution: Solution, alike: bool) -> _Layout:
        times, personal = solution.likelihood.times, solution.likelihood.personal
        size, count = personal // 2, solution.values.shape[1] - 1
        group = np.zeros(len(times.persons), int) if times.groups is None else times.groups.codes
        change = np.eye(count)
        change[size:personal, :size] = -np.eye(size)
        in_time = np.isin(np.arange(count), [1, size, size + 1])
        unit = solution.likelihood.unit / np.median(solution.likelihood.unit)
        change = change * np.where(in_time, unit[:, None], 1)[..., None]
        is_weight = np.arange(1, count) >= personal
        by_group = is_weight | np.isin(np.arange(1, count), [1, size])
        keys = np.arange(count - 1) + count * by_group * np.arange(group.max() + 1)[:, None]
        single = [np.diag(row) for row in np.eye(count - 1)[~is_weight]]
        patterns = np.array([*single, np.diag(is_weight), np.outer(is_weight, is_weight)])
        free = (solution.least < solution.most)[:, 1:-1]
        return cls(solution, group, change, np.unique_inverse(keys)[1], patterns, free, alike)

    @property
    def index(self) -> Ints:
        return self.slots[self.group]

    @property
    def contrasts(self) -> slice:
        """The pooled parameters that are differences between the components' shapes."""
        personal = self.solution.likelihood.personal
        return slice(personal // 2 + 1, personal - 1)

    def start(self) -> tuple[Floats, Floats]:
        """Each participant starts from the median components, with their own mean and weights."""
        values, personal = self.solution.values.copy(), self.solution.likelihood.personal
        pooled = np.matvec(self.change, values[:, :-1])
        usual = np.median(pooled[:, 1:personal], axis=0)
        usual[self.contrasts] *= not self.alike
        means = np.zeros(self.slots.max() + 1)
        for at, slots in enumerate(self.slots):
            means[slots] = [*usual, *pooled[self.group == at, personal:].mean(axis=0)]
        pooled[:, 1:personal] = usual
        moved = np.linalg.solve(self.change, pooled[..., None])[..., 0]
        slower = (moved - values[:, :-1])[:, personal // 2] * self.solution.weights.mean(axis=-1)
        moved[:, [0, personal // 2]] -= slower[:, None]
        values[:, :-1] = moved
        return values.clip(self.solution.least, self.solution.most), means

    def normal_approximation(self, values: Floats) -> tuple[Floats, Floats]:
        """Participants' information on the pooled parameters, and that times their estimates."""
        _, gradient, curvature = self.solution.likelihood.evaluate(np.arange(len(values)), values)
        # A value at its bound says that it lies there, and not beyond.
        gradient *= np.where(
            gradient < 0, values > self.solution.least, values < self.solution.most
        )
        back = np.linalg.inv(self.change) * np.c_[np.ones(len(values)), self.free][:, None]
        gradient, curvature = (
            np.vecmat(gradient[:, :-1], back),
            back.mT @ curvature[:, :-1, :-1] @ back,
        )
        # The participant's speed is integrated out.
        link = curvature[:, 1:, 0] / np.maximum(curvature[:, :1, 0], 1e-12)
        information = curvature[:, 1:, 1:] - link[..., None] * curvature[:, :1, 1:]
        pooled = np.matvec(self.change, values[:, :-1])[:, 1:]
        return information, gradient[:, 1:] - link * gradient[:, :1] + np.matvec(
            information, pooled
        )

    def best_means(self, precision: Floats, pull: Floats, before: Floats) -> tuple[Floats, Floats]:
        """By generalised least squares, within the parameters' bounds, and their covariance."""
        total, slope = np.eye(len(before)) / VARIANCES[2], np.zeros(len(before))
        np.add.at(total, (self.index[..., None], self.index[:, None]), precision)
        np.add.at(slope, self.index, pull - np.matvec(precision, before[self.index]))
        least, most = np.full(len(before), -np.inf), np.full(len(before), np.inf)
        bounded = np.isfinite(self.solution.most[0, 1:-1])
        for limits, given in ((least, self.solution.least), (most, self.solution.most)):
            limits[self.slots[:, bounded]] = given[0, 1:-1][bounded]
        contrasts = self.slots[0, self.contrasts]
        least[contrasts], most[contrasts] = -np.inf, np.inf
        total[contrasts, contrasts] += 1e12 * self.alike
        moving = ~np.where(slope < 0, before <= least, before >= most)
        step = np.zeros(len(before))
        step[moving] = np.linalg.solve(total[np.ix_(moving, moving)], slope[moving])
        # The approximation holds only nearby.
        step *= 0.25 / max(0.25, float(np.abs(step).max()))
        return np.clip(before + step, least, most), np.linalg.inv(total)


def _penalised(
    layout: _Layout, values: Floats, means: Floats, precision: Floats
) -> tuple[Floats, Floats]:
    """A few steps towards each participant's best values, given their group's distribution."""
    solution = layout.solution
    change = np.pad(layout.change[:, 1:] * layout.free[..., None], [(0, 0), (0, 0), (0, 1)])
    means, stiffness = means * layout.free, change.mT @ precision @ change

    def objective(who: Ints, at: Floats) -> tuple[Floats, Floats, Floats]:
        loglik, gradient, curvature = solution.likelihood.evaluate(who, at[:, 0])
        gap = np.matvec(change[who], at[:, 0]) - means[who]
        pull = gap @ precision
        loglik, gradient = (
            loglik - np.vecdot(gap, pull) / 2,
            gradient - np.vecmat(pull, change[who]),
        )
        return loglik[:, None], gradient[:, None], (curvature + stiffness[who])[:, None]

    bounds = solution.least[:, None], solution.most[:, None]
    found, heights, _ = climb(objective, values[:, None], *bounds, values.shape[1], STEPS_A_ROUND)
    return found[:, 0], heights[:, 0]
