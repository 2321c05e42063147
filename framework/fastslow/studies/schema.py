"""The JSON Schema of study files, from the same declarations that the loader reads.

`python -m fastslow.studies.schema` prints it, with the options of every installed plugin.
"""

import json
from typing import Any, Literal

from fastslow.analyses.options import option_types
from fastslow.base.options import NUMBER, REQUIRED, TRUTHS, WHOLE, Form, Label, forms_of, options_of
from fastslow.core.registry import Registry, installed
from fastslow.data.options import ReadOptions
from fastslow.reading.names import ROLES
from fastslow.results.output import FIGURE_SUFFIXES, SUFFIXES
from fastslow.studies.study import KEYS, NOT_OPTIONS, SHARED, analyses_of

type Schema = dict[str, Any]
#: YAML parsers differ on what is a number or a truth value, but the loader reads the text.
TEXT: Schema = {"type": ["string", "number", "boolean"]}


def study_schema(registry: Registry) -> Schema:
    analyses, roles = analyses_of(registry), options_of(ReadOptions)
    types = option_types(registry)
    options = {"$ref": "#/definitions/options"}
    test = {"anyOf": [TEXT, _keys({}, options)]}
    test_names = {"type": "string", "examples": sorted({one.name for one in registry.tests})}
    columns = {role: _key(roles[role].help, schema_of(roles[role].type)) for role in ROLES}
    keys = {
        "title": _key("The title of the result and its report.", TEXT),
        "data": _key("A file or folder. Paths are relative to this file.", TEXT),
        "columns": _key("Columns whose names are not the usual ones.", _keys(columns, False)),
        **{name: _key(one.help, schema_of(one.type)) for name, one in SHARED.items()},
        "analysis": _key("Default: compare, unless there are tests.", {"enum": [*analyses]}),
        "models": _key("Model names or spec files.", _one_or_list(TEXT)),
        "estimator": _key("What fits the models.", TEXT),
        "options": _key("Further options of the analysis, named as in Python.", options),
        "tests": _key("Each a name, or a name with its options.", test_names, _one_or_list(test)),
        "outputs": _key(
            "Files to write. The suffix chooses the form.", _one_or_list(_file(SUFFIXES))
        ),
        "figures": _key(
            "Figures by name, each with its file.", _keys({}, _or_empty(_file(FIGURE_SUFFIXES)))
        ),
    }
    elsewhere = {key: {"type": "null"} for key in {*KEYS, *ROLES, *NOT_OPTIONS} - {"alpha"}}
    simulating = [name for name, one in analyses.items() if not one.reads_data]
    rules: list[Schema] = [{"if": _analysis_in(simulating), "else": _needs({"data": TEXT})}]
    for name, analysis in analyses.items():
        own = options_of(analysis.function)
        known = {
            key: one for key, one in own.items() if key not in elsewhere and forms_of(one.type)
        }
        described = {key: _key(one.help, schema_of(one.type)) for key, one in known.items()}
        rule: Schema = {"properties": {"options": {"properties": _also_dashed(described)}}}
        needed = [key for key, one in own.items() if one.default is REQUIRED]
        if name in simulating:
            rule["properties"]["data"] = {"type": "null"}
            rule["allOf"] = [
                _needs({"options": {"type": "object", "required": needed}}) if needed else {}
            ]
        rules.append({"if": _analysis_in([name]), "then": rule})
    plugins = {name: _or_empty(schema_of(hint)) for name, hint in sorted(types.items())}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "fastslow study",
        **_keys(keys, False),
        "allOf": rules,
        "definitions": {
            "options": _or_empty(
                _keys(_also_dashed(plugins | dict(sorted(elsewhere.items()))), True)
            )
        },
    }


def schema_of(hint: Any) -> Schema:
    schemas = [schema for form in forms_of(hint) for schema in _of_form(form)]
    return {"anyOf": schemas} if schemas and {} not in schemas else {}


def _of_form(form: Form) -> list[Schema]:
    if form.kind in (int, float):
        name, pattern = ("integer", WHOLE) if form.kind is int else ("number", NUMBER)
        return [{"type": name, **form.bounds}, {"type": "string", "pattern": f"^({pattern})$"}]
    if form.kind in (bool, Literal):
        return [{"enum": [True, False, *TRUTHS] if form.kind is bool else [*form.parts]}]
    if form.kind in (str, Label, Any):
        return [{} if form.kind is Any else TEXT]
    parts = [schema_of(part) for part in form.parts]
    if form.kind is tuple:
        return [{"type": "array", "items": parts, "minItems": len(parts), "maxItems": len(parts)}]
    return [_keys({}, parts[0]) if form.kind is dict else _one_or_list(parts[0])]


def _key(description: str, *schemas: Schema) -> Schema:
    return {"description": description, **_or_empty(*schemas)}


def _or_empty(*schemas: Schema) -> Schema:
    forms = [form for schema in schemas for form in schema.get("anyOf", [schema])]
    return {"anyOf": [*forms, {"type": "null"}]}


def _one_or_list(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}


def _keys(known: Schema, others: Schema | bool) -> Schema:
    return {"type": "object", "properties": known, "additionalProperties": others}


def _needs(keys: Schema) -> Schema:
    return {"properties": keys, "required": [*keys]}


def _analysis_in(names: list[str]) -> Schema:
    return _needs({"analysis": {"enum": names}})


def _also_dashed(keys: Schema) -> Schema:
    return keys | {name.replace("_", "-"): schema for name, schema in keys.items()}


def _file(suffixes: tuple[str, ...]) -> Schema:
    endings = ("".join(f"[{c}{c.upper()}]" for c in suffix[1:]) for suffix in suffixes)
    return {"type": "string", "pattern": rf"\.({'|'.join(endings)})$"}


def schema_text(registry: Registry) -> str:
    """A line for each key and rule, which keeps the file short and its changes readable."""
    schema = study_schema(registry)
    keys = ",\n".join(
        f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in schema.pop("properties").items()
    )
    rest = ",\n".join(f" {json.dumps(name)}: {json.dumps(part)}" for name, part in schema.items())
    return f'{{\n "properties": {{\n{keys}\n }},\n{rest}\n}}'


if __name__ == "__main__":
    print(schema_text(installed()))
