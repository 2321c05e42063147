"""The likelihood of responses given one sum score, with its derivatives."""

from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.whole_tests.panel import Panel, with_blanks
from fastslow_plugins.whole_tests.patterns import Patterns, accumulate, blocks, option_by_category
from fastslow_plugins.whole_tests.sufficiency import Score
from fastslow_plugins.whole_tests.sum_distribution import Columns, Complex, product_over, spectrum

#: A parameter that changes log weights by this much acts as an infinite one.
FAR = 32.0
NEGLIGIBLE = 1e-12
#: Rows in a block. A sparse one has little work to a row, and as many columns as any.
DENSE_BLOCK, SPARSE_BLOCK = 1024, 16_384
TERMS_AT_ONCE = 60_000


class GivenSum:
    """The data are kept as totals, and as the distinct pairs of columns met and sum reached."""

    def __init__(self, score: Score, patterns: Patterns) -> None:
        self.score = score
        #: The item parameters that the score's choices use, and by option, column and those, how.
        designs = np.stack([part.design for part in score.parts], axis=1)
        self.parameters: list[int] = np.flatnonzero(designs.any(axis=(0, 1))).tolist()
        self.design = np.repeat(designs[:, :, self.parameters], patterns.items, axis=1)
        #: Panels whose kinds are the score's parts, each with its rows' sums.
        self.panels: list[tuple[Panel, Ints]] = []
        rows, totals = [], np.zeros(patterns.totals.size)
        for panel in patterns.panels:
            sums, settled = _sums(score, panel)
            varying = attrs.evolve(panel, counts=panel.counts * ~settled)
            totals += sum(own.counts @ own.indicator() for own in varying.split(DENSE_BLOCK))
            met = attrs.evolve(varying, kind=parts_of(score)[panel.kind], kinds=len(score.parts))
            first, row = _distinct(met, sums)
            rows.append(row + sum(len(own) for own, _ in self.panels))
            counts = np.bincount(row, varying.counts).astype(float)
            self.panels.append((attrs.evolve(met[first], counts=counts), sums[first]))
        #: Each pattern's row, counted through all panels.
        self.rows = np.concatenate(rows)
        #: How often each option of each column was taken, by those who could have done otherwise.
        taken = [option_by_category(part.taken)[:-1] for part in score.parts]
        routes = np.array(taken) == np.arange(len(designs))[:, None, None]
        self.observed = (routes @ totals.reshape(-1, patterns.items)).reshape(len(designs), -1)
        self.blocks = []
        for panel, sums in self.panels:
            size = (DENSE_BLOCK if panel.item is None else SPARSE_BLOCK) // sums.shape[1] ** 2
            informative = np.flatnonzero(panel.counts)
            parts = [informative[part] for part in blocks(len(informative), size)]
            self.blocks += [(panel[part], sums[part]) for part in parts]

    def evaluate(self, items: Floats, curvature: bool) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient and, if asked, its information."""
        gradient, size = np.zeros(items.shape), items.size if curvature else 0
        if not self.blocks:
            return 0.0, gradient.ravel(), np.zeros((size, size))
        columns = Columns.of(self.score, items)

        def block_sums(block: tuple[Panel, Ints], information: Floats) -> list[Floats]:
            panel, sums = block
            parts = [
                self._moments(columns, tilt, panel[own], sums[own], information)
                for tilt, own in columns.groups(panel.indicator(), sums)
            ]
            return [sum(rest, first) for first, *rest in zip(*parts, strict=True)]

        information, normaliser, expected = accumulate(block_sums, self.blocks, size)
        by_column = np.einsum("oc,ocp->pc", self.observed - expected, self.design)
        shape = (len(self.parameters), len(self.score.parts), items.shape[1])
        gradient[self.parameters] = by_column.reshape(shape).sum(axis=1)
        loglik = float((self.observed * columns.log_weights).sum() - normaliser)
        return loglik, gradient.ravel(), information

    def _moments(
        self, columns: Columns, tilt: Floats, panel: Panel, sums: Ints, information: Floats
    ) -> list[Floats]:
        """Totals of the log symmetric functions and of the options' chances.

        The covariance of the item parameters' statistics is added to `information`, if it has room.
        """
        applies, counts = panel.indicator(), panel.counts
        (p,), (log_normalisers,) = columns.at(tilt[None])
        frequencies, multiplicity = spectrum(_periods(columns, p, applies, sums))
        logs, shares = columns.transform(p, frequencies)
        weights = product_over(applies, logs) * np.exp(-1j * (sums @ frequencies)) * multiplicity
        chance = weights.real.sum(axis=1)
        weights /= chance[:, None]
        normaliser = counts @ (np.log(chance) + applies @ log_normalisers - sums @ tilt)
        by_column = (applies.T @ (weights * counts[:, None]).view(float)).view(complex)
        expected = np.einsum("ock,ck->oc", shares, by_column).real
        if information.size and self.parameters:
            features = np.einsum("ock,ocp->ckp", shares, self.design)
            _add_covariances(information, panel, self.parameters, weights, features)
            # Statistics of one column come from one choice, so they are dependent at any tilt.
            own = np.einsum("oc,ocp,ocr->prc", expected, self.design, self.design)
            own -= np.einsum("ckp,ckr->prc", features * by_column[:, :, None], features).real
            index = np.add.outer(np.array(self.parameters) * panel.items, np.arange(panel.items))
            information[index[:, None], index] += own.reshape(*own.shape[:2], -1, panel.items).sum(
                2
            )
        return [normaliser, expected]


def starting_values(sums: list[GivenSum], shape: tuple[int, int]) -> Floats:
    """Values from each item's log odds, and far out where its responses all go one way."""
    up, down, steepest = np.zeros((3, *shape))
    for given in sums:
        design, used = given.design, given.parameters
        by_part = (len(used), len(given.score.parts), shape[1])
        for total, gaps in ((up, design - design.min(axis=0)), (down, design.max(axis=0) - design)):
            total[used] += (
                np.einsum("oc,ocp->pc", given.observed, gaps).reshape(by_part).sum(axis=1)
            )
        steepest[used] = np.maximum(steepest[used], np.ptp(design, axis=0).max(axis=0)[:, None])
    odds = 1.15 * np.log((up + 0.3) / (down + 0.3))
    one_way = np.sign(up) - np.sign(down)
    # Parameters that share a choice would each count its log odds in full.
    shared = max(part.design.any(axis=0).sum() for given in sums for part in given.score.parts)
    start: Floats = np.where(one_way, FAR * one_way, odds / shared) / steepest
    return start


