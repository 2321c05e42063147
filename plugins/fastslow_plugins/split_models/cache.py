"""Keeps derived designs on disk, because importing SymPy takes longer than most analyses."""

import contextlib
import functools
import hashlib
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
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


@functools.lru_cache(maxsize=256)
def cached_design(spec: Spec, items: int) -> LogLinear:
    """The design of a spec. Any change to the spec or to the compiler derives it anew."""
    key = hashlib.sha256(_compiler() + repr((spec, items)).encode()).hexdigest()
    path = platformdirs.user_cache_path("fastslow") / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, TypeError):
        classes, exponents, offset, contrasts = json.loads(path.read_bytes())
        return LogLinear(np.array(classes), np.array(exponents), np.array(offset), tuple(contrasts))

    design = derive_design(spec, items)
    arrays = [array.tolist() for array in (design.classes, design.exponents, design.offset)]
    with contextlib.suppress(FastSlowError):
        write_text(path, json.dumps([*arrays, design.contrasts]))
    return design
