"""Finding an encoder, with the hub's client replaced by one that reads a folder."""

import huggingface_hub
import pytest
from huggingface_hub import errors

from pparc.base.errors import InputError
from pparc.vectors.encoders.hub import PINNED, Pretrained


def answer_with(monkeypatch, download):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)


def test_a_name_is_pinned_to_a_commit(tmp_path, monkeypatch):
    commits = {"main": "newest", "v1": "first"}
    answer_with(monkeypatch, lambda _, file, revision: f"{commits.get(revision, revision)}/{file}")
    assert str(Pretrained.find("me/mine")) == "me/mine@newest"
    assert Pretrained.find("me/mine@v1") == Pretrained.find("me/mine", "v1")
    assert Pretrained.find("me/mine@first").commit == "first"
    assert [Pretrained.find(name).commit for name in PINNED] == list(PINNED.values())
    assert str(Pretrained.find(tmp_path)) == str(tmp_path.resolve())


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (errors.GatedRepoError, "is gated; accept its terms"),
        (errors.RepositoryNotFoundError, "no folder or repository"),
        (errors.RevisionNotFoundError, "no revision v1"),
        (errors.EntryNotFoundError, "has no model.safetensors.*save_pretrained"),
        (errors.LocalEntryNotFoundError, "hf download me/mine --revision v1"),
    ],
)
def test_each_failure_has_its_own_advice(failure, advice, monkeypatch):
    def fail(*_, **__):
        raise failure.__new__(failure)

    answer_with(monkeypatch, fail)
    with pytest.raises(InputError, match=advice):
        Pretrained("me/mine", "v1").weight_files()
