"""Counts response patterns on every pair of items, by the same-day rule.

A session is one person's day. A person counts once for a pair, in the earliest session that holds
both items. A cell's key is 16 * (the pair's number) + 4 * (first category) + (second category),
which is a sum of one term from each response. Key 0 collects what is not to be counted.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fastslow.core.arrays import Ints
from fastslow.core.errors import DataError
from fastslow.core.parallel import CORES, parallel_map
from fastslow.data.ledger import Ledger
from fastslow.data.repeats import days, sort_with_order
from fastslow.data.trials import Trials
from fastslow.pairs.tables import CELLS, SIDE, PairTables
from fastslow.pairs.tally import Counts, Tally, run_starts

ROWS_AT_ONCE = 1 << 17
PAIRS_AT_ONCE = 1 << 17
MAX_SESSION = 5000


def count_pairs(scored: Trials) -> Counts:
    """The cells that occur in scored trials with one response a person, item and day."""
    items = len(scored.labels("item"))
    day = days(scored)
    # Fields of whole bits, so that one sort orders the rows and shifts take them apart again.
    item_bits, day_bits = items.bit_length(), int(day.max(initial=0)).bit_length()
    if len(scored.labels("person")).bit_length() + day_bits + item_bits > 61:
        raise DataError("The times span too many days for this many persons and items.")
    rows = scored.codes("person").astype(np.int64)
    for bits, field in ((day_bits, day), (item_bits, scored.codes("item"))):
        rows <<= bits
        rows |= field
    rows <<= 2
    rows |= scored.frame["category"].to_numpy()
    rows.sort()

    person_shift = 2 + item_bits + day_bits
    cuts = np.searchsorted(rows, rows[ROWS_AT_ONCE::ROWS_AT_ONCE] >> person_shift << person_shift)
    blocks = [block for block in np.split(rows, cuts) if len(block)] or [rows]

    def count_blocks(own: Sequence[Ints]) -> Counts:
        tally = Tally(CELLS * _first_pair(items, items), expected=sum(map(len, own)) * 10)
        for block in own:
            for keys in _cell_keys(block, items, item_bits, day_bits):
                tally.add(keys)
        return tally.result()

    shares = [blocks[core::CORES] for core in range(min(CORES, len(blocks)))]
    return Counts.merge(parallel_map(count_blocks, shares))


def to_tables(cells: Counts, items: pd.Index, ledger: Ledger) -> PairTables:
    skip = np.searchsorted(cells.keys, CELLS)
    keys = cells.keys[skip:]
    starts = run_starts(keys // CELLS)
    pair = keys[starts] // CELLS
    counts = np.zeros((len(pair), CELLS), dtype=np.int32)
    moved = np.repeat((pair - np.arange(len(pair))) * CELLS, np.diff(starts, append=len(keys)))
    counts.ravel()[keys - moved] = cells.counts[skip:]
    firsts = _first_pair(np.arange(len(items)), len(items))
    first = np.searchsorted(firsts, pair, side="right") - 1
    codes = {"item_1": first, "item_2": pair - firsts[first] + first + 1}
    labels = {name: pd.Categorical.from_codes(code, items) for name, code in codes.items()}
    return PairTables(counts, pd.DataFrame(labels), ledger)


def _first_pair(item: Any, items: int) -> Any:
    """The number of the pair (item, item + 1). Pairs are numbered from 1."""
    return item * (2 * items - item - 1) // 2 + 1


def _cell_keys(rows: Ints, items: int, item_bits: int, day_bits: int) -> Iterator[Ints]:
    category, item = rows & 3, (rows >> 2) & ((1 << item_bits) - 1)
    starts = run_starts(rows >> (2 + item_bits))
    lengths = np.diff(starts, append=len(rows))
    if lengths.max(initial=0) > MAX_SESSION:
        raise DataError(
            f"One person answers {lengths.max():,} items in a day, past the limit of "
            f"{MAX_SESSION:,}. Check the person column, or choose items with most_played=."
        )
    labels = np.arange(items)
    as_first = (CELLS * (_first_pair(labels, items) - labels - 1))[item] + SIDE * category
    as_second = CELLS * item + category
    seen = _earlier_days(rows[starts] >> (2 + item_bits + day_bits), lengths, item, items)

    for length in np.unique(lengths[lengths > 1]).tolist():
        first, second = _pairs_within(length) if length < 200 else np.triu_indices(length, 1)
        own = starts[lengths == length]
        step = max(1, PAIRS_AT_ONCE // len(first))
        for begin in range(0, len(own), step):
            members = own[begin : begin + step] + np.arange(length)[:, None]
            keys = as_first[members][first]
            keys += as_second[members][second]
            for word in seen:
                if (earlier := word[members]).any():
                    keys *= (earlier[first] & earlier[second]) == 0
            yield keys.ravel()


@functools.cache
def _pairs_within(length: int) -> tuple[Ints, ...]:
    return np.triu_indices(length, 1)


def _earlier_days(person: Ints, lengths: Ints, item: Ints, items: int) -> list[Ints]:
    """For each response, a bit for every earlier session in which the person met the item.

    `person` and `lengths` describe the sessions. Each array holds the bits of 64 sessions.
    """
    firsts = run_starts(person)
    if len(firsts) == len(person):
        return []
    nth = np.arange(len(person)) - np.repeat(firsts, np.diff(firsts, append=len(person)))
    order, keys = sort_with_order(np.repeat(person * items, lengths) + item)
    starts = run_starts(keys)
    sizes = np.diff(starts, append=len(keys))
    words = []
    for low in range(0, int(nth.max()), 64):
        own = (low <= nth) & (nth < low + 64)
        bit = np.repeat(own.astype(np.uint64) << (nth % 64).astype(np.uint64), lengths)[order]
        before = np.cumsum(bit) - bit
        word = np.empty(
            len(item), dtype=np.min_scalar_type((1 << min(64, int(nth.max()) - low)) - 1)
        )
        word[order] = before - np.repeat(before[starts], sizes)
        words.append(word)
    return words
