"""Models of the times, against 1,000 draws of the Gibbs sampler in PyPI's mirt.

    python benchmarks/speed_time_models.py [FOLDER] [--persons 10000 100000]

FOLDER holds chess.csv and rotation.csv. Without it, simulated tests of their sizes stand in.
"""

import argparse
from pathlib import Path

import mirt
import numpy as np
from harness import row, run_python, show, timed
from verdict_designs import ONE_PROCESS, TWO_PROCESSES

import fastslow as fs

LARGE = """
import sys, time
import fastslow as fs
trials = fs.simulate("rapid-guessing", persons=int(sys.argv[1]), seed=1)
start = time.perf_counter()
print(fs.verdict(trials).verdict, time.perf_counter() - start)
"""


def sampler_seconds(trials):
    frame = trials.to_frame()
    correct, rt = (frame.pivot(index="person", columns="item", values=v) for v in ("correct", "rt"))
    sampler = mirt.ResponseTimeGibbsSampler(n_iter=1000, burnin=200, seed=1)
    return timed(lambda: sampler.fit(correct.to_numpy(int), rt.to_numpy(float)), 1)[0]


def small_tests(folder):
    if folder is None:
        chess = fs.simulate("hierarchical", persons=256, items=40, seed=1)
        return chess, fs.simulate("diffusion", persons=121, items=10, seed=1)
    chess = fs.read_trials(folder / "chess.csv", missing={"correct": 9, "rt": 10000})
    return chess, fs.read_trials(folder / "rotation.csv")


def rows(folder=None, sizes=()):
    chess, rotation = small_tests(folder)
    peer = sampler_seconds(chess)
    prepared = fs.TimedResponses.from_trials(chess, timeouts="drop")
    for task, fit in {
        "hierarchical with SEs, chess": lambda: fs.fit(prepared, "hierarchical"),
        "the same, finding time-outs": lambda: fs.fit(chess, "hierarchical", timeouts="drop"),
        "diffusion with SEs, rotation": lambda: fs.fit(rotation, "diffusion"),
    }.items():
        yield row(task, timed(lambda fit=fit: fit().items(), 6)[0], "mirt on chess", peer)
    for name, design in (ONE_PROCESS | TWO_PROCESSES).items():
        if name in ("gamma", "lognormal race", "2% guesses", "recall"):
            trials = fs.read_trials(design(np.random.default_rng(1)))
            seconds = timed(lambda trials=trials: fs.verdict(trials), 1)[0]
            yield row(f"verdict, 2,000 x 20, {name}", seconds, "mirt", sampler_seconds(trials))
    for persons in sizes:
        _, megabytes, printed = run_python(LARGE, persons)
        yield row(f"verdict, {persons:,} x 20", float(printed.split()[-1]), megabytes=megabytes)


def measure():
    return list(rows())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--persons", type=int, nargs="*", default=[10_000])
    options = parser.parse_args()
    show(list(rows(options.folder, options.persons)))
