"""How often each model's 95% intervals cover its own true item, shared and population values.

python benchmarks/calibrate_time_models.py [--sets 20] [MODEL ...]
"""

import argparse

import attrs
import numpy as np

import fastslow as fs
from fastslow_plugins.time_models import MODELS
from fastslow_plugins.time_models.model import built_in
from fastslow_plugins.time_models.scenario import TimedTestScenario


def table(estimates, items):
    """Every estimate in one order, with its interval."""
    parts = (estimates.items(items), estimates.shared(), estimates.population())
    return np.vstack([part[["estimate", "low", "high"]].to_numpy(float) for part in parts])


def covered(name, seed, persons, items):
    spec, scenario = built_in(name).spec, TimedTestScenario(persons=persons, items=items)
    truth = scenario.true_values(spec, np.random.default_rng(seed))
    trials = scenario.generate(spec, np.random.default_rng(seed))
    fit = fs.fit(trials, name, pauses=False)
    true = table(attrs.evolve(fit.estimates, values=truth), fit.data.items)[:, 0]
    _, low, high = table(fit.estimates, fit.data.items).T
    return ((low <= true) & (true <= high))[np.isfinite(low)], fit.estimates.converged


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--sets", type=int, default=20)
    parser.add_argument("--persons", type=int, default=600)
    parser.add_argument("--items", type=int, default=15)
    options = parser.parse_args()
    for name in options.models:
        runs = [covered(name, seed, options.persons, options.items) for seed in range(options.sets)]
        hits, converged = np.concatenate([run[0] for run in runs]), sum(run[1] for run in runs)
        print(
            f"{name}: {hits.mean():.1%} of {len(hits)} intervals; {converged} fits converged",
            flush=True,
        )
