"""The marginal log-likelihood of a spec, with its gradient and information."""

import copy

import attrs
import numpy as np
from numpy.typing import NDArray

from fastslow.base.arrays import Floats
from fastslow.base.parallel import parallel_map
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.choice_functions import Table, terms_of
from fastslow_plugins.whole_tests.factored_integral import Lattice
from fastslow_plugins.whole_tests.grid_integral import Grid, Posterior
from fastslow_plugins.whole_tests.identification import identify
from fastslow_plugins.whole_tests.missing_information import missing_information
from fastslow_plugins.whole_tests.patterns import Patterns, blocks, sum_blocks
from fastslow_plugins.whole_tests.responses import Responses

#: The numbers that a block of persons may hold in one array.
BLOCK = 300_000
NUDGE = 1e-5
#: A sample has at least this many persons, and about this many of the rarest response.
SAMPLE, RAREST = 400, 12
#: The ever finer lattices that are tried while a person is far from a correlation near 1.
CAUTION = (1, 2, 4, 8)
#: A kink slows the trapezoid rule, so its grids start this much finer, by person parameters.
KINKED = {1: 12.0, 2: 2.5, 3: 1.0}


@attrs.frozen(eq=False)
class Evaluation:
    """The log-likelihood at `x`: the item parameters, then the Cholesky factor's free entries."""

    x: Floats
    grid: Grid | Lattice
    loglik: float
    gradient: Floats
    #: The observed information on the item parameters, if it was asked for.
    item_information: Floats


