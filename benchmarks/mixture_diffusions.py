"""The verdict on diffusion experiments from a simulator that is not ours.

    python benchmarks/mixture_diffusions.py DESIGNS.py [--datasets 300] [--size 20 100] [--keep DIR]

The file defines `ONE_STRATEGY` and `TWO_STRATEGIES`: by name, functions of a NumPy generator,
`persons` and `trials` that return a frame of person, condition (0, 1 or 2), rt and correct.
"""

import argparse
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
from mixture_rates import percentages, show, verdicts


def frames(design, name, options):
    """Simulating takes most of the time, so the data can be kept."""
    persons, trials = options.size
    path = options.keep and options.keep / f"{name}_{persons}.npy"
    if path and path.exists():
        values = np.load(path)
    else:
        rng = np.random.default_rng([len(name) - 4, persons, 3])
        drawn = (design(rng, persons=persons, trials=trials) for _ in range(options.datasets))
        values = np.stack([one[["condition", "rt", "correct"]].to_numpy(np.int16) for one in drawn])
        if path:
            np.save(path, values)
    person = np.arange(persons).repeat(3 * trials)
    for one in values[: options.datasets]:
        yield pd.DataFrame(one, columns=["condition", "rt", "correct"]).assign(person=person)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs")
    parser.add_argument("--datasets", type=int, default=300)
    parser.add_argument("--size", type=int, nargs=2, default=(20, 100))
    parser.add_argument("--only", choices=["one", "two"])
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    defined, rows = runpy.run_path(options.designs), []
    for strategies, key in (("one", "ONE_STRATEGY"), ("two", "TWO_STRATEGIES")):
        for name, design in defined[key].items() if options.only in (None, strategies) else ():
            data = list(frames(design, f"{strategies}_{name}", options))
            row = {"strategies": strategies, "design": name, **percentages(verdicts(data))}
            if strategies == "one":
                outer = verdicts(frame[frame["condition"] != 1] for frame in data)
                row["outer two: mixture"] = percentages(outer)["mixture"]
            rows.append(row)
    show(rows)


if __name__ == "__main__":
    main()
