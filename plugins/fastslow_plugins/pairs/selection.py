"""From trials to the tables of the pairs that are asked for."""

from functools import partial
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError, check_count
from fastslow.data.labels import find_labels
from fastslow.data.partitions import Partitions
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials
from fastslow_plugins.pairs.counting import count_pairs, to_tables
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.pairs.tally import Counts


def pair_tables(
    parts: Partitions,
    scoring: Scoring,
    items: Any = None,
    most_played: int | None = None,
    min_persons: int | None = None,
) -> PairTables:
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

    tables = to_tables(parts.reduce(count_pairs, Counts.merge), labels[chosen], parts.ledger())
    if not tables.datasets:
        raise DataError("Nobody answered two of the items (on one day), so there is no pair.")
    if chosen.sum() == 2:
        unpaired = tables.ledger.used - 2 * int(tables.counts.sum())
        tables = attrs.evolve(tables, ledger=tables.ledger.without(unpaired, "not paired"))
    return with_enough_persons(tables, min_persons)


def with_enough_persons(tables: PairTables, least: int | None) -> PairTables:
    if least is None:
        return tables
    persons = tables.counts.sum(axis=1)
    enough = persons >= check_count("min_persons", least, 0)
    if not enough.any():
        raise DataError(f"No pair has {least:,} persons. The most is {persons.max():,}.")
    note = f"{(~enough).sum():,} pairs with fewer than {least:,} persons were left out."
    return attrs.evolve(tables.select(enough), ledger=tables.ledger.noting(note))


def _item_labels(trials: Trials) -> pd.Index:
    return trials.labels("item")


def _responses_by_item(trials: Trials) -> Ints:
    return np.bincount(trials.codes("item"), minlength=len(trials.labels("item")))
