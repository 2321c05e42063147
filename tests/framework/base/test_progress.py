import io
import time

import pytest

from fastslow.base import progress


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
