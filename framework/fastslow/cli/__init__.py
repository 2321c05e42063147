"""The command line. Each command is a thin layer over the function of the same name."""

import importlib
from typing import Any

import click

from fastslow.base.errors import FastSlowError

#: Each command, and the module that holds it.
COMMANDS = {
    "compare": "analyses",
    "survey": "analyses",
    "mixture": "mixture",
    "errors": "analyses",
    "test": "analyses",
    "derive": "models",
    "check": "models",
    "simulate": "planning",
    "power": "planning",
    "run": "run",
    "reproduce": "planning",
    "plugins": "models",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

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
