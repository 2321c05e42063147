"""The command that runs a study file."""

from typing import Any

import click

from fastslow.cli.options import emit, output_options
lazy from fastslow.studies import run_study


@click.command()
@click.argument("study", type=click.Path(dir_okay=False))
@output_options
def run(study: str, **options: Any) -> None:
    """Run the whole analysis in a STUDY file, and write its outputs."""

    emit(run_study(study), options)
