"""The commands about models and plugins."""

from typing import Any

import click

import fastslow as fs
from fastslow.cli import options as shared
from fastslow.cli.options import emit, given


@click.command()
@click.argument("model")
@click.option("--items", type=int, help="The number of items. Default: 2.")
@click.option(
    "--show",
    type=click.Choice(["both", "manifest", "conditional"]),
    help="The cells in any population, given the person parameters, or both.",
)
@shared.output_options
def derive(model: str, **options: Any) -> None:
    """Print the cell probabilities of a model or spec file."""
    emit(fs.derive(model, **given(options)), options)


@click.command()
@click.argument("names", nargs=-1)
@click.option("--table", type=click.Path(), help="Also prove the spec equal to this typed table.")
@shared.output_options
def check(names: tuple[str, ...], **options: Any) -> None:
    """Prove the derivations equal to the paper's tables, or check a spec or plugin.

    NAMES are spec files, or registered models, estimators and tests. Exits with 1 on a failure.
    """
    result = fs.check(*names, **given(options))
    emit(result, options)
    if not result.passed:
        raise SystemExit(1)


@click.command()
@shared.output_options
def plugins(**options: Any) -> None:
    """List the registered models, estimators and tests."""
    emit(fs.plugins(), options)
