"""Reads and checks a study file."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from fastslow.base.errors import FastSlowError, suggest
from fastslow.base.files import PathLike
from fastslow.reading.folder import DATA_SUFFIXES
from fastslow.reading.names import ROLES
from fastslow.reading.trials import READ_OPTIONS
from fastslow.results.output import FIGURE_SUFFIXES, check_output, is_same_file
from fastslow.specs.source import Source, read_yaml
from fastslow.specs.spec import SUFFIXES as SPEC_SUFFIXES

ANALYSES = ("compare", "survey", "mixture", "errors", "power")


def _texts(source: Source, what: str) -> list[str]:
    return [item.text(what) for item in source.items(what)]


def _typed(source: Source, what: str) -> Any:
    """Numbers and truth values where the text is one, as on the command line."""
    if isinstance(source.value, dict):
        return {name: _typed(part, name) for name, part in source.value.items()}
    if isinstance(source.value, list):
        return tuple(_typed(part, what) for part in source.value)
    text = source.text(what)
    if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,38})", text):
        return int(text)
    if re.fullmatch(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?", text):
        return source.number(what)
    return {"true": True, "false": False}.get(text.lower(), text)


def _single(source: Source, what: str) -> Any:
    source.text(what)
    return _typed(source, what)


def _seed(source: Source, what: str) -> int:
    if not re.fullmatch("[0-9]{1,39}", source.text(what)):
        raise source.error(f"seed must be a whole number from 0, not {source.value!r}.")
    return int(source.text(what))


def _missing(source: Source, what: str) -> dict[str, list[str]]:
    return {role: _texts(codes, what) for role, codes in source.mapping(what).items()}


def _where(source: Source, what: str) -> Any:
    return _missing(source, what) if isinstance(source.value, dict) else _texts(source, what)


def _trim(source: Source, what: str) -> tuple[float, ...]:
    if len(source.items(what)) != 2:
        raise source.error("trim is the shortest and the longest time to keep, such as [0.2, 5].")
    return tuple(bound.number(what) for bound in source.items(what))


#: The keys that every analysis and test is given, and how each is read.
SHARED: dict[str, Callable[[Source, str], Any]] = {
    **{name: Source.text for name in READ_OPTIONS if name not in ROLES},
    "missing": _missing,
    "where": _where,
    "trim": _trim,
    "deadline": Source.number,
    "split": _single,
    "timeouts": Source.text,
    "repeats": Source.text,
    "exclude_answers": _texts,
    "items": _texts,
    "seed": _seed,
}
KEYS = (
    *("title", "data", "columns", *SHARED, "analysis", "models", "estimator", "alpha"),
    *("options", "tests", "outputs", "figures"),
)
#: Arguments that are not a study's to set. A file that is passed around never opens a connection.
_NOT_OPTIONS = ("scheduler", "registry", "trials", "test", "allow_empty")


@attrs.frozen
class NamedTest:
    name: str
    options: Mapping[str, Any]
    source: Source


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
    analysis: str | None
    models: tuple[str, ...]
    estimator: str | None
    alpha: float | None
    shared: Mapping[str, Any]
    options: Mapping[str, Any]
    tests: tuple[NamedTest, ...]
    outputs: tuple[Output, ...]


def read_study(path: PathLike) -> Study:
    source = read_yaml(path)
    # A key that is left empty is as good as absent.
    fields = {k: v for k, v in source.mapping("A study", KEYS).items() if v.value is not None}
    folder = Path(path).parent

    def field(name: str, read: Callable[[Source, str], Any], default: Any = None) -> Any:
        return read(fields[name], name) if name in fields else default

    tests = field("tests", _tests, ())
    analysis = field("analysis", Source.text, None if tests else "compare")
    if analysis not in (None, *ANALYSES):
        raise fields["analysis"].error(f"there is no {analysis!r}. {suggest(analysis, ANALYSES)}")
    data = _path(fields["data"], folder) if "data" in fields else None
    options = field("options", _options, {})
    if analysis == "power":
        if data or "truths" not in options:
            raise fields["analysis"].error(
                "a power study simulates its data. Leave out `data`, and name the true models, as "
                "in `options: {truths: [2p3i]}`."
            )
        options["truths"] = _models(fields["options"].mapping("options")["truths"], folder)
    elif data is None:
        raise source.error("a study needs the key 'data': the file or folder to analyse.")
    if options and analysis is None:
        raise fields["options"].error(
            "`options` are for an `analysis`. Those of a test follow its name, as in "
            "`tests: [{error-types: {top: 3}}]`."
        )
    columns = fields["columns"].mapping("columns", ROLES) if "columns" in fields else {}
    outputs = [Output(_path(o, folder), o) for o in field("outputs", Source.items, [])]
    figures = field("figures", Source.mapping, {})
    outputs += [Output(_path(file, folder), file, name) for name, file in figures.items()]
    _check_outputs(outputs, Path(path), data)
    return Study(
        source=source,
        title=field("title", Source.text),
        data=data,
        analysis=analysis,
        models=_models(fields["models"], folder) if "models" in fields else (),
        estimator=field("estimator", Source.text),
        alpha=field("alpha", Source.number),
        shared={role: _column(name, role) for role, name in columns.items()}
        | {name: field(name, read) for name, read in SHARED.items() if name in fields},
        options=options,
        tests=tests,
        outputs=tuple(outputs),
    )


def _column(source: Source, role: str) -> str:
    if isinstance(source.value, dict):  # YAML reads a bare {file} as a mapping.
        raise source.error(f'{role} is one column. Put quotes around a name like "{{file}}".')
    return source.text(role)


def _path(source: Source, folder: Path) -> Path:
    name = source.text("A file's name")
    if not name.strip() or not name.isprintable() or len(name) > 1000:
        raise source.error(f"{name[:60]!r} is not the name of a file.")
    # A study that was written on Windows runs everywhere.
    name = name.replace("\\", "/")
    return Path(name).expanduser() if name.startswith("~/") else folder / name


def _models(source: Source, folder: Path) -> tuple[str, ...]:
    return tuple(
        str(_path(model, folder)) if name.lower().endswith(SPEC_SUFFIXES) else name
        for model in source.items("models")
        for name in [model.text("A model")]
    )


def _options(source: Source, what: str) -> dict[str, Any]:
    options = {}
    for written, value in source.mapping(what).items():
        name = written.replace("-", "_")
        if name in _NOT_OPTIONS or name in ROLES or (name in KEYS and name != "alpha"):
            place = "under `columns`" if name in ROLES else "at the top of the file"
            fix = "A study cannot set it." if name in _NOT_OPTIONS else f"Write it {place}."
            raise value.error(f"{written!r} does not belong here. {fix}")
        options[name] = _typed(value, name)
    return options


def _tests(source: Source, what: str) -> tuple[NamedTest, ...]:
    """Each test is a name, or a name with its options."""
    tests: dict[str, NamedTest] = {}
    for entry in [source] if isinstance(source.value, dict) else source.items(what):
        bare = attrs.evolve(entry, value=None)
        named = entry.value if isinstance(entry.value, dict) else {entry.text("A test"): bare}
        for name, own in named.items():
            if name in tests:
                raise own.error(f"the test {name!r} is listed twice. Keep one.")
            options = {} if own.value is None else _options(own, f"The options of {name}")
            tests[name] = NamedTest(name, options, own)
    return tuple(tests.values())


def _check_outputs(outputs: list[Output], study: Path, data: Path | None) -> None:
    """Before the analysis runs, so that a slip costs neither time nor data."""
    written: set[Path] = set()
    for output in outputs:
        try:
            suffix, target = check_output(output.path), output.path.resolve()
        except (FastSlowError, OSError, RuntimeError) as error:
            raise output.source.error(str(error)) from error
        problem = None
        if output.figure and suffix not in FIGURE_SUFFIXES:
            problem = f"is no figure's name, which ends in {', '.join(FIGURE_SUFFIXES)}"
        elif any(is_same_file(target, own) for own in (study, data) if own):
            problem = "is an input of this study"
        elif (
            data and suffix in DATA_SUFFIXES and any(is_same_file(p, data) for p in target.parents)
        ):
            problem = "is in the data's folder, where it would replace data or be read as data"
        elif target in written:
            problem = "is written twice"
        if problem:
            raise output.source.error(f"{output.source.value} {problem}. Choose another name.")
        written.add(target)
