"""Makes the command of an analysis."""

import inspect
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import click

from fastslow.analyses.options import option_types, options_of_kinds
from fastslow.base.inputs import forget_inputs, note_read
from fastslow.base.options import REQUIRED, Option, forms_of, options_of
from fastslow.base.progress import working
from fastslow.cli.flags import flag_for, settings_of, value_of
from fastslow.cli.outputs import Outputs, output_flags
from fastslow.core.components import Analysis
from fastslow.core.registry import Registry, installed

SET = click.Option(
    ["--set", "settings"],
    multiple=True,
    metavar="NAME=VALUE",
    help="Any option without a flag, such as a model's or a design's. Repeatable.",
)


def command_for(name: str, own: Mapping[str, Analysis]) -> click.Command | None:
    registry = installed()
    if name not in own and name not in (analysis.name for analysis in registry.analyses):
        return None
    analysis = own.get(name) or registry.analysis(name)
    function = analysis.function
    parameters = inspect.signature(function).parameters.values()
    options, saving = options_of(function), output_flags(analysis)
    taken = {flag.name for flag in (*saving, SET)}  # A plugin's namesake is left to --set.
    options = options | {k: v for k, v in _further(name, registry).items() if k not in options}
    options = {key: one for key, one in options.items() if forms_of(one.type) and key not in taken}
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.VAR_POSITIONAL)]
    arguments = [p for p in positional if p.default is REQUIRED] or positional[:1]
    arguments = [p for p in arguments if p.name in options]
    data = arguments[-1].name if analysis.reads_data else None
    params: list[click.Parameter] = []
    for p in arguments:
        several = p.kind is p.VAR_POSITIONAL or any(
            form.kind is Iterable for form in forms_of(options[p.name].type)
        )
        # The commands that serve any kind of data have an example to fall back on.
        optional = p.default is not REQUIRED or p.kind is p.VAR_POSITIONAL
        required = not optional and not (p.name == data and name in own)
        shown = ("FILE" if required else "[FILE]") if p.name == data else None
        params.append(click.Argument([p.name], required, nargs=-1 if several else 1, metavar=shown))
    params += [
        flag_for(one) for key, one in options.items() if key not in (p.name for p in arguments)
    ]
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        params.append(SET)
    return click.Command(
        name,
        callback=partial(_run, analysis, options, arguments),
        params=[*params, *saving],
        help=(inspect.getdoc(function) or analysis.title).partition("\n\nArgs:")[0],
    )


def _further(command: str, registry: Registry) -> dict[str, Option]:
    """The options that plugins add to the commands that serve them all."""
    if command in ("compare", "test"):
        return options_of_kinds(registry)
    if command in ("simulate", "power"):
        sizes = (
            size for kind in registry.kinds for design in kind.designs for size in design.sizes
        )
        return {
            size: Option(size, help=f"The {size}, in a design that has them.") for size in sizes
        }
    checkers = registry.call("checkers") if command == "check" else []
    return {name: option for one in checkers for name, option in options_of(type(one)).items()}


def _run(
    analysis: Analysis,
    options: Mapping[str, Option],
    arguments: list[inspect.Parameter],
    /,
    **typed: Any,
) -> None:
    forget_inputs()
    registry, values = installed(), []
    for argument in arguments:
        value = typed.pop(argument.name)
        if argument.kind is argument.VAR_POSITIONAL:
            values += value
        elif value is not None:
            values.append(value)
        elif argument.default is REQUIRED:
            values.append(_example(registry))
    outputs = Outputs.taken_from(typed, analysis)
    types = option_types(registry) | {name: option.type for name, option in options.items()}
    keywords = settings_of(typed.pop("settings", ()), types) | {
        name: value_of(texts, name, types[name])
        for name, texts in typed.items()
        if texts not in (None, ())
    }
    if analysis.reads_data and isinstance(values[-1], str):
        note_read(values[-1])
    outputs.check()
    with working(analysis.name):
        result = analysis.function(*values, **keywords)
    outputs.emit(result)


def _example(registry: Registry) -> object:
    for kind in registry.kinds:
        if example := kind.example():
            return example
    raise click.UsageError("Missing argument 'FILE'.")
