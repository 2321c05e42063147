"""A conformance kit for models, estimators and tests. Call it from a plugin's own tests."""

from fastslow.conformance.kit import assert_conforms, run_checks
from fastslow.conformance.outcome import Outcome

__all__ = ["Outcome", "assert_conforms", "run_checks"]
