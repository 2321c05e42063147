"""The wording of likelihood ratios between nested models, on any data."""

import pandas as pd

from fastslow.results.result import Evidence
from fastslow.results.text import listing

TITLE = "Likelihood ratios of nested models"


def ratio_evidence(table: pd.DataFrame, datasets: int, alpha: float) -> Evidence:
    """`table` has a row for each `model` and each larger one that it is tested `against`."""
    worse = table[table["p"] < alpha]
    if table.empty:
        conclusion = "None of these models lies in another, so there is no ratio to test."
    elif datasets > 1 or worse.empty:
        conclusion = (
            f"The smaller model is rejected at {alpha:g} in {len(worse):,} of "
            f"{table['p'].count():,} tests."
        )
    else:
        findings = [
            f"{model} fits worse than {listing(rows['against'])}"
            for model, rows in worse.groupby("model", sort=False)
        ]
        conclusion = f"At the {alpha:g} level, {'; '.join(findings)}."
    return Evidence(
        title=TITLE,
        conclusion=conclusion,
        table=table,
        methods="Each model was tested against every larger model that contains it.",
    )
