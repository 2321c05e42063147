"""Options as signatures and docstrings declare them, and their values as users write them.

The command line, study files and their schema are all made from these, so a name, a type, a
default and a line of help are each written once.
"""

import collections.abc
import contextlib
import functools
import inspect
import operator
import os
import re
import types
import typing
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import attrs

from fastslow.base.errors import FastSlowError, suggest

#: A label or code. Where users write one it stays text, so that 007 is not 7.
type Label = str | int | float
#: One value or several. On the command line, commas part them.
type Several[T] = T | Iterable[T]
#: Bounds are named as JSON Schema names them.
type Level = Annotated[float, {"exclusiveMinimum": 0, "exclusiveMaximum": 1}]
type Positive = Annotated[float, {"exclusiveMinimum": 0}]
type Seed = Annotated[int, {"minimum": 0}]
#: A value as it was written, on the command line or in YAML.
type Written = str | list[Written] | dict[str, Written] | None

WHOLE = r"[-+]?[0-9]{1,39}"
NUMBER = r"[-+]?([0-9]{1,39}\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"
TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
BOUNDS = {
    "minimum": (operator.ge, "from"),
    "exclusiveMinimum": (operator.gt, "above"),
    "exclusiveMaximum": (operator.lt, "and below"),
}
REQUIRED = inspect.Parameter.empty


@attrs.frozen
class Option:
    name: str
    type: Any = Any
    default: Any = None
    help: str = ""


def options_of(owner: Any) -> dict[str, Option]:
    """The options of a function, an attrs class or a TypedDict, with the help in its docstring."""
    return _options_of(owner)


@functools.cache
def _options_of(owner: Any) -> dict[str, Option]:
    hints, helps = _hints(owner), _helps(owner)
    if typing.is_typeddict(owner):
        return {name: Option(name, hint, None, helps.get(name, "")) for name, hint in hints.items()}
    if inspect.isclass(owner) and not attrs.has(owner):
        return {}
    options = {}
    for name, parameter in inspect.signature(owner).parameters.items():
        if parameter.kind is not parameter.VAR_KEYWORD:
            options[name] = Option(
                name, hints.get(name, Any), parameter.default, helps.get(name, "")
            )
        elif typing.get_origin(hints.get(name)) is typing.Unpack:
            options |= options_of(*typing.get_args(hints[name]))
    return options


def takes_anything(function: Any) -> bool:
    """Whether a function has `**options` that do not say what they are."""
    hints = _hints(function)
    return any(
        parameter.kind is parameter.VAR_KEYWORD and hints.get(name, Any) is Any
        for name, parameter in inspect.signature(function).parameters.items()
    )


def _hints(owner: Any) -> dict[str, Any]:
    with contextlib.suppress(NameError):  # A plugin may import its types for the checker alone.
        return typing.get_type_hints(owner, include_extras=True)
    return {}


def _helps(owner: Any) -> dict[str, str]:
    """The entries under `Args:` or `Attributes:`, a class's own before those of its bases."""
    helps: dict[str, str] = {}
    for base in types.get_original_bases(owner) if inspect.isclass(owner) else ():
        helps |= _helps(base)
    text = inspect.cleandoc(owner.__doc__ or "")
    for section in re.findall(r"^(?:Args|Attributes):\n((?: .*\n?)+)", text, re.MULTILINE):
        for name, line in re.findall(r"^ {4}\**(\w+): (.*(?:\n {5}.*)*)", section, re.MULTILINE):
            helps[name] = " ".join(line.split())
    return helps


@attrs.frozen
class Form:
    """One way to write a value: `kind` is a plain type, or that of a choice or a collection."""

    kind: Any
    parts: tuple[Any, ...] = ()
    bounds: dict[str, float] = attrs.Factory(dict)


