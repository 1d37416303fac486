"""The file from which an interrupted training run resumes, for models and parsers alike."""

import copy
import hashlib
import os
from pathlib import Path

from pparc.base.errors import InputError
from pparc.base.files import StrPath, check_writable
from pparc.base.modelfile import State, read_model_file, write_model_file


class Checkpoint:
    """The state of each training loop of one fit. Without a path, nothing is kept.

    A loop whose data or settings have changed starts afresh, and a finished fit leaves no file.
    """

    def __init__(self, path: StrPath | None) -> None:
        self.path = path
        self._loops: dict[str, State] = {}
        if path is not None:
            check_writable(path)
            if os.path.exists(path):
                saved = read_model_file(path)
                if not isinstance(saved, dict) or "stages" not in saved:
                    finding = "this is no checkpoint that can be resumed"
                    raise InputError(finding, "name another file", path)
                self._loops = saved["stages"]

    def resume(self, identity: str) -> State:
        """The loop's last saved state, or an empty one. The caller changes it in place.

        `identity` tells this loop from any with other data or settings. The values may be
        anything that a model file holds.
        """
        if self.path is None:
            return {}
        key = hashlib.sha256(identity.encode()).hexdigest()
        self._loops[key] = copy.deepcopy(self._loops.get(key, {}))  # A file's arrays are read-only.
        return self._loops[key]

    def save(self) -> None:
        if self.path is not None:
            write_model_file({"stages": self._loops}, self.path)

    def remove(self) -> None:
        if self.path is not None:
            Path(self.path).unlink(missing_ok=True)
