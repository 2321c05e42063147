"""The nodes of a spec's tree: one for each outcome on each path."""

import graphlib
import itertools
from collections.abc import Collection, Mapping, Sequence

import attrs

from fastslow.base.errors import suggest
from fastslow.data.categories import CATEGORIES, CATEGORY_NAMES
from fastslow.specs.formula import ALL_FUNCTIONS, FUNCTIONS, Formula
from fastslow.specs.source import Source
from fastslow.specs.time_families import TimeFamily, time_family

#: The outcomes of a split model.
OUTCOMES = ("correct", "fast")
#: What the formulas of a model of the times may use, besides its parameters and outcomes.
TIME_NAMES = ("time", "residual", "deadline")


@attrs.frozen
class Branch:
    """Gives an outcome on the paths that `when` picks."""

    outcome: str
    when: tuple[tuple[str, int], ...]

    def applies(self, response: Mapping[str, int]) -> bool:
        return all(response[outcome] == value for outcome, value in self.when)

    @property
    def names(self) -> frozenset[str]:
        """Those that its formulas use."""
        raise NotImplementedError

    @property
    def gives(self) -> tuple[str, ...]:
        return (self.outcome,)

    def follows(self, outcomes: Collection[str]) -> set[str]:
        """Those of the outcomes that must be known first."""
        used = {"time" if name == "residual" else name for name in self.names}
        return {outcome for outcome, _ in self.when} | (used & set(outcomes))

    @property
    def depends_on(self) -> set[str]:
        return self.follows(OUTCOMES)


@attrs.frozen
class Node(Branch):
    """P(outcome = 1)."""

    logit: Formula
    #: The formula as it was written, if the node gives a probability. `logit` follows from it.
    probability: Formula | None = None

    @property
    def names(self) -> frozenset[str]:
        return self.logit.names


@attrs.frozen
class TimeNode(Branch):
    """The distribution of the time."""

    family: TimeFamily
    arguments: tuple[tuple[str, Formula], ...]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(formula.names for _, formula in self.arguments))

    @property
    def gives(self) -> tuple[str, ...]:
        return ("time", "correct") if self.family.gives_accuracy else ("time",)


def has_time_node(source: Source) -> bool:
    nodes = [node.value for node in source.items("nodes") if isinstance(node.value, dict)]
    return any("outcome" in node and node["outcome"].value == "time" for node in nodes)


def parse_tree(
    source: Source, parameters: Sequence[str], hidden: Sequence[str]
) -> tuple[Branch, ...]:
    timed = has_time_node(source)
    binary = (*(("correct",) if timed else OUTCOMES), *hidden)
    names = (*parameters, *binary, *(TIME_NAMES if timed else ()))
    sources = source.items("nodes")
    nodes = tuple(_node(item, names, binary, timed) for item in sources)
    outcomes = (*binary, "time") if timed else binary
    try:
        order_of(nodes, outcomes)
    except graphlib.CycleError as error:
        circle = " and ".join(f"`{name}`" for name in sorted(set(error.args[1]), reverse=True))
        raise source.error(f"{circle} each depend on the other. One must come first.") from None
    for states in itertools.product((0, 1), repeat=len(binary)):
        path = dict(zip(binary, states, strict=True))
        taken = [pair for pair in zip(sources, nodes, strict=True) if pair[1].applies(path)]
        for outcome in outcomes:
            _check_path(source, path, outcome, [at for at, node in taken if outcome in node.gives])
        time = next((node for _, node in taken if isinstance(node, TimeNode)), None)
        for at, node in taken:
            if time and "residual" in node.names and not time.family.residual:
                raise at.error(f"the {time.family.name} family has no `residual`. Use `time`.")
    return nodes


def order_of(nodes: Sequence[Branch], outcomes: Sequence[str]) -> list[str]:
    """The outcomes, each after those that it depends on."""
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for outcome in outcomes:
        sorter.add(outcome)
    for node in nodes:
        sorter.add(node.outcome, *sorted(node.follows(outcomes)))
        for other in node.gives[1:]:
            sorter.add(other, node.outcome)
    return list(sorter.static_order())


def _check_path(
    source: Source, path: Mapping[str, int], outcome: str, givers: Sequence[Source]
) -> None:
    others = ", ".join(f"{key}: {state}" for key, state in path.items() if key != outcome)
    response = "response" + (f" with {others}" if others else "")
    if tuple(path) == OUTCOMES:
        labels = dict(zip(CATEGORIES, CATEGORY_NAMES, strict=True))
        response = f"{labels[path['correct'], path['fast']]} response"
    if not givers:
        when = f"when: {{{others}}}, " if others else ""
        raise source.error(
            f"no node gives {outcome!r} on the path to a {response}. Add "
            f"{{outcome: {outcome}, {when}{'family' if outcome == 'time' else 'logit'}: ...}}."
        )
    if len(givers) > 1:
        raise source.error(
            f"the nodes on lines {givers[0].line} and {givers[1].line} both give {outcome!r} for "
            f"a {response}. Remove one, or part them with `when`."
        )


def _node(source: Source, names: Sequence[str], binary: Sequence[str], timed: bool) -> Branch:
    fields = source.mapping("A node", required=("outcome",))
    outcome = fields["outcome"].text("outcome")
    if timed and outcome == "fast":
        raise source.error("a spec models the `time`, or whether it is `fast`, not both.")
    if outcome not in (*binary, "time"):
        hint = suggest(outcome, (*binary, "time"))
        raise fields["outcome"].error(f"{outcome!r} is no outcome. {hint} Or list it as `hidden`.")
    when = []
    for key, value in (fields["when"].mapping("when", binary) if "when" in fields else {}).items():
        state = {"0": 0, "1": 1, "false": 0, "true": 1}.get(value.text(key).lower())
        if state is None:
            raise value.error(f"{key} is 0 or 1, not {value.value!r}.")
        when.append((key, state))

    def formula(key: str) -> Formula:
        functions = ALL_FUNCTIONS if timed else {**FUNCTIONS, "logistic": "logistic"}
        return Formula.parse(fields[key], names, functions)

    node: Branch
    if outcome == "time":
        family = time_family(source.mapping("A time node", required=("family",))["family"])
        keys = [name for name, _ in family.arguments]
        source.mapping(f"A {family.name} node", ("outcome", "when", "family", *keys), keys)
        node = TimeNode(outcome, tuple(when), family, tuple((key, formula(key)) for key in keys))
    else:
        source.mapping("A node", ("outcome", "when", "logit", "probability"))
        if ("logit" in fields) == ("probability" in fields):
            raise source.error("a node needs the key 'logit' or the key 'probability', not both.")
        if "logit" in fields:
            node = Node(outcome, tuple(when), formula("logit"))
        else:
            share = formula("probability")
            logit = attrs.evolve(share, text=f"log(({share.text})/(1 - ({share.text})))")
            node = Node(outcome, tuple(when), logit, share)
    for itself in sorted(node.follows(node.gives) & set(node.gives)):
        raise source.error(f"the node for {itself!r} cannot depend on {itself!r} itself.")
    return node
