"""Repeated-measures and mixed ANOVA of a batch, for groups of any sizes."""

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Floats, Ints


@attrs.frozen
class Sums:
    """What the F tests and Bayes factors need. The first axis runs over data sets."""

    #: Participants with a value at every level, by group.
    sizes: Floats
    #: Each group's mean, and its means at each level less that.
    means: Floats
    profiles: Floats
    #: Sums of squares within groups: between participants, and residual.
    person: Floats
    error: Floats
    #: Greenhouse and Geisser's measure of sphericity.
    epsilon: Floats

    @property
    def levels(self) -> int:
        return int(self.profiles.shape[-1])


def sums_of_squares(values: Floats, groups: Ints) -> Sums:
    """From data sets x participants x levels. A participant with any NaN is left out."""
    complete = ~np.isnan(values).any(axis=-1, keepdims=True)
    values = np.where(complete, values, 0)
    member = (groups[:, None] == np.unique(groups)) * complete.astype(float)
    if (occupied := member.any(axis=(0, 1))).any():
        member = member[..., occupied]
    sizes = member.sum(axis=1)
    cells = member.mT @ values / np.maximum(sizes, 1)[..., None]
    residuals = values - member @ cells
    person = residuals.mean(axis=-1, keepdims=True)
    residuals -= person
    products = residuals.mT @ residuals
    error, levels = np.trace(products, axis1=1, axis2=2), values.shape[-1]
    # Without residual variation or with an empty group, there is nothing to test against.
    testable = (error > 1e-24 * (values**2).sum(axis=(1, 2))) & (sizes > 0).all(axis=-1)
    error = np.where(testable, error, np.nan)
    means = cells.mean(axis=-1)
    return Sums(
        sizes=sizes,
        means=means,
        profiles=cells - means[..., None],
        person=levels * (person**2).sum(axis=(1, 2)),
        error=error,
        epsilon=error**2 / ((levels - 1) * (products**2).sum(axis=(1, 2))),
    )


def f_tests(sums: Sums) -> dict[str, dict[str, Floats]]:
    """The columns of each effect's row. Levels are compared by their weighted means."""
    total, groups, k = sums.sizes.sum(axis=-1), sums.sizes.shape[-1], sums.levels
    share = sums.sizes / np.maximum(total, 1)[:, None]
    profile = (share[..., None] * sums.profiles).sum(axis=1)
    residual_df = np.where(np.isnan(sums.error), np.nan, total - groups)

    def row(
        effect: Floats, df: int, error: Floats, times: int, epsilon: Floats
    ) -> dict[str, Floats]:
        df1, df2 = np.full(len(total), float(df * times)), residual_df * times
        with np.errstate(all="ignore"):
            f = (effect / df1) / (error / df2)
        return {
            "f": f,
            "df1": df1,
            "df2": df2,
            "epsilon": epsilon,
            "p": scipy.special.fdtrc(df1 * epsilon, df2 * epsilon, f),
            "p_uncorrected": scipy.special.fdtrc(df1, df2, f),
        }

    tests = {"pair": row(total * (profile**2).sum(axis=-1), 1, sums.error, k - 1, sums.epsilon)}
    if groups > 1:
        gaps = sums.means - np.vecdot(share, sums.means)[:, None]
        between = k * np.vecdot(sums.sizes, gaps**2)
        interaction = np.vecdot(sums.sizes, ((sums.profiles - profile[:, None]) ** 2).sum(axis=-1))
        tests["group"] = row(between, groups - 1, sums.person, 1, np.ones(len(total)))
        tests["pair:group"] = row(interaction, groups - 1, sums.error, k - 1, sums.epsilon)
    return tests
