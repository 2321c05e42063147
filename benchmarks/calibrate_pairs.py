"""How often the default p rejects a true model: python benchmarks/calibrate_pairs.py [tables]"""

import sys

from harness import show

import fastslow as fs


def rates(model, persons, replicates):
    tables = fs.simulate(model, "pair", persons=persons, replicates=replicates, seed=persons)
    default, asymptotic = (
        fs.run_test("pearson", tables, model, p=p).table for p in ("auto", "asymptotic")
    )
    testable = default["p"].notna()
    return {
        "model": model,
        "persons": persons,
        "% testable": 100 * testable.mean(),
        "% by chi-squared": 100 * (default["p_method"] == "asymptotic").mean(),
        "% at .05": 100 * (default["p"][testable] < 0.05).mean(),
        "% at .001": 100 * (default["p"][testable] < 0.001).mean(),
        "% at .05, always chi-squared": 100 * (asymptotic["p"][testable] < 0.05).mean(),
    }


if __name__ == "__main__":
    replicates = int(sys.argv[1]) if sys.argv[1:] else 40_000
    models = ("cim", "cdm", "2p3i", "3p2i")
    show([rates(model, persons, replicates) for model in models for persons in (30, 250, 5000)])
