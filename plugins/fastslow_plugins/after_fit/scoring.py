"""The analyses `fit` and `score`: a fit to keep, and new persons scored by it."""

import functools
from typing import Unpack

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.analyses.compare import fit as fit_model
from fastslow.analyses.inputs import DataLike
from fastslow.analyses.load import load
from fastslow.analyses.models import ModelsLike, find_models
from fastslow.analyses.options import DataOptions, Options
from fastslow.base.errors import DataError, FastSlowError, check_between, listing
from fastslow.base.files import PathLike
from fastslow.base.inputs import note_read
from fastslow.base.options import Level
from fastslow.base.progress import working
from fastslow.core.fits import Fit
from fastslow.core.registry import Registry, installed
from fastslow.data.options import ReadOptions
from fastslow.marginal.integrated import Integrated
from fastslow.marginal.new_persons import score_persons
from fastslow.marginal.saved import SavedFit
from fastslow.results.combined import StudyResult
from fastslow.results.result import Drawer, Result
from fastslow_plugins.after_fit.absolute_fit.model_test import quick_model_fit
from fastslow_plugins.after_fit.common import counted, shared_text


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Scores(Result):
    """`table` has a row for each parameter of each person: its posterior mean and SD."""

    identifier = "fastslow:Scores"

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Persons": self.table}

    def figures(self) -> dict[str, Drawer]:
        return {"scores": functools.partial(_draw, self.table)} if len(self.table) else {}


def calibrate(
    data: DataLike,
    models: ModelsLike = None,
    *,
    alpha: Level = 0.05,
    registry: Registry | None = None,
    **options: Unpack[DataOptions],
) -> SavedFit:
    """Fit one model to a whole test. Saved as .json, the fit scores new persons.

    Args:
        data: A file, a folder, a data frame or trials.
        models: The model: one name or spec file.
        alpha: One minus the level of the intervals.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of reading and scoring.

    Returns:
        What `fit(data, model).save(path)` saves, with a test of its absolute fit.

    Example:
        >>> calibrate("trials.csv", "tree").save("fit.json")  # doctest: +SKIP
    """
    check_between("alpha", alpha, 0, 1)
    found = find_models(models, registry or installed())
    if len(found) != 1:
        raise FastSlowError("A fit is of one model. Name it, as in --models tree.", about="models")
    fit = fit_model(data, found[0], estimator="marginal", registry=registry, **options)
    saved = _saved(fit, alpha)
    judged = quick_model_fit(fit, alpha)
    return attrs.evolve(
        saved,
        conclusion=saved.conclusion + f" It {judged.clause}." * bool(judged.clause),
        paragraph=" ".join(filter(None, [shared_text(fit, alpha), judged.paragraph])),
        methods=f"{saved.methods} {judged.methods}".strip(),
        references=(*saved.references, *judged.references),
        options={**Options(options).record, **saved.options},
        absolute_fit=judged,
    )


@working("Scoring")
def score(fit: PathLike | Result | Fit, data: DataLike, **options: Unpack[ReadOptions]) -> Scores:
    """Score new persons exactly as those of a fit were scored.

    Args:
        fit: A fit to a whole test, or the .json file that it was saved in.
        data: A file, a folder, a data frame or trials, on some or all of the fit's items.
        **options: Those of reading. The columns, `missing` and `trim` default to the fit's.

    Returns:
        Each person's estimates in `table`, and in `ledger` the responses that were left out.

    Example:
        >>> fs.score("fit.json", "new.csv").table  # doctest: +SKIP
    """
    if isinstance(fit, Fit):
        fit = _saved(fit, 0.05)
    elif not isinstance(fit, Result):
        note_read(fit)
        fit = load(fit)
    if isinstance(fit, StudyResult):
        fit = next(iter(fit.parts.values()))
    if not isinstance(fit, SavedFit):
        raise DataError(
            f"This result ({fit.title}) is no fit, so it cannot score persons. Save one with `fit`."
        )
    table, ledger = score_persons(fit.scoring, data, options)
    name = fit.scoring["spec"]["name"]
    return Scores(
        title=f"Persons scored by {name}",
        conclusion=(
            f"We scored {counted(table['person'].nunique(), 'person')} on "
            f"{listing(table['parameter'].unique()) or 'nothing'}, on the scale of the {name} fit."
        ),
        table=table,
        methods=(
            f"Persons were scored by their posterior means under the {name} model, with the item "
            "parameters, the population, the thresholds and the time limits held as fitted."
        ),
        notes=fit.notes,
        options=Options(options).record,
        ledger=ledger,
    )


def _saved(fit: Fit, alpha: float) -> SavedFit:
    if not isinstance(fit, Integrated):
        raise FastSlowError("Only a marginal fit to a whole test can score new persons.")
    return fit.saved(alpha)


def _draw(table: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("The distribution of the persons' estimates.")
    parts = table.groupby("parameter", sort=False)["estimate"]
    figure.set_size_inches(7, 2.8)
    panels = figure.subplots(1, parts.ngroups, sharey=True, squeeze=False)[0]
    for axes, (name, estimates) in zip(panels, parts, strict=True):
        axes.hist(estimates.dropna(), bins=20)
        axes.set(xlabel=f"{name} (the fit's scale)")
    panels[0].set(ylabel="Persons")
