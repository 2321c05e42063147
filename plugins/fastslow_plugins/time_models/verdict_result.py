"""The verdict on a test, with its evidence."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.results.result import Drawer, Result
from fastslow_plugins.time_models import methods, wording
from fastslow_plugins.time_models.contest import Entry
from fastslow_plugins.time_models.curves import curves
from fastslow_plugins.time_models.decision import CLEAR_Z, ONE, TWO, Decision
from fastslow_plugins.time_models.figures import draw_evidence, draw_shares
from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.responses import TimedResponses

PERSONS_SHOWN = 5


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Verdict(Result):
    """`table` has a row a model, the best first.

    Attributes:
        verdict: "one process", "two processes" or "inconclusive".
        z: The lead of the two-process model over the best one-process model, in standard errors.
        gain: That lead in log-likelihood a response.
        separation: How many SDs apart its classes' log times are. None for one process.
        processes: For two processes, each one's share, median time and accuracy.
        responses: For two processes, each response with `p_fast`, its chance of being fast.
        persons: For two processes, each person's `share_fast`.
        items: For two processes, each item's `share_fast`.
        curves: What the figures show.
    """

    identifier = "fastslow:TimeVerdict"

    verdict: str
    z: float
    gain: float
    separation: float | None
    processes: pd.DataFrame
    responses: pd.DataFrame
    persons: pd.DataFrame
    items: pd.DataFrame
    curves: pd.DataFrame

    def sections(self) -> dict[str, pd.DataFrame]:
        fastest = self.persons.sort_values("share_fast", ascending=False, kind="stable")
        return {
            "Processes": self.processes,
            "Models": self.table,
            "Persons with most responses from the fast process": fastest.head(PERSONS_SHOWN),
        }

    def figures(self) -> dict[str, Drawer]:
        figures: dict[str, Drawer] = {"evidence": partial(draw_evidence, self.curves)}
        return figures | (
            {"persons": partial(draw_shares, self.persons)} if len(self.persons) else {}
        )


def report_verdict(
    found: Decision, entries: Sequence[Entry], models: Sequence[TimeModel], data: TimedResponses
) -> Verdict:
    seen, table = data.observations, _table(entries, models)
    processes = pd.DataFrame(columns=["process", "share", "median_time", "accuracy"])
    rows = np.arange(0)
    fast: Floats = np.zeros(0)
    if found.verdict == TWO:
        processes, fast = found.classes.to_frame(seen), found.classes.fast
        rows = np.arange(len(seen))
    fitted = {
        f"{words}: {entry.model.name}": (entry.spec, entry.values)
        for words, entry in (("one process", found.one), ("two processes", found.two))
    }
    described = (wording.METHODS.format(count=len(entries)), methods.definitions(models))
    return Verdict(
        title="One process or two?",
        conclusion=wording.conclusion(found, data, table, processes),
        paragraph=wording.paragraph(found, data, processes),
        table=table,
        notes=wording.notes(found, table.loc[table["loglik"].isna(), "model"].tolist()),
        methods=" ".join(filter(None, [*described, methods.recording(data)])),
        references=(wording.VUONG, *methods.references(models)),
        ledger=data.ledger,
        verdict=found.verdict,
        z=found.z,
        gain=found.lead / len(seen),
        separation=None if found.verdict == ONE else found.classes.separation,
        processes=processes,
        responses=data.to_frame().iloc[rows].assign(p_fast=fast),
        persons=_shares("person", data.persons, seen.person[rows], fast),
        items=_shares("item", data.items, seen.item[rows], fast),
        curves=curves(data, fitted),
    )


def _table(entries: Sequence[Entry], models: Sequence[TimeModel]) -> pd.DataFrame:
    """`z` is how many standard errors a model is behind the best."""
    ranked = sorted(entries, key=lambda entry: -entry.merit)
    rows = [
        (
            entry.model.name,
            entry.model.processes,
            entry.parameters,
            float(entry.by_person.sum()),
            2 * gap,
            gap / error,
        )
        for entry in ranked
        for gap, error in [ranked[0].lead(entry)]
    ]
    fitted = {entry.model.name for entry in entries}
    rows += [
        (model.name, model.processes, np.nan, np.nan, np.nan, np.nan)
        for model in models
        if model.name not in fitted
    ]
    columns = ["model", "processes", "parameters", "loglik", "delta_aic", "z"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(ruled_out=~(table["z"] < CLEAR_Z))


def _shares(role: str, labels: pd.Index, codes: Ints, fast: Floats) -> pd.DataFrame:
    counts = np.bincount(codes)
    shares = np.bincount(codes, fast) / counts
    return pd.DataFrame({role: labels[: len(counts)], "responses": counts, "share_fast": shares})
