"""One table, figure or simulation of a paper, recomputed."""

from collections.abc import Mapping

import attrs
import pandas as pd


@attrs.frozen
class Value:
    """A printed value beside ours."""

    quantity: str
    #: NaN where the paper prints none.
    printed: float
    ours: float
    #: How far apart they may be, from rounding or sampling. None where they are not comparable.
    tolerance: float | None = None


@attrs.frozen
class Curves:
    """A panel of a figure: the first column of `lines` is x, and each other column is a line."""

    title: str
    y_label: str
    lines: pd.DataFrame
    log_y: bool = False


@attrs.frozen
class Reproduced:
    #: Such as "van Maanen, Simulation 1".
    source: str
    values: tuple[Value, ...] = ()
    #: Each figure's panels, by the figure's name, such as "van-maanen-fig-3".
    figures: Mapping[str, tuple[Curves, ...]] = attrs.Factory(dict)
    #: Whether simulated data stand in for data that are not at hand.
    simulated: bool = False
    #: What a reader should know, such as why a value differs.
    note: str = ""
