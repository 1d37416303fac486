"""The checks on a command's output files, which are made before it does any work."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pparc.base.errors import InputError
from pparc.base.files import check_writable, is_file_of
from pparc.base.kinds import Kind
from pparc.cli.options import Options, text_reader
from pparc.corpus.formats.tuples import belinkov_prefix
from pparc.corpus.named.datasets import locate
from pparc.loading.description import file_kind

_OUTPUTS = ("output", "html", "export_vectors", "checkpoint")

# The one input that each command's output may replace, if it is of this kind.
_REPLACES = {
    ("parse", "output"): ("input", Kind.TREEBANK),
    ("repair", "output"): ("parsed", Kind.TREEBANK),
    ("predict", "output"): ("input", Kind.TREEBANK),
    ("audit", "output"): ("treebank", Kind.TREEBANK),
    ("extract", "output"): ("treebank", Kind.INSTANCES),
    ("train", "output"): ("start", Kind.MODEL),
    ("train", "export_vectors"): ("vectors", Kind.VECTORS),
    ("convert", "output"): ("sets", Kind.VECTORS),
    ("concat", "output"): ("sets", Kind.VECTORS),
}


def is_output_folder(options: Options) -> bool:
    """Whether `attach` has a folder as its output. A new name with no extension is one."""
    path: str = options.output if options.command == "attach" else "-"
    if path == "-" or os.path.exists(path):
        return path != "-" and os.path.isdir(path)
    return path.endswith(("/", os.sep)) or not Path(path).suffix


def check_outputs(options: Options) -> None:
    """Refuse an output that cannot be written, or would replace an input with something else."""
    outputs = {name: path for name in _OUTPUTS if (path := vars(options).get(name))}
    if is_output_folder(options):
        del outputs["output"]
    for _, source in _inputs(options):
        if is_file_of(sys.stdout, source):
            finding = "this file is also an input, and the output is redirected to it"
            raise InputError(finding, "choose another name for the output", source)
    for name, path in outputs.items():
        check_writable(path)
        if path == "-" or not os.path.isfile(path):
            continue
        if readers := {option for option, source in _inputs(options) if _reads(source, path)}:
            kind = file_kind(path, vars(options).get("encoding", "utf-8"))
            option, own_kind = _REPLACES.get((options.command, name), (None, None))
            if option == "input" and not text_reader(options).may_read_as_treebank(path):
                own_kind = None  # It is read as text, so its trees would be lost.
            if kind is not Kind.EMPTY and not (option in readers and kind is own_kind):
                finding = "this file is also an input, and the output is no new version of it"
                raise InputError(finding, "choose another name for the output", path)
    results = [Path(p).resolve() for name, p in outputs.items() if name != "checkpoint"]
    if len(set(results)) < len(results):
        raise InputError("two outputs have the same name", "give each its own", results[-1])


def _inputs(options: Options) -> Iterator[tuple[str, str]]:
    """Each option with whatever might name a file, so that a new option needs no mention here."""
    for name, value in vars(options).items():
        if name not in (*_OUTPUTS, "command", "folder", "keep", "columns"):
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, str | Path):
                    yield name, str(item)
                    with suppress(InputError):  # It is seldom a data set's name.
                        yield from ((name, str(path)) for path in locate(str(item)).values())


def _reads(source: str, path: str) -> bool:
    """Whether reading `source`, which may be '-', a folder or a Belinkov set, reads this file."""
    with suppress(OSError, ValueError):
        if source == "-":
            return is_file_of(sys.stdin, path)
        if os.path.isdir(source):
            return Path(path).resolve().is_relative_to(Path(source).resolve())
        if (prefix := belinkov_prefix(source)) and (other := belinkov_prefix(path)):
            return Path(prefix).resolve() == Path(other).resolve()
        return os.path.samefile(source, path)
    return False
