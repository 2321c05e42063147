"""The dependence of accuracy on time in a whole test, in numbers."""

import math

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import DataError
from fastslow.base.parallel import one_blas_thread
from fastslow.data.categories import CATEGORIES
from fastslow_plugins.whole_tests.dependence import components
from fastslow_plugins.whole_tests.dependence.adaptivity import is_adaptive
from fastslow_plugins.whole_tests.dependence.clusters import cluster_bias
from fastslow_plugins.whole_tests.dependence.components import Outcome
from fastslow_plugins.whole_tests.dependence.odds_ratios import OddsRatios
from fastslow_plugins.whole_tests.dependence.profiles import item_profiles
from fastslow_plugins.whole_tests.dependence.projection import Projection
from fastslow_plugins.whole_tests.fit import critical_z
from fastslow_plugins.whole_tests.layout import Layout
from fastslow_plugins.whole_tests.responses import Responses

MAX_ITEMS = 5000
#: Past this many responses, evenly spaced persons stand for all. The effect's error is then .002.
MOST_RESPONSES = 10_000_000
LEAST_PERSONS = 15
#: The fewest responses on which an item is judged by itself.
LEAST_RESPONSES = 10
#: Effects are compared between items that expect this many responses in each of the four cells.
LEAST_EXPECTED = 10
#: In SD. A normal variable puts a tenth of the responses in each bin.
BINS = (-1.28, -0.84, -0.52, -0.25, 0, 0.25, 0.52, 0.84, 1.28)
#: An adaptive choice of items that uses the times can give residuals a correlation of the order of
#: 1 / responses a person (as in Nickell, 1981). These multiples of that are allowed for.
ADAPTIVE_CORRELATION, ADAPTIVE_LOGITS = 0.5, 2.5

SHORT = "each person answered too few items to tell a response from the person who gave it"
THIN = "too few persons have both right and wrong answers on items that others answered too"
ADAPTIVE = (
    "the items were chosen to suit the persons, which by itself can give as much dependence as "
    "these data show"
)
CLUSTERS = (
    "persons differ in both speed and accuracy between clusters of items, which by itself can "
    "give as much dependence as these data show"
)


@attrs.frozen(kw_only=True, eq=False)
class Measure:
    """Numbers that the data do not give are NaN, and `obstacle` says why the test may not tell."""

    #: The persons who were used, and those of them who bear on the test.
    persons: int
    informative: int = 0
    sampled: bool = False
    obstacle: str = ""
    #: The parts of the test, by name.
    parts: dict[str, Outcome] = attrs.Factory(dict)
    #: Fast minus slow accuracy in logits, and its standard error.
    effect: float = math.nan
    se: float = math.nan
    adaptive: bool = False
    #: The p before clusters of items were allowed for, if they were.
    plain_p: float = math.nan
    #: How far an adaptive choice, or clusters, of items may have moved `effect`.
    margin: float = 0.0
    #: The test that all items have the same effect.
    same_effect: Outcome = attrs.Factory(Outcome)
    #: What `odds_ratios.item_effects` takes.
    item_moments: Floats
    #: By bin of residual time: that time in SD, the residual accuracy, and its standard error.
    curve: Floats = attrs.Factory(lambda: np.zeros((3, 0)))

    @property
    def test(self) -> tuple[str, Outcome]:
        """The clearest part, whose p is adjusted for the others."""
        return components.combined(self.parts)

    def differs(self, alpha: float) -> bool | None:
        """None where the data cannot tell."""
        p = self.test[1].p
        if p < alpha:
            return True
        clear = self.plain_p >= alpha or not (self.obstacle or math.isnan(p))
        return False if clear else None

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = critical_z(alpha) * self.se + self.margin
        return self.effect - reach, self.effect + reach


def measure(responses: Responses, persons: Bools | None = None) -> Measure:
    """The dependence among all persons, or among those marked. Groups' measures are independent."""
    if len(responses.items) > MAX_ITEMS:
        raise DataError(
            f"{len(responses.items):,} items are past the dependence test's limit of "
            f"{MAX_ITEMS:,}. Select fewer items, or survey the pairs."
        )
    person = responses.person
    rows = np.arange(len(person)) if persons is None else np.flatnonzero(persons[person])
    if sampled := len(rows) > MOST_RESPONSES:
        rows = rows[person[rows] % math.ceil(len(rows) / MOST_RESPONSES) == 0]
    rows = rows[np.argsort(person[rows], kind="stable")]
    lengths = np.bincount(person[rows])
    layout = Layout(
        lengths[lengths > 0], responses.item[rows].astype(np.intp), len(responses.items)
    )
    unknown = np.full((5, layout.items), np.nan)
    blank = Measure(persons=layout.persons, sampled=sampled, item_moments=unknown)
    if layout.persons < LEAST_PERSONS:
        return attrs.evolve(blank, obstacle=THIN)
    correct, fast = np.array(CATEGORIES, dtype=float).T[:, responses.category[rows]]
    rt = responses.rt
    time = _log_times(layout, rt[rows]) if rt is not None and len(rt) == len(person) else 1 - fast
    with one_blas_thread(layout.items < 500):
        return _measure(blank, layout, correct, fast, time)


