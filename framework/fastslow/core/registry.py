"""Finds plugins, and their components by name."""

import importlib.metadata
import itertools
import logging
import threading
from collections.abc import Collection, Iterable
from typing import Any

import attrs
import pluggy

from fastslow.base.errors import PluginError, suggest
from fastslow.core import hooks
from fastslow.core.components import Analysis, Estimator, Test
from fastslow.core.kinds import DataKind, PlainKind
from fastslow.core.model import Component, Model
lazy from fastslow.data.batch import Data

#: Each sort of component, with its class and its hook.
SORTS: dict[str, tuple[type[Component], str]] = {
    "model": (Model, "models"),
    "estimator": (Estimator, "estimators"),
    "test": (Test, "tests"),
    "kind of data": (DataKind, "kinds"),
    "analysis": (Analysis, "analyses"),
}

log = logging.getLogger("fastslow")


@attrs.frozen(eq=False)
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
    """Components by name. A name that two plugins claim is never resolved by load order.

    Example:
        >>> registry = Registry.from_entry_points()
        >>> registry.add(my_module, "mine")  # doctest: +SKIP
    """

    entries: list[Entry] = attrs.Factory(list)
    problems: list[str] = attrs.Factory(list)
    #: The sorts that are loaded. To list the commands, there is no need to import the models.
    sorts: Collection[str] = tuple(SORTS)
    _managers: list[pluggy.PluginManager] = attrs.field(factory=list, init=False, repr=False)

    @classmethod
    def from_entry_points(
        cls, points: Iterable[importlib.metadata.EntryPoint] | None = None
    ) -> Registry:
        """The installed plugins, or those of these entry points."""
        return cls().load(points)

    def load(self, points: Iterable[importlib.metadata.EntryPoint] | None = None) -> Registry:
        """Add the installed plugins. One that is broken is reported and left out."""
        found = importlib.metadata.entry_points(group="fastslow") if points is None else points
        origins = {p: (p.dist.name, p.dist.version) if p.dist else ("?", "") for p in found}
        packages: dict[str, str] = {}
        # Ours come first, so that the specs of others can extend them.
        for point in sorted(origins, key=lambda p: (origins[p][0] != "fastslow", p.name, p.value)):
            package, version = origins[point]
            if point.name in packages:
                self._report(
                    f"{packages[point.name]} and {package} both have a plugin named "
                    f"{point.name!r}. Both are loaded; rename one of the entry points."
                )
            packages[point.name] = package
            try:
                self.add(point.load(), point.name, package, version)
            except (Exception, SystemExit) as error:
                self._report(
                    f"Plugin {point.name!r} of {package} ({point.value}) is left out, because it "
                    f"failed to load: {type(error).__name__}: {error}"
                )
        return self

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
            Entry(sort, component, name, package, version)
            for sort in self.sorts
            for component in _call(manager, SORTS[sort][1])
        ]
        for entry in entries:
            _validate(entry)
        self._managers.append(manager)
        for entry in entries:
            self.entries.append(entry)
            if entry in (rivals := _rivals(self._matches(entry.kind, entry.component.name))):
                self._report(_clash(rivals))

    def named(self, sort: str, name: str) -> list[Any]:
        """The components of a name: one, or several that each accept other data."""
        matches = self._matches(sort, name)
        if rivals := _rivals(matches):
            raise PluginError(_clash(rivals), about=name)
        if not matches:
            known = dict.fromkeys(component.name for component in self._all(sort))
            message = f"There is no {sort} named {name!r}. {suggest(name, known)}"
            raise PluginError("\n".join([message, *self.problems]), about=name)
        return [entry.component for entry in matches]

    def model(self, name: str) -> Model:
        found: Model = self.named("model", name)[0]
        return found

    def estimator(self, name: str) -> Estimator:
        found: Estimator = self.named("estimator", name)[0]
        return found

    def test(self, name: str) -> Test:
        found: Test = self.named("test", name)[0]
        return found

    def analysis(self, name: str) -> Analysis:
        found: Analysis = self.named("analysis", name)[0]
        return found

    @property
    def models(self) -> list[Model]:
        return self._all("model")

    @property
    def estimators(self) -> list[Estimator]:
        return self._all("estimator")

    @property
    def tests(self) -> list[Test]:
        return self._all("test")

    @property
    def analyses(self) -> list[Analysis]:
        return self._all("analysis")

    @property
    def kinds(self) -> list[DataKind]:
        """A registry of a few components that brings no kinds of data has the installed ones."""
        return self._all("kind of data") or installed()._all("kind of data")

    def kinds_among(self, classes: Iterable[type[Data]]) -> list[DataKind]:
        """The kinds of these classes of data and of their subclasses, in that order."""
        kinds: dict[type[Data], DataKind] = {}
        for data in classes:
            found = [kind for kind in self.kinds if kind.is_among((data,))]
            for kind in found or ([] if data.__abstractmethods__ else [PlainKind(data)]):
                kinds.setdefault(kind.data, kind)
        return list(kinds.values())

    def call(self, hook: str) -> list[Any]:
        """What the plugins give for a hook that is called on demand, such as "checkers"."""
        return [found for manager in self._managers for found in _call(manager, hook)]

    def versions(self) -> dict[str, str]:
        """The version of each package that supplies a plugin."""
        return {entry.package: entry.version for entry in self.entries}

    def _all(self, sort: str) -> list[Any]:
        return [entry.component for entry in self.entries if entry.kind == sort]

    def _matches(self, kind: str, name: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if entry.kind == kind and name in (entry.component.name, entry.full_name)
        ]

    def _report(self, problem: str) -> None:
        self.problems.append(problem)
        log.warning(problem)


