"""Finds plugins, and their models, estimators and tests by name."""

import functools
import importlib.metadata
import logging
from collections.abc import Iterable

import attrs
import pluggy

from fastslow.base.errors import PluginError, suggest
from fastslow.core import hooks
from fastslow.core.components import Component, Estimator, Model, Test

KINDS: dict[str, type[Component]] = {"model": Model, "estimator": Estimator, "test": Test}
log = logging.getLogger("fastslow")


@attrs.frozen
class Entry:
    """A registered component, and where it came from."""

    kind: str
    component: Component
    plugin: str
    package: str
    version: str

    @property
    def full_name(self) -> str:
        return f"{self.package}:{self.component.name}"

    @property
    def origin(self) -> str:
        return f"plugin {self.plugin!r} of {self.package} {self.version}".rstrip()


@attrs.define
class Registry:
    """Components by name. A name that two plugins claim is never resolved by load order."""

    entries: list[Entry] = attrs.Factory(list)
    problems: list[str] = attrs.Factory(list)

    @classmethod
    def from_entry_points(
        cls, points: Iterable[importlib.metadata.EntryPoint] | None = None
    ) -> Registry:
        """Load the installed plugins. One that is broken is reported and left out."""
        registry = cls()
        found = importlib.metadata.entry_points(group="fastslow") if points is None else points
        packages: dict[str, str] = {}
        for point in sorted(found, key=lambda point: (point.name, point.value)):
            package, version = (point.dist.name, point.dist.version) if point.dist else ("?", "")
            if point.name in packages:
                registry._report(
                    f"{packages[point.name]} and {package} both have a plugin named "
                    f"{point.name!r}. Both are loaded; rename one of the entry points."
                )
            packages[point.name] = package
            try:
                registry.add(point.load(), point.name, package, version)
            except (Exception, SystemExit) as error:
                registry._report(
                    f"Plugin {point.name!r} of {package} ({point.value}) is left out, because it "
                    f"failed to load: {type(error).__name__}: {error}"
                )
        return registry

    def add(self, plugin: object, name: str, package: str = "local", version: str = "") -> None:
        """Register a module or object that implements the hooks: all of it, or none."""
        manager = pluggy.PluginManager("fastslow")
        manager.add_hookspecs(hooks)
        try:
            manager.register(plugin, name)
            manager.check_pending()
        except pluggy.PluginValidationError as error:
            raise PluginError(f"Plugin {name!r} is not valid: {error}") from error
        if not manager.get_hookcallers(plugin):
            raise PluginError(f"Plugin {name!r} has no function marked with @fastslow.hookimpl.")
        entries = [
            Entry(kind, component, name, package, version)
            for kind in KINDS
            for components in getattr(manager.hook, f"fastslow_{kind}s")()
            for component in components
        ]
        for entry in entries:
            _validate(entry)
        for entry in entries:
            self.entries.append(entry)
            if len(rivals := self._matches(entry.kind, entry.component.name)) > 1:
                self._report(_clash(rivals))

    def model(self, name: str) -> Model:
        return self._find("model", name, Model)  # type: ignore[type-abstract]

    def estimator(self, name: str) -> Estimator:
        return self._find("estimator", name, Estimator)  # type: ignore[type-abstract]

    def test(self, name: str) -> Test:
        return self._find("test", name, Test)  # type: ignore[type-abstract]

    @property
    def models(self) -> list[Model]:
        return [entry.component for entry in self.entries if isinstance(entry.component, Model)]

    @property
    def estimators(self) -> list[Estimator]:
        return [entry.component for entry in self.entries if isinstance(entry.component, Estimator)]

    @property
    def tests(self) -> list[Test]:
        return [entry.component for entry in self.entries if isinstance(entry.component, Test)]

    def versions(self) -> dict[str, str]:
        """The version of each package that supplies a plugin."""
        return {entry.package: entry.version for entry in self.entries}

    def _matches(self, kind: str, name: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if entry.kind == kind and name in (entry.component.name, entry.full_name)
        ]

    def _find[C: Component](self, kind: str, name: str, base: type[C]) -> C:
        matches = self._matches(kind, name)
        if len(matches) > 1:
            raise PluginError(_clash(matches))
        if matches and isinstance(matches[0].component, base):
            return matches[0].component
        known = [entry.component.name for entry in self.entries if entry.kind == kind]
        message = f"There is no {kind} named {name!r}. {suggest(name, known)}"
        raise PluginError("\n".join([message, *self.problems]))

    def _report(self, problem: str) -> None:
        self.problems.append(problem)
        log.warning(problem)


def _validate(entry: Entry) -> None:
    component, base = entry.component, KINDS[entry.kind]
    if not isinstance(component, base):
        fault = f"is not an instance of fastslow.{base.__name__}"
    elif not isinstance(getattr(component, "name", None), str):
        fault = "has no name"
    elif isinstance(component, Test) and not getattr(component, "accepts", None):
        fault = "does not say which data it `accepts`"
    else:
        return
    raise PluginError(f"The {entry.kind} {component!r} from {entry.origin} {fault}.")


def _clash(rivals: list[Entry]) -> str:
    origins = " and by ".join(sorted(entry.origin for entry in rivals))
    return (
        f"The {rivals[0].kind} name {rivals[0].component.name!r} is claimed by {origins}. "
        f"Rename or uninstall one, or write {' or '.join(entry.full_name for entry in rivals)}."
    )


@functools.cache
def installed() -> Registry:
    """The registry of installed plugins, which analyses use unless they are given another."""
    return Registry.from_entry_points()
