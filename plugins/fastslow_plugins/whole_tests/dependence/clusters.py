"""The bias from clusters of items that are too many and too weak to be found as factors.

A person may be both quicker and better on a testlet than on the rest. That relates time and
accuracy on one item as it does on two items of the testlet. So the pairs of items whose times go
together show how much of the dependence such clusters can explain.
"""

import math

import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.whole_tests.dependence.projection import Projection

#: What two z values must add up to: that times are clustered, and that accuracy follows them.
CLEAR = 3.0


def cluster_bias(projection: Projection, right: Floats, slow: Floats) -> float:
    """The most that clusters add to the sum of `right` times `slow`, with its sign. Often 0."""
    layout = projection.layout
    if not projection.separable.all(where=layout.counts > 0):
        return 0
    excess = layout.products(slow) - projection.covariance(slow)
    noise = layout.products(slow**2)
    for matrix in (excess, noise):
        np.fill_diagonal(matrix, 0)
    size = float((excess**2).sum() - noise.sum())
    size_error = 2 * float(np.linalg.norm(noise) / projection.freedom.mean())
    if size <= 0:
        return 0
    # Products of a person with themself would show any real dependence as well.
    own = layout.by_person(right * slow) @ layout.by_person(slow**2) - right @ slow**3
    shared = float((excess * layout.products(right, slow)).sum() - own)
    shared_error = math.sqrt((excess**2 * layout.products(right**2, slow**2)).sum())
    clustered, following = size / size_error, abs(shared) / (shared_error or math.inf)
    if following < 1 or clustered + following < CLEAR:
        return 0
    size = max(size, size_error)
    # This is exact for clusters of two items, and too much for larger ones.
    overlap = (layout.together**2).sum() / (layout.together.sum(axis=1) @ layout.counts)
    return shared * math.sqrt(layout.items / size) / float(overlap)
