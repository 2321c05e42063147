"""What a survey's rows add up to."""

import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import check_between, check_choice


def meets_paper_rule(expected: Floats) -> Bools:
    """At most three expected counts are 5 or less, and none is 1 or less."""
    rounding = 1e-6  # Many fitted counts are whole numbers.
    few: Bools = np.count_nonzero(expected <= 5 + rounding, axis=1) <= 3
    return few & (expected.min(axis=1) > 1 + rounding)


def adjust_for_fdr(p: Floats) -> Floats:
    """Benjamini and Yekutieli's adjusted p-values, which allow for any dependence."""
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(p[tested])]
    ranks = np.arange(1, len(order) + 1)
    scaled = p[order] * len(order) * (1 / ranks).sum() / ranks
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return adjusted


def p_by_model(rows: pd.DataFrame, rule: str | None, exact: bool) -> pd.DataFrame:
    """The p-values that count, with a row a pair and a column a model."""
    p = rows["p"].to_numpy()
    if rule is not None:
        check_choice("rule", rule, ["paper"])
        # The paper takes the pairs that pass its rule to be fit for chi-squared.
        usual = p if exact else scipy.special.chdtrc(rows["df"].clip(lower=1), rows["chi2"])
        p = np.where(rows["paper_rule"] & ~np.isnan(p), usual, np.nan)
    models = [str(model) for model in rows["model"].unique()]
    return pd.DataFrame(p.reshape(-1, len(models)), columns=models)


def summarise(rows: pd.DataFrame, p: pd.DataFrame, alpha: float, fdr: float) -> pd.DataFrame:
    check_between("alpha", alpha, 0, 1)
    check_between("fdr", fdr, 0, 1)
    tested, rejected = p.count(), p < alpha
    untestable = rows["p"].isna().to_numpy().reshape(p.shape).sum(axis=0)
    # A saturated model would leave no pair in common.
    common = p.loc[:, tested > 0].notna().all(axis=1)
    columns = {
        "pairs": len(p),
        "untestable": untestable,
        "excluded": len(p) - tested - untestable,
        "tested": tested,
        "rejected": rejected.sum(),
        "rate": rejected.sum() / tested,
        "common": p[common].count(),
        "common_rate": rejected[common].sum() / p[common].count(),
        "fdr_rejected": [(adjust_for_fdr(p[model].to_numpy()) < fdr).sum() for model in p],
    }
    return pd.DataFrame(columns).rename_axis("model").reset_index()


def item_misfit(tables: pd.DataFrame, p: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """For each model and item, the share of its pairs that are rejected, and of all other pairs."""
    codes, items = pd.factorize(pd.concat([tables["item_1"], tables["item_2"]]))
    parts = []
    for model in p:
        flags = p[model].notna(), p[model] < alpha
        tested, rejected = (pd.Series(np.bincount(codes, np.tile(f, 2))).astype(int) for f in flags)
        part = pd.DataFrame({"model": model, "item": items, "tested": tested, "rejected": rejected})
        part["rate"] = rejected / tested
        part["rate_elsewhere"] = (flags[1].sum() - rejected) / (flags[0].sum() - tested)
        part["drives_misfit"] = (rejected >= 3) & (part["rate"] >= 2 * part["rate_elsewhere"])
        parts.append(part.sort_values("rate", ascending=False, kind="stable"))
    return pd.concat(parts, ignore_index=True)
