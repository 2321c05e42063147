"""A validated model spec, with `extends` and `equal` resolved."""

import keyword
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import attrs

from fastslow.base.errors import PluginError, suggest
from fastslow.base.files import PathLike
from fastslow.specs.formula import ALL_FUNCTIONS, FUNCTIONS, MAX_NUMBER, Formula
from fastslow.specs.nodes import OUTCOMES as OUTCOMES
from fastslow.specs.nodes import TIME_NAMES, Branch, Node, TimeNode, has_time_node, parse_tree
from fastslow.specs.source import Source, read_yaml
from fastslow.specs.time_families import SUMMARIES

PARAMETERS = ("person", "item", "shared")
#: The keys that declare names, and how many each may declare.
MOST_NAMES = {"person": 12, "item": 12, "shared": 24, "hidden": 3, "covariates": 24}
TEXTS = ("title", "description", "reference")
KEYS = (
    *("name", *TEXTS, "extends", *MOST_NAMES),
    *("nodes", "log_weight", "equal", "uncorrelated", "start", "limits", "typical"),
)
SUFFIXES = (".yaml", ".yml")
MAX_EXTENDS = 20
MAX_STARTS = 8

type Settings = tuple[tuple[str, tuple[Formula, ...]], ...]


@attrs.frozen(kw_only=True)
class Spec:
    """A latent model: a tree of `nodes`, or a `log_weight` that is normalised over responses."""

    name: str
    title: str = ""
    #: The model in words, for a methods paragraph, and the work that it comes from.
    description: str = ""
    reference: str = ""
    declared_person: tuple[str, ...] = ()
    declared_item: tuple[str, ...] = ()
    declared_shared: tuple[str, ...] = ()
    #: Outcomes of 0 or 1 that are not observed.
    hidden: tuple[str, ...] = ()
    #: Columns of the data that formulas use.
    covariates: tuple[str, ...] = ()
    #: The nodes of outcomes that are 0 or 1, and those of the time.
    nodes: tuple[Node, ...] = ()
    time_nodes: tuple[TimeNode, ...] = ()
    log_weight: Formula | None = None
    #: Each constrained parameter, and the free parameter or number that it equals.
    equal: tuple[tuple[str, str | float], ...] = ()
    #: Person parameters that correlate with no other.
    uncorrelated: tuple[str, ...] = ()
    #: Parameters with the values that fits start from, and with their least and greatest values.
    start: Settings = ()
    limits: Settings = ()
    #: The values that simulations use, where they differ from the first `start`.
    typical: Settings = ()

    @property
    def person(self) -> tuple[str, ...]:
        """The free person parameters."""
        return self._free(self.declared_person)

    @property
    def item(self) -> tuple[str, ...]:
        """The free parameters of an item."""
        return self._free(self.declared_item)

    @property
    def shared(self) -> tuple[str, ...]:
        """The free parameters that have one value for all items."""
        return self._free(self.declared_shared)

    @property
    def timed(self) -> bool:
        """Whether it models the time itself, and not a split."""
        return bool(self.time_nodes)

    @property
    def plain(self) -> bool:
        """Whether it is a split model with only person and item parameters and no `probability`."""
        further = self.timed or self.shared or self.hidden or self.covariates
        return not (further or any(node.probability for node in self.nodes))

    @property
    def branches(self) -> tuple[Branch, ...]:
        return (*self.time_nodes, *self.nodes)

    @property
    def outcomes(self) -> tuple[str, ...]:
        """Those that are observed."""
        return ("correct", "time") if self.timed else OUTCOMES

    def _free(self, declared: tuple[str, ...]) -> tuple[str, ...]:
        parts: tuple[Formula | Branch, ...] = (
            (self.log_weight,) if self.log_weight else self.branches
        )
        equal = dict(self.equal)
        used = {equal.get(name, name) for part in parts for name in part.names}
        return tuple(name for name in declared if name in used)


