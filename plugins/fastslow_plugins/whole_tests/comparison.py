"""Compares the models that were fitted to a whole test."""

import functools
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.core.fits import Fit, Status
from fastslow.results.result import Comparison, Drawer, Evidence
from fastslow.results.text import listing
from fastslow_plugins.split_models.splits import undefined_notes
from fastslow_plugins.split_models.structure import structure
from fastslow_plugins.split_models.wording import defined
from fastslow_plugins.whole_tests import figures, wording
from fastslow_plugins.whole_tests.aspects import aspects
from fastslow_plugins.whole_tests.dependence.evidence import DependenceEvidence
from fastslow_plugins.whole_tests.dependence.figure import draw_dependence
from fastslow_plugins.whole_tests.equal_abilities import AbilityEvidence
from fastslow_plugins.whole_tests.fit import WholeFit, critical_z
from fastslow_plugins.whole_tests.fitted import fitted_shares
from fastslow_plugins.whole_tests.notes import notes
from fastslow_plugins.whole_tests.responses import Responses

SHOWN_DIFFERENCES = 5


@attrs.frozen(kw_only=True, eq=False, repr=False)
class WholeComparison(Comparison):
    """The tables of estimates have a `model` column, and hold every model."""

    identifier = "fastslow:WholeComparison"

    #: The headline: do fast and slow responses differ? None if the data cannot tell.
    differs: bool | None = None
    #: The test behind it, with fast minus slow accuracy in logits.
    dependence: pd.DataFrame = attrs.Factory(pd.DataFrame)
    #: The same effect for each item.
    effects: pd.DataFrame = attrs.Factory(pd.DataFrame)
    #: In what they differ: a shift, the items' effects, the spread, or the ability.
    aspects: pd.DataFrame = attrs.Factory(pd.DataFrame)
    #: Each item's observed and fitted shares of fast and of right responses.
    fitted: pd.DataFrame = attrs.Factory(pd.DataFrame)
    #: The points of the figures "dependence" and "spread".
    curve: pd.DataFrame = attrs.Factory(pd.DataFrame)
    ability_groups: pd.DataFrame = attrs.Factory(pd.DataFrame)
    #: The parameters that all items share.
    shared: pd.DataFrame = attrs.Factory(pd.DataFrame)
    #: Likelihood ratios of nested models.
    ratios: pd.DataFrame
    #: The conditional score tests of one ability and of one spread.
    equal_abilities: pd.DataFrame
    items: pd.DataFrame
    #: Each item's fast minus slow difficulty, in the models that have both.
    differences: pd.DataFrame
    #: Standard deviations and correlations of the person parameters.
    population: pd.DataFrame
    #: The rows of `population` that correlate a fast with a slow ability, allowing for a shift.
    correlation: pd.DataFrame
    persons: pd.DataFrame
    reliability: pd.DataFrame
    #: The best model with two difficulties, which the text and the figure show.
    difficulty_model: str | None
    #: The best model with two abilities, and the names of its fast and its slow one.
    ability_model: tuple[str, str, str] | None

    def sections(self) -> dict[str, pd.DataFrame]:
        scores = self.equal_abilities
        spread = scores.filter(like="spread_").rename(columns=lambda c: c.removeprefix("spread_"))
        sections = {
            "Fast minus slow accuracy, given the person (logits)": self.dependence.dropna(thresh=2),
            "In what they differ": self.aspects if self.differs else pd.DataFrame(),
            "Models": self.table.drop(columns="likelihood"),
            "Likelihood ratios": self.ratios,
            "Shared parameters": self.shared,
            "Spread of ability, fast over slow (conditional score test)": spread.dropna(how="all"),
            "Equal abilities (conditional score test)": scores.filter(regex="^(?!spread_)"),
            "Correlation of fast and slow ability": self.correlation,
        }
        if len(known := self.effects.dropna(thresh=2)):
            clearest = known["low"].clip(lower=-known["high"]).nlargest(SHOWN_DIFFERENCES)
            sections["Items with the clearest effects (logits)"] = known.loc[clearest.index]
        elif self.difficulty_model is not None:
            own = _rows(self.differences, self.difficulty_model).drop(columns="centred")
            clearest = (own["difference"] / own["se"]).abs().dropna().nlargest(SHOWN_DIFFERENCES)
            heading = f"Clearest fast minus slow difficulties ({self.difficulty_model})"
            sections[heading] = own.loc[clearest.index]
        if len(self.reliability):
            model = self.ability_model[0] if self.ability_model else self.reliability["model"][0]
            sections[f"Reliability ({model})"] = _rows(self.reliability, model)
        return sections | dict(self.details)

    def figures(self) -> dict[str, Drawer]:
        drawers: dict[str, Drawer] = {}
        if len(self.curve):
            drawers["dependence"] = functools.partial(
                draw_dependence, overall=self.dependence, effects=self.effects, curve=self.curve
            )
        if len(self.ability_groups):
            drawers["spread"] = functools.partial(
                figures.draw_ability_scores, groups=self.ability_groups
            )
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
        if len(self.fitted):
            drawers["fit"] = functools.partial(figures.draw_fits, shares=self.fitted)
        drawers["models"] = functools.partial(figures.draw_models, table=self.table)
        return drawers | super().figures()


