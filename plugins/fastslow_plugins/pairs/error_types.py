"""Are fast errors of another kind than slow errors? (Table 5 of Coomans et al., 2016)"""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Ints
from fastslow.base.errors import check_between, check_count
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.references import COOMANS, PEARSON
from fastslow.results.result import Drawer, Evidence
from fastslow.results.text import listing
from fastslow_plugins.pairs.figures import draw_errors
from fastslow_plugins.pairs.fits import pearson_statistic
from fastslow_plugins.pairs.wrong_answers import WrongAnswers
from fastslow_plugins.split_models.wording import bounded_text, chi2_text, level_text, split_methods

OTHER = "(other)"
ENOUGH = 5
SHOWN_ITEMS = 6


@attrs.frozen(kw_only=True, eq=False, repr=False)
class ErrorEvidence(Evidence):
    """A row an item. The counts of its wrong answers are in `details`."""

    identifier = "fastslow:ErrorEvidence"

    def figures(self) -> dict[str, Drawer]:
        items = list(_clearest(self.table.dropna(subset="p"))["item"])
        drawer = partial(draw_errors, self.details["Wrong answers"], items)
        return {"answers": drawer} if items else {}


def _clearest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(["p", "chi2"], ascending=[True, False]).head(SHOWN_ITEMS)


@attrs.frozen(kw_only=True)
class ErrorTypes(Test):
    name = "error-types"
    title = "Fast against slow wrong answers"
    accepts = (WrongAnswers,)

    #: How many of an item's most common wrong answers are kept apart from the rest.
    top: int = 10
    alpha: float = 0.05
    seed: int = 0

    def __attrs_post_init__(self) -> None:
        check_count("top", self.top)
        check_between("alpha", self.alpha, 0, 1)
        check_count("seed", self.seed, least=0)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        counts = self._pooled(data.to_frame())
        table = pd.DataFrame(
            {"item": item, **self._independence(rows[["fast", "slow"]].to_numpy())}
            for item, rows in counts.groupby("item", observed=False)
        )
        tested = table["p"].dropna()
        table["p_adjusted"] = np.minimum(tested * len(tested), 1)
        # Cramer's V, which for two columns is this.
        table["cramers_v"] = np.sqrt(
            table["chi2"] / (table["fast"] + table["slow"]).clip(lower=1)
        ).where(table["p"].notna())
        return ErrorEvidence(
            title=self.title,
            conclusion=self._conclusion(table),
            paragraph=self._paragraph(table),
            table=table,
            details={"Wrong answers": counts},
            methods=(
                f"{split_methods(data.ledger)} For each item, the {self.top} most common wrong "
                "answers and the rest were crossed with speed and tested for independence by the "
                "statistic of Pearson (1900), as in Coomans et al. (2016). Where an expected count "
                f"was below {ENOUGH}, p came from random tables with the same margins. Over items, "
                "p was adjusted by Bonferroni's method."
            ).strip(),
            references=(COOMANS, PEARSON),
        )

    def _pooled(self, counts: pd.DataFrame) -> pd.DataFrame:
        counts = counts.assign(total=counts["fast"] + counts["slow"])
        counts = counts.sort_values(["item", "total", "answer"], ascending=[True, False, True])
        common = counts.groupby("item", observed=True).cumcount() < self.top
        counts["answer"] = counts["answer"].astype(str).where(common, OTHER)
        groups = counts.groupby(["item", "answer"], observed=True, sort=False)
        pooled = groups[["fast", "slow"]].sum().reset_index()
        return pooled.astype({"item": counts["item"].dtype})

    def _independence(self, counts: Ints) -> dict[str, object]:
        answers, speeds = counts.sum(axis=1), counts.sum(axis=0)
        df = max(len(counts) - 1, 0) * int(speeds.min() > 0)
        row: dict[str, object] = {"fast": speeds[0], "slow": speeds[1], "chi2": 0.0, "df": df}
        if not df:
            return row | {"p": np.nan, "p_method": "none", "p_error": np.nan}
        expected = np.outer(answers, speeds).reshape(-1, 1) / speeds.sum()
        row["chi2"] = chi2 = float(pearson_statistic(counts.reshape(-1, 1) * 1.0, expected)[0])
        if expected.min() >= ENOUGH:
            p = float(scipy.special.chdtrc(df, chi2))
            return row | {"p": p, "p_method": "asymptotic", "p_error": np.nan}

        rng = np.random.default_rng([self.seed, *counts.ravel().tolist()])
        extreme = drawn = 1  # The observed table is one of the draws.
        while extreme < 200 and drawn < 100_000:
            fast = rng.multivariate_hypergeometric(answers, speeds[0], size=max(1000, drawn))
            tables = np.stack([fast, answers - fast], axis=2).reshape(len(fast), -1).T
            extreme += int((pearson_statistic(tables * 1.0, expected) >= chi2 - 1e-9).sum())
            drawn += len(fast)
        p = extreme / drawn
        return row | {"p": p, "p_method": "monte-carlo", "p_error": np.sqrt(p * (1 - p) / drawn)}

    def _conclusion(self, table: pd.DataFrame) -> str:
        tested = table.dropna(subset="p")
        differ = tested[tested["p_adjusted"] < self.alpha]
        if tested.empty:
            return "No item has both fast and slow errors of more than one kind: nothing to test."
        if len(table) == 1:
            finding = "differ" if len(differ) else "are not shown to differ"
            answer = f"Fast and slow errors on item {table['item'].iloc[0]} {finding} in kind."
        else:
            which = f": {listing(differ['item'])}" if len(differ) else ""
            answer = (
                f"Fast and slow errors differ in kind on {len(differ):,} of the {len(tested):,} "
                f"items that can be tested{which}."
            )
        sizes = (differ if len(differ) else tested)["cramers_v"]
        size = f"{'a median ' * (len(sizes) > 1)}Cramér's V of {bounded_text(sizes.median())}"
        return (
            f"{answer} Speed and the answer given are related with {size}"
            f"{' on those items' * (len(differ) > 1)}. This rests on "
            f"{tested[['fast', 'slow']].to_numpy().sum():,} errors, at the "
            f"{level_text(self.alpha)} level{' over all items' * (len(table) > 1)}."
        )

    def _paragraph(self, table: pd.DataFrame) -> str:
        tested = table.dropna(subset="p")
        if tested.empty:
            return ""
        tests = [
            f"item {row['item']}, "
            f"{chi2_text(row['chi2'], row['df'], row['p_adjusted'], row['fast'] + row['slow'])}, "
            f"V = {bounded_text(row['cramers_v'])}"
            for row in _clearest(tested).to_dict("records")
        ]
        if len(tested) == 1:
            return f"The test of independence of speed and the wrong answer gave, for {tests[0]}."
        return (
            "The wrong answer given depended significantly on speed on "
            f"{(tested['p_adjusted'] < self.alpha).sum():,} of {len(tested):,} items. The clearest "
            f"results, with Bonferroni-adjusted p, were: {'; '.join(tests)}."
        )
