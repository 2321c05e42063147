"""A sign of life for work whose length is not known beforehand, such as a fit."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator

lazy from tqdm import tqdm

#: Seconds of work before anything shows.
DELAY = 1.0
_tick: contextvars.ContextVar[Callable[[], object] | None] = contextvars.ContextVar(
    "tick", default=None
)


@contextlib.contextmanager
def working(label: str) -> Iterator[None]:
    """Show the label and a count of ticks in a terminal, once the work has taken a second.

    Work inside other work, or on another thread, leaves the line to whatever started it.
    """
    if _tick.get() or threading.current_thread() is not threading.main_thread():
        yield
        return
    layout = "{desc}: {n_fmt} batches [{elapsed}]"
    with tqdm(desc=label, delay=DELAY, leave=False, disable=None, bar_format=layout) as line:
        token = _tick.set(line.update)
        try:
            yield
        finally:
            _tick.reset(token)


def ticker() -> Callable[[], object]:
    """What to call, from any thread, after each batch of the current work."""
    return _tick.get() or (lambda: None)
