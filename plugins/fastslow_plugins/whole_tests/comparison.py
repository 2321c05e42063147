"""Compares the models that were fitted to a whole test."""

import functools
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.core.fits import Fit, Status
from fastslow.results.result import Comparison, Drawer, Evidence
from fastslow_plugins.split_models.structure import structure
from fastslow_plugins.whole_tests import figures, wording
from fastslow_plugins.whole_tests.fit import WholeFit
from fastslow_plugins.whole_tests.responses import Responses

SHOWN_DIFFERENCES = 5


@attrs.frozen(kw_only=True, eq=False, repr=False)
class WholeComparison(Comparison):
    """The tables of estimates have a `model` column, and hold every model."""

    identifier = "fastslow:WholeComparison"

    #: Likelihood ratios of nested models.
    ratios: pd.DataFrame
    #: The conditional score test of one ability against two.
    equal_abilities: pd.DataFrame
    items: pd.DataFrame
    #: Each item's fast minus slow difficulty, in the models that have both.
    differences: pd.DataFrame
    #: Standard deviations and correlations of the person parameters.
    population: pd.DataFrame
    #: The rows of `population` that correlate a fast with a slow ability.
    correlation: pd.DataFrame
    persons: pd.DataFrame
    reliability: pd.DataFrame
    #: The best model with two difficulties, which the text and the figure show.
    difficulty_model: str | None
    #: The best model with two abilities, and the names of its fast and its slow one.
    ability_model: tuple[str, str, str] | None

    def sections(self) -> dict[str, pd.DataFrame]:
        sections = {
            "Models": self.table.drop(columns="likelihood"),
            "Likelihood ratios": self.ratios,
            "Equal abilities (conditional score test)": self.equal_abilities,
            "Correlation of fast and slow ability": self.correlation,
        }
        if self.difficulty_model is not None:
            own = _rows(self.differences, self.difficulty_model).drop(columns="centred")
            clearest = (own["difference"] / own["se"]).abs().dropna().nlargest(SHOWN_DIFFERENCES)
            heading = f"Clearest fast minus slow difficulties ({self.difficulty_model})"
            sections[heading] = own.loc[clearest.index]
        if len(self.reliability):
            model = self.ability_model[0] if self.ability_model else self.reliability["model"][0]
            sections[f"Reliability ({model})"] = _rows(self.reliability, model)
        return sections

    def figures(self) -> dict[str, Drawer]:
        drawers: dict[str, Drawer] = {}
        if self.difficulty_model is not None:
            own = _rows(self.differences, self.difficulty_model)
            drawers["difficulties"] = functools.partial(
                figures.draw_difficulties, differences=own, model=self.difficulty_model
            )
        if self.ability_model is not None:
            model, fast, slow = self.ability_model
            drawers["abilities"] = functools.partial(
                figures.draw_abilities,
                persons=_rows(self.persons, model),
                names=(fast, slow),
                correlation=_rows(self.correlation, model),
                model=model,
            )
        drawers["models"] = functools.partial(figures.draw_models, table=self.table)
        return drawers


def report_whole_test(
    plain: Comparison, responses: Responses, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
) -> WholeComparison:
    alpha = plain.options["alpha"]
    ratios, abilities = evidence["likelihood-ratio"], evidence["equal-abilities"]

    table = plain.table.assign(likelihood=[fit.likelihood for fit in fits])
    # An outside estimator's fit is ranked, but has no tables of estimates.
    ranked = [fits[k] for k in table.sort_values("rank", kind="stable").index]
    whole = [fit for fit in ranked if isinstance(fit, WholeFit)]
    usable = [fit for fit in whole if fit.status[0] != Status.NOT_CONVERGED]
    persons = [fit.persons() for fit in whole]
    population = _stack(whole, (fit.population(alpha) for fit in whole))
    differences = _stack(whole, (fit.differences(alpha) for fit in whole))
    correlation = _stack(whole, (_correlation(fit, alpha) for fit in whole))
    two_difficulties = [f.model.name for f in usable if structure(f.model).splits_difficulty]
    two_abilities = [
        (fit.model.name, *names) for fit in usable if (names := structure(fit.model).abilities)
    ]
    findings = wording.Findings(
        fits=usable,
        table=table,
        ratios=ratios.table,
        equal_abilities=abilities.table.iloc[0],
        correlation=correlation,
        alpha=alpha,
    )
    methods, references = wording.methods(responses, plain, ratios.table)
    return WholeComparison.extending(
        plain,
        title=f"Whole test: {len(responses.persons):,} persons, {len(responses.items):,} items",
        conclusion=findings.conclusion(),
        table=table,
        ratios=ratios.table,
        equal_abilities=abilities.table,
        items=_stack(whole, (fit.items(alpha) for fit in whole)),
        differences=differences,
        population=population,
        correlation=correlation,
        persons=_stack(whole, persons),
        reliability=_stack(whole, map(WholeFit.reliability, whole, persons, strict=False)),
        difficulty_model=next(iter(two_difficulties), None),
        ability_model=next(iter(two_abilities), None),
        notes=tuple(wording.notes(responses, fits, differences)),
        methods=f"{methods} {abilities.methods}",
        references=tuple(sorted({*references, *abilities.references})),
    )


def _correlation(fit: WholeFit, alpha: float) -> pd.DataFrame:
    table, names = fit.population(alpha), structure(fit.model).abilities or ()
    between = table["parameter"].isin(names) & table["other"].isin(names)
    return table.loc[between, ["estimate", "se", "low", "high"]]


def _stack(fits: Sequence[WholeFit], frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table, with the model's name in front."""
    parts = list(frames)
    if not parts:
        return pd.DataFrame(columns=["model"])
    table = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    names = pd.Index([fit.model.name for fit in fits])
    table.insert(0, "model", names.repeat(np.array([len(part) for part in parts])))
    return table


def _rows(table: pd.DataFrame, model: str) -> pd.DataFrame:
    return table[table["model"] == model].drop(columns="model")
