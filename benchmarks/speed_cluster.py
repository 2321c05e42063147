"""Surveys of Parquet logs of 10 and 100 million responses, on two workers with 2 GB each."""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import row, show, timed

import fastslow as fs

ITEMS = 500
PERSONS_PER_BLOCK = 50_000
DAYS = 4
PER_DAY = 25


def write_log(folder, responses):
    """Each person's days go to different files, as a platform would log them."""
    rng = np.random.default_rng()
    names = ("intensity", "difficulty_fast", "difficulty_slow")
    values = {name: rng.normal(size=ITEMS) for name in names}
    sizes = {"persons": PERSONS_PER_BLOCK, "items": ITEMS, "days": DAYS, "per_day": PER_DAY}
    for block in range(responses // (PERSONS_PER_BLOCK * DAYS * PER_DAY)):
        frame = fs.simulate("2p3i", "log", window=40, **sizes, **values).frame
        frame["person"] = frame["person"].cat.codes + np.int64(block * PERSONS_PER_BLOCK)
        frame["rt"] = frame["rt"].round(3).clip(0.001, 19.999)
        day = np.arange(len(frame)) // PER_DAY % DAYS
        for number in range(DAYS):
            frame[day == number].to_parquet(folder / f"{number}-{block}.parquet", index=False)


def peak_megabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def measure(millions=(10, 100)):
    from distributed import Client

    rows = []
    for size in millions:
        options = {"memory_limit": "2GB", "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
        with (
            tempfile.TemporaryDirectory() as folder,
            Client(
                n_workers=2, threads_per_worker=1, silence_logs=logging.ERROR, **options
            ) as client,
        ):
            write_log(Path(folder), size * 10**6)
            workers = set(client.nthreads())
            Path("/proc/self/clear_refs").write_text("5")  # Forget the peak of the simulation.

            def survey(scheduler=client, folder=folder):
                return fs.survey(folder, deadline=20, p="asymptotic", scheduler=scheduler)

            seconds, result = timed(survey, 1)
            assert set(client.nthreads()) == workers, "a worker ran out of memory"
            peak = max(client.run(peak_megabytes).values())
            caller = peak_megabytes()
            peer = ()
            if size <= 10:
                alone, same = timed(lambda: survey(None), 1)
                peer = "in process", alone, result.table.equals(same.table)
            task = f"survey of {result.ledger.read:,} responses, {len(result.tables):,} pairs"
            rows.append(row(task, seconds, *peer, megabytes=peak))
            rows[-1]["caller_mb"] = caller
    return rows


if __name__ == "__main__":
    show(measure([int(size) for size in sys.argv[1:]] or (10, 100)))
