import numpy as np
import pytest

import fastslow as fs


@pytest.fixture
def spec(tmp_path):
    def written(logit):
        (tmp_path / "own.yaml").write_text(
            "person: [s, t]\nitem: [i, b]\nnodes:\n  - {outcome: fast, logit: s - i}\n"
            f"  - {{outcome: correct, logit: {logit}}}\n"
        )
        return fs.load_spec(tmp_path / "own.yaml")

    return written


@pytest.mark.parametrize("design", ["pair", "test", "log"])
@pytest.mark.parametrize("logit", ["log(t) - b", "t - sqrt(b - 1)"])
def test_a_spec_that_gives_no_number_is_not_simulated(logit, design, spec):
    with pytest.raises(fs.FastSlowError, match=r"own cannot be simulated: .* t = "):
        fs.simulate(spec(logit), design=design, persons=50, seed=1)


def test_the_same_spec_is_simulated_at_values_that_suit_it(spec):
    trials = fs.simulate(spec("t - sqrt(b - 1)"), items=2, persons=4000, b=[1, 2], t=0, seed=1)
    shares = trials.frame.groupby("item")["correct"].mean()
    assert shares.tolist() == pytest.approx([0.5, 1 / (1 + np.e)], abs=0.025)


def test_an_infinite_logit_is_a_sure_response(spec):
    chances = spec("exp(t) - exp(b)").probabilities({"s": 0, "i": 0, "t": [900, 0], "b": [0, 900]})
    assert chances.T.tolist() == [[0, 0, 0.5, 0.5], [0.5, 0.5, 0, 0]]
