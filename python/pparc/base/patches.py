"""What differs between two saveable values, so that a file need hold only that."""

from itertools import groupby
from typing import Any

import numpy as np

from pparc.base import quantisation
from pparc.base.modelfile import Saveable
from pparc.base.schema import State, construct, is_record, to_state

Patch = list[State]


def difference(old: Any, new: Any, path: tuple[Any, ...] = ()) -> Patch:
    """The changes that make `new` of `old`: each a `path` of keys, with `replace` or `add`.

    A large array of floats that keeps its shape takes 8 bits for the change in each value.
    """
    if old is new:
        return []
    replaced = [{"path": path, "replace": new}]
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        if (old.shape, old.dtype) != (new.shape, new.dtype):
            return replaced
        if np.array_equal(old, new):
            return []
        if not quantisation.suits(new.ravel()):
            return replaced
        return [{"path": path, "add": quantisation.quantise((new - old).ravel())}]
    before, after = _members(old), _members(new)
    if before is None or after is None:
        return [] if type(old) is type(new) and old == new else replaced
    if before.keys() != after.keys() or _family(old) is not _family(new):
        return replaced
    return [change for key in after for change in difference(before[key], after[key], (*path, key))]


def patched(old: Any, patch: Patch, depth: int = 0) -> Any:
    """Undoes `difference`. `old` is left as it is, and shares whatever has not changed."""
    match patch:
        case []:
            return old
        case [{"path": path, "replace": new}] if len(path) == depth:
            return new
        case [{"path": path, "add": change}] if len(path) == depth:
            return old + quantisation.restore(**change).reshape(old.shape)
    members = dict(_members(old) or {})
    for key, changes in groupby(patch, lambda change: change["path"][depth]):
        members[key] = patched(members[key], list(changes), depth + 1)
    if isinstance(old, Saveable):
        return old._restore(members)
    if isinstance(old, list | tuple):
        return getattr(old, "_make", list)(members.values())
    return construct(type(old), members)


def _members(value: Any) -> dict[Any, Any] | None:
    """None for a value that is compared whole, as a list of words is."""
    if isinstance(value, Saveable):
        return value._state()
    if isinstance(value, list | tuple):
        return dict(enumerate(value)) if set(map(type, value)) - {str, int, float} else None
    if is_record(value):
        return to_state(value)
    return value if isinstance(value, dict) else None


def _family(value: Any) -> type:
    return list if isinstance(value, tuple) else value.__class__