def read_spec(path: PathLike, find: Callable[[str], Spec], _chain: tuple[Path, ...] = ()) -> Spec:
    """Read a spec file. `extends` names a file beside it, or else a spec that `find` knows."""
    source = read_yaml(path)
    fields = source.mapping("A spec", KEYS)
    chain = (*_chain, Path(path).resolve())
    parent = _parent(fields["extends"], find, chain) if "extends" in fields else None
    return parse_spec(source, parent)


def parse_spec(source: Source, parent: Spec | None = None) -> Spec:
    """The spec in parsed YAML. `parent` is the spec that it extends."""
    fields = source.mapping("A spec", KEYS)
    if "nodes" in fields and "log_weight" in fields:
        raise fields["log_weight"].error("a spec has `nodes` or a `log_weight`, not both.")
    if not (parent or "nodes" in fields or "log_weight" in fields):
        raise source.error(
            "a spec needs `nodes`, a `log_weight`, or another spec that it `extends`."
        )
    base = parent or Spec(name="")
    inherits = "nodes" not in fields and "log_weight" not in fields
    timed = has_time_node(fields["nodes"]) if "nodes" in fields else inherits and base.timed
    kinds = _declared(fields, base, timed)
    parameters = [name for kind in PARAMETERS for name in kinds[kind]]
    names = [*parameters, *kinds["covariates"]]

    branches, log_weight = base.branches, base.log_weight
    if "nodes" in fields:
        branches, log_weight = parse_tree(fields["nodes"], names, kinds["hidden"]), None
    elif "log_weight" in fields:
        branches, log_weight = (), Formula.parse(fields["log_weight"], [*names, *OUTCOMES])
    for name in set(kinds["hidden"]) - {node.outcome for node in branches}:
        raise fields.get("hidden", source).error(f"no node gives the hidden outcome {name!r}.")

    uncorrelated = dict.fromkeys(base.uncorrelated)
    for entry in fields["uncorrelated"].items("uncorrelated") if "uncorrelated" in fields else []:
        if (name := entry.text("A parameter")) not in kinds["person"]:
            raise entry.error(f"{name!r} is no person parameter. {suggest(name, kinds['person'])}")
        uncorrelated[name] = None

    name = fields["name"].text("name").strip() if "name" in fields else Path(source.file).stem
    if not name:
        raise source.error("the name is empty.")
    texts: dict[str, Any] = {key: fields[key].text(key).strip() for key in TEXTS if key in fields}
    return Spec(
        name=name,
        **texts,
        declared_person=kinds["person"],
        declared_item=kinds["item"],
        declared_shared=kinds["shared"],
        hidden=kinds["hidden"],
        covariates=kinds["covariates"],
        nodes=tuple(node for node in branches if isinstance(node, Node)),
        time_nodes=tuple(node for node in branches if isinstance(node, TimeNode)),
        log_weight=log_weight,
        equal=_constraints(fields.get("equal"), dict(base.equal), kinds),
        uncorrelated=tuple(uncorrelated),
        start=_settings(fields, "start", base.start, parameters),
        limits=_settings(fields, "limits", base.limits, (*kinds["item"], *kinds["shared"])),
        typical=_settings(fields, "typical", base.typical, parameters),
    )


def _parent(source: Source, find: Callable[[str], Spec], chain: tuple[Path, ...]) -> Spec:
    name = source.text("extends")
    if len(chain) > MAX_EXTENDS or len(name) > 200 or not name.isprintable():
        raise source.error(f"`extends` is past the limit of {MAX_EXTENDS} files or 200 letters.")
    is_path = name.endswith(SUFFIXES)
    files = [name] if is_path else [name + suffix for suffix in SUFFIXES]
    found = [path for file in files if (path := (chain[-1].parent / file).resolve()).is_file()]
    if found and found[0] in chain:
        circle = " -> ".join(path.name for path in (*chain, found[0]))
        raise source.error(f"`extends` is circular: {circle}. One of them must stand alone.")
    if found:
        return read_spec(found[0], find, chain)
    if is_path:
        raise source.error(f"`extends` names {name}, which is not in {chain[-1].parent}.")
    try:
        return find(name)
    except PluginError as error:
        raise source.error(f"cannot extend {name!r}. {error}") from error


