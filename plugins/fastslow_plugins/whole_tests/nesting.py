"""Whether one spec is another with parameters tied together or fixed, whatever their names."""

import functools
import itertools
from collections.abc import Iterator

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.choice_functions import Table, Term, terms_of
from fastslow_plugins.whole_tests.identification import identify, probe, rank, scores

POINTS = 5
MAX_CANDIDATES = 200_000


@attrs.frozen(eq=False)
class Nesting:
    """The larger model's parameters, at a few points, that give the smaller model."""

    persons: Floats
    items: Floats


@functools.lru_cache(maxsize=1024)
def nesting(small: SpecModel, large: SpecModel) -> Nesting | None:
    rng = np.random.default_rng(0)
    persons = rng.uniform(-1.5, 1.5, (len(small.spec.person), POINTS))
    items = rng.uniform(0.4, 1.4, len(small.spec.item))
    names = (*small.spec.person, *small.spec.item)
    with np.errstate(all="ignore"):
        wanted = small.probabilities(dict(zip(names, (*persons, *items), strict=True)))
    fixed = {value for _, value in small.spec.equal if not isinstance(value, str)}
    person_choices = np.vstack([persons, np.zeros(POINTS), -persons])
    item_choices = np.concatenate([items, sorted({0.0, 1.0} | fixed), -items])

    def search(terms: tuple[Term, ...], theta: Floats, values: Floats) -> Nesting | None:
        if not terms:
            given = zip((*large.spec.person, *large.spec.item), (*theta, *values), strict=True)
            same = np.allclose(large.probabilities(dict(given)), wanted, rtol=1e-8, atol=0)
            return Nesting(theta, values) if same else None
        matches = _matches(terms[0], wanted, theta, values, person_choices, item_choices)
        return next(filter(None, (search(terms[1:], *match) for match in matches)), None)

    unset = np.full((len(large.spec.person), POINTS), np.nan), np.full(len(large.spec.item), np.nan)
    with np.errstate(all="ignore"):
        return search(terms_of(large), *unset)


def _matches(
    term: Term,
    wanted: Floats,
    theta: Floats,
    values: Floats,
    person_choices: Floats,
    item_choices: Floats,
) -> Iterator[tuple[Floats, Floats]]:
    """The ways to fill in the term's unset parameters so that it chooses as `wanted` does."""
    taken = np.array(term.choice.taken)
    options = np.array([wanted[taken == k].sum(0) for k in range(len(term.choice.log_weights))])
    open_persons = [d for d in term.persons if np.isnan(theta[d, 0])]
    open_items = [p for p in term.items if np.isnan(values[p])]
    tries = itertools.product(item_choices, repeat=len(open_items))
    filled = np.array(list(itertools.islice(tries, MAX_CANDIDATES)))
    candidates = np.repeat(values[:, None], len(filled), axis=1)
    candidates[open_items] = filled.T
    for rows in itertools.product(person_choices, repeat=len(open_persons)):
        points = theta.copy()
        points[open_persons] = np.reshape(rows, (-1, POINTS))
        errors = Table(term, points, candidates).p - (options / options.sum(axis=0))[:, None]
        for candidate in np.flatnonzero(np.abs(errors).max(axis=(0, 2)) < 1e-10):
            yield points, candidates[:, candidate]


def is_regular(large: SpecModel, nested: Nesting) -> bool:
    """Whether all parameters of the larger model still have an effect where the smaller holds."""
    varies = np.abs(nested.persons).max(axis=1) > 0
    if (identify(large).unit_scale & ~varies).any():
        return False
    by_item, by_person = scores(terms_of(large), probe(len(varies)), nested.items)
    return rank(by_item) == len(by_item) and rank(by_person) == len(by_person)
