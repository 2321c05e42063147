"""Whole-test fits beside PyPI's mirt and R's psychotools, on their boundary, on banks and at scale.

Name the parts to run, of peer, boundary, conditional, banks and scale. The default is all.
"""

import functools
import importlib.util
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import has_r, row, run_python, run_r, show, timed

import fastslow as fs
from fastslow_plugins.whole_tests.likelihood import Likelihood

CHESS = Path(__file__).parents[2] / "shared" / "data" / "chess.csv"
TREES = ("cim", "2p3i", "3p2i", "tree")
#: The factor of mirt's model on which the speed, fast and slow pseudo-items load.
LOADINGS = {"tree": (1, 2, 3), "3p2i": (1, 2, 3), "2p3i": (1, 2, 2)}
#: mirt's default number of points on each axis, and a coarser grid that it runs faster on.
MIRT_POINTS = (21, 15)
#: On the boundary mirt can run for over a minute, then fail on a singular covariance. It is stopped
#: early, so those ratios are lower bounds.
BOUNDARY_ITERATIONS = 15
LARGE_RUN = """
import sys, time, fastslow as fs
persons, estimator = int(sys.argv[1]), sys.argv[2]
fs.fit(fs.simulate("tree", persons=100, items=5, seed=1), "tree", estimator=estimator)
trials = fs.simulate("tree", persons=persons, items=100, seed=1)
start = time.perf_counter()
fit = fs.fit(trials, "tree", estimator=estimator, deadline=20)
print(time.perf_counter() - start, fit.to_frame()["status"][0])
"""


def data_sets():
    if CHESS.exists():
        missing = {"correct": [9], "rt": [10000]}
        trials = fs.read_trials(CHESS, correct="Y{item}", rt="RT{item}", missing=missing)
        yield "chess", fs.Responses.from_trials(trials, timeouts="wrong")
    yield "2,000 x 30", simulated("tree", 30)


def simulated(model, items):
    trials = fs.simulate(model, persons=2000, items=items, seed=1)
    return fs.Responses.from_trials(trials, deadline=20)


def bank(persons, each, items):
    """Trials of persons with one ability, who each meet a few of the items at random."""
    rng = np.random.default_rng(1)
    item = np.concatenate([rng.choice(items, each, replace=False) for _ in range(persons)])
    person = np.arange(persons).repeat(each)
    speed, ability = rng.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], persons).T[:, person]
    intensity, difficulty = rng.normal(0, 0.8, (2, items))[:, item]
    slowness, chance = rng.logistic(size=(2, len(item)))
    columns = {
        "correct": (chance < ability - difficulty).astype(int),
        "rt": 20 / (1 + np.exp((speed - intensity - slowness) / 2)),
    }
    return fs.read_trials(pd.DataFrame({"person": person, "item": item, **columns}))


def ours(responses, models, estimator):
    """The log-likelihoods. Standard errors are computed too."""
    fits = [fs.fit(responses, model, estimator=estimator) for model in models]
    assert all(fit.items()["se"].notna().all() for fit in fits)
    return np.array([fit.loglik[0] for fit in fits])


def with_mirt(responses, model, points, **limits):
    """The same model as Rasch pseudo-items, without standard errors."""
    import mirt

    category = responses.matrix()
    fast, right, count = np.isin(category, (0, 3)), category >= 2, category.shape[1]
    nodes = [fast * 1, np.where(fast, right, -1), np.where(fast, -1, right)]
    pseudo_items = np.hstack([np.where(category < 0, -1, node) for node in nodes])
    spans = {}
    for node, factor in enumerate(LOADINGS[model]):
        spans.setdefault(factor, []).append(f"{node * count + 1}-{(node + 1) * count}")
    slopes = [f"{', '.join(own)}, a{factor}" for factor, own in spans.items()]
    factors = [f"F{factor}" for factor in spans]
    lines = [
        *(f"F{factor} = {', '.join(own)}" for factor, own in spans.items()),
        f"COV = {'*'.join(factors)}, " + ", ".join(f"{name}*{name}" for name in factors),
        "START = " + ", ".join(f"({slope}, 1.0)" for slope in slopes),
        "FIXED = " + ", ".join(f"({slope})" for slope in slopes),
    ]
    if model == "3p2i":
        ties = [f"({count + item}, {2 * count + item}, d)" for item in range(1, count + 1)]
        lines.append("CONSTRAIN = " + ", ".join(ties))
    options = {"spec": "\n".join(lines), "n_quadpts": points, "compute_standard_errors": False}
    return mirt.fit_mirt(pseudo_items, **options, **limits)


