"""What follows from a conditional fit for each person: an estimate, and new responses."""

import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.parallel import parallel_map
from fastslow_plugins.whole_tests.panel import Panel, with_blanks
from fastslow_plugins.whole_tests.patterns import Patterns, blocks
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.sufficiency import Scheme, Score
from fastslow_plugins.whole_tests.sum_distribution import Columns
from fastslow_plugins.whole_tests.sum_likelihood import GivenSum

#: The log weight of what cannot happen. It is finite, so that differences are defined.
IMPOSSIBLE = -1e30


def weighted_estimates(given: GivenSum, items: Floats) -> Floats:
    """Warm's estimates and their variances, by pattern and measure. NaN without responses."""
    columns = Columns.of(given.score, items)
    dimensions, longest = len(columns.scores), 1.5 / columns.scores.max()

    # By column, then option. A blank's options score nothing, so they add nothing.
    log_weights = with_blanks(columns.log_weights.T, items.shape[1])
    scores = with_blanks(columns.scores.T * 1.0, items.shape[1])

    def solve(block: tuple[Panel, Ints]) -> Floats:
        met, sums = block[0].columns().T, block[1]
        tilts, variances = np.zeros(sums.shape), np.zeros(sums.shape)
        moving = np.arange(len(sums))
        for iteration in range(100):
            own = met[:, moving]
            points = scores.T.take(own, axis=2)
            exponent = log_weights.T.take(own, axis=1)
            exponent += np.einsum("nd,docn->ocn", tilts[moving], points)
            p = np.exp(exponent - exponent.max(axis=0))
            p /= p.sum(axis=0)
            means = np.einsum("ocn,docn->dcn", p, points)
            errors = points - means[:, None]
            information = np.einsum("docn,eocn->nde", errors * p, errors) + 1e-9 * np.eye(
                dimensions
            )
            inverse = 1 / information if dimensions == 1 else np.linalg.inv(information)
            distance = (np.einsum("nde,eocn->docn", inverse, errors) * errors).sum(axis=0)
            # Warm's weight adds half the third cumulant over the information to the score.
            score = sums[moving] - means.sum(axis=1).T
            score += np.einsum("docn,ocn->nd", errors, p * distance) / 2
            step = np.clip(np.einsum("nde,ne->nd", inverse, score), -longest, longest)
            # Scoring overshoots for persons with very few responses.
            tilts[moving] += step if iteration < 6 else step / 2.5
            variances[moving] = inverse.diagonal(axis1=1, axis2=2)
            moving = moving[(np.abs(step).max(axis=1) > 1e-5) & (variances[moving].max(1) < 1e6)]
            if not len(moving):
                break
        return np.where(variances < 1e6, [tilts, variances], np.nan)

    parts = [
        (panel[rows], sums[rows])
        for panel, sums in given.panels
        for rows in blocks(len(panel), max(16, 50_000 // (panel.width * scores[0].size)))
    ]
    table = np.concatenate(parallel_map(solve, parts), axis=1)
    units = np.array([unit for _, unit in given.score.measures])
    scaled: Floats = table[:, given.rows] / np.array([units, units**2])[:, None]
    return scaled


def draw_given_sums(
    scheme: Scheme, items: Floats, responses: Responses, rng: np.random.Generator
) -> Ints:
    """A new category for each response, such that each person keeps every sum score."""
    patterns, place = Patterns.by_person(responses)
    drawn = []
    for panel in patterns.panels:
        possible = np.repeat(panel.kind[None] >= 0, panel.kinds, axis=0)
        for score in scheme.scores:
            _narrow(possible, score, items, panel, rng)
        drawn.append(possible.argmax(axis=0).astype(np.int8).ravel())
    widths = np.repeat([panel.width for panel in patterns.panels], list(map(len, patterns.panels)))
    starts = (np.cumsum(widths) - widths)[patterns.rows]
    categories: Ints = np.concatenate(drawn)[starts[responses.person] + place]
    return categories


def _narrow(
    possible: Bools, score: Score, items: Floats, panel: Panel, rng: np.random.Generator
) -> None:
    """Narrow the `possible` categories, by person and place, to choices with the observed sum."""
    observed, item = panel.kind, panel.item_of_place()
    # Two sums are written as the digits of one.
    base = max(int(part.scores.max()) for part in score.parts) * observed.shape[1] + 1
    points = np.array(
        [part.scores @ base ** np.arange(part.scores.shape[1]) for part in score.parts]
    )
    log_weights = np.array([part.log_weights(items) for part in score.parts])
    taken = np.array(
        [[-1 if t is None else t for t in (*part.taken, None)] for part in score.parts]
    )
    earned = np.where(taken >= 0, np.take_along_axis(points, taken, axis=1), 0).sum(axis=0)
    targets = earned[observed].sum(axis=1)
    # Earlier choices have settled which part, if any, each response passes through.
    on_path = np.array([possible[path[:-1] >= 0].any(axis=0) for path in taken])
    part, applies = on_path.argmax(axis=0), on_path.max(axis=0)

    width, count = int(targets.max()) + 1, observed.shape[1]
    if not score.measures and (taken[:, :-1] >= 0).all():
        # Later sums need the first outcome's total as it was, or they may be out of reach.
        points = np.broadcast_to(np.arange(points.shape[1]), points.shape)
        targets = np.maximum(taken[0][observed], 0).sum(axis=1)
        width = int(targets.max()) + 1
    for rows in blocks(len(observed), max(1, 4_000_000 // (width * count))):
        here = applies[rows, :, None]
        weights = np.where(here, log_weights[part[rows], :, item[rows]], 0)
        options = _draw_options(weights, points[part[rows]] * here, targets[rows], rng)
        agrees = taken[part[rows], :-1] == options[:, :, None]
        possible[:, rows] &= np.moveaxis(agrees | ~here, 2, 0)


def _draw_options(
    log_weights: Floats, points: Ints, targets: Ints, rng: np.random.Generator
) -> Ints:
    """An option for each person and item, such that a person's points add up to the target."""
    persons, items, _ = points.shape
    person, totals = np.arange(persons)[:, None], np.arange(targets.max() + 1)
    # The log weight of all ways to reach each total with the first items. The last entry is none.
    ways = np.full((items + 1, persons, len(totals) + 1), IMPOSSIBLE)
    ways[0, :, 0] = 0
    for item in range(items):
        before = np.maximum(totals - points[:, item].T[:, :, None], -1)
        # Place -1 of a row is the last entry of the row before, which is as impossible.
        reached = ways[item].take(before + person * (len(totals) + 1))
        reached += log_weights[:, item].T[:, :, None]
        peak = reached.max(axis=0)
        ways[item + 1, :, :-1] = peak + np.log(np.exp(np.maximum(reached - peak, -50)).sum(axis=0))
    options, left = np.zeros((persons, items), dtype=int), targets.copy()
    for item in reversed(range(items)):
        chances = ways[item][person, np.maximum(left[:, None] - points[:, item], -1)]
        chances += log_weights[:, item]
        options[:, item] = (chances + rng.gumbel(size=chances.shape)).argmax(axis=1)
        left -= points[person[:, 0], item, options[:, item]]
    return options
