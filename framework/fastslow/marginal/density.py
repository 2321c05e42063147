"""A response's log density given its person and item, derived from the spec in SymPy."""

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
lazy import sympy

from fastslow.marginal.observations import EXACT, Record
from fastslow.specs.formula import Expr
from fastslow.specs.functions import IMPOSSIBLE, symbolic
from fastslow.specs.nodes import Branch, Node, TimeNode
from fastslow.specs.spec import Spec

type Path = Mapping[str, int]

#: A density with no survival function is integrated on this many points past the deadline.
TAIL_POINTS = 16


@functools.lru_cache(maxsize=256)
def symbols(spec: Spec) -> Mapping[str, Expr]:
    """What each name in the spec's formulas stands for, with `equal` applied."""
    names = (*spec.declared_person, *spec.declared_item, *spec.declared_shared)
    names += (*spec.covariates, *spec.hidden, *spec.outcomes)
    values = {name: sympy.Symbol(name, real=True) for name in names}
    if spec.timed:
        values |= {name: sympy.Symbol(name, positive=True) for name in ("time", "deadline")}
    for name, target in spec.equal:
        values[name] = values[target] if isinstance(target, str) else sympy.Rational(str(target))
    return values


@functools.lru_cache(maxsize=256)
def log_density(spec: Spec, record: Record = EXACT, given: tuple[str, int] | None = None) -> Expr:
    """The log density of the observed outcomes, with hidden ones summed out.

    With `given`, it is that of the observed outcomes together with that hidden state.
    """
    path = dict([given] if given else [])
    if not record.points:
        return _log_survival(spec, path)
    if record.truncated:
        late = _log_survival(spec, {})
        in_time = 0 if late.is_number else symbolic("log_one_minus_exp")(late)
        return log_density(spec, Record(record.points), given) - in_time
    if record.points > 1:
        exact = log_density(spec, EXACT, given)
        earliest, width = sympy.symbols("_earliest _width", positive=True)
        at, weights = _gauss_legendre(record.points)
        return _integral(spec, exact, [earliest + float(x) * width for x in at], weights)
    if spec.log_weight:
        weight = spec.log_weight.to_sympy
        return weight(symbols(spec)) - _summed(
            spec.outcomes, {}, lambda p: weight(values_on(spec, p))
        )

    def joint(path: Path) -> Expr:
        return _on_path(spec, spec.branches, path, _log_time)

    return _summed([name for name in spec.hidden if name not in path], path, joint)


def values_on(spec: Spec, path: Path) -> dict[str, Expr]:
    """What names stand for once the outcomes in `path` are known."""
    values = dict(symbols(spec)) | {name: sympy.Integer(state) for name, state in path.items()}
    if any("residual" in node.names for node in spec.nodes) and spec.timed:
        residuals = [
            taken * node.family.expression(node.family.residual, arguments_of(node, values))
            for node in spec.time_nodes
            if node.family.residual and (taken := _taken(node, values)) != 0
        ]
        values["residual"] = sympy.Add(*residuals)
    return values


def arguments_of(node: TimeNode, values: Mapping[str, Expr]) -> dict[str, Expr]:
    """What the names in a family's formulas stand for."""
    response = {name: values[name] for name in ("time", "deadline", "correct")}
    return response | {name: formula.to_sympy(values) for name, formula in node.arguments}


def _taken(node: Branch, values: Mapping[str, Expr]) -> Expr:
    """1 where the node applies, and 0 elsewhere."""
    return sympy.Mul(*(values[name] if state else 1 - values[name] for name, state in node.when))


def _on_path(
    spec: Spec,
    nodes: Sequence[Branch],
    path: Path,
    log_time: Callable[[TimeNode, Mapping[str, Expr]], Expr],
) -> Expr:
    # Hidden outcomes that none of these nodes follows are not on the path, and any state will do.
    values = values_on(spec, {**dict.fromkeys(spec.hidden, 0), **path})
    terms = []
    for node in nodes:
        if (taken := _taken(node, values)) == 0:
            continue
        if isinstance(node, TimeNode):
            terms.append(taken * log_time(node, values))
        elif isinstance(node, Node):
            terms.append(taken * _log_choice(node, values))
    return sympy.Add(*terms)


