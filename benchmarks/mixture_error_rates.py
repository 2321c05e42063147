"""How often the default verdict is right and wrong, on simulated experiments.

    python benchmarks/mixture_error_rates.py [--datasets 1000] [--designs grid|harder|FILE.csv]

A file of designs has the columns family, effect_ms, participants, trials and weights.
"""

import argparse

import attrs
import numpy as np
import pandas as pd
from mixture_rates import percentages, show, simulated_verdicts

from fastslow.experiments import ExperimentScenario


def design(family, effect, participants, trials, weights=(0.1, 0.5, 0.9), **others):
    return ExperimentScenario(
        family=family,
        effect=effect,
        participants=participants,
        trials=trials,
        weights=weights,
        **others,
    )


ENDS = (0, 0.5, 1)
GRID = [
    ("clear", design("normal", 150, 50, 200)),
    ("clear", design("normal", 150, 20, 100)),
    ("clear", design("exgaussian", 100, 50, 200, (0.1, 0.3, 0.9))),
    ("clear", design("inverse_gaussian", 400, 50, 200, ENDS)),
    ("weak", design("normal", 60, 20, 100, ENDS)),
    ("weak", design("normal", 80, 20, 100)),
    ("weak", design("exgaussian", 40, 20, 100, ENDS)),
    ("weak", design("exgaussian", 60, 20, 100)),
    ("weak", design("exgaussian", 60, 30, 100, (0, 0.3, 1))),
    ("weak", design("inverse_gaussian", 80, 20, 100, ENDS)),
    ("weak", design("inverse_gaussian", 150, 20, 100, ENDS)),
    ("weak", design("inverse_gaussian", 250, 20, 60)),
]
MESSY = {"effect_sd": 30, "weight_sd": 0.15, "lost": 0.5, "outliers": 0.03, "frame": 16.7}
DRIFTING = {"wander": 0.05, "practice": 0.1}
HARDER = [
    ("5 conditions, unordered", design("exgaussian", 60, 20, 60, (0.5, 0, 1, 0.25, 0.75))),
    ("8 conditions", design("shifted_lognormal", 80, 20, 40, np.linspace(0, 1, 8).round(2))),
    ("two equal conditions", design("inverse_gaussian", 150, 20, 100, (0, 0, 1))),
    ("two sets of four equal", design("exgaussian", 100, 20, 40, (0,) * 4 + (1,) * 4)),
    ("effects and weights vary", design("exgaussian", 80, 20, 100, effect_sd=40, weight_sd=0.2)),
    ("own orders, weak", design("inverse_gaussian", 150, 20, 100, reordered=1)),
    ("own orders, clear", design("normal", 250, 6, 400, reordered=1)),
    ("unequal trials", design("inverse_gaussian", 150, 40, (150, 15, 60), ENDS, lost=0.5)),
    ("10 trials", design("exgaussian", 100, 60, 10, ENDS)),
    ("5 to 8 trials", design("inverse_gaussian", 250, 200, 8, ENDS, lost=0.5)),
    ("16.7 ms frame", design("inverse_gaussian", 80, 40, 100, ENDS, frame=16.7)),
    ("50 ms frame", design("exgaussian", 60, 20, 100, frame=50)),
    ("5% slow outliers", design("exgaussian", 80, 30, 100, outliers=0.05)),
    ("30% lack a condition", design("normal", 80, 20, 100, (0, 0.3, 0.7, 1), incomplete=0.3)),
    ("3 participants", design("shifted_lognormal", 120, 3, 200)),
    ("1 participant", design("exgaussian", 120, 1, 500)),
    ("1 participant, 30 trials", design("inverse_gaussian", 250, 1, 30, ENDS)),
    ("1 participant, 6 conditions", design("normal", 150, 1, 100, (0, 0, 0.3, 0.6, 1, 1))),
    ("blocks, drift, practice", design("exgaussian", 150, 20, 100, order="blocks", **DRIFTING)),
    ("2 participants, drift", design("exgaussian", 150, 2, 400, **DRIFTING)),
    ("all at once", design("exgaussian", 100, 24, 80, (0.7, 0, 1, 0.3), incomplete=0.2, **MESSY)),
]


def read_designs(path):
    return [
        (
            getattr(row, "strength", "design"),
            design(
                row.family,
                row.effect_ms,
                row.participants,
                row.trials,
                [float(weight) for weight in row.weights.split()],
            ),
        )
        for row in pd.read_csv(path).itertuples()
    ]


def rates(label, scenario, datasets, seed):
    """Right and wrong verdicts under each truth."""
    truths = (
        ("mixture", scenario),
        ("shift", scenario),
        ("shift", attrs.evolve(scenario, effect=0, effect_sd=0)),
    )
    mixed, shifted, alike = (
        percentages(simulated_verdicts(model, true, datasets, (*seed, number)))
        for number, (model, true) in enumerate(truths)
    )
    return {
        "Design": label,
        "Family": scenario.family,
        "Effect": scenario.effect,
        "Size": "{} x {} x {}".format(*scenario.shape),
        "Weights": " ".join(f"{weight:g}" for weight in scenario.weights),
        "Right: mixture": mixed["mixture"],
        "Right: shift": shifted["not mixture"],
        "Wrong: mixture": mixed["not mixture"],
        "Wrong: shift": shifted["mixture"],
        "Wrong: no effect": alike["mixture"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=1000)
    parser.add_argument("--designs", default="grid")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    designs = {"grid": GRID, "harder": HARDER}.get(options.designs) or read_designs(options.designs)
    show(
        rates(label, scenario, options.datasets, (options.seed, number))
        for number, (label, scenario) in enumerate(designs)
    )


if __name__ == "__main__":
    main()
