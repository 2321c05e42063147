"""Adds long pauses to any model of the times, as one more hidden outcome."""

import functools

from fastslow.specs.spec import Spec
from fastslow.specs.writing import spec_from_data, spec_to_data

#: The limits keep the class rare, slow and wide, so that it cannot stand in for a second process.
PARAMETERS = {
    "pause_logit": ("-4.5", ["-9", "-2.75"]),
    "pause_location": (
        "log(median_time) + 4*sd_log_time",
        ["log(median_time) + 2.5*sd_log_time", "log(median_time) + 12"],
    ),
    "pause_scale": ("2*sd_log_time", ["1.2*sd_log_time", "1.2*sd_log_time + 3"]),
}


@functools.lru_cache(maxsize=256)
def with_pauses(spec: Spec) -> Spec:
    """A paused response has a time of its own, and the accuracy of one that took the usual time."""
    data = spec_to_data(spec)
    taken = {name for key in ("person", "item", "shared", "hidden") for name in data.get(key, ())}
    if "pause" in taken or not taken.isdisjoint(PARAMETERS):
        return spec
    for node in data["nodes"]:
        if node["outcome"] == "time":
            node["when"] = node.get("when", {}) | {"pause": 0}
    parameters, paused = dict(PARAMETERS), {"pause": 1}
    time = {"family": "pause", "location": "pause_location", "scale": "pause_scale"}
    data["nodes"] += [
        {"outcome": "pause", "logit": "pause_logit"},
        {"outcome": "time", "when": paused, **time},
    ]
    for node in spec.time_nodes:
        if node.family.gives_accuracy:
            parameters["pause_accuracy_logit"] = ("accuracy_logit", ["-9", "9"])
            when = dict(node.when) | paused
            data["nodes"].append(
                {"outcome": "correct", "when": when, "logit": "pause_accuracy_logit"}
            )
    data["hidden"] = [*spec.hidden, "pause"]
    data["shared"] = [*spec.declared_shared, *parameters]
    data["start"] = data.get("start", {}) | {name: own[0] for name, own in parameters.items()}
    data["limits"] = data.get("limits", {}) | {name: own[1] for name, own in parameters.items()}
    return spec_from_data(data, f"{spec.name} with pauses")