def _log_choice(node: Node, values: Mapping[str, Expr]) -> Expr:
    state, softplus = values[node.outcome], symbolic("softplus")
    if node.probability:
        return sympy.log(1 - state + (2 * state - 1) * node.probability.to_sympy(values))
    logit = node.logit.to_sympy(values)
    if state.is_number:
        return state * logit - softplus(logit)
    return -softplus((1 - 2 * state) * logit)


def _log_time(node: TimeNode, values: Mapping[str, Expr]) -> Expr:
    density = node.family.expression(node.family.log_density, arguments_of(node, values))
    return density if node.family.everywhere else symbolic("or_impossible")(density)


def log_survival(spec: Spec) -> Expr:
    """The log of the chance that a response takes longer than `time`."""
    return _log_survival(spec, {}, "time")


def _log_survival(spec: Spec, known: Path, past: str = "deadline") -> Expr:
    """log P(time > deadline). Only the outcomes that come before the time bear on it."""
    outcomes = (*spec.hidden, "correct")
    before: set[str] = set(known)
    nodes: list[Branch] = list(spec.time_nodes)
    for _ in outcomes:
        before.update(*(node.follows(outcomes) for node in nodes))
        nodes = [*spec.time_nodes, *(node for node in spec.nodes if node.outcome in before)]

    def log_later(node: TimeNode, values: Mapping[str, Expr]) -> Expr:
        family, deadline = node.family, values[past]
        if family.log_survival:
            survival = family.expression(family.log_survival, arguments_of(node, values))
            survival = survival.xreplace({values["time"]: deadline})
            # A family that ends at the deadline gives log(0).
            return sympy.Float(IMPOSSIBLE) if survival.has(sympy.zoo, sympy.nan) else survival
        density = _summed(
            ["correct"] if family.gives_accuracy else [],
            {},
            lambda path: _log_time(node, {**values, **path}),
        )
        # In log time, with the points crowded towards the deadline.
        at, weights = _gauss_legendre(TAIL_POINTS)
        times = np.exp(4 * at**2)
        return sympy.log(deadline) + _integral(
            spec, density, [float(t) * deadline for t in times], weights * 8 * at * times
        )

    unknown = [name for name in outcomes if name in before - set(known)]
    return _summed(unknown, known, lambda path: _on_path(spec, nodes, path, log_later))


def _summed(names: Sequence[str], path: Path, log_term: Callable[[Path], Expr]) -> Expr:
    """The log of a sum over the states of these outcomes."""
    if not names:
        return log_term(path)
    return _log_sum([_summed(names[1:], {**path, names[0]: state}, log_term) for state in (0, 1)])


def _integral(spec: Spec, density: Expr, times: Sequence[Expr], weights: np.ndarray) -> Expr:
    time = symbols(spec)["time"]
    pairs = zip(times, np.log(weights).tolist(), strict=True)
    return _log_sum([density.xreplace({time: at}) + log_weight for at, log_weight in pairs])


def _log_sum(terms: Sequence[Expr]) -> Expr:
    """log(sum(exp(term))), in a form that cannot overflow."""
    if len(terms) == 1:
        return terms[0]
    first, second = _log_sum(terms[: len(terms) // 2]), _log_sum(terms[len(terms) // 2 :])
    common = sympy.Add(*set(sympy.Add.make_args(first)) & set(sympy.Add.make_args(second)))
    # The first term is added and taken away again, so it must not be large enough to round.
    base = symbolic("or_impossible")(first - common) if first != common else 0
    return common + base + symbolic("softplus")(second - common - base)


def _gauss_legendre(points: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights on (0, 1)."""
    at, weights = np.polynomial.legendre.leggauss(points)
    return (at + 1) / 2, weights / 2
