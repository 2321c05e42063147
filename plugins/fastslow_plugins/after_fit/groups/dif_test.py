"""The `dif` test: which items behave differently between groups?"""

import functools
from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.result import Drawer, Evidence
from fastslow.results.text import listing
from fastslow_plugins.after_fit.absolute_fit.figures import short
from fastslow_plugins.after_fit.common import BENJAMINI, WholeTestTest, counted, false_discovery
from fastslow_plugins.after_fit.groups.data import split_with_groups
from fastslow_plugins.split_models.wording import chi2_text, level_text
lazy from fastslow_plugins.after_fit.groups.dif import ASPECTS, item_differences

MOST_NAMED = 8
#: With more of the items flagged, the rest may not link the groups rightly.
TOO_MANY = 0.3
METHODS = (
    "Differential item functioning was tested by logistic regression (Swaminathan & Rogers, 1990), "
    "with score tests for a difference between groups in an item's accuracy, its speed and its "
    "discrimination, which shared the level as 12 to 5 to 3. Persons were matched on their "
    "posterior mean ability and speed from the other items, under a two-parameter logistic model "
    "with a population for each group. The groups were then linked anew on the items that did not "
    "differ, which were found by backward elimination. False discoveries were controlled as by "
    "Benjamini and Hochberg (1995)."
)
SWAMINATHAN = (
    "Swaminathan, H., & Rogers, H. J. (1990). Detecting differential item functioning using "
    "logistic regression procedures. Journal of Educational Measurement, 27(4), 361-370."
)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class DifEvidence(Evidence):
    """`table` has a row an item, with the `aspect` in which it differs most clearly.

    Its `size` is the gap in logits between the group where that aspect is `highest` and the one
    where it is lowest. Its `p` allows for the three aspects, and `p_adjusted` for the items too.

    Attributes:
        effects: For each item and group, each aspect in logits about the groups' mean.
        clause: The answer, as part of a sentence.
    """

    identifier = "fastslow:DifEvidence"

    effects: pd.DataFrame
    clause: str

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Items, the clearest first": self.table.sort_values("p", kind="stable")}

    def figures(self) -> dict[str, Drawer]:
        drawer = functools.partial(_draw, self.table, self.effects)
        return {"dif": drawer} if self.table["p"].count() else {}


@attrs.frozen(kw_only=True)
class Dif(WholeTestTest):
    name = "dif"
    title = "Items that behave differently between groups"
    needs_groups = True

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> DifEvidence:
        responses, preparation = split_with_groups(data, self.name)
        found, items = item_differences(responses), responses.items
        groups = responses.background.groups
        shared = np.array([found[name].p / share for name, share in ASPECTS.items()])
        clearest, each = np.nan_to_num(shared, nan=np.inf).argmin(axis=0), np.arange(len(items))
        statistic, df, own_p, effects = (
            np.array(part)[clearest, each]
            for part in zip(*map(attrs.astuple, found.values()), strict=True)
        )
        p = np.minimum(shared[clearest, each], 1)
        tested, adjusted = np.isfinite(p), false_discovery(p)
        highest = groups[np.nan_to_num(effects, nan=-np.inf).argmax(axis=1)]
        table = pd.DataFrame(
            {
                "item": items,
                "aspect": pd.Index(list(ASPECTS))[clearest].where(tested),
                "size": np.fmax.reduce(effects, axis=1) - np.fmin.reduce(effects, axis=1),
                "highest": highest.where(tested),
                "statistic": statistic,
                "df": df,
                "p": p,
                "p_adjusted": adjusted,
                "flagged": adjusted < self.alpha,
            }
        )
        keys = {"item": items.repeat(len(groups)), "group": np.tile(groups, len(items))}
        flagged = table.assign(own_p=own_p)[table["flagged"]].sort_values("p")
        clause = _clause(flagged["item"], int(tested.sum()))
        rate = f" This holds false discoveries to {100 * self.alpha:g}%." * bool(tested.any())
        return DifEvidence(
            title=self.title,
            conclusion=f"{clause[0].upper()}{clause[1:]}.{rate}",
            paragraph=self._paragraph(flagged, int(tested.sum())),
            table=table,
            effects=pd.DataFrame(keys | {k: own.effects.ravel() for k, own in found.items()}),
            clause=clause,
            notes=_notes(table),
            methods=preparation + METHODS,
            references=(BENJAMINI, SWAMINATHAN),
            ledger=data.ledger,
        )

    def _paragraph(self, flagged: pd.DataFrame, tested: int) -> str:
        each = "; ".join(
            f"item {row['item']} in {row['aspect']} ({row['size']:.2f} logits higher in "
            f"{row['highest']}), {chi2_text(row['statistic'], row['df'], row['own_p'])}"
            for row in flagged.head(MOST_NAMED).to_dict("records")
        )
        named = f"{', most clearly' * (len(flagged) > MOST_NAMED)}: {each}" if each else ""
        return (
            f"At a false discovery rate of {level_text(self.alpha)}, {len(flagged):,} of "
            f"{tested:,} items functioned differently between the groups{named}."
        ) * bool(tested)


def _clause(flagged: pd.Series, tested: int) -> str:
    if not tested:
        return "no item has enough responses in two groups to be compared"
    if not len(flagged):
        return "no item is found to behave differently between the groups"
    named = "item {} behaves" if len(flagged) == 1 else "items {} behave"
    return f"{named.format(listing(flagged, MOST_NAMED))} differently between the groups"


def _notes(table: pd.DataFrame) -> tuple[str, ...]:
    notes, untested = [], table.loc[table["p"].isna(), "item"]
    if len(untested):
        notes.append(
            f"{counted(len(untested), 'item')} ({listing(untested, 5)}) had too few responses in "
            "two groups to be compared."
        )
    if table["flagged"].sum() > TOO_MANY * table["p"].count():
        notes.append(
            "So many items differ that it is unclear which of them put the groups on one scale."
        )
    elif table["flagged"].any():
        notes.append(
            "A fit with groups takes all items to be the same in them. To compare the groups' "
            "means without the items that differ, leave those out with items=."
        )
    return tuple(notes)


def _draw(table: pd.DataFrame, effects: pd.DataFrame, figure: Figure) -> None:
    figure.set_label(
        "How much easier (above) and faster (below) each item is in each group than in the average "
        "group, for like persons. Items that differ are shaded."
    )
    figure.set_size_inches(7, 4.6)
    panels, places = figure.subplots(2, 1, sharex=True), np.arange(len(table))
    for axes, aspect in zip(panels, ("accuracy", "speed"), strict=True):
        axes.axhline(0, color="0.6", linewidth=0.8)
        for place in places[table["flagged"]]:
            axes.axvspan(place - 0.5, place + 0.5, color="0.9", zorder=0)
        for group, own in effects.groupby("group", sort=False):
            axes.scatter(places, own[aspect], s=12, label=short(group))
        axes.set(ylabel=f"{aspect.capitalize()} (logits)")
    ticks = places[:: -(-len(table) // 40)]
    panels[1].set_xticks(ticks, map(short, table["item"].iloc[ticks]), rotation=90, fontsize=7)
    panels[1].set(xlabel="Item")
    if effects["group"].nunique() <= MOST_NAMED:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
