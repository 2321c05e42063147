"""Are fast errors of another kind than slow errors? (Table 5 of Coomans et al., 2016)"""

from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Ints
from fastslow.base.errors import check_between, check_count
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.references import COOMANS
from fastslow.results.result import Evidence
from fastslow.results.text import listing, p_text
from fastslow_plugins.pairs.fits import pearson_statistic
from fastslow_plugins.pairs.wrong_answers import WrongAnswers

OTHER = "(other)"
ENOUGH = 5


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
        return Evidence(
            title=self.title,
            conclusion=self._conclusion(table),
            table=table,
            details={"Wrong answers": counts},
            methods=(
                f"For each item, the {self.top} most common wrong answers and the rest were "
                "crossed with speed and tested for independence by Pearson's statistic (Coomans et "
                f"al., 2016). Where an expected count was below {ENOUGH}, p came from random "
                "tables with the same margins. Over items, p was adjusted by Bonferroni's method."
            ),
            references=(COOMANS,),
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
            row = table.iloc[0]
            return (
                f"Fast and slow errors on item {row['item']} {finding} in kind "
                f"(chi2 = {row['chi2']:.2f} on {row['df']} df, {p_text(row['p'])})."
            )
        which = f": {listing(differ['item'])}" if len(differ) else ""
        return (
            f"Fast and slow errors differ in kind on {len(differ)} of the {len(tested)} items that "
            f"can be tested, at {self.alpha:g} over all items{which}."
        )
