"""The verdict and the fits on experiments with a known truth that are cut from real trials.

    python benchmarks/mixture_real_blocks.py FILE [--part verdict|two|ranking|groups] [--datasets N]

The file has the columns pp, rt (in seconds), acc and `--instruction`, whose values include speed
and accuracy, in the order of the trials. Each participant's correct trials under an instruction
are cut into three consecutive runs, and each condition gets one run of each, in a random order.
"""

import argparse

import numpy as np
import pandas as pd
from mixture_rates import batch, percentages, show, verdicts

import fastslow as fs

WEIGHTS = np.c_[[0.1, 0.5, 0.9]]
GROUP_WEIGHTS = np.c_[[0.1, 0.3, 0.5]]
GROUP_STEP, GROUP_DELAY = 0.4, 250


class Blocks:
    def __init__(self, path, instruction, trials):
        frame = pd.read_csv(path).query("acc == 1")
        self.trials, self.rng = trials, np.random.default_rng(0)
        self.persons = [
            [
                1000 * own.loc[own[instruction] == name, "rt"].to_numpy()
                for name in ("accuracy", "speed")
            ]
            for _, own in frame.groupby("pp")
        ]

    def runs(self, times):
        """A run that is too short starts again."""
        thirds = np.array_split(times, 3)
        return np.array([np.resize(thirds[at], self.trials) for at in self.rng.permutation(3)])

    def experiment(self, make, participants):
        """`make` turns a participant's number, slow runs and fast runs into their conditions."""
        chosen = self.rng.permutation(len(self.persons))[:participants]
        rt = np.array(
            [make(at, *map(self.runs, self.persons[who])) for at, who in enumerate(chosen)]
        )
        person, condition, _ = np.indices(rt.shape).reshape(3, -1)
        return pd.DataFrame({"person": person, "condition": condition, "rt": rt.ravel()})

    def some(self, shares, like):
        return self.rng.random(like.shape) < shares

    def truths(self):
        return {
            "mixture": lambda _, slow, fast: np.where(self.some(WEIGHTS, slow), slow, fast),
            "shift of 50 ms": lambda _, slow, __: slow + np.c_[[0, 25, 50]],
            "no effect": lambda _, slow, __: slow,
        }


def verdict(blocks, datasets):
    for participants in (1, 3, 5, 17):
        for truth, make in blocks.truths().items():
            found = verdicts(blocks.experiment(make, participants) for _ in range(datasets))
            yield {"participants": participants, "truth": truth, **percentages(found)}


def two(blocks, datasets):
    def on_half(_, slow, __):
        return slow[:2] + 2.5 * slow.std() * blocks.some(np.c_[[0, 0.5]], slow[:2])

    truths = {
        "2.5 SD on half": on_half,
        "shift of 50 ms": lambda _, slow, __: slow[:2] + np.c_[[0, 50]],
        "stretch of 20%": lambda _, slow, __: slow[:2] * np.c_[[1, 1.2]],
    }
    for participants in (5, 17):
        for truth, make in truths.items():
            found = verdicts(blocks.experiment(make, participants) for _ in range(datasets))
            yield {"participants": participants, "truth": truth, **percentages(found)}


def ranking(blocks, datasets):
    for truth in ("shift of 50 ms", "mixture"):
        times = batch([blocks.experiment(blocks.truths()[truth], 17) for _ in range(datasets)])
        mixed, shifted = (fs.fit(times, name).to_frame() for name in ("mixture", "shift"))
        leads = shifted["aic"] - mixed["aic"]
        yield {
            "truth": truth,
            "mixture leads by over 10": 100 * np.mean(leads > 10),
            "median lead": np.median(leads),
        }


def groups(blocks, datasets):
    """Two groups with the same components, whose weights are 0.4 apart."""

    def delayed(at, _, fast):
        return fast + GROUP_DELAY * blocks.some(GROUP_WEIGHTS + GROUP_STEP * (at % 2), fast)

    def real(_):
        frame = blocks.experiment(delayed, 16)
        return fs.read_trials(frame.assign(group=frame["person"] % 2), group="group")

    def simulated(**settings):
        settings |= {"groups": 2, "group_step": GROUP_STEP, "weights": GROUP_WEIGHTS.ravel()}
        return lambda seed: fs.simulate("mixture", seed=1000 + seed, **settings)

    sources = {
        "real blocks, 250 ms": real,
        "ex-Gaussian, 150 ms": simulated(family="exgaussian"),
    }
    for source, draw in sources.items():
        fits = (fs.fit(draw(seed), "mixture") for seed in range(datasets))
        found = pd.DataFrame(fit.group_differences().iloc[-1] for fit in fits)
        covered = (found["low"] <= GROUP_STEP) & (found["high"] >= GROUP_STEP)
        yield {
            "trials": source,
            "difference, in points": 100 * found["difference"].mean(),
            "width": 100 * (found["high"] - found["low"]).mean(),
            "covered": 100 * covered.mean(),
        }


def main():
    parts = {part.__name__: part for part in (verdict, two, ranking, groups)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--part", choices=parts, default="verdict")
    parser.add_argument("--datasets", type=int, default=500)
    parser.add_argument("--instruction", default="instruction")
    parser.add_argument("--trials", type=int, default=150)
    options = parser.parse_args()
    blocks = Blocks(options.file, options.instruction, options.trials)
    show(parts[options.part](blocks, options.datasets))


if __name__ == "__main__":
    main()
