"""The search for a likelihood's maximum: where it starts, and its bounds."""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.core.fits import Status
from fastslow_plugins.mixtures.block_newton import climb
from fastslow_plugins.mixtures.cells import Stack
from fastslow_plugins.mixtures.likelihood import Likelihood
from fastslow_plugins.mixtures.lines import centred
from fastslow_plugins.mixtures.models import Mixture
from fastslow_plugins.mixtures.pure import pure_conditions

#: A component is at least this share of the participant's spread wide, so it cannot collapse.
LEAST_SD = 0.05
#: The least, first and greatest share of outliers. Without them, one very slow trial would take
#: a mixture's second component for itself, and the mixture would win for the wrong reason.
OUTLIERS = (1e-6, 0.005, 0.2)


@attrs.frozen(eq=False)
class Solution:
    """One data set's estimates. `values` and their bounds have a row for each participant."""

    likelihood: Likelihood
    shared: bool
    values: Floats
    least: Floats
    most: Floats
    person_loglik: Floats
    parameters: int
    status: Status

    @property
    def aic(self) -> float:
        return float(2 * self.parameters - 2 * self.person_loglik.sum())

    @property
    def weights(self) -> Floats:
        """Participants x conditions: the share of the slow end."""
        return self.values[:, self.likelihood.personal : -1]

    @property
    def ends(self) -> Floats:
        """Participants x (fast, slow) x the family's parameters, in the data's unit."""
        found = self.likelihood
        ends = found.model.ends(found.family, self.values[:, : found.personal])
        ends[..., :2] *= found.unit[:, None, None]
        ends[..., 0] += found.origin[:, None]
        return ends


def solve(likelihood: Likelihood, shared: bool) -> Solution:
    """With weights that the participants of a group share, or that are their own."""
    times, personal = likelihood.times, likelihood.personal
    counts, size = times.counts[0], len(likelihood.family.parameters)
    group = np.zeros(len(counts), int) if times.groups is None else times.groups.codes
    teams: list[Ints] = [np.flatnonzero(group == each) for each in np.unique(group)]
    values, least, most = _starts_and_bounds(likelihood, teams if shared else None)
    loglik, converged, weights = np.empty(len(counts)), True, slice(personal, -1)
    parameters = personal * len(counts)
    # Each problem is a row of participants who share their weights.
    for who in [team[None] for team in teams] if shared else [np.arange(len(counts))[:, None]]:

        def objective(which: Ints, at: Floats, who: Ints = who) -> tuple[Floats, Floats, Floats]:
            height, slope, bend = likelihood.evaluate(
                who[which].ravel(), at.reshape(-1, at.shape[2])
            )
            return (
                height.reshape(at.shape[:2]),
                slope.reshape(at.shape),
                bend.reshape(*at.shape, -1),
            )

        values[who], loglik[who], done = climb(
            objective, values[who], least[who], most[who], personal
        )
        free = ((counts > 0) & (least < most)[:, weights])[who].any(axis=1)
        converged, parameters = converged and bool(done.all()), parameters + free.sum() + len(who)
        if isinstance(likelihood.model, Mixture) and not likelihood.model.pure:
            swap = who[(values[who, size] - values[who, 0]).mean(axis=-1) < 0].ravel()
            values[swap, :personal] = np.roll(values[swap, :personal], size, axis=-1)
            values[swap, weights] = 1 - values[swap, weights]

    at_floor = (values <= least)[:, [1, size + 1]].any()
    at_limit = (np.isin(values, (0, 1)) & (least < most))[:, weights].any()
    boundary = at_floor or (at_limit and shared and not likelihood.model.anchored)
    status = Status.NOT_CONVERGED if not converged else Status.BOUNDARY if boundary else Status.OK
    loglik -= counts.sum(axis=-1) * np.log(likelihood.unit)
    return Solution(likelihood, shared, values, least, most, loglik, int(parameters), status)


