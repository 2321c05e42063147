"""The dependence of accuracy on time, in words."""

import math

from fastslow_plugins.split_models.wording import chi2_text, interval_text
from fastslow_plugins.whole_tests.dependence.measure import ADAPTIVE, CLUSTERS, THIN, Measure

METHODS = (
    "Whether time and accuracy are related, given the person, was tested with a method of our own "
    "that assumes no item curve and no population. Accuracy and slowness (log time, plus a step at "
    "the split) were freed of an effect for each item, and of each person's weights on the items' "
    "easiness and on the factors of accuracy and of time (minimum-residual factor analysis; Harman "
    "& Jones, 1966). Products of the residuals have mean 0 if time and accuracy are independent. "
    "Their sum, their differences between items, their relation to ability and their spread "
    "between persons were each tested with the variance between persons, at 40%, 30%, 15% and 15% "
    "of the level (Šidák, 1967). The effect is the log odds ratio of a right answer, fast against "
    "slow, by the estimator of Mantel and Haenszel (1959) applied to such residuals."
    " The items' own effects have the intervals of Fieller (1954)."
)
MARGIN_METHODS = {
    ADAPTIVE: "As the items were chosen to suit the persons, only the sum was tested, and the test "
    "and the interval were widened by the bias that such a choice can give.",
    CLUSTERS: "As speed and accuracy went together over clusters of items, the test and the "
    "interval were widened by the bias that such clusters can give.",
}
PARTS = {
    "overall": "the average effect",
    "by item": "differences between items",
    "by ability": "a change with ability",
    "by person": "differences between persons",
}
REFERENCES = (
    "Fieller, E. C. (1954). Some problems in interval estimation. Journal of the Royal "
    "Statistical Society, Series B, 16(2), 175-185.",
    "Šidák, Z. (1967). Rectangular confidence regions for the means of multivariate normal "
    "distributions. Journal of the American Statistical Association, 62(318), 626-633.",
    "Harman, H. H., & Jones, W. H. (1966). Factor analysis by minimizing residuals (minres). "
    "Psychometrika, 31(3), 351-368.",
    "Mantel, N., & Haenszel, W. (1959). Statistical aspects of the analysis of data from "
    "retrospective studies of disease. Journal of the National Cancer Institute, 22(4), 719-748.",
)


def answer(found: Measure, alpha: float) -> str:
    """The headline, with the size of the effect."""
    differs, (low, high) = found.differs(alpha), found.interval(alpha)
    if differs is None:
        why = found.obstacle or THIN
        return f"These data cannot tell whether fast and slow responses differ: {why}."
    lead = "Fast and slow responses differ"
    if not differs:
        lead = "There is no evidence that fast and slow responses differ"
    if math.isnan(found.effect):
        return f"{lead}, but the data are too few to say by how much."
    level = f"{100 - 100 * alpha:g}% interval"
    if differs and (low > 0 or high < 0):
        least, most = sorted(map(abs, (low, high)))
        return (
            f"{lead}: fast answers are {abs(found.effect):.2f} logits "
            f"{'more' if low > 0 else 'less'} accurate ({level} {least:.2f} to {most:.2f})."
        )
    size = f"{found.effect:z.2f} logits ({level} {low:z.2f} to {high:z.2f})"
    if differs:
        return f"{lead}, though not clearly on average: fast minus slow accuracy is {size}."
    if low > 0 or high < 0:
        lead += ", once the several ways in which they could are allowed for"
    return f"{lead}: fast minus slow accuracy is {size}."


def basis(found: Measure, alpha: float) -> str:
    """What an answer rests on."""
    basis = f"This rests on comparing each of {found.informative:,} persons with themselves"
    if found.differs(alpha):
        return f"{basis}, and a single process can give such a difference too."
    return f"{basis}, and assumes no item curve or population."


def paragraph(found: Measure, alpha: float) -> str:
    differs = found.differs(alpha)
    part, outcome = found.test
    if math.isnan(outcome.p):
        return (
            f"The dependence of accuracy on time could not be tested, as {found.obstacle or THIN}."
        )
    test = chi2_text(*outcome, persons=found.persons)
    if len(found.parts) > 1:
        test += f" (for the clearest part of the test, {PARTS[part]}; p is adjusted for all parts)"
    if differs is None:
        text = f"Accuracy depended on time no more than the design of the test can explain, {test}."
    else:
        verb = "depended" if differs else "did not significantly depend"
        text = f"Given the person, accuracy {verb} on response time, {test}."
    if math.isnan(found.effect):
        return text
    interval = interval_text(*found.interval(alpha), alpha)
    odds = f"odds ratio {math.exp(found.effect):.2f}"
    return f"{text} Fast minus slow accuracy was {found.effect:z.2f} logits, {interval} ({odds})."
