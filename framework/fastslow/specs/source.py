"""Reads YAML as plain text, lists and mappings that remember their line.

Scalars stay text until a reader asks for a number, so `0101` and `no` are never reinterpreted.
"""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

import attrs
import yaml

from fastslow.base.errors import SpecError, suggest
from fastslow.base.files import PathLike
from fastslow.base.inputs import note_read

MAX_BYTES = 100_000
MAX_DEPTH = 20
#: Counted with aliases expanded.
MAX_VALUES = 20_000


@attrs.frozen
class Source:
    """A value in a YAML file."""

    value: str | list[Source] | dict[str, Source] | None
    file: str
    line: int

    def error(self, message: str) -> SpecError:
        return SpecError(f"{self.file}, line {self.line}: {message}")

    def written(self) -> Any:
        """The plain text, lists and mappings, without their lines."""
        if isinstance(self.value, dict):
            return {key: part.written() for key, part in self.value.items()}
        if isinstance(self.value, list):
            return [part.written() for part in self.value]
        return self.value

    def text(self, what: str) -> str:
        if self.value is None:
            raise self.error(f"{what} is empty. Give it a value, or remove it.")
        if not isinstance(self.value, str):
            raise self.error(f"{what} must be a single value.")
        return self.value

    def number(self, what: str) -> float:
        try:
            number = float(self.text(what))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(f"{what} must be a number, not {self.value!r}.")
        return number

    def items(self, what: str) -> list[Source]:
        """A list. A single value is a list of one, and nothing is an empty list."""
        if isinstance(self.value, dict):
            raise self.error(f"{what} must be a list, such as [a, b].")
        return [self] if isinstance(self.value, str) else self.value or []

    def mapping(
        self, what: str, keys: Collection[str] | None = None, required: Collection[str] = ()
    ) -> dict[str, Source]:
        if not isinstance(self.value, dict):
            raise self.error(f"{what} must be written as `key: value` pairs.")
        for key, value in self.value.items():
            if keys is not None and key not in keys:
                raise value.error(f"{what} has no key {key!r}. {suggest(key, keys)}")
        for key in required:
            if key not in self.value:
                raise self.error(f"{what} needs the key {key!r}.")
        return self.value


def read_yaml(path: PathLike) -> Source:
    file = str(path)
    note_read(path)
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SpecError(f"Cannot read {file}: {getattr(error, 'strerror', error)}.") from error
    return parse_yaml(content, file)


def parse_yaml(content: bytes | str, file: str) -> Source:
    if len(content) > MAX_BYTES:
        raise SpecError(f"{file} is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        root = _Composer(content).get_single_node()
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error, file) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise SpecError(f"{file} is not YAML text. Save it as UTF-8. ({error})") from error
    if root is None:
        raise SpecError(f"{file} is empty.")
    return _Walk(file).convert(root, root.start_mark.line + 1, 0)


def _not_yaml(error: yaml.MarkedYAMLError, file: str) -> SpecError:
    mark = error.problem_mark
    message = f"{file}, line {mark.line + 1 if mark else 1}: not valid YAML: {error.problem}."
    # Text that is copied from a web page has them, and they cannot be seen.
    before, found, _ = ((mark and mark.buffer) or "").partition("\N{NO-BREAK SPACE}")
    if found:
        line = before.count("\n") + 1
        message += f" Line {line} has a no-break space: retype it as a plain one."
    return SpecError(message)


class _Composer(yaml.SafeLoader):
    """Refuses deep nesting before it exhausts the stack."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            problem = f"it nests deeper than the limit of {MAX_DEPTH} levels"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


@attrs.define
class _Walk:
    file: str
    values: int = 0

    def convert(self, node: yaml.Node, line: int, depth: int) -> Source:
        here = Source(None, self.file, line)
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            raise here.error(
                f"with its aliases expanded, the file is past the limit of {MAX_VALUES:,} values "
                f"or {MAX_DEPTH} levels."
            )
        if node.tag.startswith("!") or "python" in node.tag:
            raise here.error(f"the tag {node.tag} is not allowed: this file holds only data.")
        if isinstance(node, yaml.ScalarNode):
            return here if node.tag.endswith(":null") else attrs.evolve(here, value=node.value)
        if isinstance(node, yaml.SequenceNode):
            items = [self.convert(item, item.start_mark.line + 1, depth + 1) for item in node.value]
            return attrs.evolve(here, value=items)
        pairs: dict[str, Source] = {}
        for key_node, value_node in node.value:
            key = self.convert(key_node, key_node.start_mark.line + 1, depth + 1)
            name = key.text("A key")
            if name in pairs:
                raise key.error(f"the key {name!r} repeats line {pairs[name].line}. Keep one.")
            pairs[name] = self.convert(value_node, key.line, depth + 1)
        return attrs.evolve(here, value=pairs)
