"""Every download here goes to a server that the test itself runs."""

import hashlib
import io
import logging
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from pparc.base.errors import InputError
from pparc.corpus.formats.sources import read_data
from pparc.corpus.formats.treebank import format_treebank
from pparc.corpus.named.datasets import DownloadError, fetch, locate, resolve
from pparc.corpus.named.upstream import CATALOGUE, checksums, ud_treebank
from trees import soup

SOUP = "".join(format_treebank([soup()])).encode()
DEV = CATALOGUE["ewt"].url + "/en_ewt-ud-dev.conllu"


@pytest.fixture(autouse=True)
def upstream(tmp_path, monkeypatch):
    state = SimpleNamespace(files={}, requests=[], missing_bytes=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            body = state.files.get("https:/" + self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body) + state.missing_bytes))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("PPARC_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PPARC_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("PPARC_DATA", raising=False)
        yield state
        server.shutdown()


@pytest.fixture
def tiny_ewt(monkeypatch):
    monkeypatch.setitem(checksums(), "ud/en_ewt-ud-dev.conllu", hashlib.sha256(SOUP).hexdigest())


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_a_part_is_downloaded_once_with_its_licence(upstream, tiny_ewt, caplog):
    upstream.files[DEV] = SOUP
    with caplog.at_level(logging.INFO, "pparc"):
        assert read_data("ewt:dev") == read_data("ewt:dev") == [soup()]
    assert len(upstream.requests) == caplog.text.count("CC BY-SA 4.0") == 1
    assert list(locate("ewt")) == ["dev"]


def test_pparc_data_comes_first(upstream, tmp_path, monkeypatch):
    (tmp_path / "ud").mkdir()
    (tmp_path / "ud" / "en_ewt-ud-dev.conllu").write_bytes(SOUP)
    monkeypatch.setenv("PPARC_DATA", str(tmp_path))
    assert (read_data("ewt:dev"), upstream.requests) == ([soup()], [])


@pytest.mark.parametrize(
    ("body", "missing_bytes", "message"),
    [(b"", 0, "status 404"), (b"<html>", 0, "wrong checksum"), (SOUP[:9], 50, "failed")],
)
def test_a_broken_download_leaves_nothing(
    upstream, tiny_ewt, tmp_path, body, missing_bytes, message
):
    upstream.files[DEV], upstream.missing_bytes = body, missing_bytes
    with pytest.raises(DownloadError, match=message):
        fetch("ewt:dev")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_being_offline_is_explained(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PPARC_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(DownloadError, match=r"cannot be reached.*PPARC_DATA"):
            fetch("ewt:dev")


def test_any_ud_treebank_by_name(upstream):
    url = ud_treebank("UD_German-HDT").url
    upstream.files[url] = b"no archive"
    with pytest.raises(DownloadError, match="not the archive"):
        fetch("UD_German-HDT")
    names = ["de-ud-train-a.conllu", "de-ud-train-b.conllu", "de-ud-test.conllu", "LICENSE.txt"]
    names.append("README.txt")
    upstream.files[url] = zipped({f"top/{name}": SOUP for name in [*names, "old/x-ud-dev.conllu"]})
    assert read_data("UD_German-HDT:train") == [soup(), soup()]
    parts = fetch("UD_German-HDT")
    assert list(parts) == ["train", "test"]
    assert parts["test"].with_name("LICENSE.txt").is_file()
    assert parts["test"].with_name("README.txt").is_file()
    with pytest.raises(InputError, match="its parts are: train, test"):
        fetch("UD_German-HDT:dev")
    assert len(upstream.requests) == 2


@pytest.mark.parametrize(
    ("call", "name", "message"),
    [
        (resolve, "ewt", "ewt:train"),
        (resolve, "ewt:eval", "no part"),
        (fetch, "ptb", "no data set"),
    ],
)
def test_wrong_names_list_the_right_ones(call, name, message):
    with pytest.raises(InputError, match=message):
        call(name)


def test_real_files_in_each_packaging_pass_their_checksums(data, upstream):
    for file in (data / "belinkov-en").iterdir():
        upstream.files[f"{CATALOGUE['belinkov-en'].url}/{file.name}"] = file.read_bytes()
    for name in ("rrr", "verbnet"):
        members = {f"top/{file.name}": file.read_bytes() for file in (data / name).iterdir()}
        upstream.files[CATALOGUE[name].url] = zipped(members)
    ud, sud = (data / "ud" / f"fr_sequoia-{scheme}-dev.conllu" for scheme in ("ud", "sud"))
    upstream.files[f"{CATALOGUE['sequoia'].url}/{ud.name}"] = ud.read_bytes()
    for block in reversed(sud.read_text("utf-8").strip().split("\n\n")):
        source = block.split("# sent_id = ")[1].split("\n")[0].rpartition("_")[0]
        url = f"{CATALOGUE['sequoia-sud'].url}/{source}.conllu"
        upstream.files[url] = upstream.files.get(url, b"") + f"{block}\n\n".encode()

    assert len(read_data("belinkov-en:test")) == 1951
    assert len(read_data("rrr:test")) == 3097
    assert len(list(resolve("verbnet").glob("*.xml"))) == 325
    assert resolve("sequoia-sud:dev").read_bytes() == sud.read_bytes()
