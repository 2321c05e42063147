import numpy as np
import pytest
import sympy

import fastslow as fs
from fastslow_specs import FOLDER

COUNTS = {
    "tree": (15, 47, 133),
    "2p3i": (14, 36, 86),
    "3p2i": (14, 45, 130),
    "cim": (10, 19, 30),
    "cdm": (7, 11, 15),
}
ACCURACY_FIRST = """
    name: accuracy-first
    person: [ability, speed]
    item: [difficulty, if_right, if_wrong]
    nodes:
      - {outcome: fast, when: {correct: 1}, logit: speed - if_right}
      - {outcome: fast, when: {correct: 0}, logit: speed - if_wrong}
      - {outcome: correct, logit: ability - difficulty}
"""


@pytest.mark.parametrize("name", COUNTS)
def test_parameter_counts(name):
    derived = [fs.derive(name, items=items) for items in (2, 3, 4)]
    assert tuple(derivation.parameters for derivation in derived) == COUNTS[name]
    assert [d.parameters + d.df + 1 for d in derived] == [16, 64, 256]


def test_cells_sum_to_the_class_probabilities_and_to_one():
    derivation = fs.derive("cdm")
    assert sympy.cancel(sum(derivation.cells)) == sum(sympy.symbols("phi1:8", positive=True))
    total = sum(derivation.conditional_cells)
    assert float(total.subs(dict.fromkeys(total.free_symbols, 0.3))) == pytest.approx(1)


def test_nesting_is_derived():
    designs = {name: fs.installed().model(name).design() for name in COUNTS}
    nested = {(a, b) for a in designs for b in designs if a != b and designs[a].lies_in(designs[b])}
    assert {pair for pair in nested if pair[1] != "tree"} == {
        ("cim", "2p3i"),
        ("cim", "3p2i"),
        ("cdm", "2p3i"),
    }


def test_an_accuracy_first_tree_is_2p3i_with_the_outcomes_exchanged(spec_file):
    order = [2, 1, 0, 3]
    counts = fs.example().counts.reshape(4, 4)
    mirrored = fs.fit(fs.PairTable(counts[order][:, order]), spec_file(ACCURACY_FIRST))
    assert mirrored.chi2[0] == pytest.approx(0.1980, abs=1e-4)
    assert fs.check(spec_file(ACCURACY_FIRST)).passed


def test_a_logit_may_use_the_earlier_outcome_and_either_sign(spec_file):
    path = spec_file("""
        person: [beta, N]
        item: [gamma, S, E]
        nodes:
          - {outcome: fast, logit: gamma - N}
          - {outcome: correct, logit: beta - S - fast*E}
    """)
    assert fs.fit(fs.example(), path).chi2[0] == pytest.approx(0.1980, abs=1e-4)


def test_a_spec_with_nothing_to_test_is_saturated(spec_file):
    path = spec_file("""
        person: [ability]
        item: [slope, difficulty]
        log_weight: (2*correct + fast) * slope * (ability - difficulty)
    """)
    assert "saturated" in fs.derive(path).conclusion
    row = fs.compare(fs.example(), [path, "tree"]).to_frame()
    assert list(row["status"]) == ["saturated"] * 2 and row["p"].isna().all()


def test_a_curved_model_is_refused_not_mis_fitted(spec_file):
    path = spec_file("""
        person: [ability]
        item: [b]
        log_weight: correct*(ability - b) + fast*b**2 + correct*fast*b**3
    """)
    with pytest.raises(fs.SpecError, match="not log-linear"):
        fs.derive(path)


@pytest.mark.parametrize(
    ("number", "old", "new", "cells"),
    [
        (6, "exp(j3)/Z33", "exp(j2)/Z33", "cell 7"),
        (7, "p8*a3/(1+a3)", "p8*a2/(1+a3)", "cell 14"),
        (8, "p13, p5*a", "p11, p5*a", "cells 5 and 9"),
        (9, "p4*a2/D", "p4*a1/D", "cell 9"),
        (10, "p4*a**3/D4", "p4*a**2/D4", "cell 4"),
    ],
)
def test_check_names_the_cells_of_an_altered_table(spec_file, command, number, old, new, cells):
    text = (FOLDER / "papers" / f"coomans-table-{number}.yaml").read_text()
    assert old in text
    result = command("check", "--table", spec_file(text.replace(old, new)), "--format", "csv")
    assert result.exit_code == 1
    assert result.stdout.strip().rstrip('"').endswith(f"it differs in {cells}")


@pytest.mark.parametrize(
    "text",
    [
        "name: cdm\nperson: [a]\nitem: [b]\nlog_weight: (correct + fast) * (a - b)",
        "name: cim\nextends: cim\nequal: {intensity: difficulty_fast}",
        "name: 3p2i\nextends: tree",
    ],
)
def test_check_fails_an_altered_spec(spec_file, text):
    result = fs.check(spec_file(text))
    assert not result.passed and "it differs in cell" in result.conclusion


def test_check_proves_the_five_tables(command):
    result = command("check")
    assert result.exit_code == 0 and "All 5 checks pass" in result.stdout


def test_the_cache_follows_the_spec_and_survives_damage(spec_file, own_cache):
    from fastslow_plugins.split_models.cache import cached_design

    assert fs.derive(spec_file("extends: cim")).df == 5
    assert fs.derive(spec_file("extends: cdm")).df == 8
    for path in own_cache.glob("*.json"):
        path.write_text("[")
    cached_design.cache_clear()
    derived = fs.load_spec(spec_file("extends: cdm")).design()
    cached_design.cache_clear()
    np.testing.assert_array_equal(
        fs.load_spec(spec_file("extends: cdm")).design().matrix, derived.matrix
    )


def test_latex_and_the_tree_figure():
    derivation = fs.derive("2p3i")
    latex = derivation.export("latex")
    assert r"P_{1} &= \varphi_{1}" in latex and r"\mathrm{difficulty\_slow}_{2}" in latex
    labels = [text.get_text() for text in derivation.plot().axes[0].texts]
    assert "logit P(right)\nability_fast - difficulty_slow" in labels