def report_whole_test(
    plain: Comparison, responses: Responses, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
) -> WholeComparison:
    alpha = plain.options["alpha"]
    dependence, abilities = evidence["dependence"], evidence["equal-abilities"]
    assert isinstance(dependence, DependenceEvidence) and isinstance(abilities, AbilityEvidence)
    ratios, models = evidence["likelihood-ratio"], [fit.model for fit in fits]

    table = plain.table.assign(likelihood=[fit.likelihood for fit in fits])
    # An outside estimator's fit is ranked, but has no tables of estimates.
    ranked = [fits[k] for k in table.sort_values("rank", kind="stable").index]
    whole = [fit for fit in ranked if isinstance(fit, WholeFit)]
    usable = [fit for fit in whole if fit.status[0] != Status.NOT_CONVERGED]
    persons = [fit.persons() for fit in whole]
    population = _stack(whole, (_population(fit, alpha) for fit in whole))
    differences = _stack(whole, (fit.differences(alpha) for fit in whole))
    correlation = _stack(whole, (_correlation(fit, alpha) for fit in whole))
    two_difficulties = [f.model.name for f in usable if structure(f.model).splits_difficulty]
    two_abilities = [
        (fit.model.name, *names)
        for fit in sorted(usable, key=lambda fit: not structure(fit.model).gives_correlation)
        if (names := structure(fit.model).abilities)
    ]
    findings = wording.Findings(
        models=models,
        table=table,
        dependence=dependence,
        abilities=abilities,
        aspects=aspects(dependence, abilities, alpha),
        ratios=ratios.table,
        correlation=correlation[correlation["model"].isin([f.model.name for f in usable])].dropna(),
        alpha=alpha,
    )
    estimators = listing(dict.fromkeys(fit.estimator for fit in fits))
    methods = [
        responses.methods(),
        dependence.methods,
        wording.FOLLOW_UP,
        abilities.methods,
        f"We fitted {listing(map(defined, models), len(models))} by the {estimators} estimator.",
        *dict.fromkeys(fit.methods for fit in fits),
        ratios.methods if len(ratios.table) else "",
    ]
    works = {work for part in (plain, *evidence.values()) for work in part.references}
    rng = np.random.default_rng(plain.seed)
    return WholeComparison.extending(
        plain,
        title=f"Whole test: {len(responses.persons):,} persons, {len(responses.items):,} items",
        conclusion=findings.conclusion(),
        paragraph=findings.paragraph(),
        table=table,
        differs=dependence.differs,
        dependence=dependence.table,
        effects=dependence.effects,
        aspects=findings.aspects,
        fitted=_stack(usable, (fitted_shares(fit, rng) for fit in usable)),
        curve=dependence.curve,
        ability_groups=abilities.groups,
        ratios=ratios.table,
        equal_abilities=abilities.table,
        items=_stack(whole, (fit.items(alpha) for fit in whole)),
        shared=_stack(whole, (fit.shared(alpha) for fit in whole)),
        differences=differences,
        population=population,
        correlation=correlation,
        persons=_stack(whole, persons),
        reliability=_stack(whole, map(WholeFit.reliability, whole, persons, strict=False)),
        difficulty_model=next(iter(two_difficulties), None),
        ability_model=next(iter(two_abilities), None),
        notes=(
            *dependence.notes,
            *undefined_notes(models, responses, plain.options),
            *notes(responses, fits, differences),
        ),
        methods=" ".join(filter(None, methods)),
        references=tuple(sorted({*works, wording.HOLM})),
    )


def _between_abilities(fit: WholeFit, population: pd.DataFrame) -> pd.Series[bool]:
    names = structure(fit.model).abilities or ()
    return population["parameter"].isin(names) & population["other"].isin(names)


def _population(fit: WholeFit, alpha: float) -> pd.DataFrame:
    table = fit.population(alpha)
    return table[structure(fit.model).gives_correlation | ~_between_abilities(fit, table)]


def _correlation(fit: WholeFit, alpha: float) -> pd.DataFrame:
    table = _population(fit, alpha)
    rows = table.loc[_between_abilities(fit, table), ["estimate", "se", "low", "high"]]
    if len(rows) < 2:
        return rows
    # Each group has its own, and this is their mean over the persons.
    shares = np.bincount(fit.data.background.group) / len(fit.data.persons)
    mean, se = shares @ rows["estimate"], np.linalg.norm(shares * rows["se"].fillna(0))
    low, high = np.clip(mean + critical_z(alpha) * se * np.array([-1, 1]), -1, 1)
    return pd.DataFrame([[mean, se, low, high]], columns=rows.columns)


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
