"""Every feature through Python and the command line, on fresh inputs of 1, 10 and 100 times a
small size. The Python time includes reading and printing; the command adds start-up."""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from harness import row, run_command, run_python, show, timed

import fastslow as fs
from fastslow.results.output import save_frame

SCALES = (1, 10, 100)


def write_inputs(folder, scale):
    def save(name, frame):
        frame.round({"rt": 3}).to_csv(folder / name, index=False)
        return folder / name

    test = fs.simulate("tree", persons=300 * scale, items=20).to_frame()
    test["answer"] = np.random.default_rng().geometric(0.3, len(test))
    test["country"] = test["person"].astype(int) % 3
    experiment = fs.simulate("mixture", participants=5 * scale, trials=100).to_frame()
    (folder / "study.yaml").write_text("data: test.csv\nanalysis: compare\noutputs: [study.json]\n")
    fs.fit(fs.simulate("tree", persons=500, items=20), "tree").save(folder / "fit.json")
    test.to_parquet(folder / "test.parquet")
    test.to_json(folder / "test.json", orient="records")
    weights = tuple(np.linspace(0, 1, {1: 3, 10: 10, 100: 30}[scale]))
    return {
        "conditions": save("conditions.csv", fs.simulate("mixture", weights=weights).to_frame()),
        "test": save("test.csv", test),
        "timed": save("timed.csv", fs.simulate("rapid-guessing", persons=300 * scale).to_frame()),
        "two": save(
            "two.csv", fs.simulate("mixture", weights=(0, 0.5), trials=50 * scale).to_frame()
        ),
        "items": save(
            "items.csv", fs.simulate("tree", persons=500, items=3 * scale + 2).to_frame()
        ),
        "log": save(
            "log.csv", fs.simulate("2p3i", "log", persons=500 * scale, items=40).to_frame()
        ),
        "experiment": save("experiment.csv", experiment),
        "trials": save("trials.csv", fs.simulate("mixture", trials=50 * scale).to_frame()),
    }


def features(folder, scale):
    """Each feature's name, command, positional arguments and options."""
    files = write_inputs(folder, scale)
    test, experiment = files["test"], files["experiment"]
    pair, report = {"items": ("1", "2")}, {"report": folder / "report.html"}
    saved = {"p": "asymptotic", "output": folder / "survey.json"}
    return [
        ("one pair, from CSV", "compare", [test], pair),
        ("one pair, from Parquet", "compare", [folder / "test.parquet"], pair),
        ("one pair, from JSON", "compare", [folder / "test.json"], pair),
        ("survey of a log", "survey", [files["log"]], {"deadline": 20}),
        ("survey, more items", "survey", [files["items"]], {"p": "asymptotic"}),
        ("survey, more items, default p", "survey", [files["items"]], {}),
        ("survey, saved as JSON", "survey", [files["items"]], saved),
        ("survey, as CSV", "survey", [files["items"]], saved | {"output": folder / "x.csv"}),
        ("survey, report", "survey", [files["items"]], {"p": "asymptotic"} | report),
        ("whole test, marginal", "compare", [test], {}),
        ("whole test, more items", "compare", [files["items"]], {}),
        ("whole test, conditional", "compare", [test], {"estimator": "conditional"}),
        ("whole test, report", "compare", [test], report),
        ("dependence", "test", ["dependence", test], {}),
        ("groups", "compare", [test], {"group": "country"}),
        ("item fit", "test", ["item-fit", test], {"models": ("tree",)}),
        ("person fit", "test", ["person-fit", test], {"models": ("tree",)}),
        ("new persons", "score", [folder / "fit.json", test], {}),
        ("hierarchical", "compare", [files["timed"]], {"models": ("hierarchical",)}),
        ("verdict", "verdict", [files["timed"]], {}),
        ("equal abilities", "test", ["equal-abilities", test], {}),
        ("error types", "errors", [test], {}),
        ("mixture", "mixture", [experiment], {}),
        ("mixture, more trials", "mixture", [files["trials"]], {}),
        ("mixture, more conditions", "mixture", [files["conditions"]], {}),
        ("mixture, two conditions", "mixture", [files["two"]], {}),
        ("mixture and shift fits", "compare", [experiment], {}),
        ("mixture, report", "mixture", [experiment], report),
        ("study", "run", [folder / "study.yaml"], {}),
        ("simulate", "simulate", ["tree"], {"persons": 300 * scale, "output": folder / "x.csv"}),
        ("power, pairs", "power", ["2p3i"], {"design": "pair", "replicates": 20 * scale}),
        ("power, whole tests", "power", ["2p3i"], {"items": 8, "replicates": scale}),
        ("power, mixtures", "power", ["mixture"], {"replicates": 20 * scale}),
    ]


def in_python(command, arguments, options):
    function = getattr(fs, {"test": "run_test", "run": "run_study"}.get(command, command))
    saving = {name: options[name] for name in ("report", "output") if name in options}
    result = function(*arguments, **{k: v for k, v in options.items() if k not in saving})
    for path in saving.values():
        if command == "simulate":
            save_frame(result.to_frame(), path)
        else:
            result.save(path)
    return str(result)


def flags(options):
    for name, value in options.items():
        yield from (f"--{name}", ",".join(value) if isinstance(value, tuple) else value)


def start_up():
    def best(run, *arguments):
        return min(run(*arguments)[:2] for _ in range(7))

    imports = best(run_python, "import numpy, pandas, scipy.special")[0]
    commands = ["--help", "compare", "derive cim", "derive tree --items 4", "check", "plugins"]
    rows = []
    for command in commands:
        seconds, megabytes = best(run_command, *command.split())
        rows.append(row(f"fastslow {command}", seconds, "imports", imports, megabytes=megabytes))
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, XDG_CACHE_HOME=cache):
        seconds, megabytes, _ = run_command("compare")
    rows.append(row("fastslow compare, first run", seconds, "imports", imports, None, megabytes))
    seconds, megabytes, _ = run_command("reproduce")
    return [*rows, row("fastslow reproduce", seconds, megabytes=megabytes)]


def by_size(only=""):
    rows = {}
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as folder:
            for name, command, arguments, options in features(Path(folder), scale):
                if only in name:
                    call = command, arguments, options
                    python = timed(lambda call=call: in_python(*call), 2 if scale < 100 else 1)[0]
                    shell, megabytes, _ = run_command(command, *arguments, *flags(options))
                    own = rows.setdefault(name, {"feature": name})
                    own |= {f"python x{scale}": python, f"command x{scale}": shell}
                    own[f"MB x{scale}"] = megabytes
    return pd.DataFrame(rows.values())


def measure():
    show(by_size())
    return start_up()


if __name__ == "__main__":
    show(by_size(*sys.argv[1:]))
