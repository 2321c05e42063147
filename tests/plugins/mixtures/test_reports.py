"""Conclusions, paragraphs and figures, and the verdicts on real experiments."""

import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fastslow as fs


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    model=st.sampled_from(["mixture", "shift"]),
    seed=st.integers(0, 1000),
    participants=st.sampled_from([1, 2, 6]),
    weights=st.sampled_from([(0, 0.5), (0, 0.5, 1), (1, 0, 0, 0.4, 0.7)]),
    trials=st.sampled_from([5, 14, 60]),
    frame=st.sampled_from([0, 150]),
    effect=st.sampled_from([0, 400]),
    incomplete=st.sampled_from([0, 0.5]),
    order=st.sampled_from(["interleaved", "fixed"]),
    drift=st.sampled_from([(), 4]),
)
def test_any_design_gets_at_most_three_sentences(draw, model, **design):
    times = draw(model, **design)
    assume(times.counts.any(axis=(0, 1)).sum() > 1)
    result = fs.mixture(times)
    assert result.conclusion.lower().startswith(result.verdict)
    assert len(re.findall(r"\.(?: |$)", result.conclusion)) <= 3
    assert not re.search(r"\bnan\b|no p-value|p = \.000", result.conclusion + result.paragraph)
    assert not result.mixing.eval("low > estimate or estimate > high").item()


def test_the_paragraph_and_methods_are_complete(draw):
    result = fs.mixture(draw(delay=(300, 500)))
    assert len(re.findall(r"t\(19\) = -?\d+\.\d\d, p [=<] \.\d{3}", result.paragraph)) == 3
    assert "95% CI [" in result.paragraph
    assert "gradual shift" in result.conclusion
    for work in result.references:
        assert work.split(",")[0] in result.methods


@pytest.mark.parametrize("weights", [(0, 0.5), (0, 0.5, 1)])
def test_figures_survive_saving_and_start_time_at_0(draw, tmp_path, weights):
    times = draw(participants=3, weights=weights, effect=300)
    for result in (fs.mixture(times), fs.compare(times, family="normal")):
        result.save(tmp_path / "result.json")
        loaded = fs.load(tmp_path / "result.json")
        assert {"evidence", "predictions"} < set(loaded.figures())
        for name in set(loaded.figures()) & {"densities", "predictions", "fit"}:
            axes = loaded.plot(name).axes[-1]
            assert axes.get_xlabel().endswith("(ms)")
            assert axes.get_xlim()[0] == 0


def test_the_drawn_fixed_point_is_where_drawn_densities_cross(shared):
    result = fs.mixture(shared / "data" / "faces.csv", missing={"correct": 9})
    *curves, marker = (line for line in result.plot().axes[0].lines if len(line.get_xdata()) > 1)
    heights = sorted(np.interp(marker.get_xdata()[0], *curve.get_data()) for curve in curves)
    assert np.diff(heights).min() < 1e-6
    assert np.ptp(heights) < 0.15 * heights[0]


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [("guessing", {"mixture", "near mixture"}), ("dot_motion", {"not mixture"})],
)
def test_real_experiments(shared, name, verdicts):
    assert fs.mixture(shared / "data" / f"{name}.csv").verdict in verdicts


def test_a_condition_that_nobody_has_is_left_out_as_from_a_file(draw):
    times = draw(participants=1, weights=(0, 0.3, 0.5, 1), trials=60, incomplete=1)
    wanted = fs.mixture(times.to_frame())
    assert len(wanted.fixed_point.densities.columns) == 3
    for result in (fs.mixture(times), fs.compare(times), fs.run_test("mixture-verdict", times)):
        assert result.conclusion.startswith(wanted.conclusion)
    with pytest.raises(fs.DataError, match="one condition"):
        fs.mixture(draw(participants=1, weights=(0, 1), incomplete=1))


def test_the_fixed_points_interval_holds_no_negative_time(draw, run):
    times = draw(participants=2, replicates=20, family="inverse_gaussian", person_sd=100, effect=0)
    table = run("fixed-point", times).table.dropna(subset="low")
    assert table["low"].min() == 0
    assert table.eval("low < fixed_point < high").all()


def test_editing_the_fixed_points_table_leaves_its_sweep_alone(draw, run):
    result = run("fixed-point", draw())
    sweep = result.sweep.copy()
    result.table.loc[0, ["p", "d_prime"]] = 9.0
    assert result.sweep.equals(sweep)
