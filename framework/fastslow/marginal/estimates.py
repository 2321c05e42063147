"""What a fit found, as plain data, and its tables."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import check_between, listing
from fastslow.marginal.layout import Layout, Values
from fastslow.marginal.matching import probabilities
from fastslow.specs.spec import Spec

#: A parameter with a standard error this many times its size, and 1, is not determined.
UNDETERMINED = 20.0


@attrs.frozen(kw_only=True, eq=False)
class Estimates:
    """`covariance` and `at_limit` run over the layout's vector."""

    layout: Layout
    values: Values
    covariance: Floats = attrs.field(repr=False)
    at_limit: Bools = attrs.field(repr=False)
    loglik: float
    converged: bool
    #: The points on each axis of the grid that gave `loglik`.
    sizes: tuple[int, ...]

    @property
    def spec(self) -> Spec:
        return self.layout.spec

    @property
    def vector(self) -> Floats:
        return self.layout.vector(self.values)

    @property
    def errors(self) -> Floats:
        """Standard errors. There are none at a limit, or where the data say nothing."""
        errors = np.sqrt(self.covariance.diagonal())
        lost = self.at_limit | (errors > UNDETERMINED * np.maximum(np.abs(self.vector) / 10, 1))
        return np.where(lost, np.nan, errors)

    def items(self, labels: Sequence[Any] | pd.Index, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each parameter of each item."""
        names = self.spec.item
        keys = {"item": np.tile(labels, len(names)), "parameter": np.repeat(names, len(labels))}
        errors = self.errors[self.layout.of_items]
        return self._table(keys | _intervals(self.values.item.ravel(), errors, alpha))

    def shared(self, alpha: float = 0.05) -> pd.DataFrame:
        """A row for each shared parameter."""
        keys = {"parameter": pd.Index(self.spec.shared, dtype=str)}
        errors = self.errors[self.layout.of_shared]
        return self._table(keys | _intervals(self.values.shared, errors, alpha))

    def _table(self, columns: dict[str, Any]) -> pd.DataFrame:
        """The interval of a probability ends at 0 and 1."""
        table = pd.DataFrame(columns)
        shares = table["parameter"].isin(probabilities(self.spec))
        table.loc[shares, ["low", "high"]] = table.loc[shares, ["low", "high"]].clip(0, 1)
        return table

    def population(self, alpha: float = 0.05, groups: pd.Index | None = None) -> pd.DataFrame:
        """A row for each mean, SD and correlation of each group. Fixed ones have no error."""
        layout, names, rows = self.layout, self.spec.person, []
        covariance = self.covariance[layout.of_population, layout.of_population]
        jacobians = layout.jacobian(self.vector)
        for group, (own, jacobian) in enumerate(
            zip(self.values.population, jacobians, strict=True)
        ):
            root, slopes = own[:, :-1], jacobian[:, :-1]
            sd = np.maximum(np.linalg.norm(root, axis=1), 1e-12)
            unit = root / sd[:, None]
            sd_slopes = np.einsum("kl,klp->kp", unit, slopes)
            unit_slopes = (slopes - unit[:, :, None] * sd_slopes[:, None]) / sd[:, None, None]
            found: list[tuple[str, str, str | None, float, Floats]] = []
            for k, name in enumerate(names):
                if layout.groups > 1:
                    found.append(("mean", name, None, own[k, -1], jacobian[k, -1]))
                found.append(("sd", name, None, sd[k], sd_slopes[k]))
            for k, m in np.argwhere(np.tril(layout.free[group, :, :-1], -1)):
                slope = unit[k] @ unit_slopes[m] + unit[m] @ unit_slopes[k]
                found.append(("correlation", names[m], names[k], unit[k] @ unit[m], slope))
            for *keys, estimate, slope in found:
                error = np.sqrt(abs(slope @ covariance @ slope))
                rows.append((group, *keys, estimate, error if error > 1e-10 else np.nan))
        columns = ["group", "kind", "parameter", "other", "estimate", "se"]
        table = pd.DataFrame(rows, columns=columns).astype({"estimate": float, "se": float})
        table = table.assign(
            **_intervals(table["estimate"].to_numpy(), table["se"].to_numpy(), alpha)
        )
        for kind, least, most in (("sd", 0, np.inf), ("correlation", -1, 1)):
            own_rows = table["kind"] == kind
            table.loc[own_rows, ["low", "high"]] = table.loc[own_rows, ["low", "high"]].clip(
                least, most
            )
        if layout.groups == 1:
            return table.drop(columns="group")
        return table if groups is None else table.assign(group=groups[table["group"].to_numpy()])

    def lacking(self, labels: pd.Index) -> list[str]:
        """The estimates that have no standard error, and why."""
        notes = []
        for lost, why in (
            (self.at_limit, "is at its limit"),
            (np.isnan(self.errors) & ~self.at_limit, "is not determined by these data"),
        ):
            by_item = lost[self.layout.of_items].reshape(-1, len(labels))
            for name, row in zip(self.spec.item, by_item, strict=True):
                if row.any():
                    items = f"item{'s' * (int(row.sum()) > 1)} {listing(labels[row])}"
                    notes.append(f"{name} {why} for {items}.")
            shared = np.compress(lost[self.layout.of_shared], self.spec.shared)
            notes += [f"{name} {why}." for name in shared]
        return notes


def _intervals(estimate: Floats, se: Floats, alpha: float) -> dict[str, Any]:
    margin = NormalDist().inv_cdf(1 - check_between("alpha", alpha, 0, 1) / 2) * se
    return {"estimate": estimate, "se": se, "low": estimate - margin, "high": estimate + margin}
