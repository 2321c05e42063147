"""Recomputes the two papers, and holds specs to their printed tables."""

from fastslow.core.components import Analysis, Checker
from fastslow.core.hooks import hookimpl
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.papers.checks import TableProofs
lazy from fastslow_plugins.papers.result import Reproduction


@hookimpl
def fastslow_analyses() -> list[Analysis]:
    return [
        Analysis(
            "reproduce", "Recompute the papers.", f"{__name__}.result:reproduce", reads_data=False
        )
    ]


@hookimpl
def fastslow_checkers() -> list[Checker]:
    return [TableProofs()]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    return [Reproduction]
