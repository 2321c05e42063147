"""The marginal log-likelihood of a spec, with its gradient and information."""

import copy

import attrs
import numpy as np
from numpy.typing import NDArray

from fastslow.base.arrays import Floats, Ints
from fastslow.base.parallel import parallel_map
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.choice_functions import Table
from fastslow_plugins.whole_tests.factored_integral import Lattice
from fastslow_plugins.whole_tests.grid_integral import LARGEST_GRID, Grid
from fastslow_plugins.whole_tests.identification import identify
from fastslow_plugins.whole_tests.missing_information import ItemScores, add_missing_information
from fastslow_plugins.whole_tests.panel import Panel
from fastslow_plugins.whole_tests.patterns import Patterns, accumulate
from fastslow_plugins.whole_tests.responses import Responses

#: The numbers that a block of persons may hold in one array.
BLOCK = 200_000
#: Steps for differences. A lattice's are of large terms that nearly cancel, but have no noise.
NUDGES = {Grid: 1e-5, Lattice: 1e-8}
#: A sample has at least this many persons, and about this many of the rarest response.
SAMPLE, RAREST = 400, 12
#: The ever finer lattices that are tried while a person is far from a correlation near 1.
CAUTION = (1, 2, 4, 8)
#: A kink slows the trapezoid rule, so its grids start this much finer, by person parameters.
KINKED = {1: 12.0, 2: 2.5, 3: 1.0}


@attrs.frozen(eq=False)
class Evaluation:
    """The log-likelihood at `x`: the item parameters, then the population's, in their units."""

    x: Floats
    grid: Grid | Lattice
    loglik: float
    gradient: Floats
    #: A lattice's posterior totals of the population's sufficient statistics.
    statistics: Floats
    #: If asked for: the observed information on the item parameters, and the slopes by the
    #: statistics' weights of the item parameters' gradient and then of `statistics`.
    item_information: Floats
    by_weights: Floats


