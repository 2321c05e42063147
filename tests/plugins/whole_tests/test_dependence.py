import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fastslow as fs
from fastslow_plugins.whole_tests.dependence import components
from fastslow_plugins.whole_tests.dependence import measure as measuring
from fastslow_plugins.whole_tests.dependence.measure import measure
from fastslow_plugins.whole_tests.dependence.odds_ratios import OddsRatios
from fastslow_plugins.whole_tests.dependence.projection import Projection
from fastslow_plugins.whole_tests.layout import Layout


def responses_of(frame):
    return fs.Responses.from_trials(fs.read_trials(frame))


def test_residuals_are_those_of_least_squares():
    rng = np.random.default_rng(0)
    person, item = np.nonzero(rng.random((12, 9)) < 0.7)
    profiles, values = [np.ones(9), rng.normal(size=9)], rng.normal(size=len(item))
    persons = np.eye(12)[person]
    design = np.hstack([np.eye(9)[item], *(persons * own[item, None] for own in profiles)])
    wanted = values - design @ np.linalg.lstsq(design, values)[0]
    found = Projection.of(Layout(np.bincount(person), item, 9), profiles).residuals(values)
    assert found == pytest.approx(wanted, abs=0.02)


def test_with_only_the_persons_means_out_the_effect_is_mantel_and_haenszels():
    right, fast = np.random.default_rng(0).random((2, 30, 8)) < 0.6
    cells = [(a & b).sum(axis=1) for a in (right, ~right) for b in (fast, ~fast)]
    projection = Projection.of(Layout(np.full(30, 8), np.tile(np.arange(8), 30), 8), [np.ones(8)])
    residuals = (projection.without_persons(x.ravel()) for x in (right, fast, right & fast))
    effect, _ = OddsRatios.of(projection, *residuals, 1).overall()
    assert np.exp(effect) == pytest.approx((cells[0] @ cells[3]) / (cells[1] @ cells[2]))


def test_the_persons_terms_have_mean_0_under_unequal_variances(monkeypatch):
    noise = np.array(list(itertools.product((-1, 1), repeat=5))) * [1, 2, 3, 5, 8]
    left = np.tile([3.0, -1, 0, 2, -4], len(noise))
    layout = Layout(np.full(len(noise), 5), np.tile(np.arange(5), len(noise)), 5)
    monkeypatch.setattr(components, "sum_test", lambda terms, *_, **__: terms)
    terms = components.person_test(layout, left, layout.within_persons(noise.ravel() * 1.0), 1)
    assert terms.std() > 100
    assert terms.mean() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("design", [{"slopes": 0.4}, {"domains": 2}, {"bend": 0.4}])
def test_keeps_its_level_outside_our_models(design, trials_of):
    found = [measure(responses_of(trials_of(500, 14, seed, **design))) for seed in range(20)]
    assert sum(one.differs(0.05) for one in found) <= 3
    z = np.array([one.effect / one.se for one in found])
    assert abs(z.mean()) < 0.6
    assert 0.6 < z.std() < 1.4


@pytest.mark.parametrize("share", [1, 0.6])
def test_recovers_each_items_effect(share, trials_of):
    shifts = 1 + 0.6 * np.cos(np.arange(20))
    frame = trials_of(5000, 20, shift=shifts, slopes=0.3).sample(frac=share, random_state=0)
    evidence = fs.run_test("dependence", frame)
    effects = evidence.effects
    z = (effects["effect"] - shifts[effects["item"].astype(int)]) / effects["se"]
    assert z.abs().max() < 3.3
    assert effects["se"].median() < 0.2
    assert evidence.same_effect["p"][0] < 1e-6


def test_an_item_without_fast_errors_keeps_a_lower_bound(trials_of):
    # Half of its slow answers are wrong.
    frame = trials_of(600, 14, seed=1, shift=9.0 * (np.arange(14) == 0))
    evidence = fs.run_test("dependence", frame)
    first = evidence.effects.iloc[0]
    assert first["low"] > 1
    assert first["high"] == np.inf
    assert np.abs(evidence.plot().axes[1].get_xlim()).max() < 6


