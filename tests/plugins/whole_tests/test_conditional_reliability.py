import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.data.categories import draw_categories


@pytest.mark.parametrize(
    ("name", "items", "ease", "skewed"),
    [
        ("tree", 8, 1.5, False),
        ("tree", 30, 0.0, False),
        ("tree", 12, 1.0, True),
        ("two-scores", 6, 0.5, False),
    ],
)
def test_reliability_is_the_squared_correlation_with_the_truth(name, items, ease, skewed, model):
    spec, rng, persons = model(name), np.random.default_rng(1), 6000
    shape = (len(spec.spec.person), persons)
    truth = (rng.gamma(6, size=shape) - 6) / 6**0.5 if skewed else rng.normal(size=shape)
    person, item = np.indices((persons, items)).reshape(2, -1)
    values = dict(zip(spec.spec.person, truth[:, person], strict=True))
    for parameter in spec.spec.item:
        values[parameter] = rng.normal(-ease * ("difficulty" in parameter), 0.5, items)[item]
    data = fs.Responses(
        person=person,
        item=item,
        category=draw_categories(spec.probabilities(values), rng),
        persons=pd.RangeIndex(persons).astype(str),
        items=pd.RangeIndex(items).astype(str),
    )
    fit = fs.fit(data, spec, estimator="conditional")
    table = fit.persons()
    for parameter, reliability in fit.reliability(table).to_numpy():
        estimates = table["estimate"][table["parameter"] == parameter].reset_index(drop=True)
        squared = estimates.corr(pd.Series(truth[spec.spec.person.index(parameter)])) ** 2
        assert reliability == pytest.approx(squared, abs=0.06 if skewed else 0.04), parameter
