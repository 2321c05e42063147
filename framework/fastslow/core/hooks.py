"""The hooks that a plugin implements. Built-in plugins use the same ones."""

from collections.abc import Iterable

import pluggy

from fastslow.core.components import Estimator, Model, Test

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
