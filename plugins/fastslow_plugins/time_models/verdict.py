"""One process or two? The answer for a test or an experiment."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

import attrs
import pandas as pd

from fastslow.analyses.inputs import DataLike, load_data
from fastslow.analyses.models import ModelsLike, find_models
from fastslow.analyses.options import Options
from fastslow.base.errors import DataError, FastSlowError, check_count
from fastslow.base.options import Label, Seed, Several, options_of
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.core.model import Model
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.data.options import AdmissionOptions, ReadOptions
from fastslow.data.trials import Trials
from fastslow.results.result import Evidence, Result
from fastslow_plugins.time_models.estimator import allows_timeouts, check_density, check_size
from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.responses import TimedResponses
lazy from fastslow_plugins.time_models import wording
lazy from fastslow_plugins.time_models.contest import Entry, contest
lazy from fastslow_plugins.time_models.decision import decide
lazy from fastslow_plugins.time_models.verdict_result import Verdict, report_verdict


class VerdictOptions(ReadOptions, AdmissionOptions, total=False):
    """How a test is read, and how its times were recorded.

    Attributes:
        items: Only these items.
        timeouts: Leave out responses at or past the deadline. Default: they count as past it.
        pauses: Whether every model allows for long pauses. Default: if there are any.
        tick: The step of a clock that rounds the times, or 0. Default: from the data.
    """

    items: Several[Label]
    timeouts: Literal["drop"]
    pauses: bool
    tick: float


def verdict(
    data: DataLike,
    models: ModelsLike = None,
    *,
    seed: Seed = 0,
    registry: Registry | None = None,
    **options: Unpack[VerdictOptions],
) -> Verdict | Any:
    """Do accuracy and response times come from one process or two?

    Models of one process, and models with two hidden classes of response, are fitted to the times
    themselves. Trials with conditions and no items are an experiment, and get `mixture`'s result.

    Args:
        data: A file, a folder, a data frame or trials.
        models: Further models of the times or spec files, which compete with the usual ones.
        seed: The seed of anything random in an experiment's verdict. A test's has nothing random.
        registry: The plugins to use, in place of the installed ones.
        **options: How the data are read, and which responses count.

    Returns:
        The `verdict`: "one process", "two processes" or "inconclusive". For two, `processes`
        describes each, and `responses`, `persons` and `items` say where the fast one was used.

    Example:
        >>> fs.verdict(fs.simulate("rapid-guessing", persons=200, items=10, seed=1)).verdict
        'two processes'
    """
    registry, given = registry or installed(), Options(options)
    check_count("seed", seed, least=0)
    rivals = _rivals(find_models(models, registry), registry)
    source = load_data(data, given, registry)
    if not _is_test(source, named_condition=bool(options.get("condition"))):
        given.require_all_used()
        if models:
            raise FastSlowError("`models` applies to a test, and these data are an experiment.")
        result = registry.analysis("mixture").function(source, seed=seed, registry=registry)
        return attrs.evolve(result, options=given.record | dict(result.options))
    if isinstance(source, Trials):
        preparing = given.take(options_of(TimedResponses.from_trials))
        given.require_all_used()
        source = TimedResponses.from_trials(source, **preparing)
    given.require_all_used()
    assert isinstance(source, TimedResponses)
    test, entries = _contest(source, rivals)
    return attrs.evolve(
        report_verdict(decide(entries, test), entries, rivals, test),
        options=given.record | {"models": tuple(model.name for model in rivals)},
        versions=registry.versions(),
    )


class VerdictTest(Test):
    """The verdict as a test, so that `power` can count it."""

    name = "verdict"
    title = "One process or two, from models of the times"
    accepts = (TimedResponses,)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        assert isinstance(data, TimedResponses)
        rivals = _rivals([], installed())
        test, entries = _contest(data, rivals)
        found = decide(entries, test)
        full = report_verdict(found, entries, rivals, test)
        row = {"verdict": full.verdict, "z": full.z, "gain": full.gain, "p": wording.p_value(found)}
        shared = attrs.fields_dict(Result)
        plain = Result(**{name: getattr(full, name) for name in shared})
        return Evidence.extending(plain, table=pd.DataFrame([row]), details={"Models": full.table})


def _rivals(further: Sequence[Model], registry: Registry) -> list[TimeModel]:
    """One-process models come first, so that the others know what they have to beat."""
    usual = [model for model in registry.models if TimedResponses in model.default_for]
    rivals: dict[str, TimeModel] = {}
    for model in (*usual, *further):
        if not isinstance(model, TimeModel) or model.processes is None:
            raise FastSlowError(
                f"{model.name} cannot take part in a verdict, which needs a spec with a `time` "
                "node and at most one hidden outcome."
            )
        if rivals.setdefault(model.name, model).spec != model.spec:
            raise FastSlowError(f"Two of the models are named {model.name!r}. Rename yours.")
    if {model.processes for model in rivals.values()} != {1, 2}:
        raise FastSlowError("A verdict needs models of one process and models of two.")
    return sorted(rivals.values(), key=lambda model: model.processes or 0)


def _contest(
    data: TimedResponses, rivals: Sequence[TimeModel]
) -> tuple[TimedResponses, list[Entry]]:
    check_size(data)
    for model in rivals:
        check_density(model.spec)
    data = data.with_cut_offs()
    tamed = data.with_strays_tamed()
    entries = contest([model for model in rivals if allows_timeouts(model.spec, data)], tamed)
    return attrs.evolve(data, ledger=tamed.ledger), entries


def _is_test(source: Data, named_condition: bool) -> bool:
    if source.is_split:
        raise DataError("A verdict needs the times themselves, and these data are already split.")
    if not isinstance(source, Trials):
        return isinstance(source, TimedResponses)
    if not source.has("condition"):
        source.require("item", "correct", purpose="Without conditions, a verdict")
        return True
    if named_condition or not (source.has("item") and source.has("correct")):
        return False
    # Stimuli that come back under several conditions belong to an experiment.
    frame = source.frame[["person", "item", "condition"]].drop_duplicates()
    return bool(frame.duplicated(["person", "item"]).mean() < 0.25)
