"""Whole tests of fast and slow responses: their estimators, tests and further models."""

from fastslow.core.components import Checker, Compiler, Estimator, Test
from fastslow.core.hooks import hookimpl
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.split_models.model import built_in
lazy from fastslow_plugins.whole_tests.checks import WholeTestChecks
lazy from fastslow_plugins.whole_tests.comparison import WholeComparison
lazy from fastslow_plugins.whole_tests.conditional import Conditional
lazy from fastslow_plugins.whole_tests.dependence.evidence import Dependence, DependenceEvidence
lazy from fastslow_plugins.whole_tests.equal_abilities import AbilityEvidence, EqualAbilities
lazy from fastslow_plugins.whole_tests.general.compiler import GeneralChecks, GeneralCompiler
lazy from fastslow_plugins.whole_tests.kind import WholeTests
lazy from fastslow_plugins.whole_tests.marginal import Marginal
lazy from fastslow_plugins.whole_tests.ratios import LikelihoodRatio
lazy from fastslow_plugins.whole_tests.responses import Responses


@hookimpl
def fastslow_models() -> list[Model]:
    return [built_in("tree", (Responses,)), built_in("cim-2pl"), built_in("tree-2pl")]


@hookimpl
def fastslow_estimators() -> list[Estimator]:
    return [Marginal(), Conditional()]


@hookimpl
def fastslow_tests() -> list[Test]:
    return [Dependence(), LikelihoodRatio(), EqualAbilities()]


@hookimpl
def fastslow_kinds() -> list[DataKind]:
    return [WholeTests()]


@hookimpl
def fastslow_compilers() -> list[Compiler]:
    return [GeneralCompiler()]


@hookimpl
def fastslow_checkers() -> list[Checker]:
    return [WholeTestChecks(), GeneralChecks()]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    return [WholeComparison, DependenceEvidence, AbilityEvidence]
