"""`fastslow mixture`."""

from typing import Any

import click

from fastslow.cli import options
lazy from fastslow_plugins.mixtures import analysis


@click.command()
@click.argument("file")
@options.reading_options
@click.option(
    "--bandwidth", type=float, help="The kernel's SD in the data's unit. Default: from the data."
)
@click.option(
    "--crossing", type=click.Choice(["sign-change", "fp"]), help="fp is the R package's rule."
)
@click.option(
    "--correction",
    type=click.Choice(["greenhouse-geisser", "none"]),
    help="For sphericity. Default: greenhouse-geisser.",
)
@click.option("--errors", type=click.Choice(["drop", "keep"]), help="Error trials. Default: drop.")
@click.option("--min-trials", type=int, help="The fewest trials in a usable condition. Default: 5.")
@options.alpha_option
@options.seed_option
@options.output_options
def mixture(file: str, **settings: Any) -> None:
    """Do response times in three or more conditions mix two strategies?"""

    trials = options.read(file, settings)
    options.emit(analysis.mixture(trials, **options.given(settings)), settings)
