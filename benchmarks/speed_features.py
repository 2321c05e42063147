"""Every feature through Python and the command line, on fresh inputs of 1, 10 and 100 times a
small size. The Python time includes reading and printing; the command adds start-up."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import row, run_command, run_python, show, timed

import fastslow as fs

SCALES = (1, 10, 100)


def write_inputs(folder, scale):
    def save(name, frame):
        frame.round({"rt": 3}).to_csv(folder / name, index=False)
        return folder / name

    test = fs.simulate("tree", persons=300 * scale, items=20).to_frame()
    test["answer"] = np.random.default_rng().geometric(0.3, len(test))
    experiment = fs.simulate("mixture", participants=5 * scale, trials=100).to_frame()
    (folder / "study.yaml").write_text("data: test.csv\nanalysis: compare\noutputs: [study.json]\n")
    return {
        "test": save("test.csv", test),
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
    return [
        ("one pair of a test", "compare", [test], {"items": ("1", "2")}),
        ("survey of a log", "survey", [files["log"]], {"deadline": 20}),
        ("survey, more items", "survey", [files["items"]], {"p": "asymptotic"}),
        ("whole test, marginal", "compare", [test], {}),
        ("whole test, more items", "compare", [files["items"]], {}),
        ("whole test, conditional", "compare", [test], {"estimator": "conditional"}),
        ("equal abilities", "test", ["equal-abilities", test], {}),
        ("error types", "errors", [test], {}),
        ("mixture", "mixture", [experiment], {}),
        ("mixture, more trials", "mixture", [files["trials"]], {}),
        ("mixture and shift fits", "compare", [experiment], {}),
        ("report", "mixture", [experiment], {"report": folder / "report.html"}),
        ("study", "run", [folder / "study.yaml"], {}),
        ("simulate", "simulate", ["tree"], {"persons": 300 * scale, "output": folder / "x.csv"}),
        ("power, pairs", "power", ["2p3i"], {"design": "pair", "replicates": 20 * scale}),
        ("power, mixtures", "power", ["mixture"], {"replicates": 20 * scale}),
    ]


def in_python(command, arguments, options):
    function = getattr(fs, {"test": "run_test", "run": "run_study"}.get(command, command))
    result = function(
        *arguments, **{k: v for k, v in options.items() if k not in ("report", "output")}
    )
    if "report" in options:
        result.save(options["report"])
    if "output" in options:
        result.to_frame().to_csv(options["output"], index=False)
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
