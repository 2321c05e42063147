"""What every fit that integrates the persons out can do, whatever its model and estimator."""

from typing import Any

import pandas as pd

from fastslow.base.files import PathLike
from fastslow.core.fits import Status
lazy from fastslow.marginal.fitted import Fitted
lazy from fastslow.marginal.new_persons import stored_form
lazy from fastslow.marginal.saved import SavedFit


class Integrated:
    """Comes before `Fit` among the bases of a fit whose data have a `background`.

    The fit gives `fitted()`, `items()`, `shared()`, `population()` and `all_notes()`. For that it
    can be saved, score new persons, and have its absolute fit tested.
    """

    __slots__ = ()

    def fitted(self) -> Fitted:
        raise NotImplementedError

    def saved(self, alpha: float = 0.05) -> SavedFit:
        """The fit without its persons and responses, as a result that scores new persons."""
        fit: Any = self
        fitted, name = self.fitted(), fit.model.name
        summary: pd.DataFrame = fit.to_frame()
        groups = len(fit.data.background.groups)
        conclusion = (
            f"The {name} model was fitted to {len(fitted.observations):,} responses by "
            f"{len(fitted.persons):,} persons{f' in {groups} groups' * bool(groups)} to "
            f"{len(fitted.items):,} items."
        )
        if fit.status[0] == Status.NOT_CONVERGED:
            conclusion += " The fit did not converge, so its estimates are not to be trusted."
        return SavedFit(
            title=f"Fit of {name}",
            conclusion=conclusion,
            table=fit.items(alpha),
            summary=summary,
            shared_parameters=fit.shared(alpha),
            person_population=fit.population(alpha),
            scoring=stored_form(fitted, fit.data.background),
            notes=tuple(fit.all_notes()),
            methods=fit.methods,
            references=fit.references,
            options={"models": (name,), "estimator": fit.estimator, "alpha": alpha},
            ledger=fit.data.ledger,
        )

    def save(self, path: PathLike) -> None:
        """Write the fit as .json, from which `load(path).persons(trials)` scores new persons."""
        self.saved().save(path)
