"""Same-day tables from a log with repeats, beside a DuckDB self-join; and the largest surveys."""

import importlib.util
import itertools

import numpy as np
import pyarrow
from harness import row, run_python, show, timed

import fastslow as fs

SELF_JOIN = """
WITH firsts AS (
    SELECT person, item, CAST(time AS DATE) AS day,
           arg_min(2 * correct + CAST((correct = 1) = (rt < 10) AS INT), time) AS category
    FROM log GROUP BY ALL
), once AS (
    SELECT a.item AS item_1, b.item AS item_2, arg_min(4 * a.category + b.category, a.day) AS cell
    FROM firsts a JOIN firsts b ON a.person = b.person AND a.day = b.day AND a.item < b.item
    GROUP BY a.person, a.item, b.item
)
SELECT item_1, item_2, cell, count(*) AS n FROM once GROUP BY ALL ORDER BY ALL
"""
SURVEY = """
import fastslow as fs
print(len(fs.survey(fs.simulate("2p3i", {}), deadline=20, p="asymptotic").tables))
"""


def self_join(trials, tables):
    """DuckDB gets the log loaded in its own format, with labels as integers."""
    import duckdb

    frame = trials.frame.assign(person=trials.codes("person"), item=trials.codes("item"))
    database = duckdb.connect()
    database.register("source", pyarrow.table(frame))
    database.execute("SET enable_progress_bar = false; CREATE TABLE log AS FROM source")
    seconds, found = timed(lambda: database.sql(SELF_JOIN).fetchnumpy(), 3)
    pair, cell = np.nonzero(tables.counts)
    first, second = (tables.pairs[item].cat.codes.to_numpy()[pair] for item in tables.pairs)
    ours = first, second, cell, tables.counts[pair, cell]
    return seconds, all(map(np.array_equal, ours, found.values(), strict=False))


def measure():
    rows = []
    for (items, window), order in itertools.product([(200, 15), (1000, 100)], ["person", "time"]):
        frame = fs.simulate("2p3i", "log", persons=100_000, items=items, window=window).frame
        log = fs.Trials(frame.sort_values(order, kind="stable", ignore_index=True))
        seconds, tables = timed(lambda log=log: fs.PairTables.from_trials(log, deadline=20), 5)
        task = f"tables from {len(log):,} responses, {items:,} items, in order of {order}"
        peer = ("DuckDB", *self_join(log, tables)) if importlib.util.find_spec("duckdb") else ()
        rows.append(row(task, seconds, *peer))
    for name, design in {
        "1,000 items": "persons=1000, items=1000",
        "a bank of 20,000 items": "'log', persons=100_000, items=20_000",
    }.items():
        seconds, megabytes, pairs = run_python(SURVEY.format(design))
        task = f"simulate and survey {int(pairs):,} pairs of {name}"
        rows.append(row(task, seconds, megabytes=megabytes))
    return rows


if __name__ == "__main__":
    show(measure())
