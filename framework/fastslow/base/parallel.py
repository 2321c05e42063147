"""Runs independent tasks on this machine's cores, or on a cluster, with a progress bar."""

import contextvars
import functools
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

from fastslow.base.progress import with_progress

type Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Generator[Any]]

#: Where labelled work goes while a cluster is in use.
cluster_map: contextvars.ContextVar[Mapper | None] = contextvars.ContextVar("map", default=None)
_inside_task = contextvars.ContextVar("inside_task", default=False)
_limiting_blas = threading.Lock()
#: Threads are kept for the next call, by process because a fork has none of its parent's.
_idle_pools: defaultdict[int, list[ThreadPoolExecutor]] = defaultdict(list)
CORES = os.process_cpu_count() or 1
#: From this many parameters on, inverting the information gains from several cores.
LARGE_MATRIX = 600
#: Few enough for a block's arrays to stay in the processor's cache.
ROWS_AT_ONCE = 1 << 17


def parallel_map[Task, Value](
    function: Callable[[Task], Value], tasks: Sequence[Task], label: str | None = None
) -> list[Value]:
    """`[function(task) for task in tasks]`, on every core.

    A `label` marks long work: it shows a progress bar, and goes to the cluster if one is in use,
    so the function and tasks must then pickle. For results that do not depend on the number of
    workers, cut the tasks and seed them without regard to it.

    Args:
        function: What to do with a task.
        tasks: Independent pieces of work.
        label: The name of the progress bar.

    Returns:
        The values, in the order of the tasks.
    """
    if _inside_task.get() or len(tasks) < 2:
        return [function(task) for task in tasks]
    run = functools.partial(_run_task, function)
    mapper = (label and cluster_map.get()) or _thread_map
    # Closing cancels the tasks that wait, wherever a Ctrl-C arrives.
    with closing(mapper(run, tasks)) as values:
        return with_progress(values, len(tasks), label) if label else list(values)


def map_blocks[Value](function: Callable[[slice], Value], rows: int, size: int = 0) -> list[Value]:
    """`function` of each block of rows, on every core. No rows are one empty block."""
    size = size or ROWS_AT_ONCE
    blocks = [slice(start, min(start + size, rows)) for start in range(0, rows or 1, size)]
    return parallel_map(function, blocks)


def _run_task[Task, Value](function: Callable[[Task], Value], task: Task) -> Value:
    token = _inside_task.set(True)
    try:
        return function(task)
    finally:
        _inside_task.reset(token)


@functools.lru_cache(maxsize=1)
def _thread_pools(_modules: int) -> Any:
    """Found again after any import, since SciPy loads a BLAS of its own."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread(wanted: bool = True) -> Iterator[None]:
    """For work on small matrices, where BLAS's idle threads only take the cores from tasks.

    Args:
        wanted: Whether to limit BLAS at all.

    Returns:
        A context, after which BLAS has its threads again.
    """
    # The process has one setting. Were two threads to save and restore it, it could stay at 1.
    with ExitStack() as stack:
        if wanted and _limiting_blas.acquire(blocking=False):
            stack.callback(_limiting_blas.release)
            stack.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        yield


def _thread_map(function: Callable[[Any], Any], tasks: Sequence[Any]) -> Generator[Any]:
    idle = _idle_pools[os.getpid()]
    try:
        pool = idle.pop()
    except IndexError:
        pool = ThreadPoolExecutor(CORES)
    with one_blas_thread():
        try:
            yield from pool.map(function, tasks)
        except BaseException:
            pool.shutdown(cancel_futures=True)
            raise
    idle.append(pool)
