"""Runs a study, and writes its outputs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs

import fastslow
from fastslow.analyses.inputs import Options, load_data
from fastslow.base.errors import FastSlowError, check_choice
from fastslow.base.files import PathLike
from fastslow.core.components import Test
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.reading.trials import READ_OPTIONS
from fastslow.results.output import FIGURE_SUFFIXES, save, save_figure
from fastslow.results.result import Result
from fastslow.specs.source import Source
from fastslow.studies.combined import StudyResult
from fastslow.studies.study import Study, read_study


def run_study(path: PathLike, *, registry: Registry | None = None) -> Result:
    """Run the analysis and tests in a study file, and write the outputs that it lists."""
    study, registry = read_study(path), registry or installed()
    tests = {}
    for named in study.tests:
        with _pointing_at(named.source):
            tests[named.name] = registry.test(named.name)
    parts = {}
    shared = Options(dict(study.shared))
    reading = Options(shared.take(READ_OPTIONS))
    with _pointing_at(study.source):
        data = None
        if study.data:  # Read once, for the analysis and all the tests.
            data = load_data(study.data, reading)
            study = attrs.evolve(study, shared=shared.rest())
        if study.analysis:
            parts[study.analysis] = _analyse(study, data, study.analysis, tests, registry)
        if study.analysis != "power":
            parts |= _run_tests(study, data, tests, registry)
    parts = {
        name: attrs.evolve(part, options={**reading.record, **part.options})
        for name, part in parts.items()
    }
    result = StudyResult.of(parts) if len(parts) > 1 else next(iter(parts.values()))
    result = attrs.evolve(result, title=study.title or result.title)
    _write(study, result)
    return result


def _fitting(study: Study) -> dict[str, Any]:
    given = {"models": study.models, "estimator": study.estimator}
    return {name: value for name, value in given.items() if value}


def _analyse(
    study: Study, data: Data | None, analysis: str, tests: dict[str, Test], registry: Registry
) -> Result:
    options = {**study.shared, **study.options, "registry": registry}
    if study.alpha is not None:
        options.setdefault("alpha", study.alpha)
    # Where the analysis fits nothing, the models are for the tests.
    if analysis not in ("mixture", "errors") or not any(t.needs_fits for t in tests.values()):
        options |= _fitting(study)
    if analysis != "power":
        result: Result = getattr(fastslow, analysis)(data, **options)
        return result
    if "items" in options:  # Here these are numbers of items, and not labels.
        sizes = [int(size) if size.isdecimal() else size for size in options["items"]]
        options["items"] = sizes[0] if len(sizes) == 1 else sizes
    chosen = [tests[named.name].with_options(**named.options) for named in study.tests]
    return fastslow.power(tests=chosen or None, **options)


def _run_tests(
    study: Study, data: Data | None, tests: dict[str, Test], registry: Registry
) -> dict[str, Result]:
    results: dict[str, Result] = {}
    models_are_used = study.analysis or any(test.needs_fits for test in tests.values())
    for named in study.tests:
        test, options = tests[named.name], {**study.shared, **named.options}
        if study.alpha is not None and "alpha" in test.option_names():
            options.setdefault("alpha", study.alpha)
        if test.needs_fits or not models_are_used:  # The test then refuses them.
            options |= _fitting(study)
        name = f"{named.name} test" if named.name == study.analysis else named.name
        results[name] = fastslow.run_test(test, data, registry=registry, **options)
    return results


def _write(study: Study, result: Result) -> None:
    for output in study.outputs:  # All figures are checked before anything is written.
        if output.path.suffix.lower() in FIGURE_SUFFIXES:
            with _pointing_at(output.source):
                names = result.figures()
                check_choice("figure", output.figure or next(iter(names), "the main one"), names)
    for output in study.outputs:
        with _pointing_at(output.source):
            if output.figure:
                save_figure(result, output.path, output.figure)
            else:
                save(result, output.path)


@contextmanager
def _pointing_at(source: Source) -> Iterator[None]:
    """Start an error's message with the study's name, and the line that it is about."""
    try:
        yield
    except FastSlowError as error:
        cause = str(error).partition(". ")[0]
        lines = [line for pattern, line in _mentions(source) if re.search(pattern, cause)]
        lines += [] if isinstance(source.value, dict) else [source.line]
        place = f"{source.file}, line {lines[0]}" if lines else source.file
        raise type(error)(f"{place}: {error}") from error


def _mentions(source: Source) -> Iterator[tuple[str, int]]:
    """How a message would speak of each key and value in a file, with its line."""
    if isinstance(source.value, dict):
        for name, part in source.value.items():
            word = re.escape(name.replace("-", "_"))
            yield rf"^{word}\b|option '{word}'", part.line
            yield from _mentions(part)
    elif isinstance(source.value, list):
        for part in source.value:
            yield from _mentions(part)
    elif source.value:
        text = re.escape(source.value)
        yield rf"'{text}'|filter {text}|^Cannot read (.*[/\\])?{text}:", source.line
