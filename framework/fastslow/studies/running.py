"""Runs a study, and writes its outputs."""

from typing import Any

import attrs

from fastslow.analyses.inputs import load_data
from fastslow.analyses.options import Options
from fastslow.analyses.run_test import run_test
from fastslow.base.errors import check_choice
from fastslow.base.files import PathLike
from fastslow.base.options import options_of
from fastslow.core.components import Analysis
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.data.options import ReadOptions
from fastslow.results.combined import StudyResult
from fastslow.results.output import FIGURE_SUFFIXES, save
from fastslow.results.result import Result
from fastslow.studies.study import Study, pointing_at, read_study


def run_study(path: PathLike, *, registry: Registry | None = None) -> Result:
    """Run the analysis and tests in a study file, and write the outputs that it lists.

    Args:
        path: The study file.
        registry: The plugins to use, in place of the installed ones.

    Returns:
        The result. With several analyses or tests, each one's own is in its `parts`.

    Example:
        >>> fs.run_study("study.yaml").conclusion  # doctest: +SKIP
    """
    registry = registry or installed()
    study = read_study(path, registry)
    shared, data, parts = Options(study.shared), None, {}
    reading = Options(shared.take(options_of(ReadOptions)))
    if study.data and (study.tests or not _reads_later(study.analysis)):
        # Read once, for the analysis and all the tests.
        with pointing_at(study.source, "data"):
            models = study.fitting.get("models", ())
            data = load_data(study.data, Options(study.shared), registry, models)
        study = attrs.evolve(study, shared=shared.rest())
    with pointing_at(study.source):
        if study.analysis:
            parts[study.analysis.name] = _analyse(study, study.analysis, data, registry)
        if data is not None:
            parts |= _run_tests(study, data, registry)
    parts = {
        name: attrs.evolve(part, options={**reading.record, **part.options})
        for name, part in parts.items()
    }
    result = StudyResult.of(parts) if len(parts) > 1 else next(iter(parts.values()))
    result = attrs.evolve(result, title=study.title or result.title)
    _write(study, result)
    return result


def _reads_later(analysis: Analysis | None) -> bool:
    """Whether something comes before its data, such as a saved fit that says how to read them."""
    return analysis is not None and "data" in list(options_of(analysis.function))[1:]


def _analyse(study: Study, analysis: Analysis, data: Data | None, registry: Registry) -> Result:
    known = options_of(analysis.function)
    options: dict[str, Any] = {**study.shared, **study.options}
    if study.alpha is not None:
        options.setdefault("alpha", study.alpha)
    if "registry" in known:
        options["registry"] = registry
    # Where the analysis fits nothing, the models are for the tests.
    if "models" in known or not any(named.test.needs_fits for named in study.tests):
        options |= study.fitting
    if data is None and study.tests:
        options["tests"] = [
            named.test.with_options(**named.options) if named.options else named.name
            for named in study.tests
        ]
    if "data" in known:  # It need not come first.
        options["data"] = study.data if data is None else data
    first = [data] if analysis.reads_data and "data" not in known else []
    result: Result = analysis.function(*first, **options)
    return result


def _run_tests(study: Study, data: Data, registry: Registry) -> dict[str, Result]:
    results: dict[str, Result] = {}
    models_are_used = study.analysis or any(named.test.needs_fits for named in study.tests)
    for named in study.tests:
        options: Any = {**study.shared, **named.options}
        if study.alpha is not None and "alpha" in named.test.option_names():
            options.setdefault("alpha", study.alpha)
        if named.test.needs_fits or not models_are_used:  # The test then refuses them.
            options |= study.fitting
        is_namesake = study.analysis and named.name == study.analysis.name
        results[named.name + " test" * bool(is_namesake)] = run_test(
            named.name, data, registry=registry, **options
        )
    return results


def _write(study: Study, result: Result) -> None:
    """Figures come last, so that the name of one that does not exist costs no result."""
    for output in sorted(study.outputs, key=lambda one: one.path.suffix.lower() in FIGURE_SUFFIXES):
        with pointing_at(output.source):
            if output.figure:
                check_choice("figure", output.figure, result.figures())
            save(result, output.path, output.figure)
