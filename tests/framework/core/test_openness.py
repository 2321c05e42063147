"""The framework knows no plugin, and an outside one can do all that ours do."""

import inspect
import re
import subprocess
import sys
import types
from importlib.metadata import entry_points
from pathlib import Path

import attrs
import pandas as pd
import pytest

import fastslow as fs
from fastslow.base.options import options_of
from fastslow.cli import OWN
from fastslow.results.storage import identifier_of

POINTS = [point for point in entry_points(group="fastslow") if point.dist.name == "fastslow"]
FRAMEWORK = Path(fs.__file__).parent


def with_plugin(**hooks):
    registry = fs.Registry.from_entry_points(POINTS)
    functions = {f"fastslow_{name}": fs.hookimpl(hook) for name, hook in hooks.items()}
    registry.add(types.SimpleNamespace(**functions), "outside", "outside")
    return registry


@pytest.mark.parametrize("left_out", POINTS, ids=lambda point: point.name)
def test_any_one_plugin_can_be_left_out(left_out):
    registry = fs.Registry.from_entry_points(point for point in POINTS if point != left_out)
    assert not registry.problems
    model, size = ("cim", {"persons": 60, "items": 4})
    if left_out.name != "mixtures":
        model, size = ("shift", {"participants": 3, "trials": 30, "family": "normal"})
    data = fs.simulate(model, seed=1, registry=registry, **size)
    assert fs.compare(data, [model], registry=registry).table["model"].tolist() == [model]


def test_the_framework_runs_with_no_plugin_importable():
    code = (
        "import sys; sys.modules['fastslow_plugins'] = None; import fastslow as fs;"
        "print(len(fs.plugins().table), len(fs.read_trials({'id': [1, 1], 'rt': [1.5, 2]})))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "0 2\n" and "is left out" in done.stderr


def test_the_framework_names_no_model_estimator_or_test():
    registry = fs.Registry.from_entry_points(POINTS)
    names = {one.name for one in (*registry.models, *registry.estimators, *registry.tests)}
    quoted = re.compile("[\"'`](" + "|".join(map(re.escape, names)) + ")[\"'`]")
    found = {
        (f.name, name) for f in FRAMEWORK.glob("*/*.py") for name in quoted.findall(f.read_text())
    }
    # What `derive` shows is "conditional" on the person, as probabilities are.
    # Any test's table may have a column of verdicts, which `power` counts.
    assert found <= {("derive.py", "conditional"), ("power_counts.py", "verdict")}


def test_an_outside_test_may_have_the_name_of_one_of_ours():
    @attrs.frozen
    class Namesake(fs.Test):
        name, accepts = "pearson", (fs.PairTables,)

        def run(self, data, fits=()):
            return fs.Evidence(title="", conclusion="outside", table=pd.DataFrame({"p": [1.0]}))

    registry = with_plugin(tests=lambda: [Namesake()])
    assert fs.compare(fs.example(), registry=registry).table["p"][0] < 1e-70
    assert fs.run_test("outside:pearson", fs.example(), registry=registry).conclusion == "outside"


def test_an_estimator_describes_itself():
    class Sampler(fs.Estimator):
        name, methods, references = "sampler", "It draws from the posterior.", ("A source.",)

        def supports(self, model, data):
            return True

        def fit(self, model, data):
            return attrs.evolve(fs.fit(data, model), estimator=self.name, methods="")

    trials = fs.simulate("cim", persons=100, items=5, seed=1)
    result = fs.compare(trials, ["cim", "2p3i"], estimator=Sampler(), deadline=20)
    assert "It draws from the posterior." in result.methods and "A source." in result.references
    assert "maximum likelihood" not in result.methods.lower()


def test_a_mistyped_option_is_offered_those_of_every_step():
    with pytest.raises(fs.FastSlowError, match="Did you mean 'tolerance'"):
        fs.compare(fs.simulate("cim", persons=20, items=4, seed=1), tolerence=0.1)


def test_processes_are_counted_from_the_probabilities(spec_file):
    reworded = """
        person: [speed, ability]
        item: [intensity, difficulty]
        nodes:
          - {outcome: fast, logit: speed - intensity}
          - {outcome: correct, when: {fast: 1}, logit: ability - difficulty}
          - {outcome: correct, when: {fast: 0}, logit: -difficulty + ability}
    """
    assert fs.load_spec(spec_file(reworded)).processes == 1
    counts = {name: fs.installed().model(name).processes for name in ("cim", "cdm", "2p3i", "3p2i")}
    assert counts == {"cim": 1, "cdm": 1, "2p3i": 2, "3p2i": 2}


def test_every_result_of_ours_has_a_stable_identifier():
    identifiers = [
        identifier_of(kind) for kind in fs.Registry.from_entry_points(POINTS).call("results")
    ]
    assert len(set(identifiers)) == len(identifiers) > 5
    assert all(identifier.startswith("fastslow:") for identifier in identifiers)


@pytest.mark.parametrize("face", [fs, fs.experiments, fs.wholetests, fs.testing])
def test_every_public_name_has_a_reference_docstring(face):
    for name in face.__all__:
        value = inspect.unwrap(getattr(face, name))
        if inspect.isclass(value) or inspect.isfunction(value):
            assert value.__doc__, name


@pytest.mark.parametrize("analysis", [*fs.installed().analyses, *OWN], ids=lambda one: one.name)
def test_every_analysis_says_what_it_takes_and_returns(analysis):
    assert all(part in analysis.function.__doc__ for part in ("Args:", "Returns:", "Example:"))
    assert [name for name, one in options_of(analysis.function).items() if not one.help] == []
