"""A Parquet log, regrouped by person on a cluster's workers."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import attrs
import numpy as np
import pandas as pd
lazy import dask.dataframe
lazy from dask.delayed import delayed

from fastslow.base.errors import DataError
from fastslow.base.files import PathLike
from fastslow.base.progress import with_progress
from fastslow.cluster.pieces import PieceReader, in_pieces, settle
from fastslow.data.labels import as_labels
from fastslow.data.ledger import Ledger
from fastslow.data.partitions import Partitions
from fastslow.data.screening import screen
from fastslow.data.trials import Trials
from fastslow.reading.contents import content_of, format_of, is_read
from fastslow.reading.folder import candidate_files
from fastslow.reading.sources import checksum
from fastslow.reading.table import Table
from fastslow.reading.trials import Reader

ROWS_PER_PART = 1_000_000
MERGED_AT_ONCE = 4


@attrs.frozen
class OnCluster:
    """`Partitions` whose parts are futures. Workers move them to disk when memory is short."""

    client: Any
    parts: Sequence[Any]
    reading: Ledger

    def __len__(self) -> int:
        return len(self.parts)

    def map(self, function: Callable[[Trials], Trials]) -> OnCluster:
        return attrs.evolve(self, parts=self.client.map(function, self.parts, pure=False))

    def gather[Value](self, function: Callable[[Any], Value]) -> list[Value]:
        return _results(self.client.map(function, self.parts, pure=False), "Parts of the log")

    def peek[Value](self, function: Callable[[Trials], Value]) -> Value:
        return cast("Value", self.client.submit(function, self.parts[0], pure=False).result())

    def noting(self, note: str) -> OnCluster:
        return attrs.evolve(self, reading=self.reading.noting(note))

    def reduce[Value](
        self, function: Callable[[Any], Value], merge: Callable[[Sequence[Value]], Value]
    ) -> Value:
        def merged(futures: list[Any]) -> list[Any]:
            starts = range(0, len(futures), MERGED_AT_ONCE)
            groups = [futures[start : start + MERGED_AT_ONCE] for start in starts]
            return [self.client.submit(merge, group, pure=False) for group in groups]

        level = merged(self.client.map(function, self.parts, pure=False))
        # Asking for the exception waits for a value without fetching it.
        with_progress((future.exception() for future in level), len(level), "Parts of the log")
        while len(level) > 1:
            level = merged(level)
        return cast("Value", level[0].result())

    def ledger(self) -> Ledger:
        later = _combined([self.reading, *self.gather(operator.attrgetter("ledger"))])
        return attrs.evolve(self.reading, left_out=later.left_out, notes=later.notes)


def is_parquet(source: PathLike) -> bool:
    path = Path(source).expanduser()
    files = candidate_files(path)[0] if path.is_dir() else [path] * path.is_file()
    kinds = {file: format_of(content_of(file, 100)) for file in files}
    data = [kind for file, kind in kinds.items() if file.suffix and is_read(kind)]
    return set(data or kinds.values()) == {"Parquet"}


def read_partitions(client: Any, source: PathLike, reader: Reader) -> Partitions:
    """Settle how the log is read, and then bring each person's rows together."""
    path = Path(source).expanduser()
    table = reader.open(path)
    files = [file.absolute() for file in getattr(table, "paths", ())]
    digest = client.submit(checksum, path.absolute(), files, pure=False)
    pieces = in_pieces(table, ROWS_PER_PART)
    whole = OnCluster(client, pieces, Ledger(0))
    reading, heads = settle(reader, whole, table.source)
    ledger = _combined([head.ledger for head in heads])
    ledger = attrs.evolve(ledger, source=str(source), checksum=digest.result())
    if not ledger.used:
        raise DataError(f"No rows of {source} are left. {ledger}")
    pieces = [piece for piece, head in zip(pieces, heads, strict=True) if head.ledger.used]
    heads = [head for head in heads if head.ledger.used]
    # A column that is in doubt in one piece is so in the log.
    columns = [name for name in heads[0].frame.columns if all(name in head.frame for head in heads)]
    doubts = {role: why for head in heads[::-1] for role, why in head.doubts.items()}
    empty = attrs.evolve(heads[0], frame=heads[0].frame[columns], doubts=doubts)
    empty.require("item", "correct", purpose="A survey")
    labels = {
        name: as_labels(np.concatenate([head.labels(name) for head in heads])).categories
        for name in columns
        if name != "person" and empty.frame[name].dtype == "category"
    }
    rows = dask.dataframe.from_map(
        partial(_plain_rows, reading, columns, labels),
        pieces,
        meta=_plain(empty.frame, labels, 0),
        enforce_metadata=False,
    )
    with client.as_current(), dask.config.set({"dataframe.convert-string": False}):
        parts = math.ceil(ledger.used / ROWS_PER_PART)
        shuffled = rows.shuffle("owner", npartitions=parts, ignore_index=True, shuffle_method="p2p")
        as_trials = delayed(partial(_trials, empty, labels))
        futures = client.compute([as_trials(part) for part in shuffled.to_delayed()])
    return screen(OnCluster(client, futures, ledger), table.source, reader.options)


def _results(futures: Sequence[Any], label: str) -> list[Any]:
    return with_progress((future.result() for future in futures), len(futures), label)


def _combined(ledgers: Sequence[Ledger]) -> Ledger:
    left_out = sum((Counter(ledger.left_out) for ledger in ledgers), Counter[str]())
    notes = dict.fromkeys(note for ledger in ledgers for note in ledger.notes)
    return Ledger(sum(ledger.read for ledger in ledgers), dict(left_out), notes=tuple(notes))


def _plain_rows(
    reading: PieceReader, columns: list[str], labels: Mapping[str, pd.Index], piece: Table
) -> pd.DataFrame:
    return _plain(reading.read(piece).frame[columns], labels, piece.offset)


def _plain(frame: pd.DataFrame, labels: Mapping[str, pd.Index], offset: int) -> pd.DataFrame:
    """Columns of the same types in every piece, with each row's owner and place in the log."""
    persons, codes = frame["person"].cat.categories, frame["person"].cat.codes.to_numpy()
    plain = frame.assign(
        person=persons.astype("string[pyarrow]").array.take(codes),
        owner=pd.util.hash_array(persons.to_numpy(dtype=object)).astype(np.uint32)[codes],
        place=(offset << 20) + np.arange(len(frame)),
        **{name: frame[name].cat.set_categories(labels[name]).cat.codes for name in labels},
    )
    return plain.astype({"time": "datetime64[us]"}) if "time" in plain else plain


def _trials(empty: Trials, labels: Mapping[str, pd.Index], plain: pd.DataFrame) -> Trials:
    frame = plain.sort_values("place", ignore_index=True, kind="stable")
    frame["person"] = pd.Categorical.from_codes(*pd.factorize(frame["person"]))
    for column, names in labels.items():
        frame[column] = pd.Categorical.from_codes(frame[column], names)
    frame = frame.drop(columns=["owner", "place"])
    return Trials(frame, doubts=empty.doubts, origins=empty.origins)
