"""Model files that pparc makes for itself, and keeps in its cache folder."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pparc.base.errors import InputError, ModelFileError
from pparc.base.files import atomic_write
from pparc.base.modelfile import Saveable, read_model_file
from pparc.base.resources import cache_folder


class CacheError(InputError):
    """The cache folder cannot be written."""


def cached_model_path(name: str) -> Path:
    return cache_folder() / "models" / f"{name}.pparc"


def cached_model(name: str, build: Callable[[], Saveable]) -> Any:
    """The cached model of this name, mapped into memory. It is built if it is missing or damaged.

    The file may be of hundreds of megabytes. So its checksum is verified only when its size or
    its time of change is not the one that was noted at the last such check.
    """
    path = cached_model_path(name)
    with contextlib.suppress(OSError, ModelFileError):
        return _read(path)
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    model = build()
    with _writing(path):
        model.save(path)
    return _read(path)


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, InputError) as error:
        remedy = "set PPARC_CACHE to a folder with room"
        raise CacheError(f"cannot write to {path.parent}", remedy) from error


def _read(path: Path) -> Any:
    status, note = path.stat(), path.with_suffix(".checked")
    stamp = f"{status.st_size} {status.st_mtime_ns}\n".encode()
    is_checked = note.exists() and note.read_bytes() == stamp
    model = read_model_file(path, mapped=True, verify=not is_checked)
    if not is_checked:
        # A cache that was copied to a read-only folder still serves.
        with contextlib.suppress(OSError, ValueError), atomic_write(note, "wb") as file:
            file.write(stamp)
    return model
