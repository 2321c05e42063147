"""Starting values for the parameters that a spec gives none.

They are chosen so that, for an average person, each node's formulas match the item's responses.
"""

from collections.abc import Mapping

import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats
from fastslow.marginal.density import symbols
from fastslow.marginal.program import Program
from fastslow.marginal.summaries import Summaries, value_of
from fastslow.specs.formula import Expr
from fastslow.specs.spec import Spec

#: Ways for a hidden outcome to begin: its logit, and how many SDs slower its states 0 and 1 are.
CLASSES = ((-2.5, 0, -2.5), (0, 0.7, -0.7), (0, -0.7, 0.7), (2.5, -2.5, 0), (-2.5, 0, 2))


def probabilities(spec: Spec) -> set[str]:
    """The parameters that a `probability` uses outside any function, and so as probabilities."""
    names: set[str] = set()
    for node in spec.nodes:
        if node.probability:
            bare = _expression(spec, node.probability).replace(
                lambda part: part.is_Function or part.is_Pow, lambda _: sympy.Dummy()
            )
            names |= {symbol.name for symbol in bare.free_symbols}
    return set() if names & set(spec.covariates) else names & {*spec.item, *spec.shared}


def matched(
    spec: Spec,
    summaries: Summaries,
    known: Mapping[str, Floats],
    limits: Mapping[str, tuple[Floats, Floats]],
    way: int,
) -> dict[str, Floats]:
    """A value by item for each item and shared parameter. `known` has all other names too."""
    targets = _targets(spec, summaries, CLASSES[way % len(CLASSES)])
    ones = np.ones_like(summaries["median_time"])
    values: dict[str, Floats] = {name: value * ones for name, value in known.items()}
    moving = []
    for name in (*spec.item, *spec.shared):
        if name in known:
            continue
        slopes = [expression.diff(symbols(spec)[name]) for expression, _ in targets]
        if _vanish(slopes, (*spec.covariates, "residual", "time")):
            first = 0.0
        elif _vanish(slopes, spec.person) or not targets:
            first = 1.0 if targets else 0.5
        else:
            first = 0.2
            moving.append(name)
        values[name] = np.clip(first * ones, *limits[name])
    programs = [(Program(expression, (), moving), target) for expression, target in targets]
    cautious = probabilities(spec)
    for names in (moving, [name for name in moving if name in spec.item]):
        ease = np.array([0.01 if name in cautious else 1 for name in names])
        for _ in range(40 if names else 0):
            steps = ease[:, None] * _gauss_newton(programs, values, names, ease)
            for name, step in zip(names, steps, strict=True):
                # A value may only creep towards 0, where a scale or a logarithm ends.
                old = values[name]
                step = np.clip(step, -np.maximum(abs(old), 1), np.maximum(abs(old), 1))
                values[name] = np.clip(old + 0.7 * step, *limits[name])
        for name in spec.shared:
            values[name] = np.median(values[name]) * ones
    return values


def _gauss_newton(
    programs: list[tuple[Program, Floats]], values: Summaries, names: list[str], ease: Floats
) -> Floats:
    """The shortest step towards the targets, by parameter and item."""
    ones = np.ones_like(values[names[0]])
    misses, slopes = [], []
    with np.errstate(all="ignore"):
        for program, target in programs:
            gradient = program.gradient(program.run(values), lambda _: ones)
            misses.append(target - program(values) * ones)
            slopes.append([gradient.get(name, 0 * ones) for name in names])
    jacobian = np.nan_to_num(np.transpose(slopes, (2, 0, 1)) * ease, posinf=0, neginf=0)
    miss = np.nan_to_num(np.transpose(misses), posinf=0, neginf=0)
    step: Floats = np.matvec(np.linalg.pinv(jacobian, rcond=1e-9), miss).T
    return step


def _targets(
    spec: Spec, summaries: Summaries, way: tuple[float, float, float]
) -> list[tuple[Expr, Floats]]:
    logit, *offsets = way
    targets = []
    for timed in spec.time_nodes:
        offset = sum(offsets[state] for name, state in timed.when if name in spec.hidden)
        own = dict(summaries)
        for name in ("median_time", "sd_time"):
            own[name] = own[name] * np.exp(offset * own["sd_log_time"])
        for (_, formula), (_, suited) in zip(timed.arguments, timed.family.arguments, strict=True):
            targets.append((_expression(spec, formula), value_of(suited, own)))
    for node in spec.nodes:
        accuracy = summaries["accuracy_logit"]
        target = {"correct": accuracy, "fast": 0 * accuracy}.get(node.outcome, logit + 0 * accuracy)
        if node.outcome == "correct":
            # Classes that start alike would stay alike.
            target = target + sum(
                0.3 - 0.6 * state for name, state in node.when if name in spec.hidden
            )
        targets.append((_expression(spec, node.logit), target))
    return targets


def _expression(spec: Spec, formula: Expr) -> Expr:
    return formula.to_sympy({"residual": sympy.Symbol("residual", real=True), **symbols(spec)})


def _vanish(slopes: list[Expr], names: tuple[str, ...]) -> bool:
    """Whether the slopes are all 0 once these names are."""
    used = {symbol for slope in slopes for symbol in slope.free_symbols if symbol.name in names}
    return bool(used) and all(slope.xreplace(dict.fromkeys(used, 0)) == 0 for slope in slopes)
