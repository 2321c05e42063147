"""Starting values for the marginal estimator, and the item parameters that have no estimate."""

import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.whole_tests.choice_functions import Table
from fastslow_plugins.whole_tests.identification import probe
from fastslow_plugins.whole_tests.likelihood import Likelihood

#: A parameter held here acts as an infinite one.
FAR = 50.0


def starting_values(likelihood: Likelihood) -> tuple[Floats, Bools]:
    """Parameters near the maximum, and which of them stay where they are."""
    form = likelihood.form
    population = form.population
    observed = [term.by_option(likelihood.patterns.totals) for term in likelihood.terms]
    items = np.repeat(form.neutral[:, None], likelihood.shape[1], axis=1)
    direction = _infinite_directions(likelihood, observed)
    items = np.where(direction, FAR * direction, items)
    identity = np.eye(len(population.free))
    items, informed = _match_margins(likelihood, observed, items, identity)
    cholesky = _population(likelihood, np.append(items, population.pack(identity)))
    items, _ = _match_margins(likelihood, observed, items, cholesky)
    held = np.append(~informed | (direction != 0), np.zeros(population.free.sum(), dtype=bool))
    return np.append(items, population.pack(cholesky)), held


def _infinite_directions(likelihood: Likelihood, observed: list[Floats]) -> Floats:
    """1 or -1 for item parameters that make every response likelier all the way to infinity."""
    form, theta = likelihood.form, 3 * probe(len(likelihood.population.free))
    blocked = np.zeros((2, *likelihood.shape), dtype=bool)
    for term, counts in zip(likelihood.terms, observed, strict=True):
        here = Table(term, theta, form.neutral[:, None])
        for side, sign in enumerate((1, -1)):
            far = np.where(np.eye(len(form.neutral)), sign * FAR, form.neutral[:, None])
            with np.errstate(all="ignore"):
                # A square, say, turns round on the way.
                arrives = (Table(term, theta, far).log_p >= here.log_p - 1e-9).all(axis=2).T
            sets_off = (sign * here.item_scores[:, :, 0]).min(axis=2) >= -1e-12
            harmed = ~(sets_off & arrives[term.items])
            blocked[side, term.items] |= harmed @ (counts > 0)
    direction: Floats = blocked[1].astype(float) - blocked[0]
    return direction


def _match_margins(
    likelihood: Likelihood, observed: list[Floats], items: Floats, cholesky: Floats
) -> tuple[Floats, Bools]:
    """Item parameters that roughly give each item's observed shares, and which have any data."""
    z = np.array([-2.02, -0.96, 0.01, 0.96, 2.02])
    prior = np.array([0.06, 0.25, 0.38, 0.25, 0.06])
    theta = np.outer(np.linalg.norm(cholesky, axis=1), z)
    # Shares say nothing about discriminations.
    moves = np.isinf(likelihood.form.limit)
    moving = np.abs(items) < FAR
    for _ in range(4):
        tables = [Table(term, theta, items) for term in likelihood.terms]
        expected = []
        for table, counts in zip(tables, observed, strict=True):
            joint = table.p * prior + 1e-300
            expected.append(joint * (counts / joint.sum(axis=2))[:, :, None])
        information = likelihood.complete_information(tables, expected, observed=False)
        gradient = likelihood.item_gradient(tables, expected).T * moves
        damped = information * np.outer(moves, moves) * 0.8 + 0.01 * np.eye(len(moves))
        step = np.clip(np.linalg.solve(damped, gradient[:, :, None])[:, :, 0].T, -2, 2)
        # A parameter that starts at 1 may have to stay positive.
        items = np.where(likelihood.form.neutral[:, None], items * np.exp(step / 4), items + step)
        items = np.where(moving, np.clip(items, *likelihood.form.domain[:, :, None]), items)
    return items, information.diagonal(axis1=1, axis2=2).T > 1e-6


def _population(likelihood: Likelihood, x: Floats) -> Floats:
    """A Cholesky factor from the persons' estimates under independence, less their errors."""
    form = likelihood.population
    means, variances = likelihood.person_moments(x)
    reliability = np.clip(1 - variances.mean(axis=0), 0.2, 1)
    covariance = (means.T @ means / len(means)) / np.outer(reliability, reliability)
    spread = np.sqrt(np.clip(covariance.diagonal() - 1 / reliability + 1, 0.1, 9))
    correlation = np.where(np.eye(len(spread)), 1, covariance / np.outer(spread, spread))
    values, vectors = np.linalg.eigh(correlation)
    cholesky = np.linalg.cholesky((vectors * np.maximum(values, 0.08)) @ vectors.T) * form.free
    cholesky /= np.linalg.norm(cholesky, axis=1, keepdims=True)
    scaled: Floats = cholesky * np.where(form.unit_scale, 1, spread)[:, None]
    return scaled