class Likelihood:
    def __init__(self, model: SpecModel, responses: Responses, factored: bool = True) -> None:
        self.form = identify(model)
        self.terms, self.population = self.form.terms, self.form.population
        self.patterns = Patterns.of(responses, len(model.spec.item))
        self.shape = (len(model.spec.item), len(responses.items))
        self.size = self.shape[0] * self.shape[1]
        self.persons = len(responses.persons)
        self.factoring = self.form.factoring if factored else None
        #: The factor of the likelihood that each term is part of.
        self.factors = self.factoring.factors if self.factoring else (0,) * len(self.terms)
        self.smooth = all(term.smooth for term in self.terms)
        #: Where each term applies, for the persons whose posteriors are likely to be narrowest.
        self.busiest = self.patterns.busiest(np.array([t.routes.sum(axis=1) for t in self.terms]))
        #: Scales the number of points on each axis of the grid.
        self.fineness = 1.0 if self.smooth else KINKED[len(model.spec.person)]

    def sample(self) -> Likelihood:
        """A stand-in from every so-many-th person, where that leaves enough of each response."""
        rows, totals = len(self.patterns.counts), self.patterns.totals
        totals = np.concatenate([term.by_option(totals) for term in self.terms])
        stride = min(rows // SAMPLE, int(totals[totals > 0].min(initial=rows)) // RAREST)
        if stride < 2 or rows < self.persons:
            return self
        sample = copy.copy(self)
        panels = [panel[::stride] for panel in self.patterns.panels]
        weight = self.persons / sum(map(len, panels))
        panels = [attrs.evolve(panel, counts=panel.counts * weight) for panel in panels]
        sample.patterns = attrs.evolve(self.patterns, panels=panels)
        return sample

    def pack(self, items: Floats, cholesky: Floats) -> Floats:
        """`x`, from item parameters and a Cholesky factor on the scale of the spec."""
        population = self.population.pack(cholesky / self.form.person_units[:, None])
        return np.append(np.reshape(items, self.shape) / self.form.item_units[:, None], population)

    def items[Kind: np.generic](self, x: NDArray[Kind]) -> NDArray[Kind]:
        return x[: self.size].reshape(self.shape)

    def cholesky(self, x: Floats) -> Floats:
        return self.population.cholesky(x[self.size :])

    def grid(self, x: Floats, caution: float = 1) -> Grid | Lattice:
        """A grid that suits these parameters."""
        cholesky = self.cholesky(x)
        spread = np.linalg.norm(cholesky, axis=1)
        theta = np.outer(spread, np.linspace(-2.4, 2.4, 13) + 0.01)
        directions = np.linalg.inv(self.factoring.mixing) if self.factoring else cholesky
        information, steepest = 0.0, np.full(len(cholesky), 0.25)
        for term, applies in zip(self.terms, self.busiest, strict=True):
            table = Table(term, theta, self.items(x))
            scores = np.einsum("pd,poiq->doiq", directions[term.persons], table.person_scores)
            by_item = (scores**2 * table.p).sum(axis=1)
            information = information + applies @ by_item
            steepest = np.maximum(steepest, by_item.max(axis=(1, 2)))
        # One steep item needs a finer grid than its information suggests.
        needed = np.nan_to_num(np.max(information, axis=(1, 2)) + 4 * steepest, nan=1, posinf=1)
        if self.factoring:
            return Lattice.around(cholesky, self.factoring.mixing, needed, self.fineness, caution)
        return Grid.around(cholesky, needed, self.fineness, self.shape[1])

    def grid_is_too_large(self, x: Floats) -> bool:
        return self.grid(x).size(self.shape[1]) > LARGEST_GRID

    def evaluate(self, x: Floats, order: int = 1, grid: Grid | Lattice | None = None) -> Evaluation:
        """The log-likelihood and its derivatives up to this order."""
        for caution in CAUTION:
            evaluation, strained = self._evaluate(x, order, grid or self.grid(x, caution))
            if grid or not strained:
                break
        return evaluation

    def _evaluate(self, x: Floats, order: int, grid: Grid | Lattice) -> tuple[Evaluation, bool]:
        tables = self.tables(x, grid)
        log_p, ends = self._log_p(tables)
        scores = [ItemScores.of(f, own) for f, own in self._by_factor(tables) if order > 1]
        scores = [own for own in scores if own.parameters]

        def block_sums(block: Panel, missing: Floats) -> list[Floats]:
            chosen, counts = block.indicator(), block.counts
            posterior = grid.integrate(np.split(chosen @ log_p, ends, axis=1), counts, order)
            sums = [counts @ posterior.loglik, np.array(posterior.strained, float), posterior.tally]
            if order > 0:
                sums.append(chosen.T @ (np.hstack(posterior.weights) * counts[:, None]))
            if order > 1:
                sums += add_missing_information(missing, block, scores, posterior)
            return sums

        missing, loglik, strained, tally, *sums = accumulate(
            block_sums, self._blocks(grid), self.size if order > 1 else 0
        )
        none: Floats = np.zeros(0)
        gradient = statistics = information = by_weights = none
        if order > 0:
            by_factor = np.split(sums[0].reshape(-1, self.shape[1], log_p.shape[1]), ends, axis=2)
            expected = [
                t.by_option(by_factor[f]) for t, f in zip(self.terms, self.factors, strict=True)
            ]
            if isinstance(grid, Lattice):
                statistics = grid.statistics(tally)
                by_cholesky = grid.cholesky_gradient(statistics, self.persons)
            else:
                by_cholesky = grid.cholesky_gradient(_person_slopes(tables, expected))
            by_population = self.population.gradient(x[self.size :], by_cholesky, self.persons)
            gradient = np.append(self.item_gradient(tables, expected), by_population)
        if order > 1:
            explained, with_population, among_population = sums[1:]
            own = self.complete_information(tables, expected) + explained.transpose(2, 0, 1)
            for part in scores:
                used = np.array(part.parameters)
                own[:, used[:, None], used] -= part.squares(by_factor[part.factor]).T
            information = missing + missing.T
            information *= -0.5
            index = np.arange(self.size).reshape(self.shape).T
            information[index[:, :, None], index[:, None, :]] += own
            by_weights = np.hstack([with_population.reshape(-1, self.size), among_population]).T
        loglik -= self.persons * self.population.slack(x[self.size :])
        found = Evaluation(x, grid, float(loglik), gradient, statistics, information, by_weights)
        return found, bool(strained)

    def information(self, x: Floats, grid: Grid | Lattice | None = None) -> Floats:
        """The observed information. The population's few columns are differences of gradients."""
        centre = self.evaluate(x, 2, grid)
        information, nudge = np.empty((len(x), len(x))), NUDGES[type(centre.grid)]
        information[: self.size, : self.size] = centre.item_information
        for column in range(self.size, len(x)):
            moved = x.copy()
            moved[column] += nudge
            change = (centre.gradient - self._gradient_beside(centre, moved)) / nudge
            information[column] = information[:, column] = change
        return information

    def _gradient_beside(self, centre: Evaluation, x: Floats) -> Floats:
        """The gradient for a slightly different population, on the same grid."""
        grid = attrs.evolve(centre.grid, cholesky=self.cholesky(x))
        if not (isinstance(grid, Lattice) and isinstance(centre.grid, Lattice)):
            return self.evaluate(x, 1, grid).gradient
        # A lattice's points stay put, so the posterior covariances tell how every total moves.
        moves = centre.by_weights @ (grid.statistic_weights() - centre.grid.statistic_weights())
        by_cholesky = grid.cholesky_gradient(centre.statistics + moves[self.size :], self.persons)
        by_population = self.population.gradient(x[self.size :], by_cholesky, self.persons)
        return np.append(centre.gradient[: self.size] + moves[: self.size], by_population)

    def person_moments(self, x: Floats) -> tuple[Floats, Floats]:
        """Posterior means and variances, by person and person parameter."""
        grid = self.grid(x)
        if isinstance(grid, Lattice) and grid.blurred:
            grid = self.evaluate(x, order=0).grid
        log_p, ends = self._log_p(self.tables(x, grid))

        def block_moments(block: Panel) -> Floats:
            logliks = np.split(block.indicator() @ log_p, ends, axis=1)
            return grid.moments(grid.integrate(logliks, block.counts, grid.order_of_moments))

        parts = parallel_map(block_moments, self._blocks(grid))
        means, variances = np.concatenate(parts, axis=1)[:, self.patterns.rows]
        return means, np.maximum(variances, 0)

    def tables(self, x: Floats, grid: Grid | Lattice) -> list[Table]:
        points, items = grid.points, self.items(x)
        return [Table(t, points[f], items) for t, f in zip(self.terms, self.factors, strict=True)]

    def item_gradient(self, tables: list[Table], expected: list[Floats]) -> Floats:
        gradient = np.zeros(self.shape)
        for table, counts in zip(tables, expected, strict=True):
            gradient[table.term.items] += table.gradient(counts)
        return gradient

    def complete_information(
        self, tables: list[Table], expected: list[Floats], observed: bool = True
    ) -> Floats:
        """Each item's information, were the person parameters known."""
        information = np.zeros((self.shape[1], self.shape[0], self.shape[0]))
        for table, counts in zip(tables, expected, strict=True):
            own = np.array(table.term.items, dtype=int)
            information[:, own[:, None], own] += table.information(counts, observed)
        return information

    def _blocks(self, grid: Grid | Lattice) -> list[Panel]:
        # Each block adds to totals for every item, so a large bank needs larger blocks.
        least = min(max(128, self.shape[1]), 40 * BLOCK // grid.width + 1)
        return self.patterns.blocks(lambda width: max(least, BLOCK // (grid.width + 8 * width)))

    def _by_factor(self, tables: list[Table]) -> list[tuple[int, list[Table]]]:
        pairs = list(zip(self.factors, tables, strict=True))
        return [(f, [t for own, t in pairs if own == f]) for f in sorted(set(self.factors))]

    def _log_p(self, tables: list[Table]) -> tuple[Floats, Ints]:
        """By column of a panel and by point of each factor in turn; and where the factors meet."""
        parts = [
            np.sum([table.term.by_category(table.log_p) for table in own], axis=0)
            for _, own in self._by_factor(tables)
        ]
        ends = np.cumsum([part.shape[2] for part in parts])
        return np.concatenate(parts, axis=2).reshape(-1, ends[-1]), ends[:-1]


def _person_slopes(tables: list[Table], expected: list[Floats]) -> Floats:
    """The log-likelihood's derivatives by each person parameter at each point."""
    total = np.zeros(tables[0].theta.shape)
    for table, counts in zip(tables, expected, strict=True):
        total[table.term.persons] += np.einsum("doiq,oiq->dq", table.person_scores, counts)
    return total
