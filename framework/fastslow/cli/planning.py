"""The commands that need no data."""

from typing import Any

import click

import fastslow as fs
from fastslow.cli import options as shared
from fastslow.cli.options import emit, given, typed
lazy from fastslow.base.files import replacing
lazy from fastslow.results.export import table_text

design_options = shared.group_of(
    click.option(
        "--design",
        type=click.Choice(["test", "pair", "log", "experiment"]),
        help="Default: test for item models, experiment for response-time models.",
    ),
    *(
        click.option(f"--{name}", type=typed, metavar="N", help=text)
        for name, text in {
            "persons": "Persons in a test, pair or log.",
            "items": "Items in a test or log.",
            "participants": "Participants in an experiment.",
            "trials": "Trials a condition in an experiment.",
        }.items()
    ),
    shared.settings_option("Any other setting, such as correlation=0.5. Repeatable."),
    click.option("--replicates", type=int, help="The number of data sets."),
    shared.seed_option,
)


@click.command()
@click.argument("model")
@design_options
@click.option("--like", metavar="FILE", help="Fit the model to this file, and simulate its design.")
@click.option("--format", type=click.Choice(["text", "csv", "json"]), default="csv")
@click.option("--output", type=click.Path(dir_okay=False), help="Write a .csv or .parquet file.")
def simulate(model: str, **options: Any) -> None:
    """Simulate data from a model or spec file."""
    data = fs.simulate(model, **given(options))
    if options["output"]:
        shared.save_frame(data.to_frame(), options["output"])
    elif options["format"] == "json":
        click.echo(
            data.to_frame().to_json(orient="records", date_format="iso", double_precision=15)
        )
    else:
        click.echo(table_text(data.to_frame(), "csv"), nl=False)
    click.echo(data.ledger.notes[-1], err=True)


@click.command()
@click.argument("truths", nargs=-1, required=True)
@design_options
@shared.names_option("--tests", "--test", help="The tests to run.")
@shared.models_option
@click.option("--estimator", help="The estimator of the fitted models.")
@click.option("--target", type=float, help="The wanted power. Default: 0.8.")
@shared.alpha_option
@shared.scheduler_option
@shared.output_options
def power(truths: tuple[str, ...], **options: Any) -> None:
    """Find how often each test rejects when TRUTHS are the true models.

    A list of values, as in --persons 100,200,400, makes an axis of the grid of designs.
    """
    emit(fs.power(truths, **given(options)), options)


@click.command()
@click.argument("paper", type=click.Choice(["both", "coomans", "van-maanen"]), default="both")
@click.option("--chess", metavar="FILE", help="The Amsterdam Chess Test, for Table 4.")
@click.option("--full", is_flag=True, help="Run the simulations at the paper's size.")
@click.option("--figures", type=click.Path(file_okay=False), help="Save each figure here, as PNG.")
@shared.seed_option
@shared.output_options
def reproduce(paper: str, figures: str | None, **options: Any) -> None:
    """Recompute the papers, and print each printed value beside ours."""
    result = fs.reproduce(paper, **given(options))
    emit(result, options)
    for name in result.figures() if figures else ():
        with replacing(f"{figures}/{name}.png") as scratch:
            result.plot(name).savefig(scratch)
