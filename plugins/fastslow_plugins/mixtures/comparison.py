"""The ranking of models fitted to response times, with their components and weights."""

from collections.abc import Mapping, Sequence

import attrs
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.core.fits import Fit
from fastslow.results.references import VAN_MAANEN
from fastslow.results.result import Comparison, Drawer, Evidence
from fastslow.results.text import listing
from fastslow_plugins.mixtures.rule import mixture_rule
from fastslow_plugins.mixtures.times import Times


@attrs.frozen(kw_only=True, eq=False)
class TimesFit(Fit):
    """A fit to response times that can report the estimates of its first data set."""

    def components(self) -> pd.DataFrame:
        """The columns person and component, and then one for each parameter."""
        return pd.DataFrame(columns=["person", "component"])

    def weights(self) -> pd.DataFrame:
        """The columns person, condition and weight."""
        return pd.DataFrame(columns=["person", "condition", "weight"])


@attrs.frozen(kw_only=True, eq=False, repr=False)
class TimesComparison(Comparison):
    identifier = "fastslow:TimesComparison"

    #: A row for each model, participant and component.
    components: pd.DataFrame
    #: A row for each model, participant and condition: the share of the slow component.
    weights: pd.DataFrame
    #: The distribution-free verdict, which holds even if no family fits.
    verdict: Evidence

    def sections(self) -> dict[str, pd.DataFrame]:
        components = self.components.drop(columns="person").groupby(["model", "component"])
        weights = self.weights.groupby(["model", "condition"], sort=False)[["weight"]]
        return {
            "Models": self.table,
            "Components (medians over participants)": components.median().reset_index(),
            "Weights of the slow component (means over participants)": weights.mean().reset_index(),
        }

    def figures(self) -> dict[str, Drawer]:
        return {"components": self._draw_components} if len(self.components) else {}

    def _draw_components(self, figure: Figure) -> None:
        figure.set_label("The fitted fast and slow distributions.")
        models = self.components["model"].unique()
        figure.set_size_inches(7, 2.6 * len(models))
        for model, (left, right) in zip(
            models, figure.subplots(len(models), 2, squeeze=False), strict=True
        ):
            components = self.components[self.components["model"] == model]
            for marker, (name, rows) in zip("os^v", components.groupby("component"), strict=False):
                left.plot(rows["mean"], rows["sd"], marker, alpha=0.7, markersize=4, label=name)
            left.set(title=f"{model}: participants' components", xlabel="Mean", ylabel="SD")
            left.legend()
            weights = self.weights[self.weights["model"] == model]
            table = weights.pivot(index="condition", columns="person", values="weight")
            table = table.loc[table.mean(axis=1).sort_values().index]
            right.plot(list(table.index), table.to_numpy(), color="0.8", linewidth=0.6)
            right.plot(list(table.index), table.mean(axis=1), "o-")
            right.set(title=f"{model}: weights", xlabel="Condition", ylim=(-0.05, 1.05))


def report_times(
    plain: Comparison, times: Times, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
) -> TimesComparison:
    """Sets the distribution-free verdict beside the ranking."""
    table, verdict = plain.table, evidence["mixture-verdict"]
    reporting = [fit for fit in fits if isinstance(fit, TimesFit)]
    notes = [*verdict.notes]
    if "mixture" in set(table["model"]):
        notes.append(str(mixture_rule()))
    if len(stuck := table.loc[table["status"] == "not_converged", "model"]):
        notes.append(f"Not ranked, because the fit did not converge: {listing(stuck)}.")
    if (table["status"] == "boundary").any():
        notes.append("A boundary fit has a weight of 0 or 1, or a component at its least width.")
    return TimesComparison.extending(
        plain,
        conclusion=verdict.conclusion,
        paragraph=f"{verdict.paragraph} {plain.conclusion}",
        components=_stacked({fit.model.name: fit.components() for fit in reporting}, "component"),
        weights=_stacked(
            {fit.model.name: fit.weights() for fit in reporting}, "condition", "weight"
        ),
        verdict=verdict,
        notes=tuple(notes),
        methods=f"{plain.methods} {verdict.methods}",
        references=(VAN_MAANEN, *plain.references),
    )


def _stacked(tables: dict[str, pd.DataFrame], *columns: str) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=["model", "person", *columns])
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)
