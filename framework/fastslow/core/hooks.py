"""The hooks that a plugin implements. Built-in plugins use the same ones."""

from collections.abc import Iterable

import pluggy

from fastslow.core.components import Analysis, Checker, Compiler, Estimator, Supplement, Test
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
lazy from fastslow.results.result import Result

hookspec = pluggy.HookspecMarker("fastslow")
hookimpl = pluggy.HookimplMarker("fastslow")


@hookspec
def fastslow_models() -> Iterable[Model]:
    """The models that the plugin adds."""
    return ()


@hookspec
def fastslow_estimators() -> Iterable[Estimator]:
    """The estimators that the plugin adds."""
    return ()


@hookspec
def fastslow_tests() -> Iterable[Test]:
    """The tests that the plugin adds."""
    return ()


@hookspec
def fastslow_kinds() -> Iterable[DataKind]:
    """The kinds of data that the plugin adds."""
    return ()


@hookspec
def fastslow_analyses() -> Iterable[Analysis]:
    """The analyses that the plugin adds, each with its command."""
    return ()


@hookspec
def fastslow_compilers() -> Iterable[Compiler]:
    """What turns specs into the plugin's models. Called when a spec is loaded."""
    return ()


@hookspec
def fastslow_checkers() -> Iterable[Checker]:
    """What the plugin adds to the conformance kit. Called when the kit runs."""
    return ()


@hookspec
def fastslow_supplements() -> Iterable[Supplement]:
    """What the plugin adds to comparisons. Called at the end of each."""
    return ()


@hookspec
def fastslow_results() -> Iterable[type[Result]]:
    """The plugin's classes of result. Called when a saved result is loaded."""
    return ()
