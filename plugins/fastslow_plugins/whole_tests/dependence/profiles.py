"""The ways in which persons differ over the items, learnt from accuracy and from time apart."""

import numpy as np
import scipy

from fastslow.base.arrays import Floats
from fastslow_plugins.whole_tests.dependence.projection import Projection
from fastslow_plugins.whole_tests.layout import Layout

MOST_FACTORS = 10
STEPS = 12
#: An item's own variance counts for as much as that of all items at this many responses.
PRIOR_RESPONSES = 30
#: Below this many items, a full eigendecomposition is quicker than an iterative one.
FEW_ITEMS = 100


def item_profiles(layout: Layout, correct: Floats, time: Floats, fast: Floats) -> list[Floats]:
    """Profiles that span what a person adds to the accuracy, and to the time, of each item."""
    profiles = [np.ones(layout.items), *loadings(layout, time), *loadings(layout, correct)]
    # Item curves bend with easiness, whether or not the data are enough to show it as a factor.
    profiles.append(layout.item_means(correct))
    share = layout.item_means(fast)
    excess = ((share - fast.mean()) ** 2 @ layout.counts - fast.var() * layout.items) / len(fast)
    # The effect gains from one for the split, if the test is long enough to spare it.
    spare = np.median(layout.lengths) > len(profiles) + 2
    return [*profiles, share] if spare and excess > 0.05**2 else profiles


def loadings(layout: Layout, values: Floats) -> list[Floats]:
    """The items' loadings on one factor, and on each further one that stands out from noise.

    This is minimum-residual factor analysis (Harman & Jones, 1966), with each pair of items
    weighted by the number of persons who met it.
    """
    centred = layout.within_items(values)
    variances = layout.item_means(centred**2)
    scale = np.sqrt(variances + 0.1 * variances.mean() + 1e-12)
    standard = centred / scale[layout.item]
    sums = layout.products(standard)
    np.fill_diagonal(sums, 0)
    found: Floats = np.zeros((layout.items, 0))
    direction: Floats | None = np.ones(layout.items)
    while direction is not None and found.shape[1] < MOST_FACTORS:
        found = _with_factor(found, direction, sums, layout.together)
        own = (variances / scale**2 - (found**2).sum(axis=1)).clip(0.05)
        own += (own.mean() - own) * PRIOR_RESPONSES / (PRIOR_RESPONSES + layout.counts)
        direction = _next_direction(layout, standard, found, np.sqrt(own))
    return list((found * scale[:, None]).T)


def _with_factor(found: Floats, direction: Floats, sums: Floats, weights: Floats) -> Floats:
    """Alternating least squares, from the loadings so far and a new column along `direction`."""
    explained = direction @ sums @ direction
    explained -= ((weights @ (found * direction[:, None])) * found).sum(axis=1) @ direction
    size = abs(explained) / (direction**2 @ weights @ direction**2 + 1e-30)
    found = np.column_stack([found, direction * np.sqrt(size)])
    items, factors = found.shape
    for _ in range(STEPS):
        outer = (found[:, :, None] * found[:, None]).reshape(items, -1)
        normal = (weights @ outer).reshape(items, factors, factors) + np.eye(factors)
        # A full step would swing between too large and too small.
        found = 0.4 * found + 0.6 * np.linalg.solve(normal, (sums @ found)[..., None])[..., 0]
    return found


def _next_direction(layout: Layout, values: Floats, found: Floats, noise: Floats) -> Floats | None:
    """The residuals' first principal component, unless noise alone would give one as large."""
    profiles = list(found.T)
    if layout.counts.min() < layout.persons / 2:
        # Loadings from a part of the persons miss some of what is common to all items.
        profiles.append(np.ones(layout.items))
    projection = Projection.of(layout, [profile / noise for profile in profiles])
    reach = np.sqrt(layout.counts.clip(1))
    left = projection.without_persons(values / noise[layout.item]) / reach[layout.item]
    if left @ left < 1e-9:
        return None
    covariance = layout.products(left)
    np.fill_diagonal(covariance, layout.item_means(projection.freedom))
    if layout.items < FEW_ITEMS:
        sizes, directions = np.linalg.eigh(covariance)
    else:
        start = np.cos(np.arange(layout.items))
        sizes, directions = scipy.sparse.linalg.eigsh(covariance, 1, which="LA", v0=start, tol=1e-3)
    # The edge of the Marchenko-Pastur law. In a complete test, `ratio` is items over persons.
    ratio = (layout.by_person(left**2) ** 2).sum() / (left @ left)
    if sizes[-1] <= 1 + 1.1 * (2 * np.sqrt(ratio) + ratio):
        return None
    return np.asarray(directions[:, -1] * noise / reach)
