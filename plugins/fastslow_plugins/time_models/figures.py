"""Figures of observed against fitted, by residual time."""

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from fastslow_plugins.time_models.curves import OBSERVED, WIDTH

LABEL = "Residual log time (SDs), from fast to slow"
#: Accuracy is shown for at most this many groups of bins, each with at least so many responses.
GROUPS, FEWEST = 60, 40
STYLES = ("-", "--", "-.", ":")


def draw_evidence(curves: pd.DataFrame, figure: Figure) -> None:
    figure.set_label(
        "Accuracy by residual time, with 95% intervals, and the residual times: observed and "
        "as fitted."
    )
    figure.set_size_inches(8, 3.6)
    left, right = figure.subplots(1, 2)
    _accuracy(curves, left)
    _distribution(curves, right)
    figure.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=4)


def draw_shares(persons: pd.DataFrame, figure: Figure) -> None:
    figure.set_label("Each person's share of responses from the fast process.")
    axes = figure.subplots()
    axes.hist(persons["share_fast"], bins=40, range=(0, 1))
    axes.set(xlabel="Share of a person's responses from the fast process", ylabel="Persons")


def _accuracy(curves: pd.DataFrame, axes: Axes) -> None:
    counts = curves.loc[curves["source"] == OBSERVED, "responses"].to_numpy()
    group = _groups(counts, max(FEWEST, counts.sum() / GROUPS))
    for number, (source, own) in enumerate(curves.groupby("source", sort=False)):
        responses, correct, moment = (
            np.bincount(group, column)
            for column in (own["responses"], own["correct"], own["responses"] * own["residual"])
        )
        seen = responses >= min(FEWEST / 2, responses.max())
        responses = np.maximum(responses[seen], 1)
        at, share = moment[seen] / responses, correct[seen] / responses
        if source == OBSERVED:
            margin = 1.96 * np.sqrt(share * (1 - share) / responses)
            axes.errorbar(at, share, margin, fmt="o", ms=3, lw=0.8, color="black", label=source)
        else:
            axes.plot(at, share, STYLES[(number - 1) % len(STYLES)], label=source)
    axes.set(xlabel=LABEL, ylabel="Share correct")


def _groups(counts: np.ndarray, least: float) -> np.ndarray:
    """Neighbouring bins joined until each group has enough responses."""
    group, number, held = np.zeros(len(counts), int), 0, 0
    for place, count in enumerate(counts):
        if held >= least and counts[place:].sum() >= least:
            number, held = number + 1, 0
        group[place], held = number, held + count
    return group


def _distribution(curves: pd.DataFrame, axes: Axes) -> None:
    for number, (source, own) in enumerate(curves.groupby("source", sort=False)):
        if source == OBSERVED:
            axes.bar(own["residual"], own["density"], WIDTH, color="0.8", label=source)
            shown = own.loc[own["density"] > own["density"].max() / 400, "residual"]
            axes.set_xlim(min(-3, *shown) - WIDTH, max(3, *shown) + WIDTH)
        else:
            style = STYLES[(number - 1) % len(STYLES)]
            axes.plot(own["residual"], own["density"], style, label=source)
    axes.set(xlabel=LABEL, ylabel="Density")
