"""The stored form of a fit, and the scoring of new persons by it.

The form is a promise: later releases must score by it. docs/after-the-fit.md describes it.
"""

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import DataError, check_options, listing
from fastslow.data.admission import Admission
from fastslow.data.background import Background, covariates_of, grouped_by, groups_of
from fastslow.data.categories import CATEGORIES
from fastslow.data.ledger import Ledger
from fastslow.data.scoring import limits_like, score_like
from fastslow.data.trials import Trials
from fastslow.marginal.fitted import Fitted, person_table
from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Observations, require_columns
from fastslow.marginal.posterior import posterior
from fastslow.specs.spec import Spec
from fastslow.specs.writing import spec_from_data, spec_to_data
lazy from fastslow.reading.filters import as_words
lazy from fastslow.reading.trials import Reader

VERSION = 1
MOST_NODES = 20_000
#: The fields of `Observations` that describe the clock.
CLOCK = ("tick", "rounds_up")


def stored_form(fitted: Fitted, background: Background) -> dict[str, Any]:
    """JSON values only."""
    spec, values, data = fitted.spec, fitted.values, fitted.observations
    preparation = dict(background.preparation)
    if "cuts" not in preparation:
        raise DataError(
            "These responses were not made from trials, so nothing says which new times would be "
            "fast. Fit the model to the trials, and save that fit."
        )
    preparation["reading"] = reading = dict(preparation["reading"])
    if "missing" in reading:
        reading["missing"] = {str(k): list(as_words(v)) for k, v in reading["missing"].items()}
    if "trim" in reading:
        reading["trim"] = [end if math.isfinite(end) else None for end in reading["trim"]]
    if spec.timed:
        deadline, in_time = np.zeros(data.items), ~data.late
        deadline[data.item] = data.columns["deadline"]
        deadline[data.item[in_time]] = data.columns["deadline"][in_time]
        preparation["deadlines"] = deadline.tolist()
        preparation["truncated"] = (np.bincount(data.item, data.truncated, data.items) > 0).tolist()
        preparation["clock"] = {name: float(getattr(data, name)) for name in CLOCK}
    return {
        "version": VERSION,
        "spec": spec_to_data(spec),
        "items": fitted.items.tolist(),
        "group_labels": background.groups.tolist(),
        "item": dict(zip(spec.item, values.item.tolist(), strict=True)),
        "shared": dict(zip(spec.shared, values.shared.tolist(), strict=True)),
        "means": values.means.tolist(),
        "roots": values.population[:, :, :-1].tolist(),
        "points": list(fitted.sizes),
        **preparation,
    }


def score_persons(
    stored: Mapping[str, Any], source: Any, options: Mapping[str, Any]
) -> tuple[pd.DataFrame, Ledger]:
    """The persons' estimates, and the account of their responses."""
    spec, values, sizes = _model(stored)
    trials = _read(source, stored, options, spec)
    trials, data = (_timed if spec.timed else _split)(stored, trials)
    if groups := stored["group_labels"]:
        labels, own = groups_of(trials)
        if len(unknown := labels.difference(groups)):
            raise DataError(
                f"The fit has no group {listing(map(repr, unknown))}. It has "
                f"{listing(map(repr, groups), 5)}."
            )
        data = attrs.evolve(data, group=pd.Index(groups).get_indexer(labels)[own])
    require_columns(spec.name, spec.covariates, data)
    persons = trials.frame["person"].cat.remove_unused_categories().cat.categories
    found, ledger = posterior(spec, values, data, sizes), trials.ledger
    if (impossible := ~(found.loglik > -1e20)).any():
        found.means[impossible] = found.variances[impossible] = np.nan
        ledger = ledger.noting(
            f"{listing(persons[impossible], 5)} gave a response that the model rules out, and "
            "cannot be scored."
        )
    return person_table(spec, persons, found), ledger


