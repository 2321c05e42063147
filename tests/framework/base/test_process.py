"""A library leaves the process as it found it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import fastslow as fs
from fastslow_plugins.split_models.cache import cached_design


def blas_threads():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}


def test_blas_gets_its_threads_back_when_calls_overlap():
    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with fs.one_blas_thread():
            entered.set()
            may_leave.wait()

    np.ones((2, 2)) @ np.ones(2)
    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        before = blas_threads()
        with fs.one_blas_thread():
            running = pool.submit(other)
            entered.wait()
            during = blas_threads()
        may_leave.set()
        running.result()
        assert blas_threads() == before and 1 in during.values()


def test_figures_from_threads_leave_matplotlibs_settings(tmp_path):
    result = fs.compare(fs.example(), ["cim"])
    result.plot()
    before = mpl.rcParams.copy()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(result.save, [tmp_path / f"{k}.svg" for k in range(4)]))
    changed = [key for key in before if key != "backend" and before[key] != mpl.rcParams[key]]
    assert changed == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-30],
        lambda text: text.replace(b"[0, 1, ", b"[1, 1, ", 1),
        lambda text: b"[[], [], [], []]",
        lambda text: b"\xff\x00",
    ],
)
def test_a_damaged_cache_file_is_derived_again(damage, own_cache):
    cached_design.cache_clear()
    fs.fit(fs.example(), "cim")
    for path in own_cache.glob("*.txt"):
        path.write_bytes(damage(path.read_bytes()))
    cached_design.cache_clear()
    assert fs.fit(fs.example(), "cim").chi2[0] == pytest.approx(365.24, abs=0.005)
