"""The `equal-abilities` test: one ability, against another spread or another ability when fast."""

import functools
import math
from collections.abc import Sequence

import attrs
import pandas as pd

from fastslow.base.errors import DataError, check_between
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.references import COOMANS
from fastslow.results.result import Drawer, Evidence
from fastslow.results.text import p_text
from fastslow_plugins.split_models.wording import interval_text
from fastslow_plugins.whole_tests.ability_scores import AbilityScores, ability_scores
from fastslow_plugins.whole_tests.figures import draw_ability_scores
from fastslow_plugins.whole_tests.fit import critical_z
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.thin_items import too_thin

METHODS = (
    "The fast and slow abilities were compared with two conditional score tests of our own. With "
    "one ability, and a fast and a slow difficulty for each item, a person's number of fast "
    "correct responses has a known distribution given the speed pattern and the total correct, "
    "whatever the population. Another spread makes the residuals rise or fall with ability, which "
    "gave the ratio of spreads. Another ability over-disperses them beyond that: their summed "
    "squares were corrected for the estimated difficulties, and referred, one-sided, to the gamma "
    "distribution with the same first three moments."
)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class AbilityEvidence(Evidence):
    """Whether fast and slow responses measure one ability, with one spread.

    Attributes:
        groups: The residuals of persons, in groups by ability.
    """

    identifier = "fastslow:AbilityEvidence"

    groups: pd.DataFrame

    def figures(self) -> dict[str, Drawer]:
        drawer = functools.partial(draw_ability_scores, groups=self.groups)
        return {"spread": drawer} if len(self.groups) else {}


@attrs.frozen(kw_only=True)
class EqualAbilities(Test):
    """Tests one ability against two, and against another spread of the same one.

    Attributes:
        alpha: The significance level.
    """

    name = "equal-abilities"
    title = "Conditional score tests of one ability and of one spread"
    accepts = (Responses,)

    alpha: float = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> AbilityEvidence:
        if not isinstance(data, Responses):
            raise DataError("The equal-abilities test needs the responses to a whole test.")
        thin = too_thin(data)
        found = AbilityScores() if thin else ability_scores(data, critical_z(self.alpha))
        row = attrs.asdict(found, recurse=False)
        groups = row.pop("groups")
        silent = len(data.persons) - found.informative
        note = (
            f"{silent:,} of the {len(data.persons):,} persons add nothing to the equal-abilities "
            "test, as their speeds and total leave no doubt how many fast responses were right."
        )
        return AbilityEvidence(
            title=self.title,
            conclusion=self._conclusion(found, thin),
            paragraph=self._paragraph(found),
            table=pd.DataFrame([{"n": len(data.persons), **row}]),
            groups=groups,
            notes=(note,) if silent and not thin else (),
            # A comparison, which has fits, states the split itself.
            methods=METHODS if fits else f"{data.methods()} {METHODS}",
            references=(COOMANS,),
            options={"alpha": self.alpha},
            ledger=data.ledger,
        )

    def _conclusion(self, found: AbilityScores, thin: bool) -> str:
        if math.isnan(found.p):
            why = "too few persons have both fast and slow, and both right and wrong, responses"
            why = "the items have too few responses each" if thin else why
            return f"These data cannot tell one ability from two: {why}."
        sentences = [
            "Fast and slow responses do not measure the same ability."
            if found.p < self.alpha
            else "There is no evidence that fast and slow responses measure different abilities."
        ]
        if not math.isnan(found.spread_p):
            clear = "is" if found.spread_p < self.alpha else "is not clearly"
            sentences.append(
                f"The spread of ability {clear} another when fast: {found.spread_ratio:.2f} times "
                f"that when slow ({100 - 100 * self.alpha:g}% interval {found.spread_low:.2f} to "
                f"{found.spread_high:.2f})."
            )
        sentences.append(
            f"This rests on {found.informative:,} persons and on items that discriminate about "
            "equally, and assumes nothing about the population."
        )
        return " ".join(sentences)

    def _paragraph(self, found: AbilityScores) -> str:
        if math.isnan(found.p):
            return ""
        text = ""
        if not math.isnan(found.spread_p):
            text = (
                f"The ratio of the fast to the slow ability's standard deviation was "
                f"{found.spread_ratio:.2f}, "
                f"{interval_text(found.spread_low, found.spread_high, self.alpha)}, "
                f"z = {found.spread_z:z.2f}, {p_text(found.spread_p)}. "
            )
        return (
            f"{text}Persons' fast-slow differences varied {found.dispersion:.2f} times as much as "
            f"one ability allows, z = {found.z:z.2f}, {p_text(found.p)} (one-sided)."
        )
