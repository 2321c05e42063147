import numpy as np
import pytest
import sympy
from scipy import stats
from scipy.special import expit

import fastslow as fs
from fastslow.marginal.integral import density_program
from fastslow.marginal.observations import Record
from fastslow.marginal.sampling import draw_given
from fastslow.marginal.starts import set_up
from fastslow_plugins.time_models import MODELS
from fastslow_plugins.time_models.checks import DensityChecks
from fastslow_plugins.time_models.model import built_in
from fastslow_plugins.time_models.scenario import TimedTestScenario

GAMMA = """
    person: [ability, speed]
    item: [difficulty, intensity]
    shared: [log_shape]
    nodes:
      - {outcome: time, family: gamma, mean: exp(intensity - speed), shape: exp(log_shape)}
      - {outcome: correct, logit: ability - difficulty}
"""


@pytest.mark.parametrize("name", MODELS)
def test_each_density_passes_its_checks(name):
    checks = list(DensityChecks().checks(built_in(name), fs.installed()))
    assert len(checks) == 4
    for _, check in checks:
        check()


def test_the_chance_of_a_time_out_never_passes_1():
    values = {"ability": 2.0, "difficulty": 0.0, "log_caution": 9.0, "log_pressure": 0.0}
    late = density_program(built_in("diffusion").spec, Record(points=0))
    assert late(values | {"delay": 0.5, "deadline": 3.0}) == 0


def test_the_derived_density_is_the_textbook_one():
    values = {"time": 7.0, "correct": 1, "ability": 0.4, "speed": 0.2, "discrimination": 1.3}
    values |= {"difficulty": -0.5, "intensity": 2.0, "log_sd": -0.7}
    density = fs.derive("hierarchical").log_density
    symbols = list(density.free_symbols)
    found = sympy.lambdify(symbols, density)(*(values[symbol.name] for symbol in symbols))
    wanted = stats.lognorm.pdf(7, np.exp(-0.7), scale=np.exp(1.8)) * expit(1.3 * 0.4 + 0.5)
    assert found == pytest.approx(np.log(wanted))


def test_a_users_spec_is_fitted_with_no_starting_values(spec_file, lognormal):
    frame, rng = lognormal(), np.random.default_rng(1)
    frame["rt"] = rng.gamma(3, 4 * rng.lognormal(0, 0.3, 400)[frame["person"]])
    result = fs.compare(frame, ["hierarchical", spec_file(GAMMA)])
    assert result.table.sort_values("aic")["model"].tolist() == ["mine", "hierarchical"]
    shape = result.shared.iloc[0]
    assert shape["low"] < np.log(3) < shape["high"] < shape["low"] + 0.15


def test_a_formula_that_is_no_density_is_refused(spec_file, lognormal):
    family = "{name: twice, arguments: {mean: median_time}, log_density: log(2/mean) - time/mean}"
    text = GAMMA.replace("gamma", family).replace(", shape: exp(log_shape)", "")
    with pytest.raises(fs.SpecError, match="area of 1"):
        fs.fit(lognormal(), spec_file(text))


def test_models_of_the_times_are_never_ranked_with_split_models(lognormal):
    with pytest.raises(fs.FastSlowError, match="hierarchical"):
        fs.compare(lognormal(), ["hierarchical", "cim"])


@pytest.mark.parametrize("name", MODELS)
def test_simulations_use_the_scale_that_fits_report(name):
    spec, scenario = built_in(name).spec, TimedTestScenario(persons=40, items=6)
    truth = scenario.true_values(spec, np.random.default_rng(0))
    data = fs.TimedResponses.from_trials(scenario.generate(spec, np.random.default_rng(0)))
    sds = dict(zip(spec.person, truth.covariances[0].diagonal() ** 0.5, strict=True))
    fixed = set_up(spec, data.observations).layout.unit
    assert [sds[parameter] for parameter in fixed] == pytest.approx([1] * len(fixed))


def test_a_tail_that_overflows_can_be_drawn_from_but_not_simulated():
    spec, wild = fs.installed().model("flexible-guessing").spec, {"log_tail": -1.5, "skew": 3}
    names = (*spec.person, *spec.item, *spec.shared)
    known = {name: np.full(100, wild.get(name, 0.5), float) for name in names}
    times = draw_given(spec, known, 100, np.random.default_rng(0))["time"]
    assert np.isfinite(times).all() and times.max() > 1e20
    with pytest.raises(fs.FastSlowError, match="times of 0 or infinity"):
        fs.simulate("flexible-guessing", persons=20, items=5, seed=1, values=wild)
