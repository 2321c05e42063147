"""Threads are kept between calls, which must not let one call block or spoil another."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastslow as fs


def test_a_task_may_wait_for_its_own_threads_call():
    def task(start):
        with ThreadPoolExecutor(1) as own:
            return own.submit(fs.parallel_map, abs, [-start, -start - 1]).result(timeout=20)

    assert fs.parallel_map(task, range(8)) == [[start, start + 1] for start in range(8)]


def test_calls_share_threads_and_outlive_an_error():
    with pytest.raises(ZeroDivisionError):
        fs.parallel_map(lambda number: 1 / number, [1, 0, 2, 3])
    threads = set()
    for _ in range(30):
        threads.update(fs.parallel_map(lambda _: threading.current_thread(), range(2)))
    assert len(threads) < 30


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_gets_threads_of_its_own():
    fs.parallel_map(abs, range(50))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fs.parallel_map, (abs, [-1, -2])).get(timeout=20) == [1, 2]
