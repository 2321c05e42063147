"""Sends labelled work to a Dask cluster for the length of an analysis."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from fastslow.core.errors import FastSlowError
from fastslow.core.parallel import cluster_map
from fastslow.core.registry import installed


@contextmanager
def using(scheduler: Any) -> Iterator[Any]:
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
        stack.enter_context(_plugins_sent_along())
        stack.callback(cluster_map.reset, cluster_map.set(partial(_map, client)))
        yield client


def _map(client: Any, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    # Tasks travel with the graph and are not scattered, so a lost worker's can be run again.
    futures = [client.submit(_call, partial(function, task), pure=False) for task in tasks]
    try:
        for future in futures:
            yield future.result()
    finally:
        client.cancel(futures)


def _call(task: Callable[[], Any]) -> Any:
    return task()


@contextmanager
def _plugins_sent_along() -> Iterator[None]:
    """Pickle the code of outside plugins with their tasks: workers need not have them."""
    import cloudpickle

    names = {type(entry.component).__module__.partition(".")[0] for entry in installed().entries}
    names -= {"fastslow", "fastslow_plugins", *cloudpickle.list_registry_pickle_by_value()}
    modules = [sys.modules[name] for name in names if name in sys.modules]
    with ExitStack() as stack:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
