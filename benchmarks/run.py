"""Runs every speed benchmark, or those named: python benchmarks/run.py [pairs counting ...]"""

import importlib
import sys
from pathlib import Path

from harness import show

if __name__ == "__main__":
    found = sorted(
        path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py")
    )
    disagreements = []
    for name in sys.argv[1:] or found:
        print(f"\n== {name}", flush=True)
        rows = importlib.import_module(f"speed_{name}").measure()
        show(rows)
        disagreements += [
            row["task"] for row in rows if row["agree"] is not None and not row["agree"]
        ]
    if disagreements:
        sys.exit(f"A peer gave another answer: {'; '.join(disagreements)}")
