"""A function that becomes the command `fastslow calibration`, and an analysis of study files."""

from typing import Any, Unpack

import attrs

import fastslow as fs
from fastslow_example.ratings.data import Ratings


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Calibration(fs.Result):
    identifier = "fastslow-example:Calibration"

    #: Accuracy at the highest rating that was given, less that at the lowest.
    resolution: float


def calibration(data: Any, *, levels: int = 4, **reading: Unpack[fs.ReadOptions]) -> Calibration:
    """Show how accuracy rises with confidence.

    Args:
        data: Trials with the ratings as their answers, or a file or frame of those.
        levels: The highest rating.
    """
    trials = data if isinstance(data, fs.Trials) else fs.read_trials(data, **reading)
    table = Ratings.from_trials(trials, levels).to_frame().query("wrong + right > 0")
    table["accuracy"] = table["right"] / (table["wrong"] + table["right"])
    lowest, highest = table["accuracy"].iloc[[0, -1]]
    return Calibration(
        title="Calibration of confidence",
        conclusion=f"From the lowest rating to the highest, accuracy goes from {lowest:.0%} to "
        f"{highest:.0%}.",
        table=table,
        resolution=highest - lowest,
        options={"levels": levels},
        ledger=trials.ledger,
    )
