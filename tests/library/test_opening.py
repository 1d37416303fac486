"""Which files the C library opens, and what it says of the others."""

import ctypes
import gzip
import json

import numpy as np
import pytest
import safetensors.numpy

import pparc
import released
from libpparc import PP, STACK, Context, Model, Refusal, library
from pparc.base.modelfile import checksum
from pparc.loading.description import describe

FORMATS = released.FOLDER.parent
WORDS = ["She", "ate", "soup", "with", "a", "spoon"]


def rows(source):
    return Context(Model(source)).features(WORDS, PP | STACK)


def split(path):
    content = path.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:end]), content[end:]


def joined(header, data):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def resaved(path, changes=None, version=2, ending=""):
    """With other arrays or a longer header, and the checksum that goes with them."""
    arrays = safetensors.numpy.load_file(path) | (changes or {})
    header = split(path)[0]["__metadata__"]["pparc"].split(" ", 2)[2] + ending
    label = f"{version} {checksum(header, arrays)} {header}"
    return safetensors.numpy.save(arrays, {"pparc": label})


def test_a_model_opens_from_memory_at_any_alignment(ranker_file):
    header, data = split(ranker_file)
    for spaces in range(4):
        assert rows(joined(json.dumps(header).encode() + b" " * spaces, data)) == rows(ranker_file)


def test_the_checksum_is_pythons_at_every_length(ranker_file, isa):
    scalar = {"é": np.array(1.5), "flags": np.zeros((2, 0, 3), bool)}
    for length in range(64):
        assert Model(resaved(ranker_file, scalar, ending=" " * length)).handle


def test_a_hook_or_a_parser_gives_its_model(ranker, ranker_file, sample, tmp_path):
    ranker = pparc.load_model(ranker_file).forget_prior()
    parser = pparc.Parser([pparc.PPArcHook(ranker)], order=1, epochs=1, threads=1).fit(sample[:12])
    for holder in pparc.StackHook(ranker), parser:
        holder.save(tmp_path / "holder", quantise=True)
        assert rows(tmp_path / "holder") == rows(ranker_file)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("2/transformer.pparc", "form of pparc 0.2; open the path that `pparc info` shows"),
        ("2/svm.pparc", '"svm" model is none.*predict --stream'),
        ("2/context-tokenizer.pparc", "needs a tagger; use a bundled model"),
        ("2/corrected.pparc", "only corrections.*`pparc info`"),
        ("1/context.pparc", '"context" model of pparc 0.1; use a bundled model'),
        ("1/transformer.pparc", '"transformer" model of pparc 0.1; open the path'),
        ("1/sentences.conllu", "not a pparc model"),
        ("nonesuch", "No such file.*pparc info fast"),
        ("1", "Is a directory"),
    ],
)
def test_another_file_gets_an_error_that_says_what_to_use(name, message):
    with pytest.raises(Refusal, match=f"{name}: .*{message}"):
        Model(FORMATS / name)


@pytest.mark.parametrize(
    "name", ["2/context-joint", "2/transformer", "2/corrected", "1/transformer"]
)
def test_the_path_that_info_shows_opens_and_is_the_same_model(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))
    file = FORMATS / f"{name}.pparc"
    path = describe(file)["path"]
    assert (path == str(file)) == (name == "2/context-joint")
    expected = pparc.PPArcHook(pparc.load_model(file)).features(pparc.Sentence(WORDS))
    assert Context(Model(path)).features(WORDS) == expected.tolist()


def test_damage_is_found(ranker_file):
    whole, (header, data) = ranker_file.read_bytes(), split(ranker_file)

    def with_entry(**entry):
        return joined(header | {"network.tags": header["network.tags"] | entry}, data)

    start, end = header["network.tags"]["data_offsets"]
    n_tags = header["network.tags"]["shape"][0]
    for content, finding in [
        (b"", "whole header"),
        (whole[:100], "whole header"),
        (b"\xff" * 8 + whole[8:], "whole header"),
        (whole[:-1], "ends after the file"),
        (whole + b"\0", "goes on after"),
        (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "checksum"),
        (gzip.compress(whole), "decompress it"),
        (joined(b'{"a":' + b"[" * 100_000, b""), "not valid JSON"),
        (safetensors.numpy.save({"a": np.zeros(1)}), "another program's"),
        (with_entry(data_offsets=[start - 1, end - 1]), "overlap"),
        (with_entry(data_offsets=[-1, end]), "no count"),
        (with_entry(data_offsets=[start, 2**64]), "no count"),
        (with_entry(shape=[2**32, 2**32]), "does not fill its shape"),
        (with_entry(dtype="F8"), "unknown type"),
        (resaved(ranker_file, version=3), "format 3 is newer.*upgrade"),
        (
            resaved(ranker_file, {"network.tags": np.zeros((1, 16), np.int8)}),
            '"tags" has the wrong',
        ),
        (
            resaved(ranker_file, {"network.tags.bias": np.float32([np.nan] * n_tags)}),
            "not a number",
        ),
        (resaved(ranker_file, {"calibration": np.array([np.nan, 1])}), "calibration"),
    ]:
        with pytest.raises(Refusal, match=finding):
            Model(content)


def test_a_message_is_cut_to_its_buffer_between_characters():
    for size, wanted in (1, b""), (4, b"no"), (7, "noël:".encode()):
        error = ctypes.create_string_buffer(b"?" * 20)
        assert not library().pparc_model_open("noël".encode(), error, size)
        assert error.value == wanted and error.raw[size:20] == b"?" * (20 - size)
