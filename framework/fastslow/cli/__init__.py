"""The command line. Every command is made from the signature of the function that it runs."""

from typing import Any

import click

from fastslow.analyses import COMPARE, DERIVE, PLUGINS, POWER, SIMULATE, TEST
from fastslow.base.errors import FastSlowError
from fastslow.core.components import Analysis
from fastslow.core.registry import Registry
lazy from fastslow.cli.commands import command_for

OWN = (
    *(COMPARE, TEST, DERIVE, SIMULATE, POWER),
    Analysis("check", "Check a spec or a plugin.", "fastslow.conformance.check:check", False),
    Analysis("run", "Run a study file.", "fastslow.studies.running:run_study", False),
    PLUGINS,
)


def _listed() -> list[Analysis]:
    return [*Registry(sorts=["analysis"]).load().analyses, *OWN]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys(analysis.name for analysis in _listed()))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """From the titles alone, so that nothing heavy is imported."""
        with formatter.section("Commands"):
            formatter.write_dl(sorted({one.name: one.title for one in _listed()}.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return command_for(cmd_name, {analysis.name: analysis for analysis in OWN})

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FastSlowError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fastslow")
def main() -> None:
    """Do accuracy and response-time data come from one process or two?"""