def loglik_of_mirt(responses, model, result):
    """The log-likelihood of mirt's estimates on a fine grid. Its own figure can be too high."""
    likelihood = Likelihood(fs.installed().model(model), responses, factored=False)
    likelihood.fineness = 1.3
    cholesky = np.linalg.cholesky(result.latent_covariance)
    items = -result.model.parameters["intercepts"][: likelihood.size]
    x = likelihood.pack(items, cholesky)
    return likelihood.evaluate(x, order=0).loglik


def marginal_rows(name, responses, models):
    for model in models:
        task = f"marginal {model}, {name}"
        seconds, (loglik,) = timed(functools.partial(ours, responses, [model], "marginal"), 5)
        if not importlib.util.find_spec("mirt"):
            yield row(task, seconds)
            continue
        for points in MIRT_POINTS:
            peer_seconds, peer = timed(functools.partial(with_mirt, responses, model, points), 1)
            agree = bool(-0.005 < loglik - loglik_of_mirt(responses, model, peer) < 1)
            yield row(task, seconds, f"mirt, {points} points", peer_seconds, agree)


def peer_rows():
    for name, responses in data_sets():
        yield from marginal_rows(name, responses, ("tree", "2p3i"))


def boundary_rows():
    """With one true ability, beside the same model where two abilities correlate 0.7."""
    one_ability = simulated("cim", 20)
    for model in ("tree", "3p2i"):
        assert fs.fit(one_ability, model).status[0] == fs.Status.BOUNDARY
        boundary, interior = (
            timed(functools.partial(ours, responses, [model], "marginal"), 5)[0]
            for responses in (one_ability, simulated(model, 20))
        )
        yield row(f"marginal {model}, one ability", boundary, "two abilities", interior)
        if importlib.util.find_spec("mirt"):
            run = functools.partial(with_mirt, one_ability, model, 21, max_iter=BOUNDARY_ITERATIONS)
            peer_seconds, peer = timed(run, 1)
            (loglik,) = ours(one_ability, [model], "marginal")
            agree = bool(loglik - loglik_of_mirt(one_ability, model, peer) > -0.005)
            name = f"mirt, first {BOUNDARY_ITERATIONS} iterations"
            yield row(f"marginal {model}, one ability", boundary, name, peer_seconds, agree)


def bank_rows():
    """Whole comparisons. The first two have the same number of responses."""
    few, many = bank(2000, 20, 40), bank(2000, 20, 400)
    large = {
        "5,000 x 20": (bank(5000, 20, 1000), None),
        "190,000 x 5": (bank(190_000, 5, 1000), "cim"),
    }
    for estimator in ("marginal", "conditional"):
        compare = functools.partial(fs.compare, estimator=estimator, deadline=20)
        on_few, on_many = (timed(functools.partial(compare, data), 2)[0] for data in (few, many))
        yield row(f"{estimator} compare, 2,000 x 20 of 400", on_many, "20 of 40", on_few)
        for name, (trials, models) in large.items():
            seconds = timed(functools.partial(compare, trials, models), 1)[0]
            yield row(f"{estimator} compare, {name} of 1,000", seconds)


def conditional_rows():
    return [conditional_row(name, responses) for name, responses in data_sets()]


def conditional_row(name, responses):
    task = f"four conditional fits, {name}"
    seconds, logliks = timed(functools.partial(ours, responses, TREES, "conditional"), 5)
    if not has_r("psychotools"):
        return row(task, seconds)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "categories.csv"
        np.savetxt(path, responses.matrix(), fmt="%d", delimiter=",")
        printed = run_r(Path(__file__).with_name("whole_tests_psychotools.R"), path)
    peer_seconds, *peer = map(float, printed.split())
    return row(task, seconds, "psychotools", peer_seconds, np.abs(logliks - peer).max() < 0.001)


def scale_rows():
    """Times leave out the simulation, but peak memory includes it."""
    for estimator in ("marginal", "conditional"):
        for persons in (10_000, 100_000):
            _, megabytes, printed = run_python(LARGE_RUN, persons, estimator)
            seconds, status = printed.split()
            assert status == "ok", status
            yield row(f"{estimator} tree, {persons:,} x 100", float(seconds), megabytes=megabytes)


PARTS = {
    "peer": peer_rows,
    "boundary": boundary_rows,
    "conditional": conditional_rows,
    "banks": bank_rows,
    "scale": scale_rows,
}


def measure(parts=PARTS):
    return [line for part in parts for line in PARTS[part]()]


if __name__ == "__main__":
    show(measure(sys.argv[1:] or PARTS))
