import numpy as np
import pytest

import fastslow as fs


def estimates(fit, parameter):
    return fit.items().query("parameter == @parameter")["estimate"].to_numpy()


def test_hierarchical_matches_the_reference_on_chess(wide):
    fit = fs.fit(
        wide("chess", missing={"correct": 9, "rt": 10000}), "hierarchical", timeouts="drop"
    )
    assert (fit.n[0], fit.parameters[0], fit.status[0]) == (256, 162, fs.Status.OK)
    assert fit.loglik[0] == pytest.approx(-32371.133, abs=0.002)
    assert fit.population()["estimate"].tolist() == pytest.approx([1, 0.2991, 0.4952], abs=5e-4)
    first = fit.items().query("item == '1'")["estimate"].tolist()
    assert first == pytest.approx([0.970, -3.426, 1.535, -0.902], abs=0.003)


def test_diffusion_matches_diffirt_on_rotation(wide):
    fit = fs.fit(wide("rotation"), "diffusion")
    assert fit.parameters[0] == 32
    assert -2 * fit.loglik[0] == pytest.approx(4344.48, abs=0.06)


@pytest.mark.parametrize("name", ["graded", "diffusion"])
def test_the_unit_of_time_only_shifts_the_likelihood(name):
    frame = fs.simulate(name, persons=150, items=6, seed=1).to_frame()
    seconds, ms = (fs.fit(frame.assign(rt=frame["rt"] * unit), name) for unit in (1, 1000))
    assert seconds.loglik[0] - ms.loglik[0] == pytest.approx(900 * np.log(1000), abs=0.02)


@pytest.mark.parametrize("flaw", ["time-outs", "removed time-outs", "clock", "pauses"])
def test_flawed_records_leave_the_estimates_unbiased(lognormal, flaw):
    frame, options = lognormal(1000, 6), {}
    clean, late = fs.fit(frame, "hierarchical"), frame["rt"] >= 15
    if flaw == "time-outs":
        frame.loc[late, ["correct", "rt"]] = 0, 15
    elif flaw == "removed time-outs":
        frame, options = frame[~late], {"deadline": 15}
    elif flaw == "clock":
        frame["rt"] = (frame["rt"] / 5).round() * 5
    else:
        frame.loc[::47, "rt"] += np.random.default_rng(1).exponential(200, len(frame[::47]))
    fit = fs.fit(frame, "hierarchical", **options)
    for parameter in ("intensity", "log_sd"):
        assert abs(np.mean(estimates(fit, parameter) - estimates(clean, parameter))) < 0.03
    assert fit.data.ledger.used == len(frame)
    assert len(fit.simulate(np.random.default_rng(0)).to_frame()) > 0.99 * len(frame)
