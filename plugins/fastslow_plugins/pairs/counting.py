"""Counts response patterns on every pair of items, by the same-day rule.

A person counts once for a pair, in the earliest session (a person's day) that holds both items.
A cell's key is 16 * (the pair's number) + 4 * (first category) + (second category),
which is a sum of one term from each response. Key 0 collects what is not to be counted.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastslow.base.arrays import Ints
from fastslow.base.parallel import CORES, parallel_map
from fastslow.base.sorting import run_starts, sort_with_order, whole_runs
from fastslow.data.sessions import days
from fastslow.data.trials import Trials
from fastslow_plugins.pairs.tally import (
    CELLS,
    MAX_PAIRS,
    SIDE,
    Counts,
    Tally,
    check_pairs,
    key_type,
)

PAIRS_AT_ONCE = 1 << 17
SLOTS_PER_ROW = 32
#: When persons answer more than this share of the items in one sitting, BLAS counts faster.
DENSE = 0.4


def count_pairs(scored: Trials) -> Counts:
    """The cells that occur in trials that were scored by day, and so are in order of session."""
    persons, items = (len(scored.labels(column)) for column in ("person", "item"))
    person, item = scored.codes("person"), scored.codes("item")
    category = scored.frame["category"].to_numpy()
    time = scored.frame["time"].to_numpy() if scored.has("time") else None
    is_dense = len(scored) > DENSE * persons * items and math.comb(items, 2) <= MAX_PAIRS
    if is_dense and (time is None or not np.ptp(days(time))):
        return _by_cross_product(scored)
    blocks = whole_runs(person)

    def count_blocks(own: Sequence[slice]) -> Tally:
        tally = Tally(CELLS * _first_pair(items, items), expected=len(scored) * 10 // len(shares))
        for block in own:
            session = person[block] if time is None else _sessions(person[block], time[block])
            starts = run_starts(session)
            response = np.multiply(item[block], SIDE, dtype=np.intp)
            response += category[block]
            for keys in _cell_keys(response, starts, person[block].take(starts), items):
                tally.add(keys)
        tally.flush()
        return tally

    shares = [blocks[core::CORES] for core in range(min(CORES, len(blocks)))]
    return Tally.total(parallel_map(count_blocks, shares))


def _sessions(person: Ints, time: NDArray[np.datetime64]) -> Ints:
    """Equal for the trials of one session, and for no others."""
    session = days(time)
    session <<= 32
    session += person
    return session


def _by_cross_product(scored: Trials) -> Counts:
    """Every table is a block of the cross product of the responses' indicators."""
    persons, items = (len(scored.labels(column)) for column in ("person", "item"))
    marks = np.zeros((persons, items * SIDE), dtype=bool)
    column = SIDE * scored.codes("item").astype(np.int32) + scored.frame["category"].to_numpy()
    marks[scored.codes("person"), column] = True
    product = np.zeros((items * SIDE, items * SIDE), dtype=np.int32)
    for start in range(0, persons, 4096):
        block = marks[start : start + 4096].astype(np.float32)
        np.add(product, block.T @ block, out=product, casting="unsafe")
    first, second = np.triu_indices(items, 1)
    cells = product.reshape(items, SIDE, items, SIDE)[first, :, second].ravel()
    filled = np.flatnonzero(cells != 0)
    return Counts(filled + CELLS, cells[filled])


def to_tables(cells: Counts, items: pd.Index) -> tuple[Ints, pd.DataFrame]:
    """A row of counts for each pair, and its items."""
    skip = np.searchsorted(cells.keys, CELLS)
    keys, filled = cells.keys[skip:], cells.counts[skip:]
    number = keys // CELLS

    def tables(block: slice) -> tuple[Ints, Ints]:
        starts = run_starts(number[block])
        pair = number[block].take(starts)
        counts = np.zeros((len(pair), CELLS), dtype=np.int32)
        sizes = np.diff(starts, append=block.stop - block.start)
        moved = np.repeat((pair - np.arange(len(pair))) * CELLS, sizes)
        counts.ravel()[keys[block] - moved] = filled[block]
        return counts, pair

    counts, pair = map(np.concatenate, zip(*parallel_map(tables, whole_runs(number)), strict=True))
    firsts = _first_pair(np.arange(len(items)), len(items))
    first = np.searchsorted(firsts, pair, side="right") - 1
    codes = {"item_1": first, "item_2": pair - firsts[first] + first + 1}
    labels = {name: pd.Categorical.from_codes(code, items) for name, code in codes.items()}
    return counts, pd.DataFrame(labels)


def _first_pair(item: Any, items: int) -> Any:
    """The number of the pair (item, item + 1). Pairs are numbered from 1."""
    return item * (2 * items - item - 1) // 2 + 1


def _cell_keys(response: Ints, starts: Ints, person: Ints, items: int) -> Iterator[Ints]:
    """A response is 4 * item + category. `starts` and `person` describe the sessions."""
    lengths = np.diff(starts, append=len(response))
    longest = int(lengths.max(initial=0))
    check_pairs(math.comb(longest, 2), f"One person answers {longest:,} items in a day, which is")
    labels = np.arange(items)
    kind = key_type(CELLS * _first_pair(items, items))
    offsets = CELLS * (_first_pair(labels, items) - labels - 1)
    as_first = (offsets[:, None] + SIDE * np.arange(SIDE)).astype(kind).take(response)
    as_second = (CELLS * labels[:, None] + np.arange(SIDE)).astype(kind).take(response)
    seen = _earlier_days(person, lengths, response >> 2, items)

    for length in (np.flatnonzero(np.bincount(lengths)[2:]) + 2).tolist():
        first, second = _pairs_within(length) if length < 200 else np.triu_indices(length, 1)
        own = starts.take(np.flatnonzero(lengths == length))
        step = max(1, PAIRS_AT_ONCE // len(first))
        for begin in range(0, len(own), step):
            members = own[begin : begin + step] + np.arange(length)[:, None]
            keys = as_first.take(members).take(first, axis=0)
            keys += as_second.take(members).take(second, axis=0)
            for word in seen:
                if (earlier := word.take(members)).any():
                    keys *= (earlier.take(first, axis=0) & earlier.take(second, axis=0)) == 0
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
    owner = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(person)))
    nth = np.arange(len(person)) - firsts[owner]
    # One slot for each person and item; in a large bank, only for those that occur.
    slot, slots = np.repeat(owner * items, lengths) + item, len(firsts) * items
    if slots > SLOTS_PER_ROW * len(slot):
        order, ordered = sort_with_order(slot)
        slot[order], slots = np.cumsum(np.diff(ordered, prepend=ordered[0]) > 0), len(slot)
    words = []
    for low in range(0, int(nth.max()), 64):
        width = min(64, int(nth.max()) - low)
        # For 0, 1, 2, ... sessions, a word with that many bits set.
        masks = np.array([(1 << k) - 1 for k in range(width + 1)], np.min_scalar_type(2**width - 1))
        before = masks.take(nth - low, mode="clip")
        met = np.zeros(slots, dtype=masks.dtype)
        np.add.at(met, slot, np.repeat(masks.take(nth - low + 1, mode="clip") - before, lengths))
        words.append(met.take(slot) & np.repeat(before, lengths))
    return words
