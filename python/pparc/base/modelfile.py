"""The model file: safetensors arrays, and one JSON tree that says how they fit together.

Loading builds only registered classes, so it runs no code from the file. The arrays are copied
rather than mapped, because a mapped file that is overwritten takes the process down with it.
"""

import contextlib
import dataclasses
import hashlib
import json
import os
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from pparc.base import quantisation
from pparc.base.arguments import checked
from pparc.base.errors import ModelFileError, PparcError
from pparc.base.fields import State as State
from pparc.base.fields import construct, to_state
from pparc.base.files import StrPath, atomic_write, rereadable

FORMAT_VERSION = 1
Arrays = dict[str, NDArray[Any]]

_DAMAGE = (
    *(safetensors.SafetensorError, PparcError, ValueError, TypeError),
    *(LookupError, AttributeError, ArithmeticError, RecursionError),
)


class Saveable:
    """Something that can be a model file, or a part of one.

    A subclass names its `kind`. What is saved is its constructor's arguments, which for a
    dataclass are its fields, read from the attributes of the same names. They may be JSON values,
    arrays, other saveables, dataclasses, named tuples and sets. `stored_as` gives a field another
    key in the file. A class that is stored in some other shape overrides `_state` and `_restore`.
    """

    kind: ClassVar[str]
    stored_as: ClassVar[dict[str, str]] = {}
    _kinds: ClassVar[dict[str, type["Saveable"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "kind" in vars(cls):
            Saveable._kinds[cls.kind] = cls

    def _state(self) -> State:
        return to_state(self)

    @classmethod
    def _restore(cls, state: State) -> Self:
        return construct(cls, state)

    @checked
    def save(self, path: StrPath, *, quantise: bool = False) -> None:
        """Write one self-contained file, atomically.

        With `quantise`, word vectors take 4 bits a value and networks' weights 8.
        """
        write_model_file(self, path, quantise=quantise)


def write_model_file(content: Any, path: StrPath, *, quantise: bool = False) -> None:
    flatten = _Flattener(quantise)
    tree, arrays = json.dumps(flatten(content), separators=(",", ":")), flatten.arrays
    # One metadata key, because safetensors writes several in no stable order.
    label = f"{FORMAT_VERSION} {checksum(tree, arrays)} {tree}"
    data = safetensors.numpy.save(arrays, metadata={"pparc": label})
    with atomic_write(path, "wb") as file:
        file.write(data)


def read_model_file(path: StrPath) -> Any:
    """What `write_model_file` wrote. The classes inside must have been imported."""
    with _opened(path) as builder:
        return builder.build(builder.tree)


def read_parts(path: StrPath, *classes: type[Saveable]) -> list[Any]:
    """The file's first part of each of these classes, or None. The rest is not built."""
    with _opened(path) as builder:
        return [builder.first(wanted) for wanted in classes]


@contextlib.contextmanager
def _opened(path: StrPath) -> Iterator["_Builder"]:
    try:
        with (
            rereadable(path, expand=True) as plain,
            open(plain, "rb"),  # for the system's own words, should that fail
            safetensors.safe_open(os.fspath(plain), "np") as file,
        ):
            label = (file.metadata() or {}).get("pparc")
            if label is None:
                raise ValueError("it is another program's safetensors file")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        version, digest, tree = label.split(" ", 2)
        if int(version) > FORMAT_VERSION:
            finding = f"model format {version} is newer than this pparc's {FORMAT_VERSION}"
            raise ModelFileError(finding, "upgrade pparc", path)
        if digest != checksum(tree, arrays):
            raise ValueError("its checksum does not match")
        yield _Builder(tree, arrays)
    except ModelFileError:
        raise
    except OSError as error:
        finding = f"cannot read the model ({error.strerror or error})"
        raise ModelFileError(finding, "check the path", path) from error
    except _DAMAGE as error:
        finding = f"not a pparc model, or one that is truncated or altered ({error})"
        raise ModelFileError(finding, "copy or train it again", path) from error


def checksum(tree: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(tree.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


class _Flattener:
    """Makes a JSON tree of a value, with its arrays moved out. A part used twice is stored once."""

    def __init__(self, quantise: bool) -> None:
        self.arrays: Arrays = {}
        self._quantise = quantise
        self._parts: dict[int, tuple[int, Saveable]] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            if self._quantise and quantisation.suits(value):
                return {"$quantised": self(quantisation.quantise(value))}
            name = str(len(self.arrays))
            self.arrays[name] = np.asarray(value, order="C")  # safetensors scrambles other orders
            return {"$array": name}
        if isinstance(value, Saveable):
            if id(value) in self._parts:
                return {"$same": self._parts[id(value)][0]}
            state = self(value._state())
            self._parts[id(value)] = len(self._parts), value
            return {"$kind": value.kind, "state": state}
        if dataclasses.is_dataclass(value):
            return self(to_state(value))
        if isinstance(value, set | frozenset):
            return sorted(value)
        if isinstance(value, dict):
            return {key: self(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [item if type(item) is str else self(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value


class _Builder:
    """Undoes `_Flattener`, building each part when it is first asked for."""

    def __init__(self, tree: str, arrays: Arrays) -> None:
        self._arrays = arrays
        self._nodes: list[State] = []  # of the parts, innermost first, as `$same` counts them
        self._parts: dict[int, Saveable] = {}
        self.tree = json.loads(tree, object_hook=self._set_aside)

    def first(self, wanted: type[Saveable]) -> Saveable | None:
        classes = (Saveable._kinds.get(node["$kind"], object) for node in self._nodes)
        return next((self._part(i) for i, c in enumerate(classes) if issubclass(c, wanted)), None)

    def build(self, node: Any) -> Any:
        match node:
            case {"$array": name} if len(node) == 1:
                self._arrays[name].flags.writeable = False  # copies of a model share it
                return self._arrays[name]
            case {"$quantised": arguments} if len(node) == 1:
                return quantisation.restore(**self.build(arguments))
            case {"$same": number} if len(node) == 1:
                return self._part(number)
            case dict():
                return {key: self.build(item) for key, item in node.items()}
            case list():
                return [item if type(item) is str else self.build(item) for item in node]
        return node

    def _set_aside(self, node: State) -> State:
        if node.keys() != {"$kind", "state"}:
            return node
        self._nodes.append(node)
        return {"$same": len(self._nodes) - 1}

    def _part(self, number: int) -> Saveable:
        if number not in self._parts:
            node = self._nodes[number]
            self._parts[number] = Saveable._kinds[node["$kind"]]._restore(self.build(node["state"]))
        return self._parts[number]
