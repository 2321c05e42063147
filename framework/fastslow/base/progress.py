"""A sign of life for work whose length is not known beforehand, such as a fit."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

#: Seconds of work before anything shows.
DELAY = 1.0
#: What is being done, the outermost work first.
_labels: list[str] = []


@contextmanager
def working(label: str) -> Iterator[None]:
    """In a terminal, show the innermost work and a clock, once the outermost has taken a second."""
    on_screen = sys.stderr and sys.stderr.isatty()
    if not on_screen or threading.current_thread() is not threading.main_thread():
        yield
        return
    done = threading.Event()
    clock = None if _labels else threading.Thread(target=_show, args=[done], daemon=True)
    _labels.append(label)
    try:
        if clock:
            clock.start()
        yield
    finally:
        done.set()
        if clock:
            clock.join()
        _labels.pop()


def _show(done: threading.Event) -> None:
    if not done.wait(DELAY):
        with tqdm(desc=_labels[-1], bar_format="{desc}: {elapsed}", leave=False) as line:
            line.start_t -= DELAY
            while not done.wait(DELAY / 4):
                line.set_description_str(_labels[-1])
