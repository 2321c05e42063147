"""A split spec fitted by the general engine."""

from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import DataError
from fastslow.core.fits import Status
from fastslow.data.categories import CATEGORIES
from fastslow.marginal.estimates import Estimates
from fastslow.marginal.fitted import Fitted
from fastslow.marginal.fitting import estimate
from fastslow.marginal.integrated import Integrated
from fastslow.marginal.posterior import posterior
from fastslow.marginal.sampling import draw, draw_persons
from fastslow_plugins.split_models.structure import accuracy_logits, structure
from fastslow_plugins.whole_tests.fit import WholeFit, critical_z
from fastslow_plugins.whole_tests.responses import Responses

FEWEST_PERSONS = 10
STEP = 1e-5
#: A variance past this means that the likelihood is flat in some direction.
FLAT_VARIANCE = 1e4
METHODS = (
    "Marginal maximum likelihood takes the person parameters to be multivariate normal, and "
    "integrates them out by adaptive Gauss-Hermite quadrature. Person estimates are posterior "
    "means. Standard errors come from the observed information."
)


@attrs.frozen(kw_only=True, eq=False)
class GeneralFit(Integrated, WholeFit):
    found: Estimates = attrs.field(repr=False)
    #: The estimator, for fits to simulated data.
    fitted_by: Any = attrs.field(repr=False)

    def fitted(self) -> Fitted:
        data = self.data
        return Fitted.of(self.found, data.observations(), data.persons, data.items)

    def items(self, alpha: float = 0.05) -> pd.DataFrame:
        return self.found.items(self.data.items, alpha)

    def shared(self, alpha: float = 0.05) -> pd.DataFrame:
        return self.found.shared(alpha)

    def population(self, alpha: float = 0.05) -> pd.DataFrame:
        """With groups it has each one's means too. The first group sets the scale."""
        return self.found.population(alpha, self.data.background.groups)

    def differences(self, alpha: float = 0.05) -> pd.DataFrame:
        """Each item's fast minus slow difficulty, where the person and the covariates are 0."""
        spec, layout, vector = self.model.spec, self.found.layout, self.found.vector
        count = len(self.data.items)
        # Each item's own parameters, then the shared ones, as places in the vector.
        shared = np.arange(layout.of_shared.start, layout.of_shared.stop).repeat(count)
        places = np.append(np.arange(layout.of_items.stop), shared).reshape(-1, count)

        def difficulties(shift: Floats) -> Floats:
            moved = vector[places] + shift[:, None]
            values = dict(zip((*spec.item, *spec.shared), moved, strict=True))
            at_zero = dict.fromkeys((*spec.person, *spec.covariates), np.zeros(count))
            return -accuracy_logits(self.model, at_zero | values)

        fast, slow = here = difficulties(np.zeros(len(places)))
        changes = [difficulties(step) - here for step in STEP * np.eye(len(places))]
        slopes = np.array([a - b for a, b in changes]).reshape(-1, count) / STEP
        own = self.found.covariance[places[:, None], places]
        se = np.sqrt(np.abs(np.einsum("pi,pri,ri->i", slopes, own, slopes)))
        se[((np.abs(slopes) > 1e-6) & np.isnan(self.found.errors[places])).any(axis=0)] = np.nan
        gap, margin = fast - slow, critical_z(alpha) * se
        table = pd.DataFrame(
            {"item": self.data.items, "fast": fast, "slow": slow, "difference": gap, "se": se}
        ).assign(low=gap - margin, high=gap + margin, centred=False)
        return table if structure(self.model).splits_difficulty else table.iloc[:0]

    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        found = self.found
        persons = posterior(found.spec, found.values, self.data.observations(), found.sizes)
        return list(found.spec.person), persons.means, persons.variances

    def reliabilities(self, estimates: Floats, variances: Floats) -> Floats:
        spread = estimates.var(axis=0, ddof=1)
        shares: Floats = spread / np.maximum(spread + variances.mean(axis=0), 1e-300)
        return shares

    def all_notes(self) -> list[str]:
        return [*self.notes, *self.found.lacking(self.data.items)]

    def draw(self, rng: np.random.Generator) -> Ints:
        values, design = self.found.values, self.data.observations()
        drawn = draw(self.found.spec, values, design, draw_persons(values, design, rng), rng)
        category = np.zeros((2, 2), np.int8)
        category[*np.transpose(CATEGORIES)] = range(len(CATEGORIES))
        return np.asarray(category[drawn["correct"].astype(int), drawn["fast"].astype(int)])


def fit_general(model: Any, data: Responses, estimator: Any) -> GeneralFit:
    if len(data.persons) < FEWEST_PERSONS or len(data.items) < 2:
        raise DataError(
            f"{model.name} needs at least {FEWEST_PERSONS} persons and 2 items here, and these "
            f"data have {len(data.persons):,} and {len(data.items):,}."
        )
    found = estimate(model.spec, data.observations())
    layout, lost = found.layout, np.isnan(found.errors)
    status = Status.BOUNDARY if lost.any() else Status.OK
    flat = np.linalg.eigvalsh(found.covariance[np.ix_(lost, lost)]) > FLAT_VARIANCE
    return GeneralFit(
        model=model,
        estimator="marginal",
        data=data,
        n=np.array([len(data.persons)]),
        parameters=np.array([layout.size]),
        loglik=np.array([found.loglik]),
        status=np.array([status if found.converged else Status.NOT_CONVERGED]),
        methods=METHODS,
        estimates=found.values.item,
        values=found.values.item,
        covariance=found.covariance[layout.of_items, layout.of_items],
        ignored=np.zeros((layout.of_items.stop, 0)),
        informed=layout.size - int(flat.sum()),
        notes=() if found.converged else ("The fit has not converged. Do not use its estimates.",),
        found=found,
        fitted_by=estimator,
    )
