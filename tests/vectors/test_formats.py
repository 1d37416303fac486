import csv
import gzip
import io
import re
import sys
import warnings

import numpy as np
import pytest

from pparc.base.errors import InputError, PparcWarning
from pparc.loading.vectors import load_vectors
from pparc.vectors.clusters import Clusters
from pparc.vectors.files import word2vec
from pparc.vectors.files.formats import save_vectors
from pparc.vectors.table import Vectors

GLOVE = "the 0.5 -1 2e-1\ncafé 1.5 0 -0.25\nspoon 3 4 5\n"
WORDS = ["the", "café", "spoon"]
MATRIX = np.float32([[0.5, -1, 0.2], [1.5, 0, -0.25], [3, 4, 5]])
ODD_WORDS = [
    " ",
    "\t",
    "a b",
    "a ",
    " a",
    "a\t",
    "a",
    "route 66",
    "\xa0",
    "\u2028",
    "x\ry",
    "#",
    "7",
]

pytestmark = pytest.mark.filterwarnings("error::pparc.base.errors.PparcWarning")


@pytest.fixture
def load(tmp_path):
    def load(content, name="vectors", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_vectors(path, **options)

    return load


def binary(words=WORDS, matrix=MATRIX, end=b"\n"):
    rows = (w.encode() + b" " + row.tobytes() + end for w, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % matrix.shape + b"".join(rows)


def random_vectors(words, dim, seed=0):
    return Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))


def assert_same(vectors, words=WORDS, matrix=MATRIX):
    assert vectors.words == words
    assert np.array_equal(vectors.matrix, matrix)


SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "tab after the word": lambda text: re.sub(r"(?m)^(\S+) ", r"\1\t", text),
    "aligned": lambda text: text.replace(" ", "   "),
    "trailing space": lambda text: text.replace("\n", " \n"),
    "empty cells": lambda text: text.replace(" ", "\t").replace("\n", "\t\t\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_text_as_people_save_it(load, way, header):
    assert_same(load(SAVED_AS[way](header + GLOVE)))


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary(load, end):
    assert_same(load(binary(end=end)))


@pytest.mark.parametrize("content", [GLOVE.encode(), binary()])
def test_compressed_and_piped(load, content, monkeypatch):
    assert_same(load(gzip.compress(content), "vectors.gz"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert_same(load_vectors("-"))
    assert not sys.stdin.closed


def test_other_encodings(load):
    for encoding in "utf-16", "cp1252":
        assert_same(load(GLOVE.encode(encoding), encoding=encoding))
    with pytest.raises(InputError, match="--encoding utf-16"):
        load(GLOVE.encode("utf-16"))
    with pytest.warns(PparcWarning, match="--encoding"):
        assert load(GLOVE.encode("cp1252")).words == ["the", "caf\\xe9", "spoon"]


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz"])
@pytest.mark.parametrize("seed", range(12))
def test_any_word_survives_a_round_trip(tmp_path, name, seed):
    words = np.random.default_rng(seed).permutation(ODD_WORDS).tolist()
    vectors = random_vectors(words, dim=12 + seed, seed=seed)
    save_vectors(vectors, tmp_path / name)
    assert_same(load_vectors(tmp_path / name), words, vectors.matrix)


@pytest.mark.parametrize("dim", [1, 2, 3, 50])
def test_binary_is_told_from_text(load, dim):
    for seed in range(50):
        vectors = random_vectors(["1", "2", "the", "of"], dim, seed)
        assert_same(load(binary(vectors.words, vectors.matrix)), vectors.words, vectors.matrix)


@pytest.mark.parametrize("as_binary", [False, True])
def test_agrees_with_gensim(tmp_path, as_binary, monkeypatch):
    from gensim.models import KeyedVectors

    monkeypatch.setattr(word2vec, "_CHUNK_BYTES", 1000)
    vectors = random_vectors([f"wörd{i}" for i in range(999)], 7)
    save_vectors(vectors, tmp_path / "ours", binary=as_binary)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "ours", binary=as_binary)
    assert_same(vectors, theirs.index_to_key, theirs.vectors)
    theirs.save_word2vec_format(str(tmp_path / "theirs"), binary=as_binary)
    assert_same(load_vectors(tmp_path / "theirs"), vectors.words, vectors.matrix)


@pytest.mark.parametrize("content", [GLOVE, "3 3\n" + GLOVE, binary()])
def test_loads_only_what_is_needed(load, content):
    assert_same(load(content, limit=2), WORDS[:2], MATRIX[:2])
    assert_same(load(content, words=["CAFÉ", "absent"]), WORDS[1:2], MATRIX[1:2])
    assert_same(load(content, words=["spoon"], limit=1), WORDS[::2], MATRIX[::2])
    assert load(content, words=[]).matrix.shape == (0, 3)


def test_a_limit_stops_the_reading(load):
    assert len(load(GLOVE + "broken\n", limit=2)) == 2


@pytest.mark.parametrize(
    ("content", "finding"),
    [
        ("4 3\n" + GLOVE, "promises 4 rows, not 3"),
        ("2 3\n" + GLOVE, "promises 2 rows, not 3"),
        (GLOVE + "the 9 9 9\n", "repeat a word, such as 'the'"),
    ],
)
def test_warns_and_loads(load, content, finding):
    with pytest.warns(PparcWarning, match=finding):
        assert_same(load(content))


def test_a_word_that_ends_like_a_value_is_kept_with_a_warning(load):
    with pytest.warns(PparcWarning, match=":4: read 'web 2.0' as one word"):
        assert load(GLOVE + "web 2.0 1 2 3\n").words[-1] == "web 2.0"


@pytest.mark.parametrize(
    ("content", "line", "finding"),
    [
        ("", 1, "no vectors"),
        ("0 3\n", 1, "no vectors"),
        ("1000000000 300\n" + GLOVE, 1, "1,000,000,000 rows"),
        ("3 1000000\n" + GLOVE, 1, "1,000,000 dimensions"),
        ("5 3\n" + GLOVE, 1, "promises 5 rows, not 3; the file is cut short"),
        ("3 2\n" + GLOVE, 2, "promises 2 values"),
        ("3 4\n" + GLOVE, 2, "expected 4 values, found 3"),
        ("short 1 2\n" + GLOVE, 1, "expected 3 values, found 2"),
        (GLOVE + "short 1  2\n", 4, "expected 3 values, found 2"),
        (GLOVE + "alone\n", 4, "found 0"),
        (GLOVE + "a 0.1 0.2 0.3b 0.4 0.5 0.6\n", 4, "run together"),
        *((GLOVE + f"a 1 {bad} 2\n", 4, "finite") for bad in ["nan", "-inf", "1e99", "0,5", "x"]),
        (GLOVE.replace(".", ","), 1, "'0,5' is not a finite number"),
        (GLOVE.replace(" ", ","), 1, "do not end in numbers"),
        (binary()[:-5], 4, "cut short"),
        (b"8" * 40 + binary(), 1, "absurdly large count"),
        (binary(matrix=MATRIX * np.float32([[1], [np.nan], [1]])), 3, "NaN"),
        ("1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\n", 1, "a treebank"),
        ("<!DOCTYPE html>\n<p>Not found</p>\n", 1, "HTML"),
        (b"PK\x03\x04\0\0", 1, "archive"),
        pytest.param(GLOVE + "x" * (5 << 20), 4, "longer than the limit", id="long line"),
    ],
)
def test_refuses(load, content, line, finding):
    with pytest.raises(InputError, match=finding) as caught:
        load(content)
    assert caught.value.line == line


@pytest.mark.parametrize("content", [GLOVE.encode(), b"3 3\n" + GLOVE.encode(), binary()])
def test_damage_gives_vectors_or_an_input_error(load, content):
    generator = np.random.default_rng(0)
    refused = 0
    for _ in range(400):
        damaged = bytearray(content)
        for at in generator.integers(len(content) - 3, size=3):
            damaged[at : at + 1] = generator.choice([b"", b" ", b"\n", b"\r", generator.bytes(1)])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PparcWarning)
            try:
                assert np.isfinite(load(bytes(damaged)).matrix).all()
            except InputError:
                refused += 1
    assert 0 < refused < 400


def test_pickles_need_the_flag(tmp_path):
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(3)
    keyed.add_vectors(WORDS, MATRIX)
    keyed.save(str(tmp_path / "v.kv"))
    with pytest.raises(InputError, match="--trust-pickle"):
        load_vectors(tmp_path / "v.kv")
    assert_same(load_vectors(tmp_path / "v.kv", trust_pickle=True))


def test_fasttext_binary(tmp_path, load):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([WORDS] * 5, vector_size=4, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "ft.bin"))
    vectors = load_vectors(tmp_path / "ft.bin")
    assert np.allclose(vectors.lookup(WORDS), model.wv[WORDS])
    with pytest.raises(InputError, match="cut short"):
        load((tmp_path / "ft.bin").read_bytes()[:300])


