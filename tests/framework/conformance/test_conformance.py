import attrs
import numpy as np
import pytest

import fastslow as fs
from fastslow.testing import assert_conforms

REGISTRY = fs.installed()
CIM = REGISTRY.model("cim")
CONDITIONAL, PEARSON = REGISTRY.estimator("conditional"), REGISTRY.test("pearson")


@pytest.mark.parametrize("entry", REGISTRY.entries, ids=lambda entry: entry.component.name)
def test_every_registered_component_conforms(entry):
    assert_conforms(entry.component)


class Unnormalised(fs.SpecModel):
    def probabilities(self, values, shape=()):
        return 0.9 * super().probabilities(values, shape)


class Reversed(fs.SpecModel):
    def probabilities(self, values, shape=()):
        return super().probabilities(values, shape)[::-1]


class Unseeded(fs.SpecModel):
    def simulate(self, scenario, rng, replicates=1):
        return super().simulate(scenario, np.random.default_rng(), replicates)


class Misderived(fs.SpecModel):
    def design(self, items=2):
        return REGISTRY.model("cdm").design(items)


class Spoiled(fs.Estimator):
    name = "spoiled"

    def __init__(self, spoil):
        self.spoil = spoil

    def supports(self, model, data):
        return isinstance(data, fs.PairTables) and CONDITIONAL.supports(model, data)

    def fit(self, model, data):
        fit = CONDITIONAL.fit(model, data)
        return attrs.evolve(fit, **self.spoil(fit))


class Skewed(fs.Test):
    name = "skewed"
    accepts = (fs.PairTables,)
    needs_fits = True

    def __init__(self, change):
        self.change = change

    def run(self, data, fits=()):
        evidence = PEARSON.with_options(p="asymptotic").run(data, fits)
        return attrs.evolve(evidence, table=evidence.table.assign(p=self.change))


class FirstRow(fs.Test):
    name = "first-row"
    accepts = (fs.Trials,)

    def run(self, data, fits=()):
        table = data.frame.head(1).assign(p=lambda rows: 1 / (1 + rows["rt"]))
        return fs.Evidence(title="", conclusion="", table=table)


@pytest.mark.parametrize(
    ("broken", "check"),
    [
        (Unnormalised(CIM.spec), "probabilities sum to 1"),
        (Reversed(CIM.spec), "symbolic and numeric values agree"),
        (Unseeded(CIM.spec), "repeats it"),
        (Misderived(CIM.spec), "derived cells hold in any population"),
        (Spoiled(lambda fit: {"df": fit.df + 1}), "df equals"),
        (Spoiled(lambda fit: {"loglik": fit.loglik - len(fit.n)}), "a batch equals a loop"),
        (Spoiled(lambda fit: {"expected": fit.expected[:, ::-1]}), "simulation recovers"),
        (Skewed(lambda rows: rows["p"] / 5), "seldom rejects a true model"),
        (Skewed(lambda rows: rows["p"] + 1), "gives p-values"),
        (FirstRow(), "row order"),
    ],
)
def test_broken_plugins_fail_the_check_that_they_break(broken, check):
    with pytest.raises(AssertionError, match=check):
        assert_conforms(broken)
