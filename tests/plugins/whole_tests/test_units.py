import numpy as np
import pytest

import fastslow as fs
from fastslow_plugins.whole_tests.units import units_of

TREE = """
person: [s, t]
item: [{}]
nodes:
  - {{outcome: fast, logit: "{}"}}
  - {{outcome: correct, logit: "{}"}}
"""


@pytest.fixture
def spec(tmp_path):
    def written(items, fast, correct):
        (tmp_path / "own.yaml").write_text(TREE.format(items, fast, correct))
        return fs.load_spec(tmp_path / "own.yaml")

    return written


@pytest.mark.parametrize("name", ["tree", "cim", "tree-2pl", "classic-2pl", "cross-loading"])
def test_logits_are_their_own_unit(name, model):
    assert (np.concatenate(units_of(model(name))) == 1).all()


@pytest.mark.parametrize("estimator", ["marginal", "conditional"])
@pytest.mark.parametrize(("person", "item"), [(173.7, 173.7), (0.001, 50_000)])
def test_a_rescaled_spec_gives_the_same_fit_on_its_own_scale(
    person, item, estimator, spec, responses
):
    data = responses("2p3i", 300, 6, missing=0.1)
    plain = spec("i, b, c", "s - i", "t - b - fast*c")
    scaled = spec("i, b, c", "40*s - i", f"t/{person} - b/{item} - fast*c*3")
    one, other = (fs.fit(data, model, estimator=estimator) for model in (plain, scaled))
    assert other.loglik[0] == pytest.approx(one.loglik[0], abs=1e-5)
    assert (other.status[0], other.informed) == (fs.Status.OK, one.informed)
    both = ["estimate", "se"]
    for table, columns, factors in [
        ("items", both, np.repeat([1, item, 1 / 3], 6)),
        ("persons", both, np.tile([1 / 40, person], 300)),
        ("population", both, [1 / 40, person, 1] if estimator == "marginal" else []),
        ("differences", ["difference", "se"], [1]),
        ("reliability", ["reliability"], [1]),
    ]:
        expected, found = (getattr(fit, table)()[columns].to_numpy(float) for fit in (one, other))
        assert found / np.c_[factors] == pytest.approx(expected, abs=1e-3, nan_ok=True), table
    draws = [fit.simulate(np.random.default_rng(0)).category for fit in (one, other)]
    assert np.mean(draws[0] == draws[1]) > 0.99


@pytest.mark.parametrize(
    "logit",
    [
        "a*(t - b)/173.7",
        "a*t/100 - 50*b",
        "300*a*(t - b/1000)",
        "exp(a/200)*t/50 - b",
        "(t - b)/(100*a)",
    ],
)
def test_rescaled_discriminations_give_the_same_likelihood(logit, spec, responses):
    data = responses("cim-2pl", 500, 6)
    usual = fs.fit(data, spec("i, a, b", "s - i", "a*t - b"))
    fit = fs.fit(data, spec("i, a, b", "s - i", logit))
    assert fit.status[0] == fs.Status.OK
    assert fit.loglik[0] == pytest.approx(usual.loglik[0], abs=0.005)


@pytest.mark.parametrize("shift", ["c**2", "(c + 1)**2", "(c - 1)**2", "c**3", "c**4"])
def test_a_fit_does_not_stay_where_a_parameter_has_no_effect(shift, spec, responses):
    slow = np.linspace(-0.5, 1, 5)
    data = responses("2p3i", 400, 5, difficulty_slow=slow, difficulty_fast=slow - 1.2)
    fit = fs.fit(data, spec("i, b, c", "s - i", f"t - b + fast*{shift}"))
    assert fit.loglik[0] == pytest.approx(fs.fit(data, "2p3i").loglik[0], abs=0.005)


def test_a_square_that_would_be_negative_is_at_its_limit(spec, responses):
    slow = np.zeros(5)
    data = responses("2p3i", 400, 5, difficulty_slow=slow, difficulty_fast=[20, 1, -1, -1, -1])
    fit = fs.fit(data, spec("i, b, c", "s - i", "t - b + fast*c**2"))
    c = fit.items().query("parameter == 'c'")
    assert c["estimate"][:2].abs().max() < 0.01
    assert c["se"].isna().tolist() == [True, True, False, False, False]
    assert fit.status[0] == fs.Status.BOUNDARY
    assert "For items 1 and 2, c is at the limit of its effect" in " ".join(fit.all_notes())


def test_a_chance_of_guessing_at_0_is_at_its_lower_limit(spec, responses):
    data = responses("cim", 1000, 8)
    direct, through_logit = (
        fs.fit(data, spec("i, b, c", "s - i", logit))
        for logit in ("log((exp(t - b) + c)/(1 - c))", "log(exp(t - b)*(1 + exp(c)) + exp(c))")
    )
    assert direct.loglik[0] == pytest.approx(through_logit.loglik[0], abs=0.005)
    at_zero = direct.estimates[2] == 0
    assert 0 < at_zero.sum() < 8
    assert np.array_equal(through_logit.estimates[2] == -np.inf, at_zero)
    for fit in (direct, through_logit):
        assert fit.status[0] == fs.Status.BOUNDARY
        assert np.array_equal(fit.items()["se"][16:].isna(), at_zero)
        (note,) = fit.all_notes()
        assert "c is at its lower limit" in note
