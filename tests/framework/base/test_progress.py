import io
import threading
import time

import pytest

from fastslow.base import parallel, progress


@pytest.mark.parametrize("terminal", [True, False])
def test_the_innermost_work_shows_in_a_terminal_only(terminal, monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr("sys.stderr", screen := Screen())
    monkeypatch.setattr(progress, "DELAY", 0.01)
    with progress.working("Comparing"), progress.working("Fitting"):
        for _ in range(500 if terminal else 5):
            if not screen.getvalue():
                time.sleep(0.01)
    assert ("Fitting: 00:" in screen.getvalue()) == terminal


def test_only_a_thread_of_its_own_draws_the_bar(monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            writers.add(threading.current_thread())
            return super().write(text)

    def values():
        yield 1
        for _ in range(3000):
            if "1/2" not in screen.getvalue():
                time.sleep(0.01)
        yield 2

    writers = set()
    monkeypatch.setattr("sys.stderr", screen := Screen())
    monkeypatch.setattr(progress, "DELAY", 0.01)
    assert progress.with_progress(values(), 2, "Parts") == [1, 2]
    assert "1/2" in screen.getvalue()
    assert writers and threading.main_thread() not in writers


def test_an_interrupt_between_values_cancels_the_tasks_that_wait(monkeypatch):
    def interrupted(values, total, label):
        next(values)
        raise KeyboardInterrupt

    monkeypatch.setattr(parallel, "with_progress", interrupted)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt) as kept:  # Its traceback keeps the tasks alive.
        parallel.parallel_map(time.sleep, [0.001] * 2000, "Parts")
    assert kept.traceback and set(threading.enumerate()) <= before
