"""Adds to a comparison of a whole test: how well its best model fits, and how groups differ."""

import re
from collections.abc import Sequence

import attrs
import pandas as pd

from fastslow.core.components import Supplement
from fastslow.core.fits import Fit, Status
from fastslow.data.batch import Data
from fastslow.marginal.integrated import Integrated
from fastslow.results.result import Comparison, Evidence
from fastslow_plugins.after_fit.absolute_fit.model_test import quick_model_fit
from fastslow_plugins.after_fit.common import shared_text
from fastslow_plugins.after_fit.groups.dif_test import Dif
from fastslow_plugins.after_fit.groups.effects import GroupEffects
from fastslow_plugins.time_models.responses import TimedResponses
from fastslow_plugins.whole_tests.responses import Responses

MOST_SENTENCES = 3
ONE_SCALE = (
    "The groups shared the item parameters, and each had its own means, variances and "
    "correlations of the person parameters; the first group set the scale."
)
POOLED = (
    "The overall effect, and the tests of spread and of one ability, pool the groups. Groups with "
    "different effects can show there as another spread or ability."
)


class AfterTheFit(Supplement):
    def add(self, result: Comparison, data: Data, fits: Sequence[Fit]) -> Comparison:
        if not isinstance(data, Responses | TimedResponses):
            if data.is_split and "group" in result.options:
                note = "The groups are pooled here. They are compared on whole tests only."
                return attrs.evolve(result, notes=(*result.notes, note))
            return result
        alpha, of_groups, misfit = result.options["alpha"], "", ""
        marginal = [f for f in fits if isinstance(f, Integrated)]
        usable: list[Fit] = [f for f in marginal if f.status[0] != Status.NOT_CONVERGED]
        best = min(usable, key=lambda fit: fit.to_frame()["aic"].iloc[0], default=None)
        if data.background.grouped:
            groups, dif = GroupEffects(alpha=alpha).run(data), Dif(alpha=alpha).run(data)
            of_groups = f"{groups.clause}, and {dif.clause.replace('the groups', 'them')}"
            methods = f"{result.methods} {ONE_SCALE}" if marginal else result.methods
            result = attrs.evolve(result, groups=groups.groups, methods=methods)
            if data.is_split:
                result = attrs.evolve(result, notes=(*result.notes, POOLED))
            result = _with(result, "groups", groups, groups.sections() | _populations(best, alpha))
            flagged = dif.table[dif.table["flagged"]]
            result = _with(result, "dif", dif, {"Items that differ between groups": flagged})
        if best is not None:
            result = attrs.evolve(
                result, paragraph=_joined(result.paragraph, shared_text(best, alpha))
            )
            fit = quick_model_fit(best, alpha)
            whose = "even the best model" if len(fits) > 1 else "the model"
            misfit = fit.clause and f"{whose}, {best.model.name}, {fit.clause}"
            result = _with(result, "model-fit", fit, {"Absolute fit": fit.table})
        conclusion = _continued(result.conclusion, of_groups, misfit, data.is_split)
        return attrs.evolve(result, conclusion=conclusion)


def _populations(best: Fit | None, alpha: float) -> dict[str, pd.DataFrame]:
    if not isinstance(best, Integrated):
        return {}
    table = best.population(alpha)
    shown = table[table["kind"] != "correlation"].drop(columns="other")
    return {f"The groups on one scale ({best.model.name})": shown}


def _with(
    result: Comparison, name: str, evidence: Evidence, tables: dict[str, pd.DataFrame]
) -> Comparison:
    return attrs.evolve(
        result,
        supplements={**result.supplements, name: evidence},
        details={**result.details, **tables},
        paragraph=_joined(result.paragraph, evidence.paragraph),
        notes=(*result.notes, *evidence.notes),
        methods=_joined(result.methods, evidence.methods),
        references=tuple(sorted({*result.references, *evidence.references})),
    )


def _joined(*texts: str) -> str:
    return " ".join(filter(None, texts))


def _continued(conclusion: str, groups: str, misfit: str, split: bool) -> str:
    """The conclusion with these clauses, and still in three sentences."""
    sentences = re.split(r"(?<=\.) (?=[A-Z])", conclusion)
    if groups and split and len(sentences) == MOST_SENTENCES:
        # In what the responses differ is judged on the pooled groups, and stays in the paragraph.
        sentences[1], groups = _sentence(groups), ""
    for clause in filter(None, (groups, misfit)):
        if len(sentences) < MOST_SENTENCES:
            sentences.append(_sentence(clause))
        else:
            sentences[-1] = f"{sentences[-1].removesuffix('.')}; {clause}."
    return " ".join(sentences)


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
