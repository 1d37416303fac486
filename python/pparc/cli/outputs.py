"""The checks on a command's output files, which are made before it does any work."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pparc.base.errors import InputError
from pparc.base.files import check_writable
from pparc.base.kinds import Kind
from pparc.cli.options import Options
from pparc.corpus.datasets import locate
from pparc.corpus.tuples import belinkov_prefix
from pparc.workflows.description import file_kind

_OUTPUTS = ("output", "html", "export_vectors", "checkpoint")

# The kind of input that each command's option may replace. Any other output replaces none.
_REPLACES = {
    ("parse", "output"): Kind.TREEBANK,
    ("repair", "output"): Kind.TREEBANK,
    ("predict", "output"): Kind.TREEBANK,
    ("audit", "output"): Kind.TREEBANK,
    ("extract", "output"): Kind.INSTANCES,
    ("train", "output"): Kind.MODEL,
    ("train", "export_vectors"): Kind.VECTORS,
    ("convert", "output"): Kind.VECTORS,
    ("concat", "output"): Kind.VECTORS,
}


def check_outputs(options: Options) -> None:
    """Refuse an output that cannot be written, or would replace an input of another kind."""
    outputs = {name: path for name in _OUTPUTS if (path := vars(options).get(name))}
    for name, path in outputs.items():
        check_writable(path)
        if path != "-" and os.path.isfile(path) and any(_reads(i, path) for i in _inputs(options)):
            kind = file_kind(path, vars(options).get("encoding", "utf-8"))
            if kind not in (Kind.EMPTY, _REPLACES.get((options.command, name))):
                finding = "this file is also an input, and the output is of another kind"
                raise InputError(finding, "choose another name for the output", path)
    results = [Path(p).resolve() for name, p in outputs.items() if name != "checkpoint"]
    if len(set(results)) < len(results):
        raise InputError("two outputs have the same name", "give each its own", results[-1])


def _inputs(options: Options) -> Iterator[str]:
    """Whatever might name a file, so that a new option needs no mention here."""
    for name, value in vars(options).items():
        if name not in (*_OUTPUTS, "command", "folder"):
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, str | Path):
                    yield str(item)
                    with suppress(InputError):  # It is seldom a data set's name.
                        yield from map(str, locate(str(item)).values())


def _reads(source: str, path: str) -> bool:
    """Whether reading `source`, which may be '-', a folder or a Belinkov set, reads this file."""
    with suppress(OSError, ValueError):
        if source == "-":
            return bool(sys.stdin) and os.path.samestat(os.fstat(sys.stdin.fileno()), os.stat(path))
        if os.path.isdir(source):
            return Path(path).resolve().is_relative_to(Path(source).resolve())
        if (prefix := belinkov_prefix(source)) and (other := belinkov_prefix(path)):
            return Path(prefix).resolve() == Path(other).resolve()
        return os.path.samefile(source, path)
    return False
