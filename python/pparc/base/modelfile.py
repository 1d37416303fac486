"""The model file: named safetensors arrays, and a JSON header that says how they fit together.

docs/formats.md describes it, and `schema` lists its keys.

Loading builds only registered classes, so it runs no code from the file.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from pparc.base import migration, quantisation
from pparc.base.errors import ModelFileError, PparcError
from pparc.base.files import StrPath, atomic_write, rereadable
from pparc.base.schema import State as State
from pparc.base.schema import construct, is_record, to_state
from pparc.base.tensors import Arrays as Arrays
from pparc.base.tensors import read_tensors

FORMAT_VERSION = 2

_LONGEST_IN_HEADER = 32  # A list or dictionary with more items is stored as arrays.
_END_OF_STRING = b"\xff"  # UTF-8 never holds this byte.
_DAMAGE = (
    *(PparcError, ValueError, TypeError),
    *(LookupError, AttributeError, ArithmeticError, RecursionError),
)


class Saveable:
    """Something that can be a model file, or a part of one.

    A subclass names its `kind`. What is saved is its constructor's arguments, which for a
    dataclass are its fields, read from the attributes of the same names. They may be JSON values,
    arrays, other saveables, dataclasses, named tuples and sets. A class that is stored in some
    other shape overrides `_state` and `_restore`.
    """

    kind: ClassVar[str]
    _kinds: ClassVar[dict[str, type["Saveable"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "kind" in vars(cls):
            Saveable._kinds[cls.kind] = cls

    def _state(self) -> State:
        return to_state(self)

    @classmethod
    def _restore(cls, state: State) -> Self:
        restored: Self = construct(cls, state)
        return restored

    def save(self, path: StrPath, *, quantise: bool = False) -> None:
        """Write one self-contained file, atomically.

        With `quantise`, word vectors take 4 bits a value and networks' weights 8.
        """
        write_model_file(self, path, quantise=quantise)


def write_model_file(content: Any, path: StrPath, *, quantise: bool = False) -> None:
    header, arrays = _stored(content, quantise)
    # One metadata key, because safetensors writes several in no stable order.
    label = f"{FORMAT_VERSION} {checksum(header, arrays)} {header}"
    data = safetensors.numpy.save(arrays, metadata={"pparc": label})
    with atomic_write(path, "wb") as file:
        file.write(data)


def content_checksum(content: Any) -> str:
    """The checksum that the file would have if this content were saved."""
    return checksum(*_stored(content, quantise=False))


def _stored(content: Any, quantise: bool) -> tuple[str, Arrays]:
    writer = _Writer(quantise)
    tree = {"content": writer.node(content, ()), "parts": writer.parts}
    return json.dumps(tree, separators=(",", ":")), writer.arrays


def read_model_file(path: StrPath, *, mapped: bool = False, verify: bool = True) -> Any:
    """What `write_model_file` wrote. The classes inside must have been imported.

    Only pparc's own cache is `mapped`, or read without verifying its checksum.
    """
    with _opened(path, mapped, verify) as reader:
        return reader.value(reader.content)


def read_parts(path: StrPath, *classes: type[Saveable]) -> list[Any]:
    """The file's first part of each of these classes, or None. The rest is not built."""
    with _opened(path) as reader:
        return [reader.first(wanted) for wanted in classes]


@contextlib.contextmanager
def _opened(path: StrPath, mapped: bool = False, verify: bool = True) -> Iterator["_Reader"]:
    try:
        with rereadable(path, expand=True) as plain:
            metadata, arrays = read_tensors(plain, mapped=mapped)
        if (label := metadata.get("pparc")) is None:
            raise ValueError("it is another program's safetensors file")
        version, digest, text = label.split(" ", 2)
        if int(version) > FORMAT_VERSION:
            finding = f"model format {version} is newer than this pparc's {FORMAT_VERSION}"
            raise ModelFileError(finding, "upgrade pparc", path)
        if verify and digest != checksum(text, arrays):
            raise ValueError("its checksum does not match")
        header = migration.from_version_1(text) if version == "1" else json.loads(text)
        yield _Reader(header, arrays)
    except ModelFileError:
        raise
    except OSError as error:
        finding = f"cannot read the model ({error.strerror or error})"
        raise ModelFileError(finding, "check the path", path) from error
    except _DAMAGE as error:
        finding = f"not a pparc model, or one that is truncated or altered ({error})"
        raise ModelFileError(finding, "copy or train it again", path) from error


