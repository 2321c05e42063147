"""From trials to the tables of the pairs that are asked for."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError, check_count
from fastslow.data.labels import find_labels
from fastslow.data.ledger import Ledger
from fastslow.data.partitions import Partitions
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials
from fastslow_plugins.pairs.counting import count_pairs, to_tables
from fastslow_plugins.pairs.tally import Counts


def pair_counts(
    parts: Partitions,
    scoring: Scoring,
    items: Any = None,
    most_played: int | None = None,
) -> tuple[Ints, pd.DataFrame, Ledger]:
    """The split is made on all items, so a pair's table does not depend on the choice of items."""
    parts = scoring.score(parts, by_day=True)
    labels = parts.gather(_item_labels)[0]
    chosen = np.ones(len(labels), dtype=bool)
    if items is not None:
        chosen = np.isin(np.arange(len(labels)), find_labels(labels, items, "item"))
    if most_played is not None:
        played = np.sum(parts.gather(_responses_by_item), axis=0) * chosen
        top = np.argsort(-played, kind="stable")[: check_count("most_played", most_played, 2)]
        chosen &= np.isin(np.arange(len(labels)), top)
    if not chosen.all():
        parts = parts.map(partial(Trials.on_items, positions=np.flatnonzero(chosen)))

    counts, pairs = to_tables(parts.reduce(count_pairs, Counts.merge), labels[chosen])
    if not len(counts):
        raise DataError("Nobody answered two of the items (on one day), so there is no pair.")
    ledger = parts.ledger()
    if chosen.sum() == 2:
        ledger = ledger.without(ledger.used - 2 * int(counts.sum()), "not paired")
    return counts, pairs, ledger


def _item_labels(trials: Trials) -> pd.Index:
    return trials.labels("item")


def _responses_by_item(trials: Trials) -> Ints:
    return np.bincount(trials.codes("item"), minlength=len(trials.labels("item")))
