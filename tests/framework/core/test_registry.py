import types
from importlib.metadata import EntryPoint

import pytest

import fastslow as fs

BUILT_IN = EntryPoint("split-models", "fastslow_plugins.split_models", "fastslow")
PAIRS = EntryPoint("pairs", "fastslow_plugins.pairs", "fastslow")


def plugin(**hooks):
    return types.SimpleNamespace(**{name: fs.hookimpl(hook) for name, hook in hooks.items()})


def test_a_name_claimed_twice_names_both_plugins_and_can_be_qualified(spec_file):
    registry = fs.Registry()
    for package, title in (("first", "A"), ("second", "B")):
        model = fs.load_spec(spec_file(f"name: twin\ntitle: {title}\nextends: cim"))
        registry.add(plugin(fastslow_models=lambda *, model=model: [model]), "p", package, "1.0")
    with pytest.raises(fs.PluginError, match=r"'twin' is claimed by .*first 1.0 and by .*second"):
        registry.model("twin")
    assert registry.model("second:twin").title == "B"


def test_two_entry_points_of_one_name_are_both_loaded_and_reported():
    twin = EntryPoint("split-models", "fastslow_plugins.mixtures", "fastslow")
    registry = fs.Registry.from_entry_points([BUILT_IN, twin])
    assert {"cim", "mixture"} <= {model.name for model in registry.models}
    assert "both have a plugin named 'split-models'" in registry.problems[0]


def test_a_broken_plugin_is_reported_and_does_not_stop_the_others(caplog):
    broken = EntryPoint("broken", "no_such_module", "fastslow")
    registry = fs.Registry.from_entry_points([broken, BUILT_IN, PAIRS])
    assert "'broken'" in caplog.text and "No module named 'no_such_module'" in caplog.text
    assert len(fs.compare(fs.example(), registry=registry).table) == 4
    with pytest.raises(fs.PluginError, match=r"(?s)Did you mean 'cim'.*'broken'"):
        registry.model("cimm")


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"fastslow_model": lambda: []}, "unknown hook 'fastslow_model'"),
        ({"fastslow_tests": lambda: ["pearson"]}, "not an instance of fastslow.Test"),
        ({}, "no function marked"),
    ],
)
def test_plugins_are_validated_at_registration(hooks, message):
    registry = fs.Registry()
    with pytest.raises(fs.PluginError, match=message):
        registry.add(plugin(**hooks), "mine")
    assert not registry.entries


def test_an_unknown_option_is_refused_with_a_suggestion():
    with pytest.raises(fs.FastSlowError, match="Did you mean 'deadline'"):
        fs.survey(fs.simulate("cim", persons=20, items=3, seed=1), dedline=20)
    with pytest.raises(fs.FastSlowError, match="'deadline' does not apply"):
        fs.compare(fs.example(), deadline=20)
