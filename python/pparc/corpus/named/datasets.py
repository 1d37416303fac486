"""Finding a named data set: in `PPARC_DATA`, then in the cache, then upstream."""

from __future__ import annotations

import os
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from pparc.base.errors import InputError
from pparc.base.files import StrPath, scratch_folder
from pparc.base.progress import note, progress
from pparc.base.resources import cache_folder
from pparc.corpus.formats.treebank import iter_treebank, write_treebank
from pparc.corpus.named.upstream import CATALOGUE, DataSet, checksums, ud_treebank

_UD_NAME = re.compile(r"UD_[A-Za-z_]+-[A-Za-z0-9_]+")
_SUD_FILES = ("Europar.550", "annodis.er", "emea-fr-dev", "emea-fr-test", "frwiki_50.1000")
_TIMEOUT_SECONDS = 30


class DownloadError(InputError):
    """A data set is not on this machine, and could not be fetched whole."""


def resolve(data: StrPath) -> StrPath:
    """The path for a name such as `ewt:dev`, downloaded if need be. A path is left as it is."""
    if not isinstance(data, str) or os.path.exists(data):
        return data
    name, _, part = data.partition(":")
    if name not in CATALOGUE and not (part and _UD_NAME.fullmatch(name)):
        return data
    entry = data_set(name)
    if not part and len(entry.parts) > 1:
        raise InputError(f"{name} has several parts", f"name one of {_part_names(entry)}")
    return next(iter(fetch(data).values()))


def data_set(name: str) -> DataSet:
    if name in CATALOGUE:
        return CATALOGUE[name]
    if _UD_NAME.fullmatch(name):
        return ud_treebank(name)
    raise InputError(
        f"there is no data set {name!r}",
        f"use one of {', '.join(CATALOGUE)}, or a UD treebank's name such as UD_German-GSD",
    )


def locate(name: str) -> dict[str, Path]:
    """The parts of a set, or the one in `set:part`, that are already on this machine."""
    entry, wanted = _parse(name)
    roots = [Path(root) for root in (os.environ.get("PPARC_DATA"), _download_folder()) if root]
    found: dict[str, Path] = {}
    for root in roots:
        for part in wanted:
            if all((root / file).is_file() for file in _files_of(entry.parts[part])):
                found.setdefault(part, root / entry.parts[part])
    return {part: found[part] for part in wanted if part in found}


def fetch(name: str) -> dict[str, Path]:
    """The path of each part of a set, or of the one in `set:part`. Missing ones are downloaded."""
    entry, wanted = _parse(name)
    found = locate(name)
    missing = [part for part in wanted if part not in found]
    # A UD repository is downloaded all at once. If our copy lacks a part, so does the original.
    if missing and not (entry.packaging == "ud" and locate(entry.name)):
        note(f"Downloading {name}: {entry.description}")
        note(f"Licence: {entry.licence}. Credit: {entry.credit}")
        _install(entry, missing)
        found = locate(name)
    if not found:
        raise InputError(
            f"{name} does not exist", f"its parts are: {', '.join(locate(entry.name))}"
        )
    return found


def _parse(name: str) -> tuple[DataSet, list[str]]:
    name, _, part = name.partition(":")
    entry = data_set(name)
    if part and part not in entry.parts:
        raise InputError(f"{name} has no part {part!r}", f"name one of {_part_names(entry)}")
    return entry, [part] if part else list(entry.parts)


def _part_names(entry: DataSet) -> str:
    return ", ".join(f"{entry.name}:{part}" for part in entry.parts)


def _download_folder() -> Path:
    return cache_folder() / "data"


def _files_of(path: str) -> list[str]:
    """The files that make up a part."""
    return [file for file in checksums() if file.startswith((f"{path}.", f"{path}/"))] or [path]


def _install(entry: DataSet, parts: list[str]) -> None:
    """Gather files in a scratch folder, and move them into the cache once all are verified."""
    import pooch

    root = _download_folder()
    folder = PurePosixPath(_files_of(entry.parts[parts[0]])[0]).parent
    try:
        (root / folder).mkdir(parents=True, exist_ok=True)
        with scratch_folder(root) as scratch:
            gathered = _gather(entry, parts, scratch)
            # Our checksums are of the files that we keep, so pooch, which checks downloads, cannot
            # verify them.
            for file in gathered:
                if checksums().get(f"{folder}/{file.name}") not in (None, pooch.file_hash(file)):
                    remedy = "try again; if it has changed upstream, put your copy under PPARC_DATA"
                    finding = f"{file.name} from {entry.url} has the wrong checksum"
                    raise DownloadError(finding, remedy)
            for file in gathered:
                file.replace(root / folder / file.name)
    except (shutil.ReadError, zipfile.BadZipFile, zlib.error, KeyError) as error:
        finding = f"{entry.url} is not the archive expected ({error})"
        raise DownloadError(finding, "try again") from None
    except OSError as error:
        finding = f"cannot store {entry.name} ({error.strerror})"
        raise DownloadError(finding, "set PPARC_CACHE to a folder with room", root) from None


def _gather(entry: DataSet, parts: list[str], scratch: Path) -> list[Path]:
    wanted = entry.parts if entry.packaging == "zip" else parts
    files = [scratch / Path(file).name for part in wanted for file in _files_of(entry.parts[part])]
    if entry.packaging == "files":
        return [_download(entry, f"{entry.url}/{file.name}", file) for file in files]
    if entry.packaging == "sud":
        # Upstream keeps these sentences by source. We give them the UD version's split and order.
        sources = [_download(entry, f"{entry.url}/{n}.conllu", scratch / n) for n in _SUD_FILES]
        by_id = {sentence.sent_id: sentence for file in sources for sentence in iter_treebank(file)}
        for part, file in zip(parts, files, strict=True):
            order = iter_treebank(resolve(f"sequoia:{part}"))
            write_treebank((by_id[sentence.sent_id] for sentence in order), file)
        return files

    shutil.unpack_archive(_download(entry, entry.url, scratch / "archive.zip"), scratch)
    if entry.packaging == "zip":
        unpacked = {file.name: file for file in scratch.rglob("*")}
        return [unpacked[file.name] for file in files]
    for split in entry.parts:  # The largest treebanks cut their training data into several files.
        for file in sorted(scratch.glob(f"*/*-ud-{split}*.conllu")):
            with file.open("rb") as source, open(scratch / f"{split}.conllu", "ab") as target:
                shutil.copyfileobj(source, target)
    notices = [*scratch.glob("*/LICENSE*"), *scratch.glob("*/README*")]
    return [*scratch.glob("*.conllu"), *notices]


def _download(entry: DataSet, url: str, file: Path) -> Path:
    import pooch

    if mirror := os.environ.get("PPARC_MIRROR"):
        url = f"{mirror.rstrip('/')}/{url.removeprefix('https://')}"
    try:
        with progress(total=1, desc=PurePosixPath(url).name, unit="B") as bar:
            bar.unit_scale = True
            downloader = pooch.HTTPDownloader(bar, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
            downloader(url, str(file), None)
    except OSError as error:
        if not hasattr(error, "response"):
            raise  # The disk failed, and not the network.
        if error.response is not None:
            finding = f"{url} answered with status {error.response.status_code}"
            raise DownloadError(finding, "check the name, or try later") from None
        raise DownloadError(
            f"{entry.name} is not on this machine, and {url} cannot be reached or failed midway",
            "connect to the internet, or set PPARC_DATA to a folder that holds "
            + next(iter(entry.parts.values())),
        ) from None
    return file
