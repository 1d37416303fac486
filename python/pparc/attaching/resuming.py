"""A folder with a file of rows for each input, which the same command goes on filling.

Each finished file gets a receipt, which says what it was made from. A file counts as done only if
its receipt names the present input and settings, and it has not changed itself.
"""

from __future__ import annotations

import glob
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pparc.base.errors import InputError, warn, warn_skipped
from pparc.base.files import StrPath, atomic_write
from pparc.text.documents import files_under

_RECEIPTS = ".pparc"  # Readers of Parquet pass over a folder whose name begins with a dot.


class Part(NamedTuple):
    """One input, with the place of its rows."""

    source: str
    output: Path
    receipt: Path


def file_digest(path: StrPath) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class OutputFolder:
    """`settings` is whatever the rows depend on beside their input. It must fit in JSON."""

    def __init__(self, folder: StrPath, extension: str, settings: Mapping[str, Any]) -> None:
        self._folder, self._extension = Path(folder), extension
        self._settings = json.loads(json.dumps(settings))

    def unfinished(self, paths: Sequence[StrPath]) -> list[Part]:
        """The parts that are still to do, for these files and folders.

        Whatever was made of them earlier is removed, so the folder never mixes old rows with new.
        """
        parts = self._parts(paths)
        left = [part for part in parts if not self._is_done(part)]
        for part in left:
            self._clear(part)
        others = set((self._folder / _RECEIPTS).rglob("*.json")) - {p.receipt for p in parts}
        if count := sum(self._output_of(receipt).is_file() for receipt in others):
            warn(f"{self._folder} also holds the rows of {count:,} other inputs, from earlier runs")
        return left

    def begin(self, part: Part) -> dict[str, Any]:
        """Make room for a part. Return what its receipt must say of its input, as that is now."""
        for path in part.output, part.receipt:
            path.parent.mkdir(parents=True, exist_ok=True)
        return self._origin(part)

    def finish(self, part: Part, origin: dict[str, Any], skipped_documents: int) -> None:
        result = {"output": part.output.name, "output_sha256": file_digest(part.output)}
        with atomic_write(part.receipt) as stream:
            json.dump(origin | result | {"skipped_documents": skipped_documents}, stream)

    def _parts(self, paths: Sequence[StrPath]) -> list[Part]:
        parts: dict[str, Part] = {}
        for source, name in self._named_sources(paths):
            output, receipt = f"{name}.{self._extension}", f"{_RECEIPTS}/{name}.json"
            part = Part(source, self._folder / output, self._folder / receipt)
            if (other := parts.setdefault(name, part).source) != source:
                finding = f"{other} and {source} would both be written to {part.output}"
                raise InputError(finding, "give the folder that holds them both")
        if not parts:
            raise InputError("found no file that can be read", "give text files", paths[0])
        if clash := {p.output.resolve() for p in parts.values()} & {
            Path(p.source).resolve() for p in parts.values()
        }:
            raise InputError(
                "this file is an input and an output", "choose another folder", min(clash)
            )
        return list(parts.values())

    def _named_sources(self, paths: Sequence[StrPath]) -> Iterator[tuple[str, str]]:
        """Each input file, and its name in the output. One of several folders keeps its own."""
        for path in paths:
            if not (os.path.isfile(path) or os.path.isdir(path)):
                remedy = "check the path; a folder of rows needs files, and not a pipe"
                raise InputError("cannot read it: no such file", remedy, path)
            if os.path.isdir(path) and self._folder.resolve().is_relative_to(Path(path).resolve()):
                raise InputError("this is inside the input", "choose another folder", self._folder)
            is_only_folder = len(paths) == 1 and os.path.isdir(path)
            base = path if is_only_folder else os.path.dirname(os.path.abspath(path))
            yield from (
                (os.fspath(file), os.path.relpath(file, base)) for file in files_under(path)
            )

    def _origin(self, part: Part) -> dict[str, Any]:
        return {
            "input": part.source,
            "input_sha256": file_digest(part.source),
            "settings": self._settings,
        }

    def _is_done(self, part: Part) -> bool:
        receipt = _read_receipt(part.receipt)
        try:
            is_done = receipt.get("output_sha256") == file_digest(part.output) and all(
                receipt.get(key) == value for key, value in self._origin(part).items()
            )
        except OSError:
            return False
        if is_done and (count := receipt.get("skipped_documents")):
            reason = f"an earlier run skipped {count} of them; to try again, delete {part.output}"
            warn_skipped("part", f"of the documents in {part.source}", reason)
        return is_done

    def _clear(self, part: Part) -> None:
        """Remove its last output, which may be in another format, and what a killed run left."""
        if (earlier := self._output_of(part.receipt)).is_file():
            earlier.unlink()
        part.receipt.unlink(missing_ok=True)
        for path in part.output, part.receipt:
            for unfinished in path.parent.glob(f".{glob.escape(path.name[:50])}.*.part"):
                unfinished.unlink()

    def _output_of(self, receipt: Path) -> Path:
        """The file that a receipt is for. If it cannot be read, a path that is no file."""
        folder = self._folder / receipt.parent.relative_to(self._folder / _RECEIPTS)
        return folder / Path(str(_read_receipt(receipt).get("output", ""))).name


def _read_receipt(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(receipt := json.loads(path.read_bytes()), dict):
            return receipt
    return {}
