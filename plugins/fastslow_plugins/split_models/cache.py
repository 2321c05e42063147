"""Keeps derived designs on disk, because importing SymPy takes longer than most analyses."""

import contextlib
import functools
import hashlib
import inspect
import json
from pathlib import Path

import numpy as np
import platformdirs

from fastslow.base.errors import FastSlowError
from fastslow.base.files import write_text
from fastslow.specs.spec import Spec
from fastslow_plugins.split_models.loglinear import LogLinear
lazy from fastslow_plugins.split_models.manifest import derive_design


@functools.cache
def _compiler() -> bytes:
    folders = (Path(inspect.getfile(Spec)).parent, Path(__file__).parent)
    return b"".join(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))


@functools.lru_cache(maxsize=256)
def cached_design(spec: Spec, items: int) -> LogLinear:
    """The design of a spec. Any change to the spec or to the compiler derives it anew."""
    key = hashlib.sha256(_compiler() + repr((spec, items)).encode()).hexdigest()
    path = platformdirs.user_cache_path("fastslow") / f"{key}.txt"
    with contextlib.suppress(OSError, ValueError):
        seal, _, content = path.read_text("utf-8").partition("\n")
        if seal == _seal(key, content):
            *arrays, contrasts = json.loads(content)
            classes, exponents, offset = map(np.array, arrays)
            return LogLinear(classes, exponents, offset, tuple(contrasts))

    design = derive_design(spec, items)
    arrays = [array.tolist() for array in (design.classes, design.exponents, design.offset)]
    content = json.dumps([*arrays, design.contrasts])
    with contextlib.suppress(FastSlowError):
        write_text(path, [f"{_seal(key, content)}\n", content])
    return design


def _seal(key: str, content: str) -> str:
    """Damage can leave valid JSON, so a file starts with the checksum of its name and content."""
    return hashlib.sha256((key + content).encode()).hexdigest()