def test_many_faint_testlets_are_not_taken_for_dependence(trials_of):
    frame, rng = trials_of(1000, 40), np.random.default_rng(1)
    knack = rng.normal(size=(1000, 10))[frame["person"], frame["item"] % 10]
    frame["rt"] *= np.exp(-0.1 * knack)
    frame["correct"] = (rng.random(len(frame)) < expit(frame["correct"] - 0.5 + 0.4 * knack)) * 1
    evidence = fs.run_test("dependence", frame)
    assert evidence.table["effect"][0] > 3 * evidence.table["se"][0]
    assert evidence.differs is None
    assert "clusters of items" in evidence.conclusion


def test_a_subset_of_persons_is_measured_as_if_alone(trials_of):
    frame = pd.concat(
        [trials_of(400, 12), trials_of(400, 12, shift=1).eval("person = person + 400")]
    )
    data = fs.Responses.from_trials(fs.read_trials(frame), split=1)
    second = measure(data, data.persons.astype(int) >= 400)
    alone = fs.run_test("dependence", frame[frame["person"] >= 400], split=1).table
    assert (second.effect, second.se) == pytest.approx((alone["effect"][0], alone["se"][0]))
    assert measure(data, data.persons.astype(int) < 400).effect < second.effect - 3 * second.se


def adaptive_log(slope):
    """The next item is harder after an answer that was right, or fast."""
    rng = np.random.default_rng(0)
    ability, difficulty = rng.normal(size=1500), np.linspace(-3, 3, 60)
    rating, seen, rows = np.zeros(1500), np.zeros((1500, 60)), []
    for _ in range(15):
        item = (np.abs(rating[:, None] - difficulty) + seen + rng.random(seen.shape)).argmin(axis=1)
        seen[np.arange(1500), item] = 99
        slowness = rng.normal(size=1500)
        correct = rng.random(1500) < expit(ability - difficulty[item] + slope * slowness)
        rating += 0.7 * (correct - 0.5) - 0.25 * slowness
        rows.append(
            pd.DataFrame({"item": item, "correct": correct * 1, "rt": np.exp(slowness / 2)})
        )
    return pd.concat(rows).reset_index(names="person")


def test_an_adaptive_log_shows_only_what_the_choice_of_items_cannot_give():
    unclear, clear = (fs.run_test("dependence", adaptive_log(slope)) for slope in (0, -0.4))
    assert unclear.differs is None
    assert "cannot tell" in unclear.conclusion
    assert unclear.table["low"][0] < 0 < unclear.table["high"][0]
    assert clear.differs is True


@pytest.mark.parametrize(("persons", "items"), [(500, 3), (8, 20)])
def test_thin_data_cannot_tell(persons, items, trials_of):
    evidence = fs.run_test("dependence", trials_of(persons, items, shift=2))
    assert evidence.differs is None
    assert np.isnan(evidence.table["p"][0])
    assert evidence.conclusion.startswith("These data cannot tell")


@pytest.mark.parametrize("seed", range(25))
def test_odd_data_give_a_p_or_none(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(10, 60), rng.integers(2, 14)
    person, item = np.nonzero(rng.random(shape) < rng.choice([0.4, 1]))
    chance = rng.choice([0, 0.5, 0.97, 1], shape[1])[item]
    data = fs.Responses(
        person=person,
        item=item,
        category=2 * (rng.random(len(item)) < chance) + rng.integers(0, 2, len(item)),
        rt=rng.integers(0, rng.integers(1, 4), len(item)) * 1.0,
        persons=pd.RangeIndex(shape[0]).astype(str),
        items=pd.RangeIndex(shape[1]).astype(str),
    )
    evidence = fs.run_test("dependence", data)
    p = evidence.table["p"][0]
    assert 0 <= p <= 1 or evidence.differs is None
    assert "nan" not in evidence.conclusion + evidence.paragraph


def test_the_unit_of_time_does_not_matter(trials_of):
    frame = trials_of(200, 10, shift=0.3)
    one, other = (fs.run_test("dependence", f).table for f in (frame, frame.eval("rt = rt * 1000")))
    pd.testing.assert_frame_equal(one, other)


def test_huge_data_are_sampled_and_say_so(trials_of, monkeypatch):
    monkeypatch.setattr(measuring, "MOST_RESPONSES", 2000)
    evidence = fs.run_test("dependence", trials_of(400, 10))
    assert "200 evenly spaced persons of the 400" in evidence.notes[0]
