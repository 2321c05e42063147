"""How often the verdict gives each answer, on tests with a known number of processes.

    python benchmarks/calibrate_verdict.py --out verdicts.csv [--designs other.py] [--sets 100]

Each verdict is added to the file as it comes, so a run can be stopped and taken up again. Another
file of designs has TWO_PROCESSES, and ONE_PROCESS or both of INDEPENDENT and DEPENDENT.
"""

import argparse
import runpy
import time
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

import fastslow as fs

TRUTHS = {"INDEPENDENT": 1, "DEPENDENT": 1, "ONE_PROCESS": 1, "TWO_PROCESSES": 2}
ANSWERS = ["one process", "inconclusive", "two processes"]


def one_verdict(name, design, persons, number):
    rng = np.random.default_rng([zlib.crc32(name.encode()), persons, number])
    trials = fs.read_trials(design(rng, persons=persons))
    start = time.process_time()
    result = fs.verdict(trials)
    best = result.table.groupby("processes")["model"].first()
    found = {"verdict": result.verdict, "z": result.z, "gain": result.gain}
    found |= {"separation": result.separation, "one": best[1], "two": best[2]}
    return found | {"seconds": time.process_time() - start}


def counts(rows):
    table = rows.groupby(["truth", "design", "persons"], sort=False)["verdict"].value_counts()
    return table.unstack(sort=False).reindex(columns=ANSWERS).fillna(0).astype(int)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--designs", default=Path(__file__).with_name("verdict_designs.py"))
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--persons", type=int, nargs="+", default=[600, 2000])
    parser.add_argument("--only", nargs="+", default=[""], help="Parts of the designs' names.")
    options = parser.parse_args()
    module = runpy.run_path(str(options.designs))
    designs = [
        (truth, name, design)
        for group, truth in TRUTHS.items()
        for name, design in module.get(group, {}).items()
        if any(part in name for part in options.only)
    ]
    done = set()
    if options.out.exists():
        done = set(pd.read_csv(options.out)[["design", "persons", "set"]].itertuples(False, None))
    for number in range(options.sets):
        for truth, name, design in designs:
            for persons in options.persons:
                if (name, persons, number) not in done:
                    row = {"truth": truth, "design": name, "persons": persons, "set": number}
                    row = pd.DataFrame([row | one_verdict(name, design, persons, number)])
                    row.to_csv(options.out, mode="a", header=not options.out.exists(), index=False)
    print(counts(pd.read_csv(options.out)).to_string())


if __name__ == "__main__":
    main()
