"""Is any single cell far from its expected count?"""

from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd
import scipy

import fastslow as fs


@attrs.frozen
class LargestResidual(fs.Test):
    name = "largest-residual"
    title = "The most surprising cell"
    accepts = (fs.PairTables,)
    needs_fits = True

    def run(self, data: fs.Data, fits: Sequence[fs.Fit] = ()) -> fs.Evidence:
        parts = []
        for fit in fits:
            assert isinstance(fit, fs.TableFit)
            counts = fit.data.counts
            # Poisson tails are wider than those of a fitted table, so this p is conservative.
            at_most = scipy.special.pdtr(counts, fit.expected)
            at_least = np.where(counts > 0, scipy.special.pdtrc(counts - 1, fit.expected), 1)
            tail = np.minimum(at_most, at_least)
            p = np.minimum(2 * counts.shape[1] * tail.min(axis=1), 1)
            cell = tail.argmin(axis=1) + 1
            parts.append(pd.DataFrame({"model": fit.model.name, "cell": cell, "p": p}))
        table = pd.concat(parts, ignore_index=True)
        found = fs.listing(table.loc[table["p"] < 0.05, "model"].unique()) or "no model"
        return fs.Evidence(
            title=self.title, conclusion=f"A cell misfits under {found}.", table=table
        )
