"""The verdict on an experiment, with the ranking of the fitted models and their estimates."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.core.fits import Fit
from fastslow.results.result import Comparison, Drawer, Evidence
from fastslow.results.text import listing, p_text
from fastslow_plugins.mixtures.fit import ALL_CONDITIONS, TimesFit, TwoEndsFit
from fastslow_plugins.mixtures.models import Mixture
from fastslow_plugins.mixtures.panels import panels, short, spaced, time_axis
from fastslow_plugins.mixtures.rule import mixture_rule
from fastslow_plugins.mixtures.times import Times

BINS = 50
MOST_PANELS = 6


@attrs.frozen(kw_only=True, eq=False, repr=False)
class TimesComparison(Comparison):
    """What `compare` returns for an experiment.

    Attributes:
        verdict: The distribution-free verdict, which holds even if no family fits.
        components: A row for each model, participant and component.
        weights: A row for each model, participant and condition: the share of the slow component.
        mean_weights: The mixture's weight in each group and condition, with an interval.
        group_differences: The differences in those between groups.
        trials: The trials as read, with the mixture's probability of each strategy.
        densities: A row for each condition and time: the observed density, and each model's.
        unit: That of the times.
    """

    identifier = "fastslow:TimesComparison"

    components: pd.DataFrame
    weights: pd.DataFrame
    verdict: Evidence
    mean_weights: pd.DataFrame = attrs.Factory(pd.DataFrame)
    group_differences: pd.DataFrame = attrs.Factory(pd.DataFrame)
    trials: pd.DataFrame = attrs.Factory(pd.DataFrame)
    densities: pd.DataFrame = attrs.Factory(pd.DataFrame)
    unit: str = ""

    def sections(self) -> dict[str, pd.DataFrame]:
        components = self.components.drop(columns="person").groupby(["model", "component"])
        weights = self.weights.groupby(["model", "condition"], sort=False)[["weight"]]
        return {
            "Verdict": self.verdict.table.drop(columns="p").dropna(axis=1),
            "Models": self.table,
            "Components (medians over participants)": components.median().reset_index(),
            "Weights of the slow component": (
                self.mean_weights if len(self.mean_weights) else weights.mean().reset_index()
            ),
            "Differences in weight between groups": self.group_differences,
        }

    def figures(self) -> dict[str, Drawer]:
        components = {"components": self._draw_components} if len(self.components) else {}
        fitted = {"fit": self._draw_fit} if len(self.densities) else {}
        return {**components, **fitted, **self.verdict.figures()}

    def _draw_components(self, figure: Figure) -> None:
        figure.set_label("The fitted fast and slow distributions, and their weights.")
        models, unit = self.components["model"].unique(), f" ({self.unit})" * bool(self.unit)
        figure.set_size_inches(7, 2.6 * len(models))
        for model, (left, right) in zip(
            models, figure.subplots(len(models), 2, squeeze=False), strict=True
        ):
            components = self.components[self.components["model"] == model]
            for marker, (name, rows) in zip("os^v", components.groupby("component"), strict=False):
                left.plot(rows["mean"], rows["sd"], marker, alpha=0.7, markersize=4, label=name)
            left.set(title=f"{model}: participants' components", ylabel=f"SD{unit}")
            left.set_ylim(bottom=0)
            time_axis(left, self.unit, "Mean time")
            left.legend()
            weights = self.weights[self.weights["model"] == model]
            table = weights.pivot(index="condition", columns="person", values="weight")
            table = table.loc[table.mean(axis=1).sort_values().index]
            right.plot(table.to_numpy(), range(len(table)), color="0.8", linewidth=0.6)
            right.plot(table.mean(axis=1), range(len(table)), "o-")
            named = spaced(np.arange(len(table)), 10)
            right.set_yticks(named, [short(label) for label in table.index[named]])
            right.set(title=f"{model}: conditions", xlabel="Weight of the slow end")
            right.set_xlim(-0.05, 1.05)

    def _draw_fit(self, figure: Figure) -> None:
        figure.set_label("Observed against fitted distributions, over all participants.")
        conditions = spaced(np.asarray(self.densities["condition"].unique()), MOST_PANELS)
        for condition, axes in zip(conditions, panels(figure, len(conditions)), strict=True):
            rows = self.densities[self.densities["condition"] == condition]
            axes.fill_between(rows["time"], rows["observed"], step="mid", color="0.85")
            axes.collections[0].set_label("observed")
            for at, model in enumerate(rows.columns[3:]):
                axes.plot(rows["time"], rows[model], "--" if at % 2 else "-", label=model)
            time_axis(axes, self.unit)
            axes.set_title(f"Condition {short(condition)}")
        figure.axes[0].set_ylabel(f"Density (per {self.unit})")
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4
        )


def report_times(
    plain: Comparison, times: Times, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
) -> TimesComparison:
    """The verdict leads, because it has an error rate and the ranking has none."""
    table, verdict = plain.table, evidence["mixture-verdict"]
    alpha, notes = plain.options.get("alpha", 0.05), [*verdict.notes]
    reporting = [fit for fit in fits if isinstance(fit, TimesFit)]
    own = [fit for fit in fits if isinstance(fit, TwoEndsFit)]
    estimates = {}
    for fit in own:
        if isinstance(fit.model, Mixture):
            estimates["mean_weights"] = fit.mean_weights(alpha)
            estimates["group_differences"] = fit.group_differences(alpha)
            estimates["trials"] = fit.trials()
            notes.append(str(mixture_rule()))
    if estimates and verdict.table["p"].iloc[0] >= alpha:
        notes.append("No mixture was shown, so its weights and components may mean nothing.")
    if len(stuck := table.loc[table["status"] == "not_converged", "model"]):
        notes.append(f"Not ranked, because the fit did not converge: {listing(stuck)}.")
    if (table["status"] == "boundary").any():
        notes.append("A boundary fit has a weight of 0 or 1, or a component at its least width.")
    weights = {
        fit.model.name: fit.weights(alpha) if isinstance(fit, TwoEndsFit) else fit.weights()
        for fit in reporting
    }
    groups = _group_sentences(estimates.get("group_differences", pd.DataFrame()), alpha)
    return TimesComparison.extending(
        plain,
        conclusion=verdict.conclusion,
        paragraph=" ".join([verdict.paragraph, plain.conclusion, *groups]).strip(),
        components=_stacked({fit.model.name: fit.components() for fit in reporting}, "component"),
        weights=_stacked(weights, "condition", "weight"),
        verdict=verdict,
        densities=_densities(times, own),
        unit=times.unit,
        notes=tuple(notes),
        methods=f"{verdict.methods} {plain.methods}",
        references=(*verdict.references, *plain.references),
        **estimates,
    )


def _group_sentences(differences: pd.DataFrame, alpha: float) -> list[str]:
    means = (
        differences[differences["condition"] == ALL_CONDITIONS] if len(differences) else differences
    )
    return [
        f"The slow component's mean weight in group {row['group']} less that in group "
        f"{row['against']} was {row['difference']:z.2f}, {100 * (1 - alpha):g}% CI "
        f"[{row['low']:z.2f}, {row['high']:z.2f}], t({row['df']:g}) = {row['t']:z.2f}, "
        f"{p_text(row['p'])}."
        for row in means.head(MOST_PANELS).to_dict("records")
    ]


def _densities(times: Times, fits: Sequence[TwoEndsFit]) -> pd.DataFrame:
    rt, cell = times.cells.flat()
    first, last = np.quantile(rt, [0.0005, 0.99])
    edges, count = np.linspace(first, last, BINS + 1), len(times.conditions)
    if edges[0] == edges[-1]:
        return pd.DataFrame()
    time, trials = (edges[1:] + edges[:-1]) / 2, times.counts[0].sum(axis=0)
    seen = np.histogram2d(cell % count, rt, [np.arange(count + 1), edges])[0]
    columns = {
        "condition": times.conditions.repeat(BINS),
        "time": np.tile(time, count),
        "observed": (seen / np.maximum(trials, 1)[:, None] / np.diff(edges)).ravel(),
    }
    return pd.DataFrame(columns | {fit.model.name: fit.densities(time).ravel() for fit in fits})


def _stacked(tables: dict[str, pd.DataFrame], *columns: str) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=["model", "person", *columns])
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)
