import contextlib
import io
import json
import os
import shlex
import signal
import subprocess
import sys

import pandas as pd
import pytest

import fastslow as fs

COMMANDS = "compare survey mixture errors test derive check simulate power run reproduce plugins"


def test_the_example_needs_no_file(command):
    assert "365.24" in command("compare").stdout
    frame = pd.read_csv(io.StringIO(command("compare", "--format", "csv").stdout))
    assert frame["chi2"].tolist() == pytest.approx(fs.compare(fs.example()).table["chi2"].tolist())
    assert json.loads(command("compare", "--format", "json").stdout)["options"]["seed"] == 0


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from fastslow.cli import main; main(['--help'], standalone_mode=False);"
        "print({'numpy', 'pandas', 'scipy', 'sympy'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert output.endswith("set()\n") and all(name in output for name in COMMANDS.split())


def test_bad_input_prints_its_message_and_exits_2(command, tmp_path):
    (path := tmp_path / "data.csv").write_text("id,item,resp,rt\n1,a,1,2\n1,b,9,3\n")
    result = command("survey", path)
    assert result.exit_code == 2 and not result.stdout
    assert "data.csv" in result.stderr and "line 3" in result.stderr


def test_simulate_then_analyse_matches_python(command, tmp_path):
    path, tables = tmp_path / "log.csv", tmp_path / "tables.csv"
    command("simulate", "2p3i", "--design", "log", "--items", 5, "--seed", 3, "--output", path)
    found = command("survey", path, "--deadline", 20, "--format", "csv", "--tables", tables).stdout
    wanted = fs.survey(fs.simulate("2p3i", "log", items=5, seed=3), deadline=20).table
    assert pd.read_csv(io.StringIO(found))["p"].tolist() == pytest.approx(
        wanted["p"].tolist(), nan_ok=True
    )
    assert command("survey", tables, "--format", "csv").stdout == found
    assert "items 1 and 2" in command("compare", path, "--items", "1,2").stdout


def test_an_output_never_replaces_the_input(command, tmp_path):
    (path := tmp_path / "counts.csv").write_text("1,2,3,4\n" * 4)
    assert command("compare", path).exit_code == 0
    assert command("compare", path, "--output", path).exit_code == 2
    assert path.read_text() == "1,2,3,4\n" * 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_long_run_and_writes_nothing(tmp_path):
    words = shlex.split("power cim --design pair --persons 30 --replicates 50000 --output out.csv")
    screen, terminal = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(
        [sys.executable, "-m", "fastslow", *words],
        cwd=tmp_path,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        os.close(terminal)
        shown = b""
        while b"Replicates" not in shown:
            more = os.read(screen, 1000)
            assert more, shown
            shown += more
        run.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # How Linux says that the terminal has closed.
            while more := os.read(screen, 1000):
                shown += more
    os.close(screen)
    assert run.returncode == 130 and b"Traceback" not in shown and not list(tmp_path.iterdir())
