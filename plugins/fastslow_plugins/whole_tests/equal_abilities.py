"""A conditional score test of one ability against separate fast and slow abilities."""

import math
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import DataError, check_between
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.references import COOMANS
from fastslow.results.result import Evidence
from fastslow.results.text import p_text
from fastslow_plugins.whole_tests.conditional import maximise
from fastslow_plugins.whole_tests.patterns import Patterns, sum_blocks
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.sufficiency import Part, Scheme, Score
from fastslow_plugins.whole_tests.sum_distribution import (
    Columns,
    product_over,
    real_product,
    spectrum,
)

#: The null hypothesis: one ability, and a fast and a slow difficulty for each item.
FAST, SLOW = (
    Part(taken, np.array([[0], [1]]), np.array([[0.0, 0.0], design]), np.zeros(2))
    for taken, design in (((0, None, None, 1), [-1, 0]), ((None, 0, 1, None), [0, -1]))
)
ONE_ABILITY = Score((FAST, SLOW), (("ability", 1.0),))
METHODS = (
    "Equality of the fast and slow abilities was tested with a conditional score test. With one "
    "ability, and a fast and a slow difficulty for each item, a person's number of fast correct "
    "responses has a known distribution given the speed pattern and the total correct, whatever "
    "the population. Two abilities over-disperse it. The summed squared residuals were corrected "
    "for the estimation of the difficulties, and referred, one-sided, to the gamma distribution "
    "with the same first three moments."
)


@attrs.frozen(kw_only=True)
class EqualAbilities(Test):
    name = "equal-abilities"
    title = "Conditional score test of one ability against two"
    accepts: ClassVar[tuple[type[Data], ...]] = (Responses,)

    alpha: float = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        if not isinstance(data, Responses):
            raise DataError("The equal-abilities test needs the responses to a whole test.")
        row = score_test(Patterns.of(data, 2))
        found = f"dispersion {row['dispersion']:.2f} against 1, z = {row['z']:.2f}"
        found += f", {p_text(row['p'])}"
        if math.isnan(row["p"]):
            conclusion = (
                "These data cannot tell one ability from two: too few persons have fast and slow "
                "responses that are neither all right nor all wrong."
            )
        elif row["p"] < self.alpha:
            conclusion = f"Fast and slow responses do not measure the same ability ({found})."
        else:
            conclusion = f"There is no evidence that fast and slow abilities differ ({found})."
        silent = len(data.persons) - row["informative"]
        note = (
            f"{silent:,} of the {len(data.persons):,} persons add nothing to the equal-abilities "
            "test, as their speeds and total leave no doubt how many fast responses were right."
        )
        return Evidence(
            title=self.title,
            conclusion=conclusion,
            table=pd.DataFrame([{"n": len(data.persons), **row}]),
            notes=(note,) if silent else (),
            methods=METHODS,
            references=(COOMANS,),
            options={"alpha": self.alpha},
            ledger=data.ledger,
        )


def score_test(patterns: Patterns) -> dict[str, float]:
    null = maximise(Scheme((ONE_ABILITY,)), patterns)
    columns = Columns.of(ONE_ABILITY, null.values)
    chosen = np.concatenate([patterns.chosen(part.taken) for part in (FAST, SLOW)], axis=2)

    def block_sums(rows: slice) -> list[Floats]:
        applies, right = chosen[rows].max(axis=1) * 1.0, chosen[rows, 1]
        totals = np.zeros(6 + null.values.size)
        for tilt, own in columns.groups(applies, right.sum(axis=1, keepdims=True)):
            terms = _person_terms(columns, tilt, applies[own], right[own], null.covariance)
            totals += patterns.counts[rows][own] @ terms
        return [totals]

    (totals,) = sum_blocks(block_sums, len(chosen), 1024)
    informative, squares, expected, fitted_away, variance, third = totals[:6]
    with_items = totals[6:]
    efficient = variance - with_items @ null.covariance @ with_items
    row = {"informative": round(informative), "dispersion": np.nan, "z": np.nan, "p": np.nan}
    if not null.converged or efficient < 1e-4 * max(variance, 1) or expected <= fitted_away:
        return row
    z = (squares - expected + fitted_away) / math.sqrt(efficient)
    shape = 4 / max(third / variance**1.5, 1e-3) ** 2
    p = scipy.special.gammaincc(shape, max(shape + z * math.sqrt(shape), 0))
    return row | {"dispersion": squares / (expected - fitted_away), "z": z, "p": float(p)}


def _person_terms(
    columns: Columns, tilt: Floats, applies: Floats, right: Bools, covariance: Floats
) -> Floats:
    """Each person's share of the totals that `score_test` unpacks."""
    items = applies.shape[1] // 2
    halves = (slice(items), slice(items, None))
    period = (int(applies.sum(axis=1).max()) + 1) | 1
    frequencies, _ = spectrum(np.array([period]))
    logs, shares = columns.transform(columns.at(tilt[None])[0][0], frequencies)
    transforms = [product_over(applies[:, half], logs[half]) for half in halves]
    chances = [np.fft.irfft(transform.conj(), period).clip(0) for transform in transforms]

    # For each number right when fast, the number right when slow that gives the total, and back.
    fast_right, numbers = right[:, :items].sum(axis=1), np.arange(period)
    rest = right.sum(axis=1, keepdims=True) - numbers
    partners = [np.take_along_axis(chance, rest.clip(0), 1) * (rest >= 0) for chance in chances]
    total = (chances[0] * partners[1]).sum(axis=1, keepdims=True)
    p = chances[0] * partners[1] / total
    mean = (p @ numbers)[:, None]
    variance = (p * (numbers - mean) ** 2).sum(axis=1, keepdims=True)

    def with_responses(power: int, centre: Floats | float) -> Floats:
        """The covariance of a centred power of the residual with each column's response."""
        parts = []
        for k, (half, fast) in enumerate(zip(halves, (numbers, rest), strict=True)):
            values = ((fast - mean) ** power - centre) * partners[1 - k] / total
            weights = transforms[k] * np.fft.rfft(values) * np.where(frequencies[0], 2, 1) / period
            parts.append(real_product(weights, shares[1, half]) * applies[:, half])
        return np.hstack(parts)

    # Fitting the difficulties shrinks each residual, by this much in expectation.
    pull = with_responses(1, 0)
    excess = (numbers - mean) ** 2 - variance
    return np.column_stack(
        [
            variance > 1e-6,
            (fast_right - mean[:, 0]) ** 2,
            variance,
            ((pull @ covariance) * pull).sum(axis=1),
            (p * excess**2).sum(axis=1),
            (p * excess**2 * excess).sum(axis=1),
            with_responses(2, variance),
        ]
    )
