"""Draws responses from any spec."""

import functools
from collections.abc import Mapping

import numpy as np
lazy import sympy
lazy from scipy import special

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError
from fastslow.marginal.density import arguments_of, log_density, symbols, values_on
from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Observations
from fastslow.marginal.program import Program
from fastslow.specs.formula import Formula
from fastslow.specs.nodes import Branch, Node, TimeNode, order_of
from fastslow.specs.spec import Spec

type Columns = dict[str, Floats]

#: A density is inverted on cells of log time: this many, over this range, then as many again.
CELLS, LEAST, MOST = 160, -9.0, 15.0
ROWS = 1000
LONGEST = 1e30


def draw_persons(values: Values, data: Observations, rng: np.random.Generator) -> Floats:
    """By person and parameter, each from their group's population."""
    own = values.population[data.group]
    persons: Floats = np.matvec(own[:, :, :-1], rng.standard_normal(own.shape[:2])) + own[:, :, -1]
    return persons


def draw(
    spec: Spec,
    values: Values,
    data: Observations,
    persons: Floats,
    rng: np.random.Generator,
    given: tuple[str, int] | None = None,
) -> Columns:
    """New outcomes, hidden ones too, for the persons and items of the data's rows.

    Times are as they would be with no deadline and an exact clock. `given` sets the state of a
    hidden outcome.
    """
    known = dict(data.columns)
    known.update(zip(spec.person, persons.T[:, data.person], strict=True))
    known.update(zip(spec.item, values.item[:, data.item], strict=True))
    known.update(zip(spec.shared, values.shared[:, None] + np.zeros(len(data)), strict=True))
    return draw_given(spec, known, len(data), rng, given)


def draw_given(
    spec: Spec,
    known: Mapping[str, Floats],
    count: int,
    rng: np.random.Generator,
    given: tuple[str, int] | None = None,
) -> Columns:
    """The same, from each parameter's and covariate's value in each row."""
    outcomes = (*spec.hidden, *spec.outcomes)
    drawn: Columns = {name: np.zeros(count) for name in outcomes}
    columns = {**known, **drawn}
    with np.errstate(all="ignore"):
        if spec.log_weight:
            program, (first, second) = Program(log_density(spec), (), ()), spec.outcomes
            logs = [
                program(columns | {first: k // 2, second: k % 2}) + drawn[first] for k in range(4)
            ]
            drawn[first][:], drawn[second][:] = np.divmod(_pick(np.array(logs), rng), 2)
        for outcome in order_of(spec.branches, outcomes):
            if given and outcome == given[0]:
                drawn[outcome][:] = given[1]
                continue
            for node in spec.branches:
                if node.outcome != outcome:
                    continue
                applies = [columns[name] == state for name, state in node.when]
                rows = np.flatnonzero(np.all([np.ones(count, bool), *applies], axis=0))
                own = {name: column[rows] for name, column in columns.items()}
                for name, column in _draw_node(spec, node, own, rng).items():
                    drawn[name][rows] = column
    if not all(np.isfinite(column).all() for column in drawn.values()):
        raise FastSlowError(
            f"{spec.name} cannot be simulated at these values: a scale is not positive, or a "
            "probability is outside 0 to 1."
        )
    return drawn


@functools.lru_cache(maxsize=256)
def _program(spec: Spec, node: Branch, formula: Formula) -> Program:
    if not isinstance(node, TimeNode):
        return Program(formula.to_sympy(values_on(spec, {})), (), ())
    given = arguments_of(node, symbols(spec)) | {"normal": sympy.Symbol("_normal", real=True)}
    return Program(node.family.expression(formula, given), (), ())


def _draw_node(spec: Spec, node: Branch, own: Columns, rng: np.random.Generator) -> Columns:
    count = len(own[node.outcome])
    if isinstance(node, Node):
        chance = special.expit(_program(spec, node, node.logit)(own))
        return {node.outcome: (rng.random(count) < chance) + 0 * chance}
    assert isinstance(node, TimeNode)
    if node.family.quantile:
        normal = {"_normal": rng.standard_normal(count)}
        time = _program(spec, node, node.family.quantile)(own | normal)
        # A heavy tail can run past the range of floats, at either end.
        return {"time": np.where(time < 0, time, np.clip(time, 1 / LONGEST, LONGEST))}
    program, drawn = _program(spec, node, node.family.log_density), np.zeros((2, count))
    for start in range(0, count, ROWS):
        rows = {name: column[start : start + ROWS] for name, column in own.items()}
        drawn[:, start : start + ROWS] = _invert(program, node, rows, rng)
    return dict(zip(node.gives, drawn, strict=False))


def _invert(
    program: Program, node: TimeNode, own: Columns, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Times, and accuracy if the family gives it, from the density on ever smaller cells."""
    count, joint = len(own["time"]), node.family.gives_accuracy
    rows = np.arange(count)

    def log_mass(low: Floats, high: Floats, cells: int, correct: Floats) -> tuple[Floats, Floats]:
        width = (high - low) / cells
        middle = low + width * (np.arange(cells)[:, None] + 0.5)
        density = program(own | {"time": np.exp(middle), "correct": correct})
        return np.fmax(density + middle, -1e30), width

    states = np.array([0.0, 1.0])[:, None, None] if joint else own["correct"]
    low = np.full(count, LEAST)
    high = np.log(own["deadline"]) if "deadline" in node.family.names else np.full(count, MOST)
    logs, width = log_mass(low, high, CELLS, states)
    held = (logs > logs.max(axis=tuple(range(logs.ndim - 1))) - 14).reshape(-1, CELLS, count).any(0)
    first, last = held.argmax(axis=0) - 1, CELLS + 1 - held[::-1].argmax(axis=0)
    low, high = low + width * first.clip(0), low + width * last.clip(max=CELLS)
    logs, width = log_mass(low, high, CELLS, states)
    correct, cell = np.divmod(_pick(logs.reshape(-1, count), rng), CELLS)
    chosen = correct.astype(float) if joint else own["correct"]
    low = low + width * cell
    logs, width = log_mass(low, low + width, 12, chosen)
    cell = _pick(logs, rng)
    time = np.exp(low + width * (cell + rng.random(count)))
    return np.where(logs[cell, rows] > -1e30, time, np.nan), chosen


def _pick(logs: Floats, rng: np.random.Generator) -> np.ndarray:
    """A row for each column, with probability proportional to exp(logs)."""
    running = np.exp(logs - logs.max(axis=0)).cumsum(axis=0)
    picked: np.ndarray = (running < rng.random(logs.shape[1]) * running[-1]).sum(axis=0)
    return picked
