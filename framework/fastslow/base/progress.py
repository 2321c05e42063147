"""Progress in a terminal: a bar where the work can be counted, and else a clock.

Only a thread of its own draws. A Ctrl-C that met the main thread inside tqdm would leave tqdm's
lock held for ever.
"""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace

lazy from tqdm import tqdm

#: Seconds of work before anything shows.
DELAY = 1.0
#: What is being done, the outermost work first.
_stages: list[SimpleNamespace] = []


@contextmanager
def working(label: str, total: int = 0) -> Iterator[SimpleNamespace]:
    """Show the innermost work, once the outermost has taken a second.

    With a `total`, the work counts what it has `done` on the stage that it is given.
    """
    stage = SimpleNamespace(label=label, total=total, done=0, start=time.monotonic())
    on_screen = sys.stderr and sys.stderr.isatty()
    if not on_screen or threading.current_thread() is not threading.main_thread():
        yield stage
        return
    over = threading.Event()
    clock = None if _stages else threading.Thread(target=_show, args=[stage, over], daemon=True)
    _stages.append(stage)
    try:
        if clock:
            clock.start()
        yield stage
    finally:
        _stages.pop()
        over.set()
        if clock:
            clock.join()


def with_progress[Value](values: Iterable[Value], total: int, label: str) -> list[Value]:
    """Collect values, with a bar."""
    found = []
    with working(label, total) as stage:
        for value in values:
            found.append(value)
            stage.done += 1
    return found


def _show(outermost: SimpleNamespace, over: threading.Event) -> None:
    if over.wait(DELAY):
        return

    def text() -> str:
        stage, now = [outermost, *_stages][-1], time.monotonic()
        if not stage.total:
            return f"{stage.label}: {tqdm.format_interval(now - outermost.start)}"
        elapsed = now - stage.start
        return tqdm.format_meter(stage.done, stage.total, elapsed, prefix=stage.label, unit="batch")

    with tqdm(desc=text(), bar_format="{desc}", leave=False) as line:
        while not over.wait(DELAY / 4):
            line.set_description_str(text())
