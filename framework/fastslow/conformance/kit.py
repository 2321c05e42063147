"""Runs every check that applies to a component."""

from collections.abc import Iterator, Sequence

from fastslow.base.options import options_of
from fastslow.conformance.estimators import estimator_checks
from fastslow.conformance.models import model_checks
from fastslow.conformance.outcome import Outcome, attempt, require
from fastslow.conformance.samples import sample_of
from fastslow.conformance.tests import checks_of_test
from fastslow.core.components import Analysis, Check, Checker, Estimator, Test
from fastslow.core.kinds import DataKind
from fastslow.core.model import Component, Model
from fastslow.core.registry import Registry, installed


def run_checks(
    component: Component, registry: Registry | None = None, checkers: Sequence[Checker] = ()
) -> list[Outcome]:
    """Run the conformance kit.

    Args:
        component: A model, an estimator, a test, a kind of data or an analysis.
        registry: The plugins to use, in place of the installed ones.
        checkers: What adds further checks. Default: those of the plugins.

    Returns:
        The outcome of each check that applies.
    """
    registry = registry or installed()
    checks = list(_general_checks(component, registry))
    for checker in checkers or registry.call("checkers"):
        checks += checker.checks(component, registry)
    return [attempt(check) for check in checks]


def _general_checks(component: object, registry: Registry) -> Iterator[Check]:
    match component:
        case Model():
            yield from model_checks(component, registry)
        case Estimator():
            yield from estimator_checks(component, registry)
        case Test():
            yield from checks_of_test(component, registry)
        case DataKind():
            yield "is prepared from trials", lambda: sample_of(component, registry).data.to_frame()
        case Analysis():
            yield "has a signature", lambda: options_of(component.function)
            yield "has a docstring", lambda: require(component.function.__doc__, "it has none")
        case _:
            yield "is a component", lambda: require(False, repr(component))


def assert_conforms(component: Component, registry: Registry | None = None) -> None:
    """Raise an AssertionError that names each check that fails.

    Args:
        component: A model, an estimator, a test, a kind of data or an analysis.
        registry: The plugins to use, in place of the installed ones.
    """
    failed = [outcome for outcome in run_checks(component, registry) if not outcome.passed]
    if failed:
        lines = "".join(f"\n- {outcome.check}: {outcome.detail}" for outcome in failed)
        raise AssertionError(f"{getattr(component, 'name', component)} does not conform:{lines}")