def parts_of(score: Score) -> Ints:
    """The part that each category passes through, and then a blank does. It is -1 for none."""
    passes = np.array([option_by_category(part.taken) >= 0 for part in score.parts])
    return np.where(passes.any(axis=0), passes.argmax(axis=0), -1).astype(np.int8)


def _sums(score: Score, panel: Panel) -> tuple[Ints, Bools]:
    """Each row's sums, and whether one of them is at an end that only one pattern reaches."""
    taken = np.array([option_by_category(part.taken)[:-1] for part in score.parts])
    points = np.array([part.scores for part in score.parts])
    routes = taken[:, :, None] == np.arange(points.shape[1])
    chosen = np.einsum("nc,kco->nko", panel.kind_counts(), routes)
    sums, met = np.einsum("nko,kod->nd", chosen, points), chosen.sum(axis=2)
    settled = ~met.any(axis=1)
    for total, scores in zip(sums.T, points.T, strict=True):
        for end in (scores.min(axis=0), scores.max(axis=0)):
            if ((scores == end).sum(axis=0) == 1).all():
                settled |= total == met @ end
    return sums, settled


def _distinct(panel: Panel, sums: Ints) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, and each row's set."""
    # The sums come first and big-endian, so that sorting puts similar persons together.
    parts = [sums.astype(">u4"), panel.kind, *([] if panel.item is None else [panel.item])]
    keys = np.hstack([np.ascontiguousarray(part).view(np.uint8) for part in parts])
    _, first, rows = np.unique(keys.view(f"V{keys.shape[1]}")[:, 0], True, True)
    return first, rows


def _periods(columns: Columns, p: Floats, applies: Any, sums: Ints) -> Ints:
    """Periods so long that the sums which they confuse with a person's own have no chance."""
    means = (columns.scores * p).sum(axis=1)
    variances = ((columns.scores - means[:, None]) ** 2 * p).sum(axis=1)
    tails = 7 * np.sqrt(applies @ variances.T) + 8 * columns.scores.max(axis=(1, 2))
    possible = np.maximum(sums, applies @ columns.scores.max(axis=1).T - sums)
    needed = np.minimum(np.abs(sums - applies @ means.T) + tails, possible).max(axis=0)
    periods: Ints = (np.ceil(needed).astype(int) + 1) | 1
    return periods


def _add_covariances(
    total: Floats, panel: Panel, parameters: list[int], weights: Complex, features: Complex
) -> None:
    """Add the covariances that the statistics of different columns have, given each row's sum."""
    matters = np.abs(weights).max(axis=0) > NEGLIGIBLE
    roots = np.sqrt(weights[:, matters])
    table = np.ascontiguousarray(with_blanks(features[:, matters], panel.items).transpose(1, 0, 2))
    step = max(panel.width // 20, TERMS_AT_ONCE // (table[:, 0].size * panel.width), 1)
    for rows in blocks(len(panel), step):
        own = panel[rows]
        terms = table.take(own.columns(), axis=1).transpose(1, 0, 2, 3)
        terms *= (roots[rows] * np.sqrt(own.counts)[:, None])[:, :, None, None]
        means = (roots[rows, None] @ terms.reshape(*terms.shape[:2], -1)).real
        # The real part of a square is the real part's square less the imaginary part's.
        minus = np.empty((len(own), len(table) + 1, *terms.shape[2:]))
        minus[:, :-1], minus[:, -1] = terms.imag, means.reshape(minus[:, -1].shape)
        for part, sign in ((terms.real.copy(), 1), (minus, -1)):
            own.add_products(total, (parameters, parameters), part, part, sign)
