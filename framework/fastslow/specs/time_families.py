"""The distributions that a spec's `time` node can name."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
lazy import sympy

from fastslow.base.errors import suggest
from fastslow.specs.families import FAMILIES, Family, load_family, parse_family
from fastslow.specs.formula import ALL_FUNCTIONS, Expr, Formula
from fastslow.specs.source import Source, read_yaml
from fastslow_specs import FOLDER

KEYS = ("name", "title", "arguments", "let", "log_density", "log_survival", "residual", "quantile")
#: What a formula for starting values or limits may use. Each is the item's own, if it has one.
SUMMARIES = (
    *("median_time", "least_time", "sd_time", "sd_log_time"),
    *("accuracy_logit", "time_contrast"),
)
#: What every formula of a family may use.
GIVEN = ("time", "deadline", "pi")
RESERVED = (*GIVEN, "correct", "normal", "outcome", "when", "family", "logit", "probability")
MOST_NAMES = 8


@attrs.frozen(kw_only=True)
class TimeFamily:
    """A density of the time, or of the time and accuracy together."""

    name: str
    #: Each argument, and a value of it that would suit the data.
    arguments: tuple[tuple[str, Formula], ...]
    #: Names for parts of the formulas, in order.
    let: tuple[tuple[str, Formula], ...] = ()
    log_density: Formula
    #: log P(a later time), whatever the accuracy. Without it, the density is integrated.
    log_survival: Formula | None = None
    #: How slow a time is, in standard deviations.
    residual: Formula | None = None
    #: The time that goes with a standard `normal` deviate. Without it, the density is inverted.
    quantile: Formula | None = None
    #: Whether the density is known to be a number at every positive time.
    everywhere: bool = False
    #: The family as it was written, to store with a fit.
    written: Any = attrs.field(default=None, eq=False, repr=False)

    @property
    def names(self) -> frozenset[str]:
        return self.log_density.names.union(*(formula.names for _, formula in self.let))

    @property
    def gives_accuracy(self) -> bool:
        return "correct" in self.names

    def expression(self, formula: Formula, values: Mapping[str, Expr]) -> Expr:
        """One of the family's formulas, given the arguments and the response."""
        known = {"pi": sympy.pi, **values}
        for name, part in self.let:
            known[name] = part.to_sympy(known)
        return formula.to_sympy(known)


def built_in_families() -> list[str]:
    return sorted({path.stem for path in (FOLDER / "time_families").glob("*.yaml")} | {*FAMILIES})


def time_family(source: Source) -> TimeFamily:
    """The family that a node gives: by name, as a file beside the spec, or written out."""
    if isinstance(source.value, dict):
        return _parse(source)
    name = source.text("family")
    if name.endswith((".yaml", ".yml")):
        return _parse(read_yaml(Path(source.file).parent / name))
    if name not in built_in_families():
        hint = suggest(name, built_in_families())
        raise source.error(f"there is no family {name!r}. {hint} Or give a .yaml file.")
    return _built_in(name)


@functools.cache
def _built_in(name: str) -> TimeFamily:
    if name in FAMILIES:
        return _from_standard(load_family(name), name)
    family = _parse(read_yaml(FOLDER / "time_families" / f"{name}.yaml"))
    return attrs.evolve(family, written=name, everywhere=True)


def _parse(source: Source) -> TimeFamily:
    if "arguments" not in source.mapping("A family"):
        standard = parse_family(source)
        standard.check_standard()
        return _from_standard(standard, source.written())
    fields = source.mapping("A family", KEYS, required=("name", "log_density"))
    names = [*GIVEN, "correct"]
    parts: dict[str, list[tuple[str, Formula]]] = {"arguments": [], "let": []}
    for key, found in parts.items():
        for name, entry in (fields[key].mapping(key) if key in fields else {}).items():
            if not (name.isascii() and name.isidentifier()) or name in (*RESERVED, *names):
                raise entry.error(f"{name!r} is taken, or is not a name. Choose another word.")
            if len(found) == MOST_NAMES:
                raise entry.error(f"`{key}` is past the limit of {MOST_NAMES} names.")
            # A part may use only the first, or a few lines could expand without end.
            earlier = names[: len(GIVEN) + 2 + len(parts["arguments"])]
            known = SUMMARIES if key == "arguments" else earlier
            found.append((name, Formula.parse(entry, known, ALL_FUNCTIONS)))
            names.append(name)

    def formula(key: str, *more: str) -> Formula | None:
        return Formula.parse(fields[key], [*names, *more], ALL_FUNCTIONS) if key in fields else None

    return TimeFamily(
        name=fields["name"].text("name"),
        arguments=tuple(parts["arguments"]),
        let=tuple(parts["let"]),
        log_density=Formula.parse(fields["log_density"], names, ALL_FUNCTIONS),
        log_survival=formula("log_survival"),
        residual=formula("residual"),
        quantile=formula("quantile", "normal"),
        written=source.written(),
    )


def _from_standard(family: Family, written: Any) -> TimeFamily:
    """A family of z = (time - mean)/sd, as the mixtures use."""

    def formula(text: object) -> Formula:
        return Formula(str(text), family.log_density.source, ALL_FUNCTIONS)

    starts = map(formula, ("median_time", "sd_time", *family.start))
    return TimeFamily(
        name=family.name,
        arguments=tuple(zip(family.parameters, starts, strict=True)),
        let=(("z", formula("(time - mean)/sd")),),
        log_density=formula(f"{family.log_density.text} - log(sd)"),
        residual=formula("z"),
        written=written,
    )
