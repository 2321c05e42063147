import io
import time

import pytest

from fastslow.base import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_the_outermost_work_shows_in_a_terminal_only(terminal, monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr("sys.stderr", screen := Screen())
    monkeypatch.setattr(progress, "DELAY", 0.01)
    with progress.working("Fitting"), progress.working("Inner"):
        time.sleep(0.11)
        progress.ticker()()
    assert ("Fitting: 1 batches" in screen.getvalue()) == terminal
    assert "Inner" not in screen.getvalue()
