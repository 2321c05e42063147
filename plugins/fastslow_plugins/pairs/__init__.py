"""The speed-accuracy models of Coomans et al. (2016), and their tests on item pairs."""

from collections.abc import Iterator

import fastslow as fs
from fastslow_specs import FOLDER


@fs.hookimpl
def fastslow_models() -> Iterator[fs.Model]:
    for name in ("cim", "cdm", "2p3i", "3p2i"):
        yield fs.load_spec(FOLDER / "models" / f"{name}.yaml", (fs.PairTables, fs.Responses))
    yield fs.load_spec(FOLDER / "models" / "tree.yaml", (fs.Responses,))