def _declared(
    fields: Mapping[str, Source], parent: Spec, timed: bool
) -> dict[str, tuple[str, ...]]:
    """The names under each key that declares some, with those that are inherited."""
    inherited = (parent.declared_person, parent.declared_item, parent.declared_shared)
    kinds = dict(zip(MOST_NAMES, (*inherited, parent.hidden, parent.covariates), strict=True))
    reserved = (*OUTCOMES, *FUNCTIONS, *(TIME_NAMES if timed else ()))
    for key, most in MOST_NAMES.items():
        taken = [name for other in kinds if other != key for name in kinds[other]]
        for name in set(kinds[key]) & set(reserved):
            raise fields["extends"].error(f"a model of the times cannot inherit a {name!r}.")
        for source in fields[key].items(key) if key in fields else []:
            name = source.text("A parameter")
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,59}", name):
                raise source.error(f"{name!r} is not a name. Use a to z, digits and underscores.")
            if name in reserved or keyword.iskeyword(name) or (key, name) == ("hidden", "time"):
                raise source.error(f"the name {name!r} is reserved. Write {name}_ instead.")
            if name in taken:
                raise source.error(f"{name!r} is declared twice. Give each parameter its own name.")
            taken.append(name)
            kinds[key] = tuple(dict.fromkeys((*kinds[key], name)))
            if len(kinds[key]) > most:
                raise source.error(f"`{key}` is past the limit of {most} names.")
    return kinds


def _settings(
    fields: Mapping[str, Source], key: str, inherited: Settings, parameters: Collection[str]
) -> Settings:
    settings = dict(inherited)
    for name, source in (fields[key].mapping(key, parameters) if key in fields else {}).items():
        values = source.items(name)
        if key == "limits" and len(values) != 2:
            raise source.error(f"the limits of {name!r} are a list: [least, most].")
        if key == "typical" and len(values) != 1:
            raise source.error(f"{name!r} has one typical value.")
        if not 1 <= len(values) <= MAX_STARTS:
            raise source.error(f"{name!r} needs from 1 to {MAX_STARTS} starting values.")
        settings[name] = tuple(Formula.parse(value, SUMMARIES, ALL_FUNCTIONS) for value in values)
    return tuple(settings.items())


def _constraints(
    source: Source | None, equal: dict[str, str | float], kinds: Mapping[str, tuple[str, ...]]
) -> tuple[tuple[str, str | float], ...]:
    kind_of = {name: kind for kind in PARAMETERS for name in kinds[kind]}
    for name, value in (source.mapping("equal", kind_of) if source else {}).items():
        peers = kinds[kind_of[name]]
        target: str | float = value.text(name)
        if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", str(target), re.ASCII):
            if abs(target := value.number(name)) > MAX_NUMBER:
                raise value.error(f"{name!r} is past the limit of 1e6.")
        elif target not in peers:
            raise value.error(
                f"{name!r} can equal a number or another {kind_of[name]} "
                f"parameter, not {target!r}. {suggest(target, peers)}"
            )
        # Constraints join sets of parameters, so each side stands for its set.
        old = equal.get(name, name)
        new = equal.get(target, target) if isinstance(target, str) else target
        if not isinstance(old, str):
            old, new = new, old
        if not isinstance(old, str) and old != new:
            raise value.error(f"{name!r} cannot equal both {old:g} and {new}.")
        if isinstance(old, str) and old != new:
            equal = {key: new if kept == old else kept for key, kept in equal.items()} | {old: new}
    return tuple(equal.items())
