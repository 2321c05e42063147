import json
from importlib.metadata import entry_points
from importlib.resources import files

import jsonschema
import pytest
import yaml

import fastslow as fs
from fastslow.specs import spec
from fastslow.studies import study
from fastslow.studies.schema import study_schema

SCHEMAS = {
    name: json.loads((files("fastslow") / "schemas" / f"{name}.schema.json").read_text())
    for name in ("spec", "study")
}
PARSERS = {"spec": fs.load_spec, "study": study.read_study}


def test_the_schemas_have_the_parsers_keys_and_choices():
    for schema in SCHEMAS.values():
        jsonschema.Draft7Validator.check_schema(schema)
        assert all(key["description"] for key in schema["properties"].values())
    assert set(SCHEMAS["spec"]["properties"]) == set(spec.KEYS)
    assert set(study_schema(fs.installed())["properties"]) == set(study.KEYS)


def test_the_shipped_study_schema_is_current():
    """To bring it up to date: python -m fastslow.studies.schema > its file."""
    points = entry_points(group="fastslow")
    ours = fs.Registry.from_entry_points(p for p in points if p.dist.name == "fastslow")
    assert SCHEMAS["study"] == study_schema(ours)


def test_the_built_in_models_fit_the_schema():
    models = list((files("fastslow_specs") / "models").iterdir())
    assert len(models) >= 5
    for path in models:
        jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMAS["spec"])


@pytest.mark.parametrize(
    ("kind", "text", "valid"),
    [
        ("spec", "extends: tree\nequal: {ability_slow: ability_fast, intensity: 0}", True),
        ("spec", "person: a\nitem: [b]\nlog_weight: correct * (a - b)", True),
        (
            "spec",
            "person: a\nnodes: [{outcome: fast, logit: 0}, {outcome: correct, logit: a}]",
            True,
        ),
        ("spec", "person: a", False),
        ("spec", "extends: tree\nequals: {}", False),
        ("spec", "extends: tree\nperson: [x, x]", False),
        ("spec", "extends: tree\nperson: [2x]", False),
        ("spec", "extends: tree\nperson: [fast]", False),
        ("spec", "nodes: [{outcome: slow, logit: 0}, {outcome: correct, logit: 0}]", False),
        ("spec", "nodes: [{outcome: fast, logit: 0}, {outcome: correct}]", False),
        (
            "spec",
            "log_weight: 0\nnodes: [{outcome: fast, logit: 0}, {outcome: correct, logit: 0}]",
            False,
        ),
        ("study", "data: a.csv", True),
        ("study", "data: a.csv\nwhere: {practice: no}\nmissing: {rt: [0, late]}\nsplit: 8", True),
        ("study", "data: a.csv\ntests: [g2, {pearson: {p: exact}}]\noutputs: a.html", True),
        ("study", "analysis: power\noptions: {truths: [cim]}", True),
        ("study", "data: a.csv\nanalysis: survey\noptions: {rule: null}", True),
        ("study", "data: a.csv\nanalysis: survey\noptions: {rule: mine}", False),
        ("study", "data: a.csv\nalpha: 1.0e-3\ndeadline: 3e1", True),
        ("study", "data: a.csv\noptions: {factored: no}", True),
        ("study", "data: a.csv\noptions: {factored: perhaps}", False),
        ("study", "data: a.csv\nseed:\ntests:\ncolumns: {rt: }\noptions:", True),
        ("study", "data: a.csv\ntitle: 2024\noutputs: A.HTML", True),
        ("study", "data: a.csv\noptions: {scheduler: here}", False),
        ("study", "data: a.csv\noptions: {min-persons: many}", False),
        ("study", "data: a.csv\nalpha: 5", False),
        ("study", "data: a.csv\nseed: -1", False),
        ("study", "data: a.csv\ntimeouts: keep", False),
        ("study", "data:", False),
        ("study", "analysis: power", False),
        ("study", "models: [cim]", False),
        ("study", "data: [a.csv]", False),
        ("study", "data: a.csv\ncolumns: {subject: id}", False),
        ("study", "data: a.csv\nanalysis: anova", False),
        ("study", "data: a.csv\nseed: 1.5", False),
        ("study", "data: a.csv\ntrim: [1]", False),
        ("study", "data: a.csv\noutputs: [a.docx]", False),
        ("study", "data: a.csv\nfigures: {map: a.csv}", False),
    ],
)
def test_schema_and_parser_agree(kind, text, valid, tmp_path):
    assert jsonschema.Draft7Validator(SCHEMAS[kind]).is_valid(yaml.safe_load(text)) == valid
    path = tmp_path / "file.yaml"
    path.write_text(text)
    if valid:
        PARSERS[kind](path)
    else:
        with pytest.raises(fs.SpecError):
            PARSERS[kind](path)
