"""An option as a flag, and what was typed for it as a value."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import click

from fastslow.base.errors import FastSlowError
from fastslow.base.options import REQUIRED, Option, Written, convert, forms_of

#: Flags that read as well in the singular.
SINGULAR = {"models": "--model", "tests": "--test"}


def flag_for(option: Option) -> click.Option:
    forms = forms_of(option.type)
    kinds = {form.kind: form for form in forms}
    names = [f"--{option.name.replace('_', '-')}", *filter(None, [SINGULAR.get(option.name)])]
    has_default = all(option.default is not blank for blank in (None, False, REQUIRED))
    is_plain = isinstance(option.default, str | int | float)
    help = option.help + f" Default: {option.default}." * (has_default and is_plain)
    if bool in kinds:
        names[0] += f"/--no-{names[0][2:]}" * (option.default is True)
        return click.Option(names, is_flag=True, default=None, help=help)
    if tuple in kinds:
        return click.Option(names, nargs=len(kinds[tuple].parts), metavar="LOW HIGH", help=help)
    words = {int: "N", float: "NUMBER", Iterable: "A,B", dict: "NAME=VALUE"}
    shown = [("|".join(f.parts) if f.kind is Literal else words.get(f.kind, "TEXT")) for f in forms]
    metavar = "A,B" if Iterable in kinds else "|".join(dict.fromkeys(shown))
    return click.Option(names, multiple=True, metavar=metavar, help=help)


def value_of(texts: Sequence[str] | bool, name: str, hint: Any) -> Any:
    """The value of a flag that was given once or more."""
    if isinstance(texts, bool):
        return texts
    kinds = {form.kind for form in forms_of(hint)}
    written: Written
    if dict in kinds and list not in kinds and (len(kinds) == 1 or "=" in texts[0]):
        written = {key: _one_or_all(values) for key, values in assignments(texts).items()}
    elif Iterable in kinds or (Any in kinds and "," in texts[-1]):
        parts = [part.strip() for text in texts for part in text.split(",") if part.strip()]
        written = parts[0] if parts == list(texts) and len(parts) == 1 else [*parts]
    else:
        written = _one_or_all(texts if kinds & {list, tuple} else texts[-1:])
    return convert(written, hint, name)


def settings_of(texts: Iterable[str], types: Mapping[str, Any]) -> dict[str, Any]:
    """The values of `--set NAME=VALUE`."""
    settings = {key.replace("-", "_"): values for key, values in assignments(texts).items()}
    return {name: value_of(own, name, types.get(name, Any)) for name, own in settings.items()}


def assignments(texts: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise FastSlowError(f"Write NAME=VALUE, not {text!r}.")
        found.setdefault(name.strip(), []).append(value.strip())
    return found


def _one_or_all(texts: Sequence[str]) -> Written:
    return texts[0] if len(texts) == 1 else [*texts]
