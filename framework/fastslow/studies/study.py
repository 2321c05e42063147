"""Reads and checks a study file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict

import attrs

from fastslow.analyses import COMPARE, POWER
from fastslow.analyses.models import find_model
from fastslow.analyses.options import option_types
from fastslow.base.errors import FastSlowError, suggest
from fastslow.base.files import PathLike
from fastslow.base.inputs import note_read
from fastslow.base.options import REQUIRED, Level, Seed, convert, options_of
from fastslow.core.components import Analysis, Test
from fastslow.core.model import Model
from fastslow.core.registry import Registry, installed
from fastslow.data.options import ItemOptions, ReadOptions
from fastslow.reading.names import ROLES
from fastslow.results.output import FIGURE_SUFFIXES, SUFFIXES, check_outputs
from fastslow.specs.source import Source, read_yaml
from fastslow.specs.spec import SUFFIXES as SPEC_SUFFIXES


class SharedOptions(ReadOptions, ItemOptions, TypedDict, total=False):
    """What the analysis and every test are given.

    Attributes:
        alpha: The significance level.
        seed: The seed of anything random.
    """

    alpha: Level
    seed: Seed


#: A group changes the analysis, so it may stand at the top as well as under `columns`.
SHARED = {
    name: one
    for name, one in options_of(SharedOptions).items()
    if name == "group" or name not in ROLES
}
KEYS = (
    *("title", "data", "columns", *SHARED, "analysis", "models", "estimator"),
    *("options", "tests", "outputs", "figures"),
)
#: Arguments that are not a study's to set. A file that is passed around never opens a connection.
NOT_OPTIONS = ("scheduler", "registry", "test")


@attrs.frozen
class NamedTest:
    name: str
    test: Test
    options: Mapping[str, Any]


@attrs.frozen
class Output:
    path: Path
    source: Source
    #: The figure to save, if it is not the result itself.
    figure: str | None = None


@attrs.frozen(kw_only=True)
class Study:
    source: Source
    title: str | None
    data: Path | None
    #: None in a study of tests alone.
    analysis: Analysis | None
    #: The models and the estimator, where they are given.
    fitting: Mapping[str, Any]
    alpha: float | None
    shared: Mapping[str, Any]
    options: Mapping[str, Any]
    tests: tuple[NamedTest, ...]
    outputs: tuple[Output, ...]


def analyses_of(registry: Registry) -> dict[str, Analysis]:
    return {analysis.name: analysis for analysis in (*registry.analyses, COMPARE, POWER)}


def read_study(path: PathLike, registry: Registry | None = None) -> Study:
    registry, source, folder = registry or installed(), read_yaml(path), Path(path).parent
    fields = _given(source, "A study", KEYS)
    analysis = _analysis(fields, registry)
    own = options_of(analysis.function) if analysis else {}
    types = option_types(registry) | {name: one.type for name, one in own.items()}
    data = _path(fields["data"], folder) if "data" in fields else None
    if "options" in fields and analysis is None:
        raise fields["options"].error(
            "`options` are for an `analysis`. Those of a test follow its name, as in "
            "`tests: [{name: {option: 3}}]`."
        )
    options = _options(fields.get("options"), types, folder)
    if analysis and not analysis.reads_data:
        needed = [name for name, option in own.items() if option.default is REQUIRED]
        if data or not set(needed) <= set(options):
            raise fields["analysis"].error(
                f"a {analysis.name} study simulates its data. Leave out `data`, and give its "
                f"`options`: {', '.join(needed)}."
            )
    elif data is None:
        raise source.error("a study needs the key 'data': the file or folder to analyse.")
    elif (first := "data" if "data" in own else next(iter(own), "data")) in options:
        raise fields["options"].error(f"{first!r} does not belong here. Write it as `data`.")
    # Without data there are no labels, and `items` is their number.
    shared_types = {name: one.type for name, one in SHARED.items()} | (
        {} if data else {"items": Any}
    )
    shared = {
        name: _value(fields[name], name, shared_types[name]) for name in SHARED if name in fields
    }
    for role, column in _given(fields.get("columns"), "columns", ROLES).items():
        if role in shared:
            raise column.error(f"{role!r} is also at the top of the file. Keep one.")
        shared[role] = _value(column, role, options_of(ReadOptions)[role].type)
    fitting: dict[str, Any] = {}
    if "models" in fields and (models := fields["models"].items("models")):
        fitting["models"] = [_model(model, folder, registry) for model in models]
    if "estimator" in fields:
        fitting["estimator"] = fields["estimator"].text("estimator")
    return Study(
        source=source,
        title=fields["title"].text("title") if "title" in fields else None,
        data=data,
        analysis=analysis,
        fitting=fitting,
        alpha=shared.pop("alpha", None),
        shared=shared,
        options=options,
        tests=_tests(fields["tests"], registry, folder) if "tests" in fields else (),
        outputs=_outputs(fields, folder, data),
    )


@contextmanager
def pointing_at(source: Source, key: str | None = None) -> Iterator[None]:
    """Start an error's message with the study's name, and the line that the error is about."""
    try:
        yield
    except FastSlowError as error:
        lines = [line for about in (error.about, key) for line in _lines_of(about, source)]
        lines += [] if isinstance(source.value, dict) else [source.line]
        place = f"{source.file}, line {lines[0]}" if lines else source.file
        raise type(error)(f"{place}: {error}") from error


def _lines_of(about: str | None, source: Source) -> Iterator[int]:
    if isinstance(source.value, dict):
        for name, part in source.value.items():
            yield from [part.line] if name.replace("-", "_") == about else _lines_of(about, part)
    elif isinstance(source.value, list):
        for part in source.value:
            yield from _lines_of(about, part)
    elif about is not None and source.value == about:
        yield source.line


def _given(source: Source | None, what: str, keys: Any = None) -> dict[str, Source]:
    """A mapping, in which a key that is left empty is as good as absent."""
    found = source.mapping(what, keys) if source and source.value is not None else {}
    return {key: part for key, part in found.items() if part.value is not None}


def _value(source: Source, name: str, hint: Any) -> Any:
    try:
        return convert(source.written(), hint, name)
    except FastSlowError as error:
        raise source.error(str(error)) from error


def _analysis(fields: Mapping[str, Source], registry: Registry) -> Analysis | None:
    if "analysis" not in fields:
        return None if "tests" in fields and fields["tests"].value else COMPARE
    name, known = fields["analysis"].text("analysis"), analyses_of(registry)
    if name not in known and ":" not in name:
        raise fields["analysis"].error(f"there is no {name!r}. {suggest(name, known)}")
    with pointing_at(fields["analysis"]):
        return known[name] if name in (COMPARE.name, POWER.name) else registry.analysis(name)


def _path(source: Source, folder: Path) -> Path:
    name = source.text("A file's name")
    if not name.strip() or not name.isprintable() or len(name) > 1000:
        raise source.error(f"{name[:60]!r} is not the name of a file.")
    # A study that was written on Windows runs everywhere.
    name = name.replace("\\", "/")
    return Path(name).expanduser() if name.startswith("~/") else folder / name


def _beside(value: Any, source: Source, folder: Path) -> Any:
    """A value, with the names of spec files and saved fits made relative to the study."""
    if isinstance(value, tuple):
        return tuple(_beside(part, source, folder) for part in value)
    is_spec = isinstance(value, str) and value.lower().endswith((*SPEC_SUFFIXES, ".json"))
    return str(_path(attrs.evolve(source, value=value), folder)) if is_spec else value


def _model(source: Source, folder: Path, registry: Registry) -> Model:
    name = _beside(source.text("A model"), source, folder)
    with pointing_at(source):
        return find_model(name, registry)


def _options(source: Source | None, types: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    options = {}
    for written, value in _given(source, "Options").items():
        name = written.replace("-", "_")
        if name in NOT_OPTIONS or name in ROLES or (name in KEYS and name != "alpha"):
            place = "under `columns`" if name in ROLES else "at the top of the file"
            fix = "A study cannot set it." if name in NOT_OPTIONS else f"Write it {place}."
            raise value.error(f"{written!r} does not belong here. {fix}")
        options[name] = _beside(_value(value, name, types.get(name, Any)), value, folder)
    return options


def _tests(source: Source, registry: Registry, folder: Path) -> tuple[NamedTest, ...]:
    """Each test is a name, or a name with its options."""
    tests: dict[str, NamedTest] = {}
    for entry in [source] if isinstance(source.value, dict) else source.items("tests"):
        bare = attrs.evolve(entry, value=None)
        named = entry.value if isinstance(entry.value, dict) else {entry.text("A test"): bare}
        for name, own in named.items():
            if name in tests:
                raise own.error(f"the test {name!r} is listed twice. Keep one.")
            with pointing_at(attrs.evolve(own, value=name)):
                test = registry.test(name)
            tests[name] = NamedTest(name, test, _options(own, option_types(registry), folder))
    return tuple(tests.values())


def _outputs(fields: Mapping[str, Source], folder: Path, data: Path | None) -> tuple[Output, ...]:
    """Checked before the analysis runs, so that a slip costs neither time nor data."""
    files = fields["outputs"].items("outputs") if "outputs" in fields else []
    outputs = [Output(_path(file, folder), file) for file in files]
    figures = _given(fields.get("figures"), "figures")
    outputs += [Output(_path(file, folder), file, name) for name, file in figures.items()]
    note_read(*filter(None, [data]))
    for count, output in enumerate(outputs, start=1):
        try:
            check_outputs(
                (o.path, FIGURE_SUFFIXES if o.figure else SUFFIXES) for o in outputs[:count]
            )
        except FastSlowError as error:
            raise output.source.error(str(error)) from error
    return tuple(outputs)
