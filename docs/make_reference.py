"""Writes reference.md from the docstrings of the public names."""

import inspect
import re
import textwrap
import typing
from pathlib import Path

import attrs

import fastslow as fs
from fastslow.base.options import REQUIRED, options_of

FACES = {
    "fs": fs,
    "fs.experiments": fs.experiments,
    "fs.wholetests": fs.wholetests,
    "fs.testing": fs.testing,
}
HEAD = """\
# Reference

The public names, from their docstrings, with `import fastslow as fs`.
`python docs/make_reference.py` writes this page.
"""


def prose(value):
    """A docstring in Markdown: its entries as a list, and its example as code."""
    text = inspect.cleandoc(value.__doc__ or "")
    text, _, example = text.partition("\n\nExample:\n")
    text = re.sub(r"\n {8}", " ", text)
    text = re.sub(r"^ {4}(\**\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)
    text = re.sub(r"^(Args|Attributes):\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"\n {4}", " ", text.replace("Returns:\n    ", "**Returns.** "))
    code = re.sub(r">>> |  # doctest.*", "", textwrap.dedent(example))
    return f"{text}\n\n{textwrap.indent(code, '    ')}".strip()


def signature(function):
    shown = [
        p.replace(annotation=REQUIRED)
        for p in inspect.signature(function).parameters.values()
        if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(shown))


def members(kind):
    """What a class itself adds: its fields, and the methods that say what they do."""
    fields = [f.name for f in attrs.fields(kind) if not f.inherited] if attrs.has(kind) else []
    told = kind.__doc__ or ""
    names = [f"`{name}`" for name in fields if f"{name}:" not in told and name[0] != "_"]
    lines = [f"Fields: {', '.join(names)}.\n"] if names else []
    for name, member in vars(kind).items():
        function = getattr(member, "__func__", None) or getattr(member, "fget", member)
        if name[0] != "_" and inspect.isfunction(function) and function.__doc__:
            call = "" if isinstance(member, property) else signature(function)
            summary = " ".join(inspect.cleandoc(function.__doc__).partition("\n\n")[0].split())
            lines.append(f"- `{name}{call}`: {summary}")
    return "\n".join(lines)


def reference():
    parts = [HEAD]
    for prefix, face in FACES.items():
        values = {name: getattr(face, name) for name in face.__all__}
        for heading, is_one in {
            "Functions": inspect.isfunction,
            "Classes": inspect.isclass,
        }.items():
            found = {name: value for name, value in values.items() if is_one(value)}
            parts += [f"## {heading} of `{prefix}`\n"] * bool(found)
            for name, value in sorted(found.items()):
                if inspect.isfunction(value):
                    parts.append(f"### `{name}`\n\n`{name}{signature(value)}`\n\n{prose(value)}\n")
                elif typing.is_typeddict(value) and "Attributes:" not in value.__doc__:
                    keys = ", ".join(f"`{key}`" for key in options_of(value))
                    parts.append(f"### `{name}`\n\n{prose(value)} Keys: {keys}.\n")
                else:
                    parts.append(
                        f"### `{name}`\n\n{prose(value)}\n\n{members(value)}".strip() + "\n"
                    )
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
