"""Does each person respond as anyone with their parameters would?

A choice is judged by its log-likelihood, corrected for the estimated person (Snijders, 2001) and
for skewness. Times are judged by the sum of their squared normal scores (Sinharay, 2018).
"""

import attrs
import numpy as np
lazy from scipy import special

from fastslow.base.arrays import Floats, Ints
from fastslow.marginal.fitted import Fitted
from fastslow.marginal.residuals import Choice, Residuals, Time, residuals

#: The fewest responses on which a person is judged.
FEWEST = 5
#: A direction that the responses say this little about, as a share of all that is known, stays in.
RIDGE = 0.01


@attrs.frozen(kw_only=True, eq=False)
class PersonFits:
    """Arrays by person. Numbers that the data are too few for are NaN."""

    n: Ints
    p_accuracy: Floats
    p_speed: Floats

    @property
    def p(self) -> Floats:
        """The weighted product of two independent p (Good, 1955). Accuracy counts double."""
        product = self.p_accuracy * np.sqrt(self.p_speed)
        either = np.fmin(self.p_accuracy, self.p_speed)
        return np.where(np.isnan(product), either, np.maximum(product * (2 - product), 1e-300))


def person_fits(fitted: Fitted) -> PersonFits:
    data = fitted.observations
    p = np.full((2, data.persons), np.nan)
    for chunk in residuals(fitted):
        persons = chunk[0].integral.chunk.persons
        person = np.concatenate([own.block.person for own in chunk])
        for k, parts in enumerate(zip(*((own.accuracy, own.speed) for own in chunk), strict=True)):
            linear = np.hstack([_linear(own, part) for own, part in zip(chunk, parts, strict=True)])
            if isinstance(parts[0], Time):
                p[k, persons] = _times(person, len(persons), linear[0], linear[1:])
                continue
            taken = np.concatenate([part.taken for part in parts])
            known = np.concatenate([np.full(len(part.taken), part.known) for part in parts])
            p[k, persons] = _choices(person, len(persons), taken, known, linear[0], linear[1:])
    counts = np.bincount(data.person, minlength=data.persons)
    accuracy, speed = np.where(counts >= FEWEST, np.maximum(p, 1e-300), np.nan)
    return PersonFits(n=counts, p_accuracy=accuracy, p_speed=speed)


def _linear(own: Residuals, part: Choice | Time) -> Floats:
    """The posterior mean of each log odds or normal score, then its slope along each axis."""
    if isinstance(part, Choice):
        values = part.logit
    else:
        values = special.ndtri(part.middle.clip(1e-6, 1 - 1e-6))
    rule = own.integral.model.rule
    return np.vstack([own.mean(values), rule.derivatives[: len(rule.sizes)] @ values])


def _apart(
    person: Ints, count: int, values: Floats, slopes: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """What no change of the person explains of the values, and the freedom that this took."""

    def total(terms: Floats) -> Floats:
        return np.bincount(person, weights * terms, count)

    size = len(slopes)
    products = np.reshape([total(a * b) for a in slopes for b in slopes], (size, size, count)).T
    pull = np.reshape([total(slope * values) for slope in slopes], (size, count)).T
    inverses = np.linalg.inv(products + RIDGE * np.eye(size))
    explained = np.einsum("dr,rd->r", slopes, np.matvec(inverses, pull)[person])
    return values - explained, np.einsum("nab,nba->n", inverses, products)


def _choices(
    person: Ints, count: int, taken: Floats, known: Floats, logit: Floats, slopes: Floats
) -> Floats:
    chance = special.expit(logit)
    variances = chance * (1 - chance) * known
    weight = _apart(person, count, logit, slopes, variances)[0]
    surprise, variance, third = (
        np.bincount(person, terms, count)
        for terms in (
            (chance - taken) * known * weight,
            variances * weight**2,
            variances * (2 * chance - 1) * weight**3,
        )
    )
    # Items that are all alike cannot show a person who answers them in the wrong order.
    variance = np.where(variance > 1e-3, variance, np.nan)
    z, skew = surprise / np.sqrt(variance), np.clip(third / variance**1.5, 0.02, 4)
    shape = 4 / skew**2
    p: Floats = special.gammaincc(shape, np.maximum(shape + z * np.sqrt(shape), 0))
    return p


def _times(person: Ints, count: int, scores: Floats, slopes: Floats) -> Floats:
    left, used = _apart(person, count, scores, slopes, np.ones(len(person)))
    df = np.maximum(np.bincount(person, minlength=count) - used, 1)
    p: Floats = special.chdtrc(df, np.bincount(person, left**2, count))
    return p
