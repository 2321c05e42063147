"""What the calibrations of the mixture verdict share."""

import pandas as pd

import fastslow as fs
from fastslow.data.labels import as_labels
from fastslow.experiments import Times


def prepared(frame):
    """The frame is known to be clean, so this skips the reader's checks."""
    labels = {
        name: as_labels(frame[name]) for name in frame.filter(["person", "condition", "group"])
    }
    return Times.from_trials(fs.Trials(frame.assign(rt=frame["rt"].astype(float), **labels)))


def verdicts(frames):
    test = fs.installed().test("mixture-verdict")
    return pd.concat(test.rows(prepared(frame)) for frame in frames)


def percentages(table):
    """A near mixture counts as a claim of a mixture."""
    return {
        "data sets": len(table),
        "mixture": 100 * table["verdict"].isin(["mixture", "near mixture"]).mean(),
        "not mixture": 100 * (table["verdict"] == "not mixture").mean(),
        "differ": 100 * (table["p_no_effect"] < 0.05).mean(),
    }


def show(rows):
    print(pd.DataFrame(rows).to_string(index=False, na_rep="-", float_format="{:.1f}".format))