def _starts_and_bounds(
    likelihood: Likelihood, teams: list[Ints] | None
) -> tuple[Floats, Floats, Floats]:
    """The ends start at the fastest and slowest conditions, and the weights in between."""
    model, family, times = likelihood.model, likelihood.family, likelihood.times
    counts, rows = times.counts[0], np.arange(len(times.persons))
    means, sds, floor = (
        each[0] for each in times.cells.each(lambda s: _moments(s, likelihood.scaled(s)))
    )
    places, ranked = centred(means, counts), counts > 0
    usual = (places * counts).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    for team in teams or ():
        total = counts[team].sum(axis=0)
        places[team] = (places * counts)[team].sum(axis=0) / np.maximum(total, 1)
        ranked[team] = total > 0
    weights, fastest, slowest = _from_0_to_1(places, ranked)

    # A participant who lacks an outer condition starts from the nearest one.
    nearest = [np.where(counts > 0, np.abs(weights - end), np.inf).argmin(-1) for end in (0, 1)]
    (fast, fast_sd), (slow, slow_sd) = ((means[rows, at], sds[rows, at]) for at in nearest)
    extras: list[list[float | Floats]] = [list(extra) for extra in model.extras]
    if extras:  # The fast end is split into a body and a tail, which then move together.
        extras[1][1] = slow - fast
        fast, slow = fast - 0.25 * fast_sd, fast + 0.75 * fast_sd
        fast_sd, slow_sd = 0.7 * fast_sd, 1.2 * fast_sd
    columns: list[list[float | Floats]] = []
    for mean, sd in ((fast, fast_sd), (slow, slow_sd)):
        columns += [[-np.inf, mean, np.inf], [floor, sd, np.inf]]
        columns += map(list, zip(family.least, family.start, family.most, strict=True))
    low, high = 1.0 * (slowest & model.anchored), 1.0 * ~(fastest & model.anchored)
    pure = sorted(pure_conditions(times, getattr(model, "pure", None)), key=lambda at: usual[at])
    for end, at in enumerate(pure):
        low[:, at] = high[:, at] = (
            end if len(pure) == 2 else 2 * usual[at] > usual.min() + usual.max()
        )
    weights = weights if model.anchored else 0.1 + 0.8 * weights
    columns += [*extras, *map(list, zip(low.T, weights.T, high.T, strict=True)), list(OUTLIERS)]
    least, start, most = (
        np.column_stack(np.broadcast_arrays(*bound)) for bound in zip(*columns, strict=True)
    )
    return start, least, most


def _moments(stack: Stack, scaled: Floats) -> tuple[Floats, Floats, Floats]:
    """The cells' means and SDs without their extremes, and each participant's least SD."""
    low, high = np.nanquantile(scaled.reshape(len(scaled), -1), [0.01, 0.97], axis=-1)
    tamed, counts = np.clip(scaled, low[:, None, None], high[:, None, None]), stack.counts
    means = np.nansum(tamed, axis=-1) / np.maximum(counts, 1)
    sds = np.sqrt(np.nansum((tamed - means[..., None]) ** 2, axis=-1) / np.maximum(counts, 1))
    gaps = np.clip(np.diff(scaled), 0, None).reshape(len(scaled), -1)
    tied = (gaps == 0).sum(axis=-1) > counts.sum(axis=-1) / 4
    tick = np.where(gaps > 1e-9, gaps, np.inf).min(axis=-1)
    # On a coarse clock, a component narrower than a tick would sit on one repeated value.
    floor = np.maximum(LEAST_SD, np.where(tied & np.isfinite(tick), tick / 2, 0))
    return means, np.maximum(sds, 0.3), floor


def _from_0_to_1(places: Floats, present: Bools) -> tuple[Floats, Bools, Bools]:
    """The places rescaled to run from 0 to 1, and which are the first and the last."""
    conditions = np.arange(places.shape[-1])
    fastest = conditions == np.where(present, places, np.inf).argmin(axis=-1)[:, None]
    slowest = conditions == np.where(present & ~fastest, places, -np.inf).argmax(axis=-1)[:, None]
    low, high = places[fastest][:, None], places[slowest][:, None]
    return np.clip((places - low) / np.maximum(high - low, 1e-9), 0, 1), fastest, slowest
