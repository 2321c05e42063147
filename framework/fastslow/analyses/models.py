"""Turns names and spec files into models."""

import os
from collections.abc import Iterable
from pathlib import Path

from fastslow.base.errors import FastSlowError, PluginError, SpecError
from fastslow.base.files import PathLike
from fastslow.base.options import Several
from fastslow.core.components import Compiler
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.specs.spec import SUFFIXES, Spec, read_spec

#: A model, the name of one, or the path of a spec.
type ModelLike = Model | PathLike
type ModelsLike = Several[ModelLike] | None


def load_spec(
    path: PathLike, default_for: tuple[type[Data], ...] = (), registry: Registry | None = None
) -> Model:
    """The model in a spec file.

    Args:
        path: The YAML file.
        default_for: The classes of data on which `compare` includes it, once it is registered.
        registry: Where to look for a model that the spec `extends`.

    Returns:
        A model that every analysis takes.

    Example:
        >>> fs.compare(fs.example(), [fs.load_spec("mine.yaml")])  # doctest: +SKIP
    """

    def find(name: str) -> Spec:
        spec = getattr((registry or installed()).model(name), "spec", None)
        if not isinstance(spec, Spec):
            raise PluginError("It is not a spec.")
        return spec

    spec = read_spec(path, find)
    for compiler in compilers(registry):
        if model := compiler.compile(spec, default_for):
            return model
    raise SpecError(f"{path}: no installed plugin makes a model of a spec with these outcomes.")


def compilers(registry: Registry | None) -> list[Compiler]:
    return (registry.call("compilers") if registry else []) or installed().call("compilers")


def find_model(model: ModelLike, registry: Registry) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise FastSlowError(f"A model is given by its name or its spec file, not by {model!r}.")
    if isinstance(model, str) and not model.lower().endswith(SUFFIXES):
        return registry.model(model)
    return load_spec(Path(model), registry=registry)


def find_models(models: ModelsLike, registry: Registry) -> list[Model]:
    several = models if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    found = [find_model(model, registry) for model in several if model is not None]
    names = [model.name for model in found]
    for name in names:
        if names.count(name) > 1:
            raise FastSlowError(f"Two of the models are named {name!r}. Give each its own name.")
    return found


def default_models(kind: DataKind, registry: Registry) -> list[Model]:
    return [model for model in registry.models if kind.is_among(model.default_for)]
