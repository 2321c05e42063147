"""Models of responses that are split into fast and slow (Coomans et al., 2016)."""

from fastslow.core.components import Checker, Compiler
from fastslow.core.hooks import hookimpl
from fastslow.core.model import Model
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.split_models.checks import SpecChecks
lazy from fastslow_plugins.split_models.compiler import SplitCompiler
lazy from fastslow_plugins.split_models.data import SplitData
lazy from fastslow_plugins.split_models.derive import Derivation
lazy from fastslow_plugins.split_models.model import built_in


@hookimpl
def fastslow_models() -> list[Model]:
    return [built_in(name, (SplitData,)) for name in ("cim", "cdm", "2p3i", "3p2i")]


@hookimpl
def fastslow_compilers() -> list[Compiler]:
    return [SplitCompiler()]


@hookimpl
def fastslow_checkers() -> list[Checker]:
    return [SpecChecks()]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    return [Derivation]