def test_spacy_folder_in_key_order(tmp_path):
    nlp = pytest.importorskip("spacy").blank("xx")
    words = ["the", "case", "spoon"]  # spaCy keys "case" by a symbol, not a hash
    nlp.vocab.reset_vectors(shape=(3, 3))
    for word, row in zip(words, [2, 0, 1], strict=True):
        nlp.vocab.vectors.add(nlp.vocab.strings.add(word), row=row, vector=MATRIX[row])
    nlp.to_disk(tmp_path / "model")
    assert_same(load_vectors(tmp_path / "model"), words, MATRIX[[2, 0, 1]])


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a spaCy model"):
        load_vectors(tmp_path)


def test_files_from_bug_reports(inputs):
    warnings.simplefilter("ignore", PparcWarning)
    with (inputs / "cases.tsv").open() as file:
        cases = [row for row in csv.DictReader(file, delimiter="\t") if row["kind"] == "vectors"]
    found = []
    for case in cases:
        try:
            vectors = load_vectors(inputs / case["file"])
            found.append(f"ok words={len(vectors)} dim={vectors.dim}")
        except InputError as error:
            found.append(f"error line={error.line}")
    assert cases
    assert found == [case["expect"] for case in cases]


def test_our_own_format(tmp_path):
    Vectors(WORDS, MATRIX).save(tmp_path / "v")
    assert_same(load_vectors(tmp_path / "v", limit=2), WORDS[:2], MATRIX[:2])
    Clusters({"a": "0"}).save(tmp_path / "other")
    with pytest.raises(InputError, match="seems to be a model file"):
        load_vectors(tmp_path / "other")
