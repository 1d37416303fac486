"""Saves an object as the arguments of its constructor, and rebuilds it from their annotations."""

import dataclasses
import functools
import inspect
import types
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
State = dict[str, Any]


def to_state(value: Any) -> State:
    """The attributes that are named as the constructor's arguments, under their stored keys."""
    return {key: getattr(value, name) for key, (name, _) in _declared(value.__class__).items()}


def from_state(annotation: Any, value: Any) -> Any:
    """A value that has been through JSON, with the records, sets and tuples that it declares."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, types.UnionType):
        options = [option for option in arguments if option is not type(None)]
        return value if value is None or len(options) > 1 else from_state(options[0], value)
    if origin in (list, set, frozenset):
        return origin(from_state(arguments[0], item) for item in value)
    if origin is tuple:
        return tuple(value)
    if hasattr(origin, "_fields") and isinstance(value, list):
        value = dict(zip(origin._fields, value, strict=True))
    is_record = dataclasses.is_dataclass(origin) or hasattr(origin, "_fields")
    return construct(origin, value) if is_record and not isinstance(value, origin) else value


def construct(cls: type[T], state: State) -> T:
    """Undoes `to_state`. An argument that the state lacks takes its default."""
    declared = _declared(cast(Any, cls))
    return cls(**{declared[k][0]: from_state(declared[k][1], item) for k, item in state.items()})


@functools.cache
def _declared(cls: Any) -> dict[str, tuple[str, Any]]:
    """By stored key, the name and annotation of each argument."""
    is_record = dataclasses.is_dataclass(cls) or hasattr(cls, "_fields")
    annotations = get_type_hints(cls) if is_record else {}
    keys = getattr(cls, "stored_as", {})
    names = inspect.signature(cls).parameters
    return {keys.get(name, name): (name, annotations.get(name)) for name in names}
