"""Sends labelled work to a Dask cluster for the length of an analysis."""

import pickle
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

lazy import cloudpickle

from fastslow.base.errors import FastSlowError
from fastslow.base.parallel import cluster_map
from fastslow.core.registry import Registry

#: The address of a Dask scheduler, or a client.
type Scheduler = Any


@contextmanager
def using(scheduler: Any, registry: Registry) -> Iterator[Any]:
    """The client for a scheduler's address, or the client given. None stays in this process."""
    if scheduler is None:
        yield None
        return
    try:
        import distributed
    except ImportError as error:
        raise FastSlowError(
            'A scheduler needs Dask. In the project folder, run: pip install ".[dask]"'
        ) from error
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            try:
                client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            except (OSError, ValueError, TypeError) as error:
                raise FastSlowError(f"Cannot reach the scheduler {scheduler}: {error}") from error
        stack.enter_context(_plugins_sent_along(registry))
        stack.callback(cluster_map.reset, cluster_map.set(partial(_map, client)))
        yield client


def _map(client: Any, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Generator[Any]:

    # Dask would pickle a plugin's classes by name, so tasks are pickled here. They travel with
    # the graph and are not scattered, so that those of a lost worker can be run again.
    packed = (cloudpickle.dumps(partial(function, task)) for task in tasks)
    futures = [client.submit(_call, task, pure=False) for task in packed]
    try:
        for future in futures:
            yield future.result()
    finally:
        client.cancel(futures)


def _call(task: bytes) -> Any:
    return pickle.loads(task)()


@contextmanager
def _plugins_sent_along(registry: Registry) -> Iterator[None]:
    """Pickle the code of outside plugins with their tasks: workers need not have them."""

    names = {type(entry.component).__module__.partition(".")[0] for entry in registry.entries}
    names -= {"fastslow", "fastslow_plugins", *cloudpickle.list_registry_pickle_by_value()}
    modules = [sys.modules[name] for name in names if name in sys.modules]
    with ExitStack() as stack:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
