"""How a comparison of models of the times reads."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np
import pandas as pd

from fastslow.core.fits import Fit
from fastslow.results.result import Comparison, Drawer
from fastslow.results.text import listing
from fastslow_plugins.time_models import methods
from fastslow_plugins.time_models.curves import curves
from fastslow_plugins.time_models.figures import draw_evidence
from fastslow_plugins.time_models.fit import TimeFit
from fastslow_plugins.time_models.responses import TimedResponses

MOST_CURVES = 3


@attrs.frozen(kw_only=True, eq=False, repr=False)
class TimeComparison(Comparison):
    """Each frame but `curves` has a `model` column."""

    identifier = "fastslow:TimeComparison"

    items: pd.DataFrame
    shared: pd.DataFrame
    population: pd.DataFrame
    curves: pd.DataFrame

    def sections(self) -> dict[str, pd.DataFrame]:
        tables = {"Population": self.population, "Shared parameters": self.shared}
        return {"Models": self.table, **tables, **self.details}

    def figures(self) -> dict[str, Drawer]:
        own: dict[str, Drawer] = {"fit": partial(draw_evidence, self.curves)}
        return own | super().figures()


def report_times(plain: Comparison, data: TimedResponses, fitted: Sequence[Fit]) -> Comparison:
    fits = [fit for fit in fitted if isinstance(fit, TimeFit)]
    if len(fits) < len(fitted):
        return plain
    table, models = plain.table, [fit.model for fit in fits]
    order = np.lexsort((table["aic"], table["status"] == "not_converged"))
    best = {fits[k].model.name: fits[k].estimates for k in order[:MOST_CURVES]}
    notes = [note for fit in fits for note in fit.all_notes()]
    if np.isfinite(data.cut_offs).any():
        limit = data.cut_offs[np.isfinite(data.cut_offs)].max()
        notes.append(
            f"The times stop short at {limit:.3g}. If slower ones were removed, give the deadline, "
            "or the items will look faster and less variable than they are."
        )

    def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
        by_model = pd.concat(frames, keys=[model.name for model in models], names=["model"])
        return by_model.reset_index("model").reset_index(drop=True)

    alpha = plain.options.get("alpha", 0.05)
    sentences = [plain.methods, methods.definitions(models), methods.recording(data)]
    return TimeComparison.extending(
        plain,
        conclusion=_conclusion(table.iloc[order], data, {model.processes for model in models}),
        paragraph=" ".join(
            f"For the {row.model} model, log L = {row.loglik:.2f} with {row.parameters} parameters "
            f"(AIC = {row.aic:.1f}, BIC = {row.bic:.1f})."
            for row in table.iloc[order].itertuples()
        ),
        notes=(*plain.notes, *notes),
        methods=" ".join(filter(None, sentences)),
        references=(*plain.references, *methods.references(models)),
        items=stacked([fit.items(alpha) for fit in fits]),
        shared=stacked([fit.shared(alpha) for fit in fits]),
        population=stacked([fit.population(alpha) for fit in fits]),
        curves=curves(data, {name: (found.spec, found.values) for name, found in best.items()}),
    )


def _conclusion(table: pd.DataFrame, data: TimedResponses, processes: set[int | None]) -> str:
    size = f"{len(data.observations):,} responses by {len(data.persons):,} persons"
    ranked, failed = (table[(table["status"] == "not_converged") == bad] for bad in (False, True))
    names, aic = ranked["model"].tolist(), ranked["aic"].tolist()
    if len(names) > 1:
        found = (
            f"Of {len(names)} models, {names[0]} describes the accuracy and times of {size} best: "
            f"its AIC is {aic[1] - aic[0]:.1f} below that of {names[1]}."
        )
    else:
        found = f"The {names[0]} model was fitted to {size}." if names else ""
    sentences = [
        found,
        f"The fit of {listing(failed['model'])} did not converge." * bool(len(failed)),
    ]
    if len(processes) > 1:
        sentences.append(
            "A ranking does not show how many processes there are, because a second class also "
            "absorbs skewed times: ask `verdict` for that."
        )
    return " ".join(filter(None, sentences))
