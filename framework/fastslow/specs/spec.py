"""A validated model spec, with `extends` and `equal` resolved."""

import keyword
import re
from collections.abc import Callable, Mapping
from pathlib import Path

import attrs

from fastslow.base.errors import PluginError, suggest
from fastslow.base.files import PathLike
from fastslow.data.categories import CATEGORIES, CATEGORY_NAMES
from fastslow.specs.formula import FUNCTIONS, Formula
from fastslow.specs.source import Source, read_yaml

OUTCOMES = ("correct", "fast")
KEYS = ("name", "title", "extends", "person", "item", "nodes", "log_weight", "equal")
SUFFIXES = (".yaml", ".yml")
MAX_PARAMETERS = 12
MAX_EXTENDS = 20


@attrs.frozen
class Node:
    """P(outcome = 1) on the paths that `when` picks."""

    outcome: str
    when: tuple[tuple[str, int], ...]
    logit: Formula

    def applies(self, response: Mapping[str, int]) -> bool:
        return all(response[outcome] == value for outcome, value in self.when)

    @property
    def depends_on(self) -> set[str]:
        return {outcome for outcome, _ in self.when} | (self.logit.names & set(OUTCOMES))


@attrs.frozen(kw_only=True)
class Spec:
    """A latent model: a tree of `nodes`, or a `log_weight` that is normalised over responses."""

    name: str
    title: str = ""
    declared_person: tuple[str, ...] = ()
    declared_item: tuple[str, ...] = ()
    nodes: tuple[Node, ...] = ()
    log_weight: Formula | None = None
    #: Each constrained parameter, and the free parameter or number that it equals.
    equal: tuple[tuple[str, str | float], ...] = ()

    @property
    def person(self) -> tuple[str, ...]:
        """The free person parameters."""
        return self._free(self.declared_person)

    @property
    def item(self) -> tuple[str, ...]:
        """The free parameters of an item."""
        return self._free(self.declared_item)

    def _free(self, declared: tuple[str, ...]) -> tuple[str, ...]:
        formulas = [self.log_weight] if self.log_weight else [node.logit for node in self.nodes]
        equal = dict(self.equal)
        used = {equal.get(name, name) for formula in formulas for name in formula.names}
        return tuple(name for name in declared if name in used)


def read_spec(path: PathLike, find: Callable[[str], Spec], _chain: tuple[Path, ...] = ()) -> Spec:
    """Read a spec file. `extends` names a file beside it, or else a spec that `find` knows."""
    source = read_yaml(path)
    fields = source.mapping("A spec", KEYS)
    chain = (*_chain, Path(path).resolve())
    parent = _parent(fields["extends"], find, chain) if "extends" in fields else Spec(name="")
    person = _names(fields, "person", parent.declared_person, taken=parent.declared_item)
    item = _names(fields, "item", parent.declared_item, taken=person)
    names = (*person, *item, *OUTCOMES)

    nodes, log_weight = parent.nodes, parent.log_weight
    if "nodes" in fields and "log_weight" in fields:
        raise fields["log_weight"].error("a spec has `nodes` or a `log_weight`, not both.")
    if "nodes" in fields:
        nodes, log_weight = _tree(fields["nodes"], names), None
    elif "log_weight" in fields:
        nodes, log_weight = (), Formula.parse(fields["log_weight"], names)
    elif "extends" not in fields:
        raise source.error(
            "a spec needs `nodes`, a `log_weight`, or another spec that it `extends`."
        )

    name = fields["name"].text("name").strip() if "name" in fields else Path(path).stem
    if not name:
        raise source.error("the name is empty.")
    return Spec(
        name=name,
        title=fields["title"].text("title") if "title" in fields else "",
        declared_person=person,
        declared_item=item,
        nodes=nodes,
        log_weight=log_weight,
        equal=_constraints(fields.get("equal"), dict(parent.equal), person, item),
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


def _names(
    fields: Mapping[str, Source], key: str, inherited: tuple[str, ...], taken: tuple[str, ...]
) -> tuple[str, ...]:
    own: list[str] = []
    for source in fields[key].items(key) if key in fields else []:
        name = source.text("A parameter")
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,59}", name):
            raise source.error(f"{name!r} is not a name. Use a to z, digits and underscores.")
        if name in (*OUTCOMES, *FUNCTIONS) or keyword.iskeyword(name):
            raise source.error(f"the name {name!r} is reserved. Write {name}_ instead.")
        if name in (*own, *taken):
            raise source.error(f"{name!r} is declared twice. Give each parameter its own name.")
        own.append(name)
        if len({*inherited, *own}) > MAX_PARAMETERS:
            raise source.error(f"`{key}` is past the limit of {MAX_PARAMETERS} parameters.")
    return tuple(dict.fromkeys((*inherited, *own)))


def _node(source: Source, names: tuple[str, ...]) -> Node:
    fields = source.mapping("A node", ("outcome", "when", "logit"), required=("outcome", "logit"))
    outcome = fields["outcome"].text("outcome")
    if outcome not in OUTCOMES:
        raise fields["outcome"].error(f"{outcome!r} is no outcome. {suggest(outcome, OUTCOMES)}")
    when = []
    for key, value in (
        fields["when"].mapping("when", OUTCOMES) if "when" in fields else {}
    ).items():
        state = {"0": 0, "1": 1, "false": 0, "true": 1}.get(value.text(key).lower())
        if state is None:
            raise value.error(f"{key} is 0 or 1, not {value.value!r}.")
        when.append((key, state))
    node = Node(outcome, tuple(when), Formula.parse(fields["logit"], names))
    if outcome in node.depends_on:
        raise source.error(f"the node for {outcome!r} cannot depend on {outcome!r} itself.")
    return node


def _tree(source: Source, names: tuple[str, ...]) -> tuple[Node, ...]:
    sources = source.items("nodes")
    nodes = tuple(_node(item, names) for item in sources)
    if len({node.outcome for node in nodes if node.depends_on}) > 1:
        raise source.error("`fast` and `correct` each depend on the other. One must come first.")
    for category, label in zip(CATEGORIES, CATEGORY_NAMES, strict=True):
        response = dict(zip(OUTCOMES, category, strict=True))
        for outcome, other in (OUTCOMES, OUTCOMES[::-1]):
            lines = [
                item.line
                for item, node in zip(sources, nodes, strict=True)
                if node.outcome == outcome and node.applies(response)
            ]
            if not lines:
                raise source.error(
                    f"no node gives {outcome!r} on the path to a {label} response. Add "
                    f"{{outcome: {outcome}, when: {{{other}: {response[other]}}}, logit: ...}}."
                )
            if len(lines) > 1:
                raise source.error(
                    f"the nodes on lines {lines[0]} and {lines[1]} both give {outcome!r} for a "
                    f"{label} response. Remove one, or part them with `when`."
                )
    return nodes


def _constraints(
    source: Source | None,
    equal: dict[str, str | float],
    person: tuple[str, ...],
    item: tuple[str, ...],
) -> tuple[tuple[str, str | float], ...]:
    for name, value in (source.mapping("equal", (*person, *item)) if source else {}).items():
        peers = person if name in person else item
        target: str | float = value.text(name)
        if re.fullmatch(r"[-+]?(\d{1,6}(\.\d{0,6})?|\.\d{1,6})", str(target)):
            target = value.number(name)
        elif target not in peers:
            raise value.error(
                f"{name!r} can equal a number or another {'person' if name in person else 'item'} "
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
