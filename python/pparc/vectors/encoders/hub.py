"""Finds a pretrained encoder's files, in a folder or at one commit of the Hugging Face hub."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pparc.base.errors import InputError, PparcError
from pparc.base.files import StrPath

REMEDY = "give the name of a text encoder on the Hugging Face hub, or a folder that holds one"
# The commits that the bundled models were trained from.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}


@dataclass(frozen=True)
class Pretrained:
    """A folder's absolute path, or a repository's name with a commit."""

    name: str
    commit: str | None = None

    @classmethod
    def find(cls, name: StrPath, revision: str | None = None) -> Pretrained:
        """A repository's revision may also follow its name, after "@". By default, the newest."""
        if os.path.isdir(name):
            return cls(str(Path(name).resolve()))
        name, _, suffix = os.fspath(name).partition("@")
        wanted = cls(name, revision or suffix or PINNED.get(name, "main"))
        return cls(name, wanted.file("config.json").parent.name)

    def __str__(self) -> str:
        return f"{self.name}@{self.commit}" if self.commit else self.name

    def file(self, filename: str) -> Path:
        """It is downloaded to the hub's own cache, unless it is there already."""
        if self.commit is None:
            if not Path(self.name, filename).is_file():
                raise self._lacks(filename)
            return Path(self.name, filename)
        from huggingface_hub import errors, hf_hub_download

        with self.loading():
            try:
                return Path(hf_hub_download(self.name, filename, revision=self.commit))
            except errors.EntryNotFoundError as error:
                if isinstance(error, errors.LocalEntryNotFoundError):
                    raise
                raise self._lacks(filename) from error

    def weight_files(self) -> list[Path]:
        """The one safetensors file, or its shards."""
        try:
            return [self.file("model.safetensors")]
        except InputError as error:
            try:
                index = json.loads(self.file("model.safetensors.index.json").read_bytes())
            except InputError:
                raise error from None
        return [self.file(shard) for shard in sorted(set(index["weight_map"].values()))]

    def revision(self) -> str:
        """The commit, or a digest of a folder's weights."""
        if self.commit:
            return self.commit
        digest, folder = hashlib.sha256(), Path(self.name)
        for path in sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")]):
            with path.open("rb") as weights:
                hashlib.file_digest(weights, lambda: digest)
        return digest.hexdigest()[:40]

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turns a failure to fetch or read the encoder into advice."""
        try:
            yield
        except (PparcError, MemoryError):
            raise
        except Exception as error:  # The hub's client, and each family of models, have their own.
            raise self._advice(error) from error

    def _lacks(self, filename: str) -> InputError:
        remedy = "load it with transformers, and give a folder that `save_pretrained` has written"
        return InputError(f"the encoder {self.name} has no {filename}", remedy)

    def _advice(self, error: Exception) -> InputError:
        from huggingface_hub import errors

        cause: BaseException | None = error
        while cause is not None:
            match cause:
                case errors.GatedRepoError():
                    remedy = "accept its terms on huggingface.co, and run `hf auth login`"
                    return InputError(f"the encoder {self.name} is gated", remedy)
                case errors.RevisionNotFoundError():
                    finding = f"the encoder {self.name} has no revision {self.commit}"
                    return InputError(finding, "give a branch, a tag or a commit")
                case errors.RepositoryNotFoundError() | errors.HFValidationError():
                    remedy = "check the name; for a private one, run `hf auth login`"
                    return InputError(f"the encoder {self.name} is no folder or repository", remedy)
                case errors.LocalEntryNotFoundError():
                    return InputError(
                        f"the encoder {self.name} is not on this machine, and the hub cannot be"
                        " reached",
                        f"connect to the internet once, or run `hf download {self.name} --revision"
                        f" {self.commit}` on another machine and copy its Hugging Face cache here",
                    )
            cause = cause.__cause__
        reason = str(error).strip().partition("\n")[0]
        return InputError(f"cannot load the encoder {self.name} ({reason})", REMEDY)
