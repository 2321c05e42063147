"""A verdict for each level of another factor."""

from collections.abc import Callable, Mapping, Sequence

import attrs
import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from fastslow.base.errors import DataError, FastSlowError
from fastslow.base.parallel import parallel_map
from fastslow.data.labels import as_labels
from fastslow.data.trials import Trials
from fastslow.results.result import Drawer, Result
from fastslow.results.text import listing
from fastslow_plugins.mixtures.decision import VERDICTS
from fastslow_plugins.mixtures.mixture_result import MIXING, SHOWN, MixtureResult
from fastslow_plugins.mixtures.panels import short

MOST_LEVELS = 200
#: A report draws the figures of this many levels.
MOST_DRAWN = 6


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MixtureLevels(Result):
    """What `fs.mixture` returns with `by`. Its table has a row for each level.

    Attributes:
        levels: The whole result at each level that could be analysed.
    """

    identifier = "fastslow:MixtureLevels"

    levels: Mapping[str, MixtureResult]

    @property
    def verdict(self) -> dict[str, str]:
        """Each level's verdict."""
        return dict(zip(self.table["level"], self.table["verdict"], strict=True))

    @property
    def mixing(self) -> pd.DataFrame:
        """A row for each level: estimate, low and high, from 0 (a shift) to 1 (a mixture)."""
        return self.table[["level", *MIXING]].rename(columns=MIXING)

    def sections(self) -> dict[str, pd.DataFrame]:
        verdicts = self.table[["level", *SHOWN]].dropna(axis=1, how="all")
        return {"Verdicts": verdicts, "Mixing": self.mixing}

    def figures(self) -> dict[str, Drawer]:
        own = {
            f"{level}: {name}": _captioned(draw, level)
            for level, result in list(self.levels.items())[:MOST_DRAWN]
            for name, draw in result.figures().items()
            if name in ("densities", "evidence")
        }
        return {"mixing": self._draw_mixing, **own}

    def _draw_mixing(self, figure: Figure) -> None:
        figure.set_label("Mixing at each level, with its interval and the verdict.")
        figure.set_size_inches(7, 1.2 + 0.3 * len(self.table))
        axes, places = figure.add_subplot(), np.arange(len(self.table))
        axes.hlines(places, self.table["mixing_low"], self.table["mixing_high"])
        axes.plot(self.table["mixing"], places, "o")
        axes.set_yticks(places, [f"{short(name)}: {said}" for name, said in self.verdict.items()])
        axes.set(xlim=(-0.05, 1.05), ylim=(len(places) - 0.5, -0.5))
        axes.set_xlabel("Mixing, from a shift (0) to a mixture (1)")


def by_level(
    trials: Trials, by: Sequence[str], analyse: Callable[[Trials], MixtureResult]
) -> MixtureLevels:
    """A level that cannot be analysed is inconclusive, and a note says why."""
    factor, level = listing(by), _levels(trials, by)
    if len(level.categories) > MOST_LEVELS:
        raise DataError(
            f"{factor} has {len(level.categories):,} levels, past the limit of {MOST_LEVELS}."
        )

    def attempt(code: int) -> MixtureResult | DataError:
        try:
            return analyse(trials.without(level.codes != code, f"at other levels of {factor}"))
        except DataError as error:
            return error

    outcomes = parallel_map(attempt, range(len(level.categories)))
    found = dict(zip(level.categories, outcomes, strict=True))
    results = {name: one for name, one in found.items() if isinstance(one, MixtureResult)}
    if not results:
        raise DataError(f"No level of {factor} can be analysed. {next(iter(outcomes), '')}")

    table = pd.concat([one.table.set_axis([name]) for name, one in results.items()])
    table = (
        table.reindex(list(found)).fillna({"verdict": "inconclusive", "n": 0}).astype({"n": int})
    )
    table = table.rename_axis("level").reset_index()
    ledger = trials.ledger.without(int(level.isna().sum()), f"without a level of {factor}")
    notes, first = [], next(iter(results.values()))
    for code, (name, one) in enumerate(found.items()):
        if isinstance(one, DataError):
            notes.append(f"At {name}: {one}")
            ledger = ledger.without(int((level.codes == code).sum()), "at levels not analysed")
            continue
        notes += [f"At {name}: {note}" for note in one.notes]
        for reason, count in one.ledger.left_out.items() if one.ledger else ():
            if reason != f"at other levels of {factor}":
                ledger = ledger.without(count - trials.ledger.left_out.get(reason, 0), reason)
    said = [
        f'"{verdict}" at {listing(names)}'
        for verdict in VERDICTS
        if len(names := table.loc[table["verdict"] == verdict, "level"])
    ]
    return MixtureLevels(
        title=first.title,
        conclusion=(
            f"By {factor}, the verdict is {'; '.join(said)}. Mixing, from 0 (a shift) to 1 (a "
            f"mixture), runs from {table['mixing'].min():.2f} to {table['mixing'].max():.2f}. Each "
            "verdict rests on its own level's trials, and different verdicts do not show that the "
            "levels differ."
        ),
        paragraph=" ".join(f"At {name}: {one.paragraph}" for name, one in results.items()),
        table=table,
        levels=results,
        notes=tuple(notes),
        methods=f"We analysed each level of {factor} by itself, at its own alpha. {first.methods}",
        references=first.references,
        options={**first.options, "by": tuple(by)},
        ledger=ledger,
        versions=first.versions,
    )


def _levels(trials: Trials, by: Sequence[str]) -> pd.Categorical:
    """Each row's level, or crossing of levels. A column may be named as in the file."""
    roles = {column: role for role, column in trials.origins.items()}
    columns = []
    for name in by:
        column = name if name in trials.frame else roles.get(name)
        if column is None:
            raise DataError(f"The trials have no column {name!r}. Keep it with keep= when reading.")
        if column == "condition":
            raise FastSlowError(f"{name} is the condition. Name another with condition= or by=.")
        columns.append(as_labels(trials.frame[column]))
    if len(columns) == 1:
        return columns[0]
    first, *others = (pd.Series(column).astype("str") for column in columns)
    return as_labels(first.str.cat(pd.concat(others, axis=1), sep=", "))


def _captioned(draw: Drawer, level: str) -> Drawer:
    def captioned(figure: Figure) -> None:
        draw(figure)
        figure.set_label(f"At {level}. {figure.get_label()}")

    return captioned
