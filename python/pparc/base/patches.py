"""What differs between two saveable values, so that a file need hold only that."""

import dataclasses
from typing import Any

import numpy as np

from pparc.base import quantisation
from pparc.base.fields import State, construct, to_state
from pparc.base.modelfile import Saveable


def difference(old: Any, new: Any) -> State | None:
    """The patch that makes `new` of `old`, or None if they are equal.

    A large array of floats that keeps its shape takes 8 bits for the change in each value.
    """
    if old is new:
        return None
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        if (old.shape, old.dtype) != (new.shape, new.dtype):
            return {"replace": new}
        if np.array_equal(old, new):
            return None
        if not quantisation.suits(new.ravel()):
            return {"replace": new}
        return {"add": quantisation.quantise((new - old).ravel())}
    before, after = _members(old), _members(new)
    if before is None or after is None:
        return None if type(old) is type(new) and old == new else {"replace": new}
    if before.keys() != after.keys() or _family(old) is not _family(new):
        return {"replace": new}
    patches = {key: difference(before[key], after[key]) for key in after}
    changed = [[key, patch] for key, patch in patches.items() if patch]
    return {"members": changed} if changed else None


def patched(old: Any, patch: State | None) -> Any:
    """Undoes `difference`. `old` is left as it is, and shares whatever has not changed."""
    if patch is None:
        return old
    if "replace" in patch:
        return patch["replace"]
    if "add" in patch:
        return old + quantisation.restore(**patch["add"]).reshape(old.shape)
    members = dict(_members(old) or {})
    members |= {key: patched(members[key], inner) for key, inner in patch["members"]}
    if isinstance(old, Saveable):
        return old._restore(members)
    if dataclasses.is_dataclass(old):
        return construct(_family(old), members)
    if isinstance(old, dict):
        return members
    return getattr(old, "_make", list)(members.values())


def _members(value: Any) -> dict[Any, Any] | None:
    """None for a value that is compared whole, as a list of words is."""
    if isinstance(value, Saveable):
        return value._state()
    if dataclasses.is_dataclass(value):
        return to_state(value)
    if isinstance(value, list | tuple) and set(map(type, value)) - {str, int, float}:
        return dict(enumerate(value))
    return value if isinstance(value, dict) else None


def _family(value: Any) -> type:
    return list if isinstance(value, tuple) else value.__class__
