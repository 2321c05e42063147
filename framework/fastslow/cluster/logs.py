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
from fastslow.base.parallel import with_progress
from fastslow.data.labels import as_labels
from fastslow.data.ledger import Ledger
from fastslow.data.trials import Trials
from fastslow.reading import Piece, parquet_pieces
from fastslow.reading.folder import data_files
from fastslow.reading.sources import checksum, format_of

ROWS_PER_PART = 1_000_000
MERGED_AT_ONCE = 4
SHARED_LABELS = ("item", "answer")
COLUMNS = ("person", "item", "correct", "rt", "answer", "time")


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

    def gather[Value](self, function: Callable[[Trials], Value]) -> list[Value]:
        return _results(self.client.map(function, self.parts, pure=False), "Parts of the log")

    def reduce[Value](
        self, function: Callable[[Trials], Value], merge: Callable[[Sequence[Value]], Value]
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
    files = data_files(path)[0] if path.is_dir() else [path]
    return all(file.is_file() and format_of(file) == "parquet" for file in files)


def read_partitions(client: Any, source: PathLike, options: Mapping[str, Any]) -> OnCluster:
    """Read the log twice: for its labels and ledger, and then to bring each person together."""

    pieces = parquet_pieces(source, ROWS_PER_PART)
    digest = client.submit(checksum, Path(source).expanduser().absolute(), pure=False)
    looks = _results(client.map(partial(_look, options), pieces, pure=False), "Reading")
    ledger = _combined([ledger for ledger, _ in looks])
    ledger = attrs.evolve(ledger, source=str(source), checksum=digest.result())
    if not ledger.used:
        raise DataError(f"No rows of {source} are left. {ledger}")
    pieces = [piece for piece, (own, _) in zip(pieces, looks, strict=True) if own.used]
    heads = [head for own, head in looks if own.used]
    for piece, head in zip(pieces, heads, strict=True):
        if list(head) != list(heads[0]):
            raise DataError(f"{piece.path} and {pieces[0].path} do not have the same columns.")
    labels = {
        column: as_labels(
            np.concatenate([head[column].cat.categories for head in heads])
        ).categories
        for column in SHARED_LABELS
        if column in heads[0]
    }
    rows = dask.dataframe.from_map(
        partial(_plain_rows, options, labels),
        pieces,
        range(len(pieces)),
        meta=_plain(heads[0], labels, 0),
        enforce_metadata=False,
    )
    with client.as_current(), dask.config.set({"dataframe.convert-string": False}):
        parts = math.ceil(ledger.used / ROWS_PER_PART)
        shuffled = rows.shuffle("owner", npartitions=parts, ignore_index=True, shuffle_method="p2p")
        futures = client.compute([delayed(_trials)(part, labels) for part in shuffled.to_delayed()])
    return OnCluster(client, futures, ledger)


def _results(futures: Sequence[Any], label: str) -> list[Any]:
    return with_progress((future.result() for future in futures), len(futures), label)


def _combined(ledgers: Sequence[Ledger]) -> Ledger:
    left_out = sum((Counter(ledger.left_out) for ledger in ledgers), Counter[str]())
    notes = dict.fromkeys(note for ledger in ledgers for note in ledger.notes)
    return Ledger(sum(ledger.read for ledger in ledgers), dict(left_out), notes=tuple(notes))


def _look(options: Mapping[str, Any], piece: Piece) -> tuple[Ledger, pd.DataFrame]:
    """A piece's ledger, and its columns with their labels but no rows."""
    trials = piece.read(**options)
    if len(trials):
        trials.require("item", "correct", purpose="A survey")
    return trials.ledger, trials.frame.iloc[:0].assign(person=pd.Categorical([])).copy()


def _plain_rows(
    options: Mapping[str, Any], labels: Mapping[str, pd.Index], piece: Piece, number: int
) -> pd.DataFrame:
    return _plain(piece.read(**options).frame, labels, number)


def _plain(frame: pd.DataFrame, labels: Mapping[str, pd.Index], number: int) -> pd.DataFrame:
    """Columns of the same types in every piece, with each row's owner and place in the log."""
    persons, codes = frame["person"].cat.categories, frame["person"].cat.codes.to_numpy()
    plain = frame[[column for column in COLUMNS if column in frame]].assign(
        person=persons.astype("string[pyarrow]").array.take(codes),
        owner=pd.util.hash_array(persons.to_numpy(dtype=object)).astype(np.uint32)[codes],
        place=(number << 32) + np.arange(len(frame)),
        **{name: frame[name].cat.set_categories(labels[name]).cat.codes for name in labels},
    )
    return plain.astype({"time": "datetime64[us]"}) if "time" in plain else plain


def _trials(plain: pd.DataFrame, labels: Mapping[str, pd.Index]) -> Trials:
    frame = plain.sort_values("place", ignore_index=True, kind="stable")
    frame["person"] = pd.Categorical.from_codes(*pd.factorize(frame["person"]))
    for column, names in labels.items():
        frame[column] = pd.Categorical.from_codes(frame[column], names)
    return Trials(frame.drop(columns=["owner", "place"]))
