"""The inverse of an information matrix that is blind to some directions."""

import numpy as np
lazy from scipy import linalg

from fastslow.base.arrays import Floats


def pseudo_inverse(information: Floats, least: float) -> tuple[Floats, Floats]:
    """The covariance, and an orthonormal basis of the directions with less than `least`.

    Cholesky's method with pivoting finds them in a tenth of the time that eigenvectors take.
    """
    size = len(information)
    root, order, rank, _ = linalg.lapack.dpstrf(
        np.asarray(information, float), tol=least, lower=True
    )
    if information.diagonal().max() <= least:
        return np.zeros((size, size)), np.eye(size)
    known, back = np.tril(root[:rank, :rank]), np.argsort(order)
    follow = linalg.solve_triangular(known, root[rank:, :rank].T, trans="T", lower=True)
    flat = np.linalg.qr(np.vstack([-follow, np.eye(size - rank)])[back])[0]
    lower = linalg.lapack.dpotri(known, lower=True)[0]
    covariance = np.pad(lower + np.tril(lower, -1).T, (0, size - rank))[back].take(back, axis=1)
    covariance -= (covariance @ flat) @ flat.T
    covariance -= flat @ (flat.T @ covariance)
    return covariance, flat
