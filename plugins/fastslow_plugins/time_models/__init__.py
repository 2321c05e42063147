"""Models of accuracy and the times themselves, and a verdict: one process or two."""

from fastslow.core.components import Checker, Compiler, Estimator
from fastslow.core.hooks import hookimpl
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.time_models.checks import DensityChecks
lazy from fastslow_plugins.time_models.comparison import TimeComparison
lazy from fastslow_plugins.time_models.compiler import TimeCompiler
lazy from fastslow_plugins.time_models.derivation import DensityDerivation
lazy from fastslow_plugins.time_models.estimator import Marginal
lazy from fastslow_plugins.time_models.kind import TimedTests
lazy from fastslow_plugins.time_models.model import built_in

MODELS = ("hierarchical", "graded", "srt", "diffusion", "flexible", "rapid-guessing", "two-routes")


@hookimpl
def fastslow_models() -> list[Model]:
    return [built_in(name) for name in MODELS]


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [Marginal()]


@hookimpl
def fastslow_kinds() -> list[DataKind]:
    return [TimedTests()]


@hookimpl
def fastslow_compilers() -> list[Compiler]:
    return [TimeCompiler()]


@hookimpl
def fastslow_checkers() -> list[Checker]:
    return [DensityChecks()]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    return [TimeComparison, DensityDerivation]
