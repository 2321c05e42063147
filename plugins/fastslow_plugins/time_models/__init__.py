"""Models of accuracy and the times themselves, and a verdict: one process or two."""

from fastslow.core.components import Analysis, Checker, Compiler, Estimator, Test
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
lazy from fastslow_plugins.time_models.verdict import VerdictTest
lazy from fastslow_plugins.time_models.verdict_result import Verdict

ONE_PROCESS = (
    "hierarchical",
    "graded",
    "srt",
    "diffusion",
    "flexible",
    "two-speeds",
    "error-times",
)
MODELS = (*ONE_PROCESS, "rapid-guessing", "flexible-guessing", "two-routes", "two-speeds-routes")


@hookimpl
def fastslow_models() -> list[Model]:
    return [built_in(name) for name in MODELS]


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [Marginal()]


@hookimpl
def fastslow_tests() -> list[Test]:
    return [VerdictTest()]


@hookimpl
def fastslow_analyses() -> list[Analysis]:
    frames = {
        "responses": "Save each response's probability of coming from the fast process.",
        "persons": "Save each person's share of responses from the fast process.",
    }
    title = "One process or two? The verdict on a test or an experiment."
    return [Analysis("verdict", title, f"{__name__}.verdict:verdict", frames=frames)]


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
    return [Verdict, TimeComparison, DensityDerivation]