class Likelihood:
    def __init__(self, model: SpecModel, responses: Responses, factored: bool = True) -> None:
        self.terms, self.form = terms_of(model), identify(model)
        self.patterns = Patterns.of(responses, len(model.spec.item))
        self.shape = (len(model.spec.item), len(responses.items))
        self.size = self.shape[0] * self.shape[1]
        self.persons = len(responses.persons)
        self.factoring = self.form.factoring if factored else None
        #: The factor of the likelihood that each term is part of.
        self.factors = self.factoring.factors if self.factoring else (0,) * len(self.terms)
        self.smooth = all(term.smooth for term in self.terms)
        # Large data stay small as bytes, at the price of converting them on every pass.
        kind = float if self.patterns.matrix.size < 1_000_000 else bool
        self.chosen = [self.patterns.chosen(t.choice.taken).astype(kind) for t in self.terms]
        self.busiest = self._busiest()
        #: Scales the number of points on each axis of the grid.
        self.fineness = 1.0 if self.smooth else KINKED[len(self.form.free)]

    def _busiest(self) -> list[Floats]:
        """Where each term applies, for the persons whose posteriors are likely to be narrowest."""
        applies = [chosen.max(axis=1) for chosen in self.chosen]
        amounts = [where.sum(axis=1) for where in applies]
        rows = np.concatenate([np.argsort(amount)[-8:] for amount in (*amounts, sum(amounts))])
        return [where[rows].astype(float) for where in applies]

    def sample(self) -> Likelihood:
        """A stand-in from every so-many-th person, where that leaves enough of each response."""
        rows = len(self.patterns.counts)
        totals = np.concatenate([chosen.sum(axis=0).ravel() for chosen in self.chosen])
        stride = int(min(rows // SAMPLE, totals[totals > 0].min(initial=rows) // RAREST))
        if stride < 2 or rows < self.persons:
            return self
        sample = copy.copy(self)
        sample.chosen = [chosen[::stride] for chosen in self.chosen]
        sample.patterns = attrs.evolve(
            self.patterns, counts=self.patterns.counts[::stride] * stride
        )
        return sample

    def items[Kind: np.generic](self, x: NDArray[Kind]) -> NDArray[Kind]:
        return x[: self.size].reshape(self.shape)

    def cholesky(self, x: Floats) -> Floats:
        return self._scaled(x)[0]

    def _scaled(self, x: Floats) -> tuple[Floats, Floats]:
        """The Cholesky factor, and what each row was divided by to give it a unit scale."""
        raw = np.zeros(self.form.free.shape)
        raw[self.form.free] = x[self.size :]
        lengths = np.where(self.form.unit_scale, np.linalg.norm(raw, axis=1), 1)[:, None]
        return raw / lengths, lengths

    def grid(self, x: Floats, caution: float = 1) -> Grid | Lattice:
        """A grid that suits these parameters."""
        cholesky = self.cholesky(x)
        spread = np.linalg.norm(cholesky, axis=1)
        theta = np.outer(spread, np.linspace(-2.4, 2.4, 13) + 0.01)
        directions = np.linalg.inv(self.factoring.mixing) if self.factoring else cholesky
        information, steepest = 0.0, np.full(len(cholesky), 0.25)
        for term, applies in zip(self.terms, self.busiest, strict=True):
            table = Table(term, theta, self.items(x))
            scores = np.tensordot(directions[term.persons].T, table.person_scores, 1)
            by_item = (scores**2 * table.p).sum(axis=1)
            information = information + applies @ by_item
            steepest = np.maximum(steepest, by_item.max(axis=(1, 2)))
        # One steep item needs a finer grid than its information suggests.
        needed = np.nan_to_num(np.max(information, axis=(1, 2)) + 4 * steepest, nan=1, posinf=1)
        if self.factoring:
            return Lattice.around(cholesky, self.factoring.mixing, needed, self.fineness, caution)
        return Grid.around(cholesky, needed, self.fineness, self.shape[1])

    def evaluate(self, x: Floats, order: int = 1, grid: Grid | Lattice | None = None) -> Evaluation:
        """The log-likelihood and its derivatives up to this order."""
        for caution in CAUTION:
            evaluation, strained = self._evaluate(x, order, grid or self.grid(x, caution))
            if grid or not strained:
                break
        return evaluation

    def _evaluate(self, x: Floats, order: int, grid: Grid | Lattice) -> tuple[Evaluation, bool]:
        tables = self.tables(x, grid)

        def block_sums(rows: slice) -> list[Floats]:
            counts = self.patterns.counts[rows]
            chosen, posterior = self._integrate(rows, tables, grid, order)
            sums = [counts @ posterior.loglik, np.array(posterior.strained, float), posterior.tally]
            if order > 0:
                weights = [weight * counts[:, None] for weight in posterior.weights]
                sums += [y.T @ weights[f] for y, f in zip(chosen, self.factors, strict=True)]
            if order > 1:
                sums.append(missing_information(tables, self.factors, chosen, counts, posterior))
            return sums

        loglik, strained, tally, *sums = sum_blocks(
            block_sums, len(self.patterns.counts), self._rows(grid)
        )
        gradient: Floats = np.zeros(0)
        information: Floats = np.zeros((0, 0))
        if order > 0:
            expected = [c.reshape(t.p.shape) for t, c in zip(tables, sums, strict=False)]
            gradient = self._gradient(x, grid, tally, tables, expected)
        if order > 1:
            information = -sums[-1]
            index = np.arange(self.size).reshape(self.shape).T
            own = self.complete_information(tables, expected)
            information[index[:, :, None], index[:, None, :]] += own
        # The likelihood ignores the length of a row with a unit scale, so this pins it at 1.
        slack = self.persons * ((self._scaled(x)[1] - 1) ** 2).sum() / 2
        return Evaluation(x, grid, float(loglik - slack), gradient, information), bool(strained)

    def information(self, x: Floats, grid: Grid | Lattice | None = None) -> Floats:
        """The observed information. The population's few columns are differences of gradients."""
        centre = self.evaluate(x, 2, grid)
        information = np.zeros((len(x), len(x)))
        information[: self.size, : self.size] = centre.item_information
        for column in range(self.size, len(x)):
            moved = x.copy()
            moved[column] += NUDGE
            same_points = attrs.evolve(centre.grid, cholesky=self.cholesky(moved))
            change = (centre.gradient - self.evaluate(moved, 1, same_points).gradient) / NUDGE
            information[column] = information[:, column] = change
        return information

    def person_moments(self, x: Floats) -> tuple[Floats, Floats]:
        """Posterior means and variances, by person and person parameter."""
        grid = self.grid(x)
        if isinstance(grid, Lattice) and grid.blurred:
            grid = self.evaluate(x, order=0).grid
        tables = self.tables(x, grid)

        def block_moments(rows: slice) -> Floats:
            return grid.moments(self._integrate(rows, tables, grid, grid.order_of_moments)[1])

        parts = parallel_map(block_moments, blocks(len(self.patterns.counts), self._rows(grid)))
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

    def _rows(self, grid: Grid | Lattice) -> int:
        return max(128, BLOCK // (grid.width + 16 * self.shape[1]))

    def _integrate(
        self, rows: slice, tables: list[Table], grid: Grid | Lattice, order: int
    ) -> tuple[list[Floats], Posterior]:
        counts = self.patterns.counts[rows]
        chosen = [y[rows].reshape(len(counts), -1).astype(float, copy=False) for y in self.chosen]
        logliks: dict[int, Floats] = {}
        for y, table, factor in zip(chosen, tables, self.factors, strict=True):
            loglik = y @ table.log_p.reshape(y.shape[1], -1)
            logliks[factor] = logliks[factor] + loglik if factor in logliks else loglik
        return chosen, grid.integrate([logliks[f] for f in sorted(logliks)], counts, order)

    def _gradient(
        self,
        x: Floats,
        grid: Grid | Lattice,
        tally: Floats,
        tables: list[Table],
        expected: list[Floats],
    ) -> Floats:
        def slopes() -> Floats:
            total = np.zeros(tables[0].theta.shape)
            for table, counts in zip(tables, expected, strict=True):
                total[table.term.persons] += np.einsum("doiq,oiq->dq", table.person_scores, counts)
            return total

        cholesky, lengths = self._scaled(x)
        by_factor = grid.cholesky_gradient(tally, slopes)
        along = (by_factor * cholesky).sum(axis=1, keepdims=True) * self.form.unit_scale[:, None]
        by_raw = (by_factor - along * cholesky) / lengths - self.persons * (lengths - 1) * cholesky
        return np.append(self.item_gradient(tables, expected), by_raw[self.form.free])
