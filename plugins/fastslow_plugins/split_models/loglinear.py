"""A derived model as arrays: all that an estimator of tables needs."""

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints


@attrs.frozen(eq=False)
class LogLinear:
    """P(cell) = phi(class) * w(cell) / (sum of w over the class).

    log w = offset + exponents @ log(alpha), with a row of `exponents` for each cell.
    """

    classes: Ints
    exponents: Floats
    offset: Floats
    #: Each log(alpha) in terms of the item parameters.
    contrasts: tuple[str, ...]

    @property
    def class_count(self) -> int:
        return int(self.classes.max()) + 1

    @property
    def parameters(self) -> int:
        return self.class_count - 1 + len(self.contrasts)

    @property
    def df(self) -> int:
        return len(self.classes) - 1 - self.parameters

    @property
    def matrix(self) -> Floats:
        """The design of the equivalent Poisson regression: class indicators, then exponents."""
        return np.hstack([np.eye(self.class_count)[self.classes], self.exponents])

    def lies_in(self, other: LogLinear) -> bool:
        """Whether every table that this model allows is allowed by the other."""
        joint = np.column_stack([other.matrix, self.matrix, self.offset - other.offset])
        return bool(np.linalg.matrix_rank(joint, tol=1e-8) == other.matrix.shape[1])
