"""Recomputes the tables and Fig. 2 of Coomans et al. (2016)."""

from typing import Any

import numpy as np
import pandas as pd

from fastslow.analyses.compare import fit
from fastslow.analyses.simulate import simulate
from fastslow.core.registry import installed
from fastslow.specs.source import Source, read_yaml
from fastslow_plugins.pairs.errors import errors
from fastslow_plugins.pairs.example import example
from fastslow_plugins.pairs.fits import TableFit
from fastslow_plugins.pairs.survey import survey
from fastslow_plugins.pairs.tables import CELLS
from fastslow_plugins.pairs.wrong_answers import WrongAnswers
from fastslow_plugins.papers.printed_tables import printed_tables
from fastslow_plugins.papers.record import Curves, Reproduced, Value
from fastslow_plugins.split_models.model import MAX_ITEMS, SpecModel
from fastslow_specs import FOLDER


def reproduce(chess: Any, seed: int) -> list[Reproduced]:
    printed = read_yaml(FOLDER / "papers" / "coomans-results.yaml").mapping("The results")
    parts = [_table_2(printed["table_2"]), _table_3(printed["table_3"], seed)]
    if chess is not None:
        parts.append(_table_4(printed["table_4"], chess))
    return [
        *parts,
        _table_5(printed["table_5"]),
        _tables_6_to_10(),
        _figure_2(printed["parameters"]),
    ]


def _numbers(source: Source) -> list[float]:
    return [value.number("A value") for value in source.items("The values")]


def _spec(name: str) -> SpecModel:
    model = installed().model(name)
    assert isinstance(model, SpecModel)
    return model


def _table_2(printed: Source) -> Reproduced:
    tables = {table.model: table for table in printed_tables()}
    values = []
    for name, source in printed.mapping("Table 2").items():
        fields, found = source.mapping(name), fit(example(), name)
        assert isinstance(found, TableFit) and found.estimates is not None
        values.append(Value(f"{name} chi2", fields["chi2"].number("chi2"), found.chi2[0], 0.005))
        values += [
            Value(f"{name} expected, cell {cell + 1}", count, found.expected[0, cell], 0.01)
            for cell, count in enumerate(_numbers(fields["expected"]))
        ]
        alphas = np.exp(np.linalg.solve(tables[name].translation(_spec(name)), found.estimates[0]))
        values += [
            Value(f"{name} alpha {number}, as in {tables[name].title}", np.nan, alpha)
            for number, alpha in enumerate(alphas, start=1)
        ]
    return Reproduced("Coomans, Table 2", tuple(values))


def _rates(
    printed: dict[str, Source], summary: pd.DataFrame, tolerance: float | None
) -> tuple[Value, ...]:
    rows = summary.set_index("model")
    return tuple(
        Value(f"{name} {quantity}", value, ours, tolerance)
        for name in rows.index
        for quantity, value, ours in zip(
            ("% rejected", "pairs kept"),
            _numbers(printed[name]),
            (100 * rows["rate"][name], rows["tested"][name]),
            strict=True,
        )
    )


def _table_3(printed: Source, seed: int) -> Reproduced:
    fields = printed.mapping("Table 3")
    truth = fields["simulated_from"].text("A model")
    log = simulate(truth, "log", persons=30_000, items=60, days=3, seed=seed)
    found = survey(log, deadline=20, most_played=30, min_persons=500, rule="paper", p="asymptotic")
    return Reproduced(
        "Coomans, Table 3 (multiplication)",
        _rates(fields, found.summary(), None),
        simulated=True,
        note="The paper gives its data and code at https://osf.io/pbuvj/files/, and we have not "
        f"run them. This log is simulated from {truth}, so it "
        "shows the analysis and not the paper's rates.",
    )


def _table_4(printed: Source, chess: Any) -> Reproduced:
    missing = {"correct": [9], "rt": [10000]}
    found = survey(
        chess, missing=missing, deadline=30, timeouts="wrong", rule="paper", p="asymptotic"
    )
    return Reproduced(
        "Coomans, Table 4 (chess)",
        _rates(printed.mapping("Table 4"), found.summary(), 0.5),
        note="The printed row does not follow from the public data under the paper's stated rule, "
        "which keeps far fewer pairs. Both reject the one-process models most.",
    )


def _table_5(printed: Source) -> Reproduced:
    items = {item: source.mapping(item) for item, source in printed.mapping("Table 5").items()}
    rows = [
        (item, answer, *_numbers(counts))
        for item, fields in items.items()
        for answer, counts in fields["answers"].mapping("answers").items()
    ]
    answers = WrongAnswers(pd.DataFrame(rows, columns=["item", "answer", "fast", "slow"]))
    chi2 = errors(answers, top=len(rows)).table.set_index("item")["chi2"]
    values = (
        Value(f"chi2 of {item}", fields["chi2"].number("chi2"), chi2[item], 0.005)
        for item, fields in items.items()
    )
    return Reproduced("Coomans, Table 5", tuple(values))


def _tables_6_to_10() -> Reproduced:
    values = (
        Value(
            f"{t.title} ({t.model}), cells proved equal",
            CELLS,
            CELLS - len(t.differences(_spec(t.model))),
            0,
        )
        for t in printed_tables()
    )
    return Reproduced("Coomans, Tables 6-10", tuple(values))


def _figure_2(printed: Source) -> Reproduced:
    counts = {name: value.number(name) for name, value in printed.mapping("parameters").items()}
    values = [
        Value(f"{name} parameters, 2 items", count, _spec(name).design().parameters, 0)
        for name, count in counts.items()
    ]
    largest = _spec(max(counts, key=lambda name: counts[name]))
    items = np.arange(2, MAX_ITEMS + 1)
    own, saturated = np.array([largest.design(int(n)).parameters for n in items]), 4**items - 1
    values += [
        Value(f"{largest.name} parameters, {n} items", np.nan, count)
        for n, count in zip(items[1:], own[1:], strict=True)
    ]
    both = pd.DataFrame({"items": items, largest.name: own, "saturated": saturated})
    ratio = pd.DataFrame({"items": items, f"{largest.name} / saturated": own / saturated})
    panels = (
        Curves("Parameters", "number", both, log_y=True),
        Curves("Their ratio", "ratio", ratio),
    )
    return Reproduced("Coomans, Fig. 2", tuple(values), {"coomans-fig-2": panels})