def _model(stored: Mapping[str, Any]) -> tuple[Spec, Values, tuple[int, ...]]:
    try:
        if stored["version"] > VERSION:
            raise DataError(f"This fit has form {stored['version']}. Upgrade fastslow to use it.")
        spec, sizes = spec_from_data(stored["spec"]), tuple(map(int, stored["points"]))
        size, groups = len(spec.person), max(len(stored["group_labels"]), 1)
        item = np.array([stored["item"][name] for name in spec.item], float)
        roots = np.array(stored["roots"], float).reshape(groups, size, size)
        means = np.array(stored["means"], float).reshape(groups, size, 1)
        values = Values(
            item.reshape(len(spec.item), len(stored["items"])),
            np.array([stored["shared"][name] for name in spec.shared], float),
            np.concatenate([roots, means], axis=2),
        )
        if not all(np.isfinite(part).all() for part in attrs.astuple(values)):
            raise ValueError("a parameter is not a number")
        if (
            len(sizes) != size
            or math.prod(sizes) > MOST_NODES
            or not all(2 < n < 100 for n in sizes)
        ):
            raise ValueError("its grid is not one")
        timed = ("deadlines", "truncated", "clock", "drop_timeouts") if spec.timed else ()
        for key in {"cuts", "reading", "columns", *timed} - set(stored):
            raise KeyError(key)
    except DataError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(f"The saved fit is damaged: {type(error).__name__}: {error}") from error
    return spec, values, sizes


def _read(
    source: object, stored: Mapping[str, Any], given: Mapping[str, Any], spec: Spec
) -> Trials:
    given = {name: value for name, value in given.items() if value is not None}
    earlier = stored["reading"]
    options = {**earlier, **given}
    if not isinstance(source, Trials):
        # Where the new data have the fit's columns, no other that has a usual name may stand in.
        table = Reader.of(stored["columns"] | options).open(source)
        columns = {
            role: name
            for role, name in stored["columns"].items()
            if any(table.matches(name.replace("{item}", item)) for item in stored["items"][:100])
        }
        return Reader.of(columns | options, spec.covariates).trials(source)
    check_options(given, ["group"])
    if "trim" in earlier:
        low, high = earlier["trim"]
        source = source.without((source.rt < low) | (source.rt > (high or np.inf)), "trimmed")
    if "group" in given or ("group" in earlier and "group" not in source.asked):
        return grouped_by(source, options["group"])
    return source


def _split(stored: Mapping[str, Any], trials: Trials) -> tuple[Trials, Observations]:
    trials = _on_fitted_items(stored, score_like(stored["cuts"], trials))
    correct, fast = np.array(CATEGORIES, float)[trials.frame["category"].to_numpy()].T
    return trials, _observations(stored, trials, {"correct": correct, "fast": fast})


def _timed(stored: Mapping[str, Any], trials: Trials) -> tuple[Trials, Observations]:
    trials = _on_fitted_items(stored, trials)
    trials = Admission.from_options(stored["cuts"]["options"]).first_answers(trials, by_day=False)
    limits, tick = limits_like(stored["cuts"], trials), stored["clock"]["tick"]
    trials = trials.without(trials.rt < 0 if tick else trials.rt <= 0, "time not above 0")
    if stored["drop_timeouts"]:
        trials = trials.without(limits.timed_out(trials), "timed out")
    late = limits.timed_out(trials)
    time = np.where(late, limits.cut_at(trials), trials.rt)
    data = _observations(
        stored, trials, {"correct": trials.frame["correct"].to_numpy(float) * ~late, "time": time}
    )
    deadline = np.where(late, time, np.array(stored["deadlines"], float)[data.item])
    return trials, attrs.evolve(
        data,
        columns={**data.columns, "deadline": deadline},
        late=late,
        truncated=np.array(stored["truncated"], bool)[data.item],
        **{name: stored["clock"][name] for name in CLOCK},
    )


def _on_fitted_items(stored: Mapping[str, Any], trials: Trials) -> Trials:
    """Without the items that the fit's own data had, and that `items=` left out."""
    trials.require("item", purpose="Scoring persons")
    others = set(stored["cuts"]["limits"]) - set(stored["items"])
    return trials.without(trials.frame["item"].isin(others).to_numpy(), "on other items")


def _observations(stored: Mapping[str, Any], trials: Trials, columns: Any) -> Observations:
    if not len(trials):
        raise DataError(f"No responses are left to score. {trials.ledger}")
    person = trials.frame["person"].cat.remove_unused_categories().cat
    item = pd.Index(stored["items"]).get_indexer(trials.labels("item"))[trials.codes("item")]
    if (item < 0).any():
        unknown = trials.frame["item"][item < 0].unique()
        raise DataError(
            f"The fit has no item {listing(map(repr, unknown), 5)}. It has "
            f"{listing(map(repr, stored['items']), 5)}."
        )
    return Observations(
        person=person.codes.to_numpy(np.intp),
        item=item,
        columns=covariates_of(trials.frame) | columns,
        persons=len(person.categories),
        items=len(stored["items"]),
    )
