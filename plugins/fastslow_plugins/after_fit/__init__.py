"""After the fit of a whole test: absolute fit, groups, and the scoring of new persons."""

from fastslow.core.components import Analysis, Supplement, Test
from fastslow.core.hooks import hookimpl
lazy from fastslow.marginal.saved import SavedFit
lazy from fastslow.results.result import Result
lazy from fastslow_plugins.after_fit.absolute_fit.item_test import ItemFit, ItemFitEvidence
lazy from fastslow_plugins.after_fit.absolute_fit.model_test import ModelFit, ModelFitEvidence
lazy from fastslow_plugins.after_fit.absolute_fit.person_test import PersonFit, PersonFitEvidence
lazy from fastslow_plugins.after_fit.groups.dif_test import Dif, DifEvidence
lazy from fastslow_plugins.after_fit.groups.effects import GroupEffects, GroupEvidence
lazy from fastslow_plugins.after_fit.scoring import Scores
lazy from fastslow_plugins.after_fit.supplement import AfterTheFit


@hookimpl
def fastslow_tests() -> list[Test]:
    return [ModelFit(), ItemFit(), PersonFit(), GroupEffects(), Dif()]


@hookimpl
def fastslow_analyses() -> list[Analysis]:
    return [
        Analysis("fit", "Fit one model to a test, to save.", f"{__name__}.scoring:calibrate"),
        Analysis("score", "Score new persons by a saved fit.", f"{__name__}.scoring:score"),
    ]


@hookimpl
def fastslow_supplements() -> list[Supplement]:
    return [AfterTheFit()]


@hookimpl
def fastslow_results() -> list[type[Result]]:
    of_fit = [ModelFitEvidence, ItemFitEvidence, PersonFitEvidence]
    return [*of_fit, GroupEvidence, DifEvidence, SavedFit, Scores]
