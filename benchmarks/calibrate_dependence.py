"""The headline of a whole test, and the tests after it, on data from other models.

Run `python benchmarks/calibrate_dependence.py [level] [power] [coverage] [aspects] [speed]`.
`--designs FILE` takes the designs from another file with the same names as `rival_tests.py`.
`--real FILE` gives the level on a real test, whose times are swapped between persons.
"""

import argparse
import functools
import runpy
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from harness import row, show, timed
from rival_tests import swapped_times
from threadpoolctl import threadpool_limits

import fastslow as fs
from fastslow_plugins.whole_tests.aspects import aspects

#: For each study, the dictionaries of designs that it runs.
STUDIES = {
    "level": ["INDEPENDENT"],
    "power": ["DEPENDENT", "TWO_PROCESSES"],
    "coverage": ["SHIFTED"],
    "aspects": ["ABILITIES"],
}


def read(frame):
    return fs.Responses.from_trials(fs.read_trials(frame))


def split(frame):
    """What `read` gives where there are no time-outs to find, in a tenth of the time."""
    frame = frame.set_axis(["person", "item", "correct", "rt"], axis=1)
    (person, persons), (item, items) = (frame[name].factorize() for name in ("person", "item"))
    fast = frame["rt"] < frame.groupby("item")["rt"].transform("median")
    category = (2 * frame["correct"] + (frame["correct"] == fast)).to_numpy()
    labels = {"persons": persons.astype(str), "items": items.astype(str)}
    return fs.Responses(
        person=person, item=item, category=category, rt=frame["rt"].values, **labels
    )


def outcomes(study, design, prepare, seed):
    data = prepare(design(np.random.default_rng(seed)))
    evidence = fs.run_test("dependence", data)
    found = {"differs": evidence.differs is True, "cannot tell": evidence.differs is None}
    if study == "coverage":
        effect, low, high = evidence.table[["effect", "low", "high"]].iloc[0]
        return {"mean effect": effect, "covers 1": low <= 1 <= high}
    if study == "aspects":
        abilities = fs.run_test("equal-abilities", data)
        found |= dict(aspects(evidence, abilities, 0.05)[["aspect", "found"]].to_numpy())
        found["equal-abilities rejects"] = abilities.table["p"][0] < 0.05
        found["mean spread ratio"] = abilities.table["spread_ratio"][0]
    return found


def calibrate(study, name, design, prepare, replicates):
    seeds = [(zlib.crc32(name.encode()), number) for number in range(replicates)]
    rows = fs.parallel_map(functools.partial(outcomes, study, design, prepare), seeds, name)
    rates = ", ".join(f"{what} {rate:.3f}" for what, rate in pd.DataFrame(rows).mean().items())
    print(f"{study}: {name} ({replicates} data sets): {rates}", flush=True)


def speed(fixed_test):
    for sizes in ((200, 30, None), (2000, 20, None), (5000, 10, None), (400, 400, 20)):
        trials = fixed_test(np.random.default_rng(0), *sizes[:2], each=sizes[2])
        data = read(trials)
        ours, _ = timed(functools.partial(fs.run_test, "dependence", data))
        fit, _ = timed(functools.partial(fs.fit, data, "2p3i"))
        yield row("dependence, {} persons x {} items".format(*sizes), ours, "a fit of 2p3i", fit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", choices=[*STUDIES, "speed"])
    parser.add_argument("--designs", default=Path(__file__).with_name("rival_tests.py"))
    parser.add_argument("--real", type=Path, help="Accuracy 9 and time 10000 mean missing.")
    parser.add_argument("--only", nargs="+", help="Run only the designs with these names.")
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--size", type=int, nargs=2, metavar=("PERSONS", "ITEMS"))
    parser.add_argument(
        "--read",
        dest="prepare",
        action="store_const",
        const=read,
        default=split,
        help="Read each data set as a user would, which designs with time-outs need.",
    )
    arguments = parser.parse_args()
    known = runpy.run_path(str(arguments.designs))
    if arguments.real:
        trials = fs.read_trials(arguments.real, missing={"correct": 9, "rt": 10000}).to_frame()
        known = {"INDEPENDENT": {arguments.real.name: functools.partial(swapped_times, trials)}}
    size = dict(zip(("persons", "items"), arguments.size or (), strict=False))
    for study in arguments.studies or STUDIES:
        if study == "speed":
            show(speed(known["fixed_test"]))
            continue
        designs = {
            name: one for kind in STUDIES[study] for name, one in known.get(kind, {}).items()
        }
        with threadpool_limits(1):
            for name in arguments.only or designs:
                design = functools.partial(designs[name], **size)
                calibrate(study, name, design, arguments.prepare, arguments.replicates)
