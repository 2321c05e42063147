"""Does each item follow its fitted curves? A score test against bends in them (Glas, 1999)."""

import functools

import attrs
import numpy as np
lazy from scipy import special

from fastslow.base.arrays import Floats, Ints
from fastslow.base.parallel import one_blas_thread
from fastslow.marginal.fitted import Fitted
from fastslow.marginal.residuals import Residuals, person_scores, residuals
from fastslow_plugins.after_fit.absolute_fit.moments import squares

#: The fewest responses on which an item is judged.
FEWEST = 30
#: Past this many responses, evenly spaced persons stand for all.
MOST_RESPONSES = 5_000_000
#: The share of the level that goes to the test for a reversed item.
REVERSED_SHARE = 0.1
BINS = 6
#: Below this p, the aspect that misfits is sought.
LOOK_CLOSER = 0.1
#: What each of an item's moments is about.
ASPECTS = {"accuracy": slice(0, 3), "dependence": slice(3, 4), "speed": slice(4, None)}


@attrs.frozen(kw_only=True, eq=False)
class ItemFits:
    """Arrays by item. Numbers that the data are too few for are NaN."""

    n: Ints
    statistic: Floats
    df: Floats
    #: That of the statistic, or that of a negative `correlation` if it is much the smaller.
    p: Floats
    #: The position in `ASPECTS` of the one that misfits most clearly, where any may.
    aspect: Floats
    #: Between accuracy and what the person's other responses say of their ability.
    correlation: Floats
    p_reversed: Floats
    #: By item and bin of that ability: its mean, observed and expected accuracy, and responses.
    curves: Floats


