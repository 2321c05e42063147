"""Turns what users pass into data of one kind."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from fastslow.analyses.options import Options, as_plain
from fastslow.base.errors import FastSlowError
from fastslow.base.options import options_of, takes_anything
from fastslow.base.progress import working
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.core.registry import Registry
from fastslow.data.background import grouped_by
from fastslow.data.batch import Data
from fastslow.data.options import ReadOptions
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials
lazy from fastslow.reading.trials import Reader

#: Data, trials, a data frame, or the name of a file or folder.
type DataLike = Any


@working("Reading")
def load_data(
    source: DataLike, options: Options, registry: Registry, models: Sequence[Model] = ()
) -> Data:
    """Data as they are, what a kind of data claims as that kind, and all else as trials."""
    if isinstance(source, Trials) and "group" in options.given:
        group = options.take(["group"])["group"]
        if group is False or group == "none":
            return attrs.evolve(
                source, asked={k: v for k, v in source.asked.items() if k != "group"}
            )
        return grouped_by(source, str(group))
    if isinstance(source, Data):
        return source
    reading = options.take(options_of(ReadOptions))
    for kind in registry.kinds:
        if kind.claims(source, reading):
            return kind.read(source, reading)
    return reader_for(options, models).trials(source)


def reader_for(options: Options, models: Sequence[Model] = ()) -> Reader:
    """It also keeps the columns that the models and the options of scoring name."""
    columns = [*Scoring.columns_named(options.given), *(c for m in models for c in m.columns)]
    return Reader.of(options.take(options_of(ReadOptions)), list(dict.fromkeys(columns)))


def kinds_for(
    models: Sequence[Model], registry: Registry, among: Iterable[type[Data]] | None = None
) -> list[DataKind]:
    """The kinds of data that all the models describe, or without models any default one."""
    if not models:
        among = among or (data for model in registry.models for data in model.default_for)
    kinds = registry.kinds_among(among or (data for model in models for data in model.describes))
    shared = [kind for kind in kinds if all(kind.is_among(model.describes) for model in models)]
    if not shared:
        names = ", ".join(model.name for model in models) or "any registered model"
        raise FastSlowError(f"No kind of data suits this analysis and all of these: {names}.")
    return shared


def choose_kind(data: Data, kinds: Sequence[DataKind], options: Options, **named: Any) -> DataKind:
    """Which of the kinds the data are, or suit best."""
    for kind in kinds:
        if isinstance(data, kind.data):
            return kind
    if not isinstance(data, Trials):
        return kinds[0]
    return max(kinds, key=lambda kind: kind.suits(data, options.given | named))


def preparing_options(kind: DataKind, options: Options) -> dict[str, Any]:
    """Those that turn trials into the kind. This uses up the options, so it comes last."""
    own = options.take(kind.preparing_options())
    if takes_anything(kind.data.from_trials):
        own |= options.rest()
    options.require_all_used()
    return own


def prepare(data: Data, kind: DataKind, options: Options, purpose: str) -> Data:
    """The data as the given kind. This uses up the options, so it comes last."""
    if isinstance(data, kind.data):
        options.require_all_used()
        return data
    if not isinstance(data, Trials):
        wanted, found = kind.data.__name__, type(data).__name__
        raise FastSlowError(f"{purpose} needs trials or {wanted}, not {found}.")
    own = preparing_options(kind, options)
    prepared = kind.data.from_trials(data, **own)
    if prepared.is_split:
        scoring = {name: own[name] for name in attrs.fields_dict(Scoring) if name in own}
        options.record |= as_plain(Scoring(**scoring).options())
    return prepared
