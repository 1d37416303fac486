"""The public data sets that can be asked for by name, and where they come from."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

UD_RELEASE = "r2.16"  # for treebanks that are not listed here


@dataclass(frozen=True)
class DataSet:
    """A set's `parts` are paths under the data folder: files, folders or Belinkov prefixes.

    Upstream, `url` is a folder with files of the same names, a zip archive of them, a folder of
    SUD files to be regrouped into parts, or an archive of a whole UD repository.
    """

    name: str
    description: str
    licence: str
    credit: str
    url: str
    parts: dict[str, str]
    packaging: Literal["files", "zip", "sud", "ud"] = "files"


def _packaged(name: str) -> str:
    return files("pparc.corpus.named").joinpath(name).read_text("utf-8")


CATALOGUE = {
    name: DataSet(name, **facts)
    for name, facts in tomllib.loads(_packaged("upstream.toml")).items()
}


def ud_treebank(name: str) -> DataSet:
    """Any Universal Dependencies treebank, by the name of its repository: `UD_German-GSD`."""
    return DataSet(
        name,
        f"Universal Dependencies, release {UD_RELEASE.removeprefix('r')}",
        "see the LICENSE.txt that is saved beside it",
        "see the README that is saved beside it",
        f"https://github.com/UniversalDependencies/{name}/archive/refs/tags/{UD_RELEASE}.zip",
        {split: f"ud/{name}/{split}.conllu" for split in ("train", "dev", "test")},
        "ud",
    )


@cache
def checksums() -> dict[str, str]:
    """The SHA-256 of each file that has a known one, by its path under the data folder."""
    rows = map(str.split, _packaged("checksums.txt").splitlines())
    return {path: digest for digest, path in rows}
