"""The verdict on diffusion experiments in blocks, with one strategy and with two.

    python benchmarks/mixture_diffusions.py [--datasets 300] [--designs FILE.py]

A file of designs brings another simulator. It defines `ONE_STRATEGY` and `TWO_STRATEGIES`: by name,
functions of a NumPy generator, `persons` and `trials` that return a frame of person, condition (0,
1 or 2), rt and correct, in the order of the trials.
"""

import argparse
import functools
import runpy

import numpy as np
from mixture_rates import percentages, show, simulated_verdicts, verdicts

from fastslow.experiments import ExperimentScenario

WANDER, PRACTICE = 0.12, 0.25
ONE_STRATEGY = {
    "drift": {"drift": (3.5, 2.25, 1)},
    "boundary": {"boundary": (1.1, 1.35, 1.6)},
    "drift, then boundary": {"drift": (3, 2, 2), "boundary": (1.3, 1.3, 1.6)},
    "drift, then delay": {"drift": (3, 2.3, 2.3), "delay": (300, 300, 330)},
    "delay, then drift": {"drift": (3, 3, 2.2), "delay": (300, 340, 340)},
    "boundary, then delay": {"boundary": (1.1, 1.35, 1.35), "delay": (300, 300, 350)},
    "delay, wandering": {"delay": (300, 340, 380), "wander": WANDER},
    "drift, practice": {"drift": (3.5, 2.25, 1), "practice": PRACTICE},
    "no effect, wandering": {"wander": WANDER},
}
TWO_STRATEGIES = {
    "delay": {"delay": (300, 450)},
    "boundary": {"boundary": (0.8, 1.8)},
    "guessing": {"drift": (0, 2.5), "boundary": (0.5, 1.5), "delay": (200, 300)},
    "delay, wandering": {"delay": (300, 450), "wander": WANDER},
    "delay, practice": {"delay": (300, 450), "practice": PRACTICE},
    "drift": {"drift": (3.5, 1)},
}
#: Each column's participants, trials and conditions.
STUDIES = {
    "20 x 100": (20, 100, [0, 1, 2]),
    "40 x 200": (40, 200, [0, 1, 2]),
    "outer two": (20, 100, [0, 2]),
}


def ours(model, settings, study, datasets):
    persons, trials, conditions = study

    def chosen(values):
        return np.take(values, conditions).tolist() if np.size(values) == 3 else values

    scenario = ExperimentScenario(
        family="diffusion",
        effect=0,
        order="blocks",
        participants=persons,
        trials=trials,
        weights=chosen((0.1, 0.5, 0.9)),
        **{name: chosen(values) for name, values in settings.items()},
    )
    return simulated_verdicts(model, scenario, datasets, seed=0)


def theirs(design, study, datasets):
    (persons, trials, conditions), rng = study, np.random.default_rng(0)
    frames = (design(rng, persons=persons, trials=trials) for _ in range(datasets))
    return verdicts(frame[frame["condition"].isin(conditions)] for frame in frames)


def rows(designs, run, studies, datasets):
    for name, design in designs.items():
        row = {"design": name}
        for label in studies:
            found = percentages(run(design, STUDIES[label], datasets))
            row |= {f"{label}: {said}": found[said] for said in ("mixture", "not mixture")}
        yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=300)
    parser.add_argument("--designs")
    options = parser.parse_args()
    defined = runpy.run_path(options.designs) if options.designs else globals()
    for key, model, studies in (
        ("ONE_STRATEGY", "shift", list(STUDIES)),
        ("TWO_STRATEGIES", "mixture", list(STUDIES)[:1]),
    ):
        run = theirs if options.designs else functools.partial(ours, model)
        print(f"\n{key}")
        show(rows(defined[key], run, studies, options.datasets))


if __name__ == "__main__":
    main()
