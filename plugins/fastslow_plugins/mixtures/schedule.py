"""The order in which simulated trials are run, and how speed changes along it."""

import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats, Ints

ORDERS = ("interleaved", "blocks", "fixed")
#: The correlation of the wandering state between one trial and the next.
MEMORY = 0.95
#: Over a session, what is left of practice falls by this many powers of e.
LEARNING = 4


def turns(order: str, present: Bools, rng: np.random.Generator) -> Ints:
    """Each trial's place in its session. `present` has the shape of the times."""
    if order == "interleaved":
        # Data sets may share a schedule, as their trials are drawn without regard to it.
        keys = rng.random(present.shape[1:])[None]
    else:
        blocks = rng.random(present.shape[:3]) if order == "blocks" else np.zeros(present.shape[:3])
        keys = np.broadcast_to(blocks[..., None], present.shape)
    if not present.all():
        keys = np.where(present, keys, np.inf)
    sequence = keys.reshape(*keys.shape[:2], -1).argsort(axis=-1, kind="stable")
    turn = np.empty(sequence.shape, np.int32)
    np.put_along_axis(turn, sequence, np.arange(sequence.shape[-1]), axis=-1)
    return np.broadcast_to(turn.reshape(keys.shape), present.shape)


def slowing(
    turn: Ints, counts: Floats, wander: float, practice: float, rng: np.random.Generator
) -> Floats:
    """What is added to each trial's log time."""
    flat = turn.reshape(*turn.shape[:2], -1)
    steps = rng.standard_normal(flat.shape)
    steps[..., 1:] *= np.sqrt(1 - MEMORY**2)
    state = np.take_along_axis(scipy.signal.lfilter([1], [1, -MEMORY], steps), flat, axis=-1)
    left = np.exp(-LEARNING * flat / counts.sum(axis=-1, keepdims=True))
    slowed: Floats = (wander * state + practice * left).reshape(turn.shape)
    return slowed