def _log_times(layout: Layout, rt: Floats) -> Floats:
    """Log times about the item's mean, cut off near 3 SD so that a pause counts as merely slow."""
    centred = layout.within_items(np.log(rt.clip(rt.min(initial=1e300, where=rt > 0))))
    reach = 3.5 * np.abs(centred).mean()
    return centred.clip(-reach, reach)


def _measure(
    blank: Measure, layout: Layout, correct: Floats, fast: Floats, time: Floats
) -> Measure:
    # Time has the power against a smooth trade-off, and the split against a step at it.
    step = 0.5 * float(time.std() / (fast.std() or 1))
    profiles = item_profiles(layout, correct, time - step * fast, fast)
    projection = Projection.of(layout, profiles)
    free = projection.freedom > 0
    if np.count_nonzero(layout.by_person(projection.freedom)) < LEAST_PERSONS:
        return attrs.evolve(blank, obstacle=SHORT)
    right, late, quick, both = map(projection.residuals, (correct, time, fast, correct * fast))
    slow = late - step * quick
    products = np.where(np.abs(right * slow) > 1e-12, right * slow, 0)
    terms, totals = layout.by_person(products), layout.by_person(correct)
    informative = int(np.count_nonzero((terms != 0) & (totals > 0) & (totals < layout.lengths)))
    # One response's worth of freedom on each item goes to the item's effect.
    answered = layout.by_item(free.astype(float))
    spent = layout.by_item(projection.freedom) @ (1 / answered.clip(1)) / projection.freedom.sum()
    if informative < LEAST_PERSONS or spent > 1 / 3:
        return attrs.evolve(blank, obstacle=THIN)

    inflation = float(1 / (1 - spent))
    ratios = OddsRatios.of(projection, right, quick, both, inflation)
    effect, se = ratios.overall()
    curve = _curve(late[free], right[free])
    found = attrs.evolve(blank, informative=informative, effect=effect, se=se, curve=curve)
    if is_adaptive(layout, correct):
        share = float(np.count_nonzero(terms) / np.count_nonzero(free))
        bias = ADAPTIVE_CORRELATION * share * math.sqrt((right @ right) * (slow @ slow))
        parts = {"overall": components.sum_test(terms, inflation, bias)}
        return attrs.evolve(
            found, parts=parts, adaptive=True, margin=ADAPTIVE_LOGITS * share, obstacle=ADAPTIVE
        )

    # Each item's table of wrong and right by slow and fast.
    cells = np.bincount(4 * layout.item + (2 * correct + fast).astype(int), None, 4 * layout.items)
    tables = cells.reshape(-1, 2, 2)
    rarer_score, rarer_speed = tables.sum(axis=2).min(axis=1), tables.sum(axis=1).min(axis=1)
    usable = (answered >= LEAST_RESPONSES) & (rarer_score > 0)
    scores = layout.by_person(layout.within_items(correct)) / layout.lengths
    speeds = layout.within_persons(layout.within_items(fast))
    parts = {
        "overall": components.sum_test(terms, inflation),
        "by item": components.item_test(layout, products, usable),
        "by ability": components.ability_test(terms, scores, inflation),
        "by person": components.person_test(layout, right, speeds, inflation),
    }
    if bias := cluster_bias(projection, right, slow):
        error = math.sqrt(inflation * len(terms) * terms.var())
        found = attrs.evolve(found, plain_p=components.combined(parts)[1].p)
        allowed = abs(bias) if bias * terms.sum() > 0 else 0
        parts["overall"] = components.sum_test(terms, inflation, allowed)
        # Some items may be in a cluster and others not, and then they differ by up to as much.
        parts["by item"] = components.item_test(layout, products, usable, (bias / error) ** 2)
        found = attrs.evolve(found, margin=abs(bias) / error * se, obstacle=CLUSTERS)
    moments = ratios.by_item(usable & (rarer_speed > 0))
    found = attrs.evolve(found, parts=parts, item_moments=moments)
    if math.isnan(effect):
        return found
    usable &= rarer_score * rarer_speed >= LEAST_EXPECTED * layout.counts
    same = components.item_test(layout, ratios.departures(effect), usable)
    return attrs.evolve(found, same_effect=same)


def _curve(time: Floats, correct: Floats) -> Floats:
    time = time / (time.std() or 1)
    bins = np.searchsorted(BINS, time)
    counts, *sums = (np.bincount(bins, values) for values in (None, time, correct, correct**2))
    filled = counts > 1
    place, mean, square = np.array(sums)[:, filled] / counts[filled]
    return np.array([place, mean, np.sqrt((square - mean**2).clip(0) / (counts[filled] - 1))])