def checksum(text: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(text.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


class _Writer:
    """Makes the header's nodes, and names each array and part after the keys that lead to it."""

    def __init__(self, quantise: bool) -> None:
        self.arrays: Arrays = {}
        self.parts: dict[str, State] = {}  # A part comes after the parts that it holds.
        self._quantise = quantise
        # Each saveable is kept alive here, so that Python cannot give its `id` to another.
        self._written: dict[int, tuple[str, Saveable]] = {}

    def node(self, value: Any, path: tuple[Any, ...]) -> Any:
        if isinstance(value, np.ndarray):
            # A `network` is read by the C++ runtime too, which takes its arrays as they are.
            if self._quantise and quantisation.is_worth_shrinking(value) and "network" not in path:
                return {"$quantised": self.node(quantisation.shrink(value), path)}
            return {"$array": self._array(value, path)}
        if isinstance(value, Saveable):
            return {"$part": self._part(value, path)}
        if is_record(value):
            return self._dictionary(to_state(value), path)
        if isinstance(value, dict):
            return self._dictionary(value, path)
        if isinstance(value, set | frozenset):
            return self._list(sorted(value), path)
        if isinstance(value, list | tuple):
            return self._list(list(value), path)
        return value.item() if isinstance(value, np.generic) else value

    def _part(self, part: Saveable, path: tuple[Any, ...]) -> str:
        if id(part) not in self._written:
            # The names of a ranker's arrays leave out the key "ranker", to be shorter.
            node = {
                key: self.node(item, path if key == "ranker" else (*path, key))
                for key, item in part._state().items()
            }
            name = _free_name(path, self.parts)
            self.parts[name], self._written[id(part)] = {"$kind": part.kind} | node, (name, part)
        return self._written[id(part)][0]

    def _dictionary(self, items: dict[Any, Any], path: tuple[Any, ...]) -> State:
        has_plain_keys = all(isinstance(key, str) and key[:1] != "$" for key in items)
        has_arrays = any(isinstance(item, np.ndarray | Saveable) for item in items.values())
        if has_plain_keys and (has_arrays or len(items) <= _LONGEST_IN_HEADER):
            return {key: self.node(item, (*path, key)) for key, item in items.items()}
        return {"$map": self.node({"keys": list(items), "values": list(items.values())}, path)}

    def _list(self, items: list[Any], path: tuple[Any, ...]) -> Any:
        types = set(map(type, items)) if len(items) > _LONGEST_IN_HEADER else None
        if types == {str}:
            text = b"".join(x.encode(errors="surrogatepass") + _END_OF_STRING for x in items)
            return {"$strings": self._array(np.frombuffer(text, np.uint8), path)}
        if types == {int} and max(map(abs, items)) < 2**31:
            return {"$numbers": self._array(np.array(items, np.int32), path)}
        if types == {list}:
            columns = {"lengths": list(map(len, items)), "items": list(chain(*items))}
            return {"$lists": self.node(columns, path)}
        return [self.node(item, (*path, i)) for i, item in enumerate(items)]

    def _array(self, array: NDArray[Any], path: tuple[Any, ...]) -> str:
        name = _free_name(path, self.arrays)
        self.arrays[name] = np.asarray(array, order="C")  # safetensors scrambles other orders
        return name


def _free_name(path: tuple[Any, ...], taken: dict[str, Any]) -> str:
    name = ".".join(map(str, path)).encode(errors="replace").decode()
    while name in taken:
        name += "'"
    return name


class _Reader:
    """Undoes `_Writer`, building each part when it is first asked for."""

    def __init__(self, header: State, arrays: Arrays) -> None:
        self.content, self._nodes, self._arrays = header["content"], header["parts"], arrays
        self._parts: dict[str, Saveable] = {}

    def first(self, wanted: type[Saveable]) -> Saveable | None:
        for name, node in self._nodes.items():
            if issubclass(Saveable._kinds.get(node["$kind"], object), wanted):
                return self._part(name)
        return None

    def value(self, node: Any) -> Any:
        if isinstance(node, list):
            return [item if type(item) is str else self.value(item) for item in node]
        if not isinstance(node, dict):
            return node
        match list(node.items()):
            case [("$part", name)]:
                return self._part(name)
            case [("$array", name)]:
                self._arrays[name].flags.writeable = False  # Copies of a model share it.
                return self._arrays[name]
            case [("$quantised", arguments)]:
                return quantisation.restore(**self.value(arguments))
            case [("$strings", name)]:
                encoded = self._arrays[name].tobytes().split(_END_OF_STRING)[:-1]
                return [text.decode(errors="surrogatepass") for text in encoded]
            case [("$numbers", name)]:
                return self._arrays[name].tolist()
            case [("$lists", {"lengths": lengths, "items": items})]:
                flat = iter(self.value(items))
                return [list(islice(flat, length)) for length in self.value(lengths)]
            case [("$map", {"keys": keys, "values": values})]:
                keys = [tuple(key) if type(key) is list else key for key in self.value(keys)]
                return dict(zip(keys, self.value(values), strict=True))
        return {key: self.value(item) for key, item in node.items()}

    def _part(self, name: str) -> Saveable:
        if name not in self._parts:
            state = self.value(self._nodes[name])
            self._parts[name] = Saveable._kinds[state.pop("$kind")]._restore(state)
        return self._parts[name]