def item_fits(fitted: Fitted) -> ItemFits:
    if (step := -(-len(fitted.observations) // MOST_RESPONSES)) > 1:
        fitted = fitted.of_persons(np.arange(0, len(fitted.persons), step))
    data = fitted.observations
    parts: list[tuple[Floats, ...]] = []
    rows, common = [], np.zeros((data.persons, 0))
    size = 5 + len(fitted.spec.person) + 2 * fitted.spec.timed
    covariances = np.zeros((data.items, size, size))
    with one_blas_thread(True):
        for chunk in residuals(fitted):
            by_item, own_common = person_scores(fitted, chunk[0].integral)
            if not common.size:
                common = np.zeros((data.persons, own_common.shape[1]))
            common[chunk[0].integral.chunk.persons] = own_common
            for own, scores in zip(chunk, by_item, strict=True):
                rows.append(own.block.rows)
                moments, covariance = _moments(own)
                np.add.at(covariances, own.block.item, covariance)
                parts.append((moments, scores, *_predictions(own)))
        order = np.concatenate(rows)
        moments, scores, rest, expected = (
            np.concatenate(part, axis=-1).T for part in zip(*parts, strict=True)
        )
        item, answered = data.item[order], ~data.late[order]
        correct = data.columns["correct"][order]
        ability = rest @ _direction(item[answered], correct[answered], rest[answered])
        ability = (ability - ability.mean()) / (ability.std() or 1)
        tests, curves = np.full((data.items, 6), np.nan), np.full((data.items, BINS, 4), np.nan)
        counts = np.bincount(item, minlength=data.items)
        for j, at in enumerate(np.split(np.argsort(item, kind="stable"), counts.cumsum()[:-1])):
            if len(seen := at[answered[at]]) < FEWEST:
                continue
            nuisance = np.hstack([scores[at], common[data.person[order[at]]]])
            test = functools.partial(_test, moments[at], covariances[j], nuisance)
            tests[j, :3] = test(slice(None))
            if tests[j, 2] < LOOK_CLOSER:
                tests[j, 5] = np.argmin(
                    np.nan_to_num([test(k)[2] for k in ASPECTS.values()], nan=1)
                )
            tests[j, 3:5] = _reversal(correct[seen], ability[seen])
            curves[j] = _curve(ability[seen], correct[seen], expected[seen])
    statistic, df, p, correlation, p_reversed, aspect = tests.T
    backwards = p_reversed / REVERSED_SHARE
    return ItemFits(
        n=counts,
        statistic=statistic,
        df=df,
        p=np.where(backwards < np.fmin(p, 1), backwards, p),
        aspect=np.where(backwards < np.fmin(p, LOOK_CLOSER), 0, aspect),
        correlation=correlation,
        p_reversed=p_reversed,
        curves=curves,
    )


def _test(
    moments: Floats, covariance: Floats, nuisance: Floats, part: slice
) -> tuple[float, float, float]:
    whitened = moments[:, part] @ _whitener(covariance[part, part])
    return squares(whitened, nuisance).chi_squared(few_moments=True)


def _moments(own: Residuals) -> tuple[Floats, Floats]:
    """By moment and response, and by response their covariance if the person were known."""
    logit, one = own.accuracy.logit.clip(-4, 4), np.ones_like(own.accuracy.logit)
    theta = own.block.spread(own.integral.theta.astype(np.float32))
    size, count = 5 + len(theta) + len(own.shape), len(own.block.item)
    moments: list[Floats] = []
    covariance = np.tile(np.eye(size), (count, 1, 1))
    for part, factors in (
        (own.accuracy, np.array([one, logit, logit * logit, own.speed.residual])),
        (own.speed, np.array([one, *theta])),
    ):
        at = slice(len(moments), len(moments) + len(factors))
        moments += list(np.einsum("kqr,qr->kr", factors, own.weights * part.residual))
        weighted = factors * (own.weights * part.variance)
        covariance[:, at, at] = np.einsum("kqr,lqr->rkl", weighted, factors)
    return np.array(moments + [own.mean(values) for values in own.shape]), covariance


def _whitener(covariance: Floats) -> Floats:
    """Turns an item's moments into ones of about unit variance that hardly correlate."""
    sds = np.sqrt(covariance.diagonal()) + 1e-9
    values, vectors = np.linalg.eigh(covariance / np.outer(sds, sds))
    # The ridge keeps a direction that the responses hardly span from being blown up.
    whitener: Floats = vectors / np.sqrt(np.abs(values) + 1e-3) / sds[:, None]
    return whitener


def _predictions(own: Residuals) -> tuple[Floats, Floats]:
    """The person's parameters, and the chance of a right answer, had this one not been seen."""
    weights = own.without(own.accuracy)
    rest = np.einsum("dqr,qr->dr", own.block.spread(own.integral.theta), weights)
    return rest, np.einsum("qr,qr->r", weights, own.accuracy.chance)


def _direction(item: Ints, correct: Floats, rest: Floats) -> Floats:
    """The mix of person parameters that goes with accuracy on most items."""
    counts = np.maximum(np.bincount(item), 1)
    centred = np.array([x - (np.bincount(item, x) / counts)[item] for x in (correct, *rest.T)])
    products = centred @ centred.T
    ridge = np.diag(0.01 * products.diagonal()[1:] + 1e-12)
    direction: Floats = np.linalg.solve(products[1:, 1:] + ridge, products[1:, 0])
    return direction


def _reversal(correct: Floats, ability: Floats) -> tuple[float, float]:
    """A model with discriminations can fit an item that abler persons get wrong."""
    if not (correct.std() > 0 and ability.std() > 1e-9):
        return np.nan, np.nan
    correlation = float(np.corrcoef(correct, ability)[0, 1])
    return correlation, max(float(special.ndtr(correlation * len(correct) ** 0.5)), 1e-300)


def _curve(ability: Floats, correct: Floats, expected: Floats) -> Floats:
    bins = np.array_split(np.argsort(ability), BINS)
    return np.array(
        [[*(x[at].mean() for x in (ability, correct, expected)), len(at)] for at in bins]
    )
