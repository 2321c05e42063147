"""What a reader of a whole-test comparison should know about its fits."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
lazy from scipy.sparse import coo_array

from fastslow.core.fits import Fit
from fastslow.results.text import listing
from fastslow_plugins.split_models.structure import structure
from fastslow_plugins.whole_tests.fit import WholeFit, linked_sets
from fastslow_plugins.whole_tests.responses import Responses


def notes(responses: Responses, fits: Sequence[Fit], differences: pd.DataFrame) -> Iterator[str]:
    likelihoods: dict[str, list[str]] = {}
    remarks: dict[str, list[str]] = {}
    whole = [fit for fit in fits if isinstance(fit, WholeFit)]
    for fit in fits:
        likelihoods.setdefault(fit.likelihood, []).append(fit.model.name)
    for fit in whole:
        for remark in fit.all_notes():
            remarks.setdefault(remark, []).append(fit.model.name)
    if len(likelihoods) > 1:
        kinds = "; ".join(f"{listing(names)}, of {what}" for what, names in likelihoods.items())
        yield (
            "Models are ranked and tested only against those with a likelihood of the same thing: "
            f"{kinds}. The marginal estimator makes them all comparable."
        )
    for remark, names in remarks.items():
        yield f"In {listing(names)}: {remark[0].lower()}{remark[1:]}"
    if len(differences) and differences["centred"].any():
        centred = differences.loc[differences["centred"], "model"].unique()
        yield (
            f"In {listing(centred)} the likelihood cannot place the fast against the slow scale, "
            "so the items' differences are relative to their mean."
        )
    unshifted = [
        fit.model.name
        for fit in whole
        if structure(fit.model).abilities and not structure(fit.model).gives_correlation
    ]
    if unshifted and not any(structure(fit.model).gives_correlation for fit in whole):
        yield (
            f"No correlation of fast and slow ability is given: {listing(unshifted)} would take a "
            "shift between them for a lower one. Add a model with two difficulties as well."
        )
    yield from _unconnected(responses)


def _unconnected(responses: Responses) -> Iterator[str]:
    # Each response is linked to any one response of the same person.
    count = len(responses.items)
    anchor = np.zeros(len(responses.persons), dtype=np.int64)
    anchor[responses.person] = responses.item
    pairs = np.flatnonzero(np.bincount(anchor[responses.person] * count + responses.item))
    sets = linked_sets(coo_array((np.ones(len(pairs)), np.divmod(pairs, count)), (count, count)))
    if sets.max() > 0:
        members = [f"({listing(responses.items[sets == k], 5)})" for k in range(sets.max() + 1)]
        yield (
            f"No person connects these sets of items: {listing(members, 5)}. Only a marginal fit "
            "puts them on one scale, by taking their persons to come from one population."
        )
