"""Sets a fit up: the parameters, their limits, and the places to start from."""

import functools
from collections.abc import Mapping

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError
from fastslow.marginal.integral import density_program
from fastslow.marginal.layout import Layout, Values
from fastslow.marginal.matching import CLASSES, matched, probabilities
from fastslow.marginal.observations import EXACT, Observations, require_columns
from fastslow.marginal.summaries import Summaries, item_summaries, pooled, value_of
from fastslow.specs.spec import Spec

MOST_DIMENSIONS = 5
#: A parameter with no limits stops this far from its start, or this many times its size.
REACH = 25.0
#: The made-up persons that probe a spec.
PROBES = 128

_probabilities = functools.lru_cache(maxsize=256)(probabilities)


@attrs.frozen(eq=False)
class Problem:
    layout: Layout
    starts: list[Floats]
    least: Floats
    most: Floats
    #: The rough standard deviation of each person parameter.
    spreads: Floats


def set_up(spec: Spec, data: Observations) -> Problem:
    if len(spec.person) > MOST_DIMENSIONS:
        raise FastSlowError(
            f"{spec.name} has {len(spec.person)} person parameters, past the limit of "
            f"{MOST_DIMENSIONS} that can be integrated out."
        )
    require_columns(spec.name, (*spec.outcomes, *spec.covariates), data)
    by_item, names = item_summaries(data, spec), (*spec.item, *spec.shared)
    limits = _limits(spec, _summaries(spec, by_item))
    ways = max((len(values) for _, values in spec.start), default=1)
    if spec.hidden and not dict(spec.start).keys() >= set(names):
        ways = max(ways, len(CLASSES))
    averages = {name: np.mean(column, keepdims=True) for name, column in data.columns.items()}
    starts = [suited_values(spec, by_item, averages, way) for way in range(ways)]
    spreads, unit = _probe(spec, data, starts[0])
    layout = Layout(spec, data.items, data.groups, unit)
    root = np.column_stack([np.diag(spreads), np.zeros(len(spreads))])

    def vector(values: Mapping[str, Floats]) -> Floats:
        item = np.array([values[name] + np.zeros(data.items) for name in spec.item])
        shared = np.array([values[name][0] for name in spec.shared])
        return layout.vector(Values(item, shared, np.tile(root, (data.groups, 1, 1))))

    vectors = [vector(start) for start in starts]
    least, most = (vector({name: limits[name][side] for name in names}) for side in (0, 1))
    least[layout.of_population], most[layout.of_population] = -np.inf, np.inf
    reach = REACH * np.maximum(np.abs(vectors).max(axis=0) / 5, 1)
    # A covariate in small units needs a large weight.
    sds = [sd for name in spec.covariates if (sd := data.columns[name].std()) > 1e-12]
    reach[layout.of_shared] /= np.min([1, *sds])
    least, most = np.where(least > -np.inf, least, -reach), np.where(most < np.inf, most, reach)
    return Problem(layout, vectors, least, most, spreads)


def suited_values(
    spec: Spec, by_item: Summaries, averages: Mapping[str, Floats], way: int = 0
) -> dict[str, Floats]:
    """Item and shared values that suit the summaries, and the SDs that the spec's `start` gives.

    `averages` has a typical value of each column of the data.
    """
    summaries, names = _summaries(spec, by_item), (*spec.item, *spec.shared)
    limits = _limits(spec, summaries)
    known = {
        name: value_of(values[way % len(values)], summaries[name])
        for name, values in spec.start
        if name in summaries
    }
    own = {name: np.clip(known[name], *limits[name]) for name in names if name in known}
    if len(own) < len(names):
        average = dict.fromkeys((*spec.hidden, *spec.outcomes), np.full(1, 0.5)) | dict(averages)
        average |= dict.fromkeys(spec.person, np.zeros(1))
        if spec.timed:
            average |= {"time": by_item["median_time"], "residual": np.zeros(1)}
        own = matched(spec, by_item, average | own, limits, way)
    return known | {name: own[name] for name in names}


def _summaries(spec: Spec, by_item: Summaries) -> dict[str, Summaries]:
    typical = dict.fromkeys((*spec.person, *spec.shared), pooled(by_item))
    return typical | dict.fromkeys(spec.item, by_item)


def _limits(spec: Spec, summaries: Mapping[str, Summaries]) -> dict[str, tuple[Floats, Floats]]:
    limits = {}
    for name in (*spec.item, *spec.shared):
        least, most = (1e-4, 1 - 1e-4) if name in _probabilities(spec) else (-np.inf, np.inf)
        limits[name] = np.array([least]), np.array([most])
    for name, (low, high) in spec.limits:
        if name in limits:
            limits[name] = value_of(low, summaries[name]), value_of(high, summaries[name])
            if (limits[name][0] >= limits[name][1]).any():
                raise low.source.error(f"the least value of {name!r} must be below its greatest.")
    return limits


def _probe(
    spec: Spec, data: Observations, start: Mapping[str, Floats]
) -> tuple[Floats, tuple[str, ...]]:
    """Each person parameter's rough SD, and those whose scale the other parameters absorb.

    A scale is absorbed if the score for stretching it is a combination of the other scores.
    """
    rng, program = np.random.default_rng(0), density_program(spec, EXACT)
    item = np.bincount(data.item[~data.late]).argmax()
    rows = rng.choice(np.flatnonzero((data.item == item) & ~data.late), PROBES)
    inputs = {name: column[rows] for name, column in data.columns.items()}
    for name in spec.outcomes:
        inputs[name] = rng.integers(0, 2, PROBES) * 1.0
    if spec.timed:
        inputs["time"] = data.middle(rows) * rng.uniform(0.95, 1, PROBES)
    for name in (*spec.item, *spec.shared):
        value = start[name][item % len(start[name])]
        inputs[name] = np.full(PROBES, value * rng.uniform(0.9, 1) + 1e-3 * rng.random())

    def slopes(persons: Floats) -> Floats:
        for level, (name, own) in enumerate(zip(spec.person, persons, strict=True), 1):
            inputs[name] = own.reshape(*(1,) * level, PROBES)
        with np.errstate(all="ignore"):
            found = program.gradient(program.run(inputs), lambda k: np.ones((*(1,) * k, PROBES)))
        names = (*spec.person, *spec.item, *spec.shared)
        return np.array([found.get(name, np.zeros(PROBES)).ravel() for name in names])

    size = len(spec.person)
    # Such an SD lets one response tell about a fifth of what there is to know.
    spreads = 0.5 / np.sqrt(
        np.mean(slopes(np.zeros((size, PROBES)))[:size] ** 2, axis=1) + 0.025**2
    )
    spreads = np.where(spreads > 5, 1, np.minimum(spreads, 1e3))
    spreads = np.array(
        [abs(start.get(name, [sd])[0]) or sd for name, sd in zip(spec.person, spreads, strict=True)]
    )
    persons = spreads[:, None] * rng.standard_normal((size, PROBES))
    scores = slopes(persons)
    scores[:size] *= persons
    scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-300
    others, unit = scores[size:], []
    for k in reversed(range(size)):
        fitted = others.T @ np.linalg.lstsq(others.T, scores[k], rcond=1e-10)[0]
        if np.linalg.norm(scores[k] - fitted) < 1e-7:
            unit.append(spec.person[k])
            spreads[k] = 1
        else:
            others = np.vstack([others, scores[k]])
    return spreads, tuple(unit)
