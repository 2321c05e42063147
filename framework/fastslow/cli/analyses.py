"""The commands that analyse items, and the one that runs any test."""

from typing import Any

import click

import fastslow as fs
from fastslow.cli import options as shared
from fastslow.cli.options import emit, given

data_options = shared.group_of(shared.reading_options, shared.scoring_options)
fitting_options = shared.group_of(
    shared.models_option,
    click.option("--estimator", help="Such as conditional or marginal."),
    click.option("--p", type=click.Choice(["auto", "asymptotic", "exact"]), help="Default: auto."),
)
items_option = shared.names_option("--items", help="Only these items.")
common_options = shared.group_of(
    shared.alpha_option,
    shared.seed_option,
    shared.settings_option("An option of a model, estimator or test. Repeatable."),
    data_options,
    shared.output_options,
)


@click.command()
@click.argument("file", required=False)
@items_option
@fitting_options
@common_options
def compare(file: str | None, **options: Any) -> None:
    """Compare models on a table, an item pair or a whole test.

    FILE holds trials or a 4 x 4 table of counts; --items A,B picks a pair. Without a file, this
    analyses Table 1 of Coomans et al. (2016).
    """
    emit(fs.compare(fs.example() if file is None else file, **given(options)), options)


@click.command()
@click.argument("file")
@items_option
@click.option("--most-played", type=int, metavar="N", help="Only the N most-played items.")
@click.option("--min-persons", type=int, metavar="N", help="Only pairs with N persons or more.")
@click.option("--rule", type=click.Choice(["paper"]), help="Summarise by the paper's rule.")
@click.option("--fdr", type=float, help="The false-discovery rate. Default: 0.05.")
@click.option("--sweep", is_flag=True, default=None, help="Repeat the summary under each split.")
@click.option("--tables", type=click.Path(dir_okay=False), help="Save the pairs' counts as CSV.")
@shared.scheduler_option
@fitting_options
@common_options
def survey(file: str, tables: str | None, **options: Any) -> None:
    """Test models on every pair of items."""
    shared.check_outputs([tables], {"file": file})
    result = fs.survey(file, **given(options))
    emit(result, options)
    if tables:
        shared.save_frame(result.tables, tables)


@click.command()
@click.argument("file")
@items_option
@click.option("--top", type=int, help="The number of answers kept apart. Default: 10.")
@common_options
def errors(file: str, **options: Any) -> None:
    """Compare fast and slow wrong answers."""
    emit(fs.errors(file, **given(options)), options)


@click.command()
@click.argument("name")
@click.argument("file", required=False)
@items_option
@fitting_options
@common_options
def test(name: str, file: str | None, **options: Any) -> None:
    """Run the test NAME on FILE, or on the example table."""
    emit(fs.run_test(name, fs.example() if file is None else file, **given(options)), options)
