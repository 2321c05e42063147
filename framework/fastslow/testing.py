"""A conformance kit for models, estimators and tests. Call it from a plugin's own tests."""

from collections.abc import Iterator

from fastslow.conformance.estimators import estimator_checks
from fastslow.conformance.models import model_checks
from fastslow.conformance.outcome import Check, Outcome, attempt
from fastslow.conformance.tests import checks_of_test
from fastslow.core.components import Component, Estimator, Model, Test
from fastslow.core.registry import Registry, installed

__all__ = ["Outcome", "assert_conforms", "run_checks"]


def run_checks(component: Component, registry: Registry | None = None) -> list[Outcome]:
    """The outcome of each check that applies to the component."""
    registry = registry or installed()
    checks: Iterator[Check]
    if isinstance(component, Model):
        checks = model_checks(component, registry)
    elif isinstance(component, Estimator):
        checks = estimator_checks(component, registry)
    elif isinstance(component, Test):
        checks = checks_of_test(component, registry)
    else:
        return [Outcome("is a Model, an Estimator or a Test", False, repr(component))]
    return [attempt(check) for check in checks]


def assert_conforms(component: Component, registry: Registry | None = None) -> None:
    """Raise an AssertionError that names each check that fails."""
    failed = [outcome for outcome in run_checks(component, registry) if not outcome.passed]
    if failed:
        lines = "".join(f"\n- {outcome.check}: {outcome.detail}" for outcome in failed)
        raise AssertionError(f"{getattr(component, 'name', component)} does not conform:{lines}")
