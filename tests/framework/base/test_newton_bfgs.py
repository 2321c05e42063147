from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

from fastslow.base.newton_bfgs import Inverse, maximise


def valley(start, **options):
    def evaluate(x):
        return SimpleNamespace(x=x, loglik=-rosen(x), gradient=-rosen_der(x))

    return maximise(evaluate, lambda at: rosen_hess(at.x), np.array(start), **options)


def test_follows_a_curved_valley():
    best = valley([-1.2, 1.0], tolerance=1e-12)
    assert best.converged
    assert best.at.x == pytest.approx([1, 1], abs=1e-5)
    assert not valley([-1.2, 1.0], steps=2).converged


def test_respects_limits_and_held_parameters():
    limited = valley([0.0, 0.0], upper=np.array([0.5, np.inf]), tolerance=1e-12)
    assert limited.at.x == pytest.approx([0.5, 0.25], abs=1e-5)
    assert limited.free.tolist() == [False, True]
    assert valley([2.0, 0.0], held=np.array([True, False])).at.x == pytest.approx([2, 4])
    assert valley([2.0, 0.0], held=np.array([True, True])).converged


def test_leaves_a_saddle():
    def evaluate(x):
        return SimpleNamespace(x=x, loglik=-((x[0] ** 2 - 1) ** 2), gradient=4 * x * (1 - x**2))

    best = maximise(evaluate, lambda at: np.diag(12 * at.x**2 - 4), np.zeros(1), tolerance=1e-10)
    assert abs(best.at.x[0]) == pytest.approx(1, abs=1e-4)


def test_an_update_meets_the_secant_condition():
    root, moved = np.random.default_rng(0).normal(size=(4, 4)), np.arange(4.0)
    inverse = Inverse(root @ root.T, 1e-9)
    assert inverse.matrix() == pytest.approx(np.linalg.inv(root @ root.T))
    inverse.update(moved, 3 * moved + 1)
    assert inverse @ (3 * moved + 1) == pytest.approx(moved)