def _validate(entry: Entry) -> None:
    component, base = entry.component, SORTS[entry.kind][0]
    if not isinstance(component, base):
        fault = f"is not an instance of fastslow.{base.__name__}"
    elif not isinstance(getattr(component, "name", None), str):
        fault = "has no name"
    elif isinstance(component, Test) and not getattr(component, "accepts", None):
        fault = "does not say which data it `accepts`"
    elif isinstance(component, DataKind) and not hasattr(component, "data"):
        fault = "does not name the class of its `data`"
    else:
        return
    raise PluginError(f"The {entry.kind} {component!r} from {entry.origin} {fault}.")


def _clash(rivals: list[Entry]) -> str:
    origins = " and by ".join(sorted(entry.origin for entry in rivals))
    return (
        f"The {rivals[0].kind} name {rivals[0].component.name!r} is claimed by {origins}. "
        f"Rename or uninstall one, or write {' or '.join(entry.full_name for entry in rivals)}."
    )


def _call(manager: pluggy.PluginManager, hook: str) -> Iterable[Any]:
    return itertools.chain.from_iterable(getattr(manager.hook, f"fastslow_{hook}")())


def _rivals(namesakes: list[Entry]) -> list[Entry]:
    """Those of the entries that the data at hand could not tell apart."""

    def overlap(first: Entry, second: Entry) -> bool:
        one, other = (getattr(e.component, "accepts", ()) or (object,) for e in (first, second))
        return any(issubclass(a, b) or issubclass(b, a) for a in one for b in other)

    return [a for a in namesakes if any(a is not b and overlap(a, b) for b in namesakes)]


_installed: list[Registry] = []
_loading = threading.RLock()


def installed() -> Registry:
    """The registry of installed plugins, which analyses use unless they are given another.

    Returns:
        The same registry every time. A plugin that is being loaded sees those before it.
    """
    with _loading:
        if not _installed:
            _installed.append(Registry())
            try:
                _installed[0].load()
            except KeyboardInterrupt:
                _installed.clear()
                raise
        return _installed[0]
