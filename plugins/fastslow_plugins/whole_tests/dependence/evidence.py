"""The `dependence` test, and its result."""

import functools
from collections.abc import Sequence

import attrs
import pandas as pd

from fastslow.base.errors import DataError, check_between
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.references import COOMANS
from fastslow.results.result import Drawer, Evidence
from fastslow_plugins.whole_tests.dependence import wording
from fastslow_plugins.whole_tests.dependence.figure import draw_dependence
from fastslow_plugins.whole_tests.dependence.measure import Measure, measure
from fastslow_plugins.whole_tests.dependence.odds_ratios import item_effects
from fastslow_plugins.whole_tests.fit import critical_z
from fastslow_plugins.whole_tests.responses import Responses


@attrs.frozen(kw_only=True, eq=False, repr=False)
class DependenceEvidence(Evidence):
    """Whether time and accuracy are related, given the person.

    Attributes:
        differs: Whether they are. None if the data cannot tell.
        effects: A row an item: fast minus slow accuracy in logits, with its interval.
        same_effect: The test that all items have the same effect.
        curve: Residual accuracy by residual log time, in bins.
        adaptive: Whether the items were chosen to suit the persons.
        answer: The first sentence of the conclusion.
        basis: The last, or nothing if the data cannot tell.
    """

    identifier = "fastslow:DependenceEvidence"

    differs: bool | None
    effects: pd.DataFrame
    same_effect: pd.DataFrame
    curve: pd.DataFrame
    adaptive: bool
    answer: str
    basis: str

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            **super().sections(),
            "Is the effect the same on all items?": self.same_effect.dropna(),
            "Fast minus slow accuracy, by item (logits)": self.effects.dropna(subset="effect"),
        }

    def figures(self) -> dict[str, Drawer]:
        drawer = functools.partial(
            draw_dependence, overall=self.table, effects=self.effects, curve=self.curve
        )
        return {"dependence": drawer} if len(self.curve) else {}


@attrs.frozen(kw_only=True)
class Dependence(Test):
    """Tests whether time and accuracy are related, given the person, without a model of either.

    Attributes:
        alpha: The significance level.
    """

    name = "dependence"
    title = "Dependence of accuracy on time, given the person"
    accepts = (Responses,)

    alpha: float = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> DependenceEvidence:
        if not isinstance(data, Responses):
            raise DataError("The dependence test needs the responses to a whole test.")
        found, z = measure(data), critical_z(self.alpha)
        differs, (low, high) = found.differs(self.alpha), found.interval(self.alpha)
        size = {"effect": found.effect, "se": found.se, "low": low, "high": high}
        part, test = found.test
        time, accuracy, error = found.curve
        ends = {"low": accuracy - z * error, "high": accuracy + z * error}
        answer = wording.answer(found, self.alpha)
        basis = "" if differs is None else wording.basis(found, self.alpha)
        methods = f"{wording.METHODS} {wording.MARGIN_METHODS.get(found.obstacle, '')}".strip()
        return DependenceEvidence(
            title=self.title,
            conclusion=f"{answer} {basis}".strip(),
            paragraph=wording.paragraph(found, self.alpha),
            table=pd.DataFrame([{"n": found.persons, **test._asdict(), "part": part, **size}]),
            differs=differs,
            effects=pd.DataFrame({"item": data.items, **item_effects(found.item_moments, z)}),
            same_effect=pd.DataFrame([found.same_effect]),
            curve=pd.DataFrame({"time": time, "accuracy": accuracy, **ends}),
            adaptive=found.adaptive,
            answer=answer,
            basis=basis,
            details={"Parts of the test": _parts(found)},
            notes=_notes(data, found),
            # A comparison, which has fits, states the split itself.
            methods=methods if fits else f"{data.methods()} {methods}",
            references=(COOMANS, *wording.REFERENCES),
            options={"alpha": self.alpha},
            ledger=data.ledger,
        )


def _parts(found: Measure) -> pd.DataFrame:
    rows = [(name, *part) for name, part in found.parts.items()]
    return pd.DataFrame(rows, columns=["part", "statistic", "df", "p"])


def _notes(data: Responses, found: Measure) -> tuple[str, ...]:
    notes = []
    if found.sampled:
        notes.append(
            f"The dependence test used {found.persons:,} evenly spaced persons of the "
            f"{len(data.persons):,}, to bound its memory."
        )
    if found.adaptive and found.margin:
        notes.append(
            "The items were chosen to suit the persons. That can bias the effect, so its interval "
            f"is {found.margin:.2f} logits wider on each side, and no item gets one of its own."
        )
    elif found.margin > 0:
        notes.append(
            "Speed and accuracy go together over clusters of items, such as testlets. That can "
            f"bias the effect, so its interval is {found.margin:.2f} logits wider on each side."
        )
    return tuple(notes)
