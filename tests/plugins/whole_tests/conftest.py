import attrs
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fastslow as fs

SPECS = {
    "accuracy-first": """
person: [ability, speed_right, speed_wrong]
item: [difficulty, time_right, time_wrong]
nodes:
  - {outcome: correct, logit: ability - difficulty}
  - {outcome: fast, when: {correct: 1}, logit: speed_right - time_right}
  - {outcome: fast, when: {correct: 0}, logit: speed_wrong - time_wrong}
""",
    "gain": """
person: [speed, ability, gain]
item: [time, b, shift]
nodes:
  - {outcome: fast, logit: speed - time}
  - {outcome: correct, logit: ability + gain*fast - b + shift*fast}
""",
    "independent": """
person: [tau, theta]
item: [beta, easiness]
nodes:
  - {outcome: correct, logit: theta + easiness}
  - {outcome: fast, logit: tau - beta}
""",
    "two-scores": """
person: [ability, speed]
item: [difficulty, time, link]
log_weight: correct*(ability - difficulty) + fast*(speed - time) + correct*fast*link
""",
    "uneven-scores": """
person: [ability]
item: [difficulty]
log_weight: (correct + 3*correct*fast/2)*(ability - difficulty) - fast/2
""",
    "classic-2pl": """
person: [speed, ability]
item: [time, a, b]
nodes:
  - {outcome: fast, logit: speed - time}
  - {outcome: correct, logit: a*(ability - b)}
""",
    "trade-off": """
person: [speed, ability]
item: [time, b]
nodes:
  - {outcome: fast, logit: speed - time}
  - {outcome: correct, logit: exp(-speed/4)*(ability - b)}
""",
    "distance": """
person: [ability]
item: [difficulty, time]
nodes:
  - {outcome: fast, logit: abs(ability - difficulty) - time}
  - {outcome: correct, logit: ability - difficulty}
""",
    "cross-loading": """
person: [speed, ability]
item: [time, b, loading]
nodes:
  - {outcome: fast, logit: speed - time}
  - {outcome: correct, logit: ability + loading*speed - b}
""",
    "shared-slopes": """
extends: tree-2pl
equal: {discrimination_slow: discrimination_fast, discrimination_speed: 1}
""",
    "guessing": "extends: tree\nequal: {ability_fast: 0}",
    "no-speed": "extends: 2p3i\nequal: {speed: 0}",
    "no-speed-2pl": "extends: cim-2pl\nequal: {speed: 0, discrimination_speed: 0}",
    "redundant": """
person: [ability]
item: [b, c]
log_weight: correct*(ability - b - c)
""",
    "four-persons": """
person: [a, b, c, d]
item: [e]
log_weight: correct*a + fast*b + correct*fast*(c + d*e)
""",
}


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A model by name: built in, or one that a user might write."""
    folder = tmp_path_factory.mktemp("specs")
    for name, text in SPECS.items():
        (folder / f"{name}.yaml").write_text(text)
    return lambda name: (
        fs.load_spec(folder / f"{name}.yaml") if name in SPECS else fs.installed().model(name)
    )


@pytest.fixture(scope="session")
def keep():
    """Responses with only some rows."""

    def kept(data, rows):
        columns = {name: getattr(data, name)[rows] for name in ("person", "item", "category")}
        return attrs.evolve(data, **columns, rt=None if data.rt is None else data.rt[rows])

    return kept


@pytest.fixture(scope="session")
def responses(model, keep):
    """Simulated responses, of which a share is missing at random."""

    def simulated(name, persons, items, seed=1, missing=0.0, **population):
        trials = fs.simulate(model(name), persons=persons, items=items, seed=seed, **population)
        data = fs.Responses.from_trials(trials, deadline=20)
        return keep(data, np.random.default_rng(seed).random(len(data.item)) >= missing)

    return simulated


@pytest.fixture(scope="session")
def trials_of():
    """Logistic items with lognormal times, from no model of ours."""

    def simulated(persons, items, seed=0, shift=0, spreads=(1, 1), slopes=0, domains=1, bend=0):
        rng = np.random.default_rng(seed)
        ability, other = rng.normal(size=(2, persons, domains))[:, :, np.arange(items) % domains]
        difficulty = rng.normal(size=items)
        log_time = 0.4 * rng.normal(size=(persons, items)) - 0.2 * (ability + other)
        log_time -= bend * np.abs(ability - difficulty)
        fast = log_time < np.median(log_time, axis=0)
        logit = rng.lognormal(0, slopes, items) * np.where(fast, *spreads) * ability - difficulty
        correct = rng.random(fast.shape) < expit(logit + shift * fast)
        person, item = np.indices(fast.shape).reshape(2, -1)
        columns = {"correct": correct.ravel() * 1, "rt": np.exp(log_time).ravel()}
        return pd.DataFrame({"person": person, "item": item, **columns})

    return simulated


@pytest.fixture(scope="session")
def chess(shared):
    missing = {"correct": [9], "rt": [10000]}
    path = shared / "data" / "chess.csv"
    trials = fs.read_trials(path, correct="Y{item}", rt="RT{item}", missing=missing)
    return fs.Responses.from_trials(trials, timeouts="wrong")
