"""What the benchmarks share: timing, peak memory, R, and the table of ratios."""

import shutil
import subprocess
import sys
import time

import pandas as pd


def timed(function, repeats=3):
    """The shortest time in seconds, and the function's value."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        value = function()
        best = min(best, time.perf_counter() - start)
    return best, value


def run_python(code, *arguments):
    """Seconds and peak megabytes of a fresh Python process, and what it printed."""
    report = (
        "import atexit, sys\n"
        "status = lambda: open('/proc/self/status').read().split('VmHWM:')[1].split()[0]\n"
        "atexit.register(lambda: print('\\n' + status(), file=sys.stderr))\n"
    )
    command = [sys.executable, "-c", report + code, *map(str, arguments)]
    seconds, done = timed(lambda: subprocess.run(command, capture_output=True, text=True), 1)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return seconds, int(done.stderr.split()[-1]) / 1024, done.stdout


def run_command(*arguments):
    """The same, for the `fastslow` command."""
    return run_python("from fastslow.cli import main; main()", *arguments)


def has_r(package="stats"):
    if not shutil.which("Rscript"):
        return False
    command = ["Rscript", "-e", f"library({package})"]
    return subprocess.run(command, capture_output=True).returncode == 0


def run_r(script, *arguments):
    """What an R script prints."""
    command = ["Rscript", str(script), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def row(task, seconds, peer=None, peer_seconds=float("nan"), agree=None, megabytes=float("nan")):
    """One line of the report. `agree` says whether the peer gave the same answer."""
    return {
        "task": task,
        "seconds": seconds,
        "peak_mb": megabytes,
        "peer": peer,
        "peer_seconds": peer_seconds,
        "ratio": peer_seconds / seconds,
        "agree": agree,
    }


def show(rows):
    table = pd.DataFrame(rows).dropna(axis=1, how="all")
    print(table.to_string(index=False, na_rep="-", float_format="{:.4g}".format), flush=True)
