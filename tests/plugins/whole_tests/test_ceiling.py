import attrs
import numpy as np
import pytest

import fastslow as fs

CORRECT, FAST = np.array(fs.CATEGORIES).T


def scored(data, correct, fast):
    return attrs.evolve(data, category=np.where(correct, 2 + fast, 1 - fast).astype(np.int8))


@pytest.mark.parametrize("estimator", ["marginal", "conditional"])
@pytest.mark.parametrize("models", [("cim", "2p3i"), ("3p2i", "tree")])
def test_items_at_a_ceiling_or_floor_add_no_degrees_of_freedom(models, estimator, responses):
    data = responses("cim", 300, 8)
    correct, fast, item = CORRECT[data.category], FAST[data.category], data.item
    # Always right; always wrong; always fast; and right whenever slow, which is a real difference.
    correct = np.select([item == 0, item == 1, item == 3], [1, 0, correct | 1 - fast], correct)
    data = scored(data, correct, fast | (item == 2))
    small, large = (fs.fit(data, name, estimator=estimator) for name in models)
    blind_to_a_shift = estimator == "conditional" and "tree" in models
    df = 5 - blind_to_a_shift
    assert large.informed - small.informed == df
    aics = [fit.to_frame()["aic"][0] for fit in (small, large)]
    assert aics[1] - aics[0] == pytest.approx(2 * df - 2 * (large.loglik[0] - small.loglik[0]))


def test_errors_of_persons_who_get_nothing_right_do_not_lift_a_conditional_ceiling(responses):
    data = responses("cim", 300, 6)
    correct = (CORRECT[data.category] | (data.item == 0)) & (data.person >= 10)
    data = scored(data, correct, FAST[data.category])
    small, large = (fs.fit(data, name, estimator="conditional") for name in ("cim", "2p3i"))
    assert large.informed - small.informed == 5


def test_a_scoring_rule_keeps_only_the_parameter_of_speed(model, responses):
    data = responses("cim", 300, 5)
    data = scored(data, CORRECT[data.category] | (data.item == 0), FAST[data.category])
    fit = fs.fit(data, model("two-scores"))
    assert fit.parameters[0] - fit.informed == 2
