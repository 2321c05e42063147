"""A spec as JSON values that stand alone, to store with a fit."""

import json
from collections.abc import Mapping
from typing import Any

from fastslow.specs.nodes import Branch, Node, TimeNode
from fastslow.specs.source import parse_yaml
from fastslow.specs.spec import Spec, parse_spec


def spec_to_data(spec: Spec) -> dict[str, Any]:
    """The keys of a spec file that extends nothing, and has its own families written out."""
    data: dict[str, Any] = {
        "name": spec.name,
        "title": spec.title,
        "description": spec.description,
        "reference": spec.reference,
        "person": list(spec.declared_person),
        "item": list(spec.declared_item),
        "shared": list(spec.declared_shared),
        "hidden": list(spec.hidden),
        "covariates": list(spec.covariates),
        "nodes": [_node(node) for node in spec.branches],
        "log_weight": spec.log_weight and spec.log_weight.text,
        "equal": dict(spec.equal),
        "uncorrelated": list(spec.uncorrelated),
    }
    for key in ("start", "limits", "typical"):
        data[key] = {name: [value.text for value in values] for name, values in getattr(spec, key)}
    return {key: value for key, value in data.items() if value}


def spec_from_data(data: Mapping[str, Any], file: str = "the stored spec") -> Spec:
    """The reverse of `spec_to_data`, with every check that a file gets."""
    return parse_spec(parse_yaml(json.dumps(data, ensure_ascii=False), file))


def _node(node: Branch) -> dict[str, Any]:
    data: dict[str, Any] = {"outcome": node.outcome}
    if node.when:
        data["when"] = dict(node.when)
    if isinstance(node, TimeNode):
        data["family"] = node.family.written
        data |= {name: formula.text for name, formula in node.arguments}
    elif isinstance(node, Node):
        data["probability" if node.probability else "logit"] = (node.probability or node.logit).text
    return data
