"""100,000 varied tables under four models, and a whole survey, beside a loop of R's glm.fit."""

import tempfile
from pathlib import Path

import numpy as np
from harness import has_r, row, run_r, show, timed

import fastslow as fs

MODELS = ("cim", "cdm", "2p3i", "3p2i")
TABLES = 100_000
#: R fits this many of the tables, and its time is scaled up.
R_TABLES = 4000


def varied_tables(persons):
    """From every model, with fresh item parameters for each table, in a random order."""
    each = TABLES // (len(MODELS) * len(persons))
    batches = [
        fs.simulate(model, "pair", persons=size, replicates=each, item_sd=1.0).counts
        for model in MODELS
        for size in persons
    ]
    return np.random.default_rng().permutation(np.concatenate(batches))


def fit_all(counts):
    tables = fs.PairTables(counts)
    return [fs.fit(tables, model) for model in MODELS]


def glm_loop(counts, fit):
    """Seconds for all the tables, and whether the deviances are ours."""
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "tables"), Path(folder, "design")
        np.savetxt(files[0], counts[:R_TABLES], "%d")
        np.savetxt(files[1], fit.design.matrix)
        output = run_r(Path(__file__).with_name("glm_loop.R"), *files)
    seconds, *deviances = map(float, output.split())
    return seconds * len(counts) / R_TABLES, np.allclose(deviances, fit.g2[:R_TABLES], atol=1e-4)


def beside_glm(task, seconds, counts):
    if not has_r():
        return row(task, seconds)
    times, agree = zip(*(glm_loop(counts, fit) for fit in fit_all(counts)), strict=True)
    return row(task, seconds, "glm.fit", sum(times), all(agree))


def whole_survey():
    """Reading, counting, fitting, testing and wording, against R's fits alone."""
    frame = fs.simulate("2p3i", persons=300, items=450).to_frame()
    seconds, survey = timed(lambda: fs.survey(frame, deadline=20, p="asymptotic"), 5)
    counts = np.random.default_rng().permutation(fs.read_tables(survey.tables).counts)
    return beside_glm(f"a survey of {len(counts):,} pairs, from a frame", seconds, counts)


def measure():
    rows = []
    for name, persons in {
        "dense": (2000, 5000, 20_000, 100_000, 1_000_000),
        "sparse": (15, 30, 60, 120, 250),
    }.items():
        counts = varied_tables(persons)
        seconds, _ = timed(lambda counts=counts: fit_all(counts), 5)
        rows.append(beside_glm(f"{len(counts):,} {name} tables x 4 models", seconds, counts))
    return [*rows, whole_survey()]


if __name__ == "__main__":
    show(measure())