def forms_of(hint: Any) -> list[Form]:
    """The forms that a type allows, the most particular first. Objects have none."""
    order = [Literal, bool, int, float, str, Label, Any, tuple, Iterable, list, dict]
    return sorted(_forms(hint), key=lambda form: order.index(form.kind))


def _forms(hint: Any) -> Iterator[Form]:
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint in (bool, int, float, str, Label, Any):
        yield Form(hint)
    elif isinstance(origin, typing.TypeAliasType):
        yield from _forms(origin.__value__[parts] if parts else origin.__value__)
    elif origin is Annotated:
        yield from (attrs.evolve(form, bounds=parts[1]) for form in _forms(parts[0]))
    elif origin is typing.Union:
        yield from (form for part in parts for form in _forms(part))
    elif origin is Literal and (words := tuple(part for part in parts if isinstance(part, str))):
        yield Form(Literal, words)
    elif origin is os.PathLike:
        yield Form(str)
    elif origin is tuple and parts and parts[-1] is not Ellipsis:
        yield Form(tuple, parts)
    elif origin in (Iterable, tuple, list, collections.abc.Sequence):
        yield Form(Iterable if origin is Iterable else list, parts[:1] or (Any,))
    elif origin in (dict, collections.abc.Mapping):
        yield Form(dict, parts[1:] or (Any,))


def convert(written: Written, hint: Any, name: str) -> Any:
    """What was written for an option, as its type asks."""
    if written is None:
        raise FastSlowError(
            f"{name} has an empty entry. Give it a value, or remove it.", about=name
        )
    forms = forms_of(hint) or [Form(Any)]
    for form in forms:
        if (value := _as_form(written, form, name)) is not None:
            return value
    choices = [word for form in forms if form.kind is Literal for word in form.parts]
    if choices and isinstance(written, str):
        raise FastSlowError(
            f"{name} cannot be {written!r}. {suggest(written, choices)}", about=name
        )
    wanted = " or ".join(dict.fromkeys(map(_describe, forms)))
    # YAML reads a bare {file} as a mapping.
    quotes = ' Put quotes around a name like "{file}".' * isinstance(written, dict)
    raise FastSlowError(f"{name} must be {wanted}, not {written!r}.{quotes}", about=name)


def _as_form(written: Written, form: Form, name: str) -> Any:
    kind, inner = form.kind, next(iter(form.parts), Any)
    if isinstance(written, dict) and kind in (dict, Any):
        return {key: convert(part, inner, name) for key, part in written.items()}
    if isinstance(written, list) and kind is tuple and len(written) == len(form.parts):
        return tuple(convert(*pair, name) for pair in zip(written, form.parts, strict=True))
    if isinstance(written, list) and kind in (list, Iterable, Any):
        return tuple(convert(part, inner, name) for part in written)
    if not isinstance(written, str):
        return None
    if kind in (list, Iterable):
        return (convert(written, inner, name),)
    if kind is Any:
        if written.lower() in ("true", "false"):
            return TRUTHS[written.lower()]
        is_label = re.fullmatch("[-+]?0[0-9]+|[0-9]{40,}", written)
        return written if is_label else convert(written, int | float | str, name)
    if kind in (int, float):
        fits = re.fullmatch(WHOLE if kind is int else NUMBER, written) and all(
            BOUNDS[bound][0](float(written), limit) for bound, limit in form.bounds.items()
        )
        return kind(written) if fits else None
    if kind is bool:
        return TRUTHS.get(written.lower())
    return written if kind in (str, Label) or (kind is Literal and written in form.parts) else None


def _describe(form: Form) -> str:
    words = {bool: "true or false", int: "a whole number", float: "a number", dict: "named values"}
    words |= {Literal: "a choice", tuple: f"{len(form.parts)} values"}  # type: ignore[dict-item]
    bounds = "".join(f" {BOUNDS[bound][1]} {limit:g}" for bound, limit in form.bounds.items())
    return words.get(form.kind, "a list" if form.parts else "a single value") + bounds
