"""Checking the arguments of public functions against their annotations."""

import functools
import inspect
import numbers
import os
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from pparc.base.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

# A value from any other package may be a stand-in that works, so it is let through.
_KNOWN_PACKAGES = ("builtins", "pathlib", "pparc")
_LISTS = (Iterable, Sequence, list)
_PLAIN_NAMES = {
    "bool": "True or False",
    "str": "a string",
    "int": "a whole number",
    "float": "a number",
    "PathLike": "a path",
    "NoneType": "None",
    "Callable": "a function",
    "Mapping": "a dictionary",
    "Sentence": "a Sentence, as from read_treebank or tokenize",
    "Instances": "Instances (as from extract)",
    "Vectors": "Vectors (as from load_vectors)",
    "Supervision": "what read_taught returns",
}


def checked(function: F) -> F:
    """Raise `InputError` at an argument that plainly does not fit its annotation.

    A string is never taken for a list. Of a list, only the first item is examined, and of an
    iterator none. It costs some microseconds, so calls made for each sentence check by hand.
    """
    parameters = inspect.signature(function).parameters
    name = function.__qualname__.removesuffix(".__init__")

    # Not now, because an annotation may name a class that is yet to be defined.
    annotations = functools.cache(lambda: get_type_hints(function))

    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        for key, value in (*zip(parameters, arguments, strict=False), *keywords.items()):
            if not _fits(value, annotation := annotations().get(key, Any)):
                finding = f"{name}: `{key}` cannot be {_described(value)}"
                raise InputError(finding, f"give {_wanted(annotation)}")
        return function(*arguments, **keywords)

    return cast(F, wrapper)


def _fits(value: object, annotation: Any, is_item: bool = False) -> bool:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, types.UnionType):
        return any(_fits(value, option, is_item) for option in arguments)
    is_known = type(value).__module__.partition(".")[0] in _KNOWN_PACKAGES
    if origin in (Any, object) or not isinstance(origin, type) or not is_known:
        return True
    if origin is bool:
        return isinstance(value, int | None)
    if origin in (int, float):
        return isinstance(value, numbers.Real) and (origin is float or value % 1 == 0)
    if getattr(origin, "_is_protocol", False):
        return all(hasattr(value, member) for member in vars(origin) if member[0] != "_")
    if origin in (*_LISTS, tuple, set, frozenset):
        if isinstance(value, list | tuple) and value and arguments and not is_item:
            return _fits(value[0], arguments[0], is_item=True)
        return isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return isinstance(value, origin)


def _described(value: object) -> str:
    if isinstance(value, list | tuple) and value:
        return f"a list of {type(value[0]).__name__}"
    if isinstance(value, str | os.PathLike | numbers.Number | None):
        return f"{value!r:.40}"
    return f"an object of type {type(value).__name__}"


def _wanted(annotation: Any) -> str:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, types.UnionType):
        return " or ".join(dict.fromkeys(map(_wanted, arguments)))
    if origin in _LISTS and arguments:
        return f"a list (each item {_wanted(arguments[0])})"
    name = getattr(origin, "__name__", str(origin))
    return _PLAIN_NAMES.get(name, f"an object of type {name}")
