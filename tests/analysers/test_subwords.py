"""The runtime's tokeniser, with the `tokenizers` library as its plain twin."""

import base64
import gzip
import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import regex
from safetensors.numpy import load_file
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from pparc.analysers.transformer.subword_tables import (
    compile_tokenizer,
    required_subwords,
    with_subwords,
)
from pparc.base import extension
from pparc.base.errors import InputError
from pparc.vectors.encoders.hub import PINNED

SubwordTokenizer = extension.models.SubwordTokenizer

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
POINTS = regex.compile(r"[[\p{Block=Arabic}\p{Block=Hebrew}]&&\p{Mn}]|\u0640", regex.VERSION1)
FRAGMENTS = [
    *"aabbeeinst ABEI 0011 .,-#'?éÉßñİıΣσςǅǆªⅧ²½ﬁﷺＡ™дД中文豈한글بשकि्😀𐐀𐐨▁",
    *"\0\t\r\n\x1c\x7f\x85\xa0\xad\u2003\u200b\u200d\u2028\u3000\ufeff\ufffd\ufe0f",
    *"\u0301\u0308\u0327\u05b8\u064e\u0640\u0600\u1100\u1161\ud800\ue000",
    *"\U0002f800\U00050000\U000e0001\U000e0100\U000f0001\U0010ffff",
    *["the", "ing", "111", "'s", "'ll", "  ", "\r\n", "##", "e\u0301", *SPECIAL],
]
CHARACTER_MAP = {"\t": " ", "\r": " ", "\x7f": "", "\xa0": " ", "\u200d": " ", "▁": " ", "ª": "a"}
CHARACTER_MAP |= {"ﬁ": "fi", "Ａ": "A", "e\u0301": "é", "e\u0327\u0301": "É", "\U0002f800": "中"}


def awkward_words(count, seed):
    rng = random.Random(seed)
    words = ["", "a" * 63 + "bcd", "\u064e" * 63 + "ab", "a" * 70 + "B", "ﷺ" * 64]
    for _ in range(count):
        few = rng.sample(FRAGMENTS, rng.choice([2, 4, 30]))
        words.append("".join(rng.choices(few, k=rng.choice([1, 2, 3, 4, 6, 9, 70]))))
    return words


def character_map(entries):
    """A double array in which each node has a block of 256 units for its children."""
    prefixes = sorted({key.encode()[:size] for key in entries for size in range(9)})
    blocks = {prefix: 256 * (number + 1) for number, prefix in enumerate(prefixes)}
    units = np.zeros(256 * (len(blocks) + 1), "<u4")
    units[0] = blocks[b""] << 10
    for prefix in prefixes[1:]:
        place = blocks[prefix[:-1]] ^ prefix[-1]
        is_key = prefix.decode(errors="replace") in entries
        units[place] = (place ^ blocks[prefix]) << 10 | is_key << 8 | prefix[-1]
    replacements = b""
    for key, replacement in entries.items():
        units[blocks[key.encode()]] = 1 << 31 | len(replacements)
        replacements += replacement.encode() + b"\0"
    return units.nbytes.to_bytes(4, "little") + units.tobytes() + replacements


def some_subwords():
    rng = random.Random(0)
    letters = sorted({*"".join(FRAGMENTS)} - {*"\0\ud800ñд😀"})
    longer = {"".join(rng.choices("abeinst01é", k=rng.randint(2, 3))) for _ in range(300)}
    return letters + sorted(longer)


def wordpiece(normaliser):
    subwords = some_subwords()
    subwords = [*SPECIAL, *subwords, *("##" + subword for subword in subwords[5:])]
    ids = {subword: id_ for id_, subword in enumerate(subwords)}
    model = models.WordPiece(ids, unk_token="<unk>", max_input_chars_per_word=40)
    return assembled(model, normaliser, pre_tokenizers.BertPreTokenizer())


def unigram(after_map, splitter):
    rng = random.Random(0)
    subwords = some_subwords()
    subwords += ["▁" + subword for subword in subwords[::2]]
    scores = [(subword, -rng.choice([2, 4, 4.1, rng.uniform(1, 9)])) for subword in subwords]
    model = models.Unigram([(subword, 0.0) for subword in SPECIAL] + scores, 3)
    steps = [normalizers.Precompiled(character_map(CHARACTER_MAP)), *after_map]
    return assembled(model, normalizers.Sequence(steps), splitter)


def byte_pairs():
    tokenizer = assembled(models.BPE(), None, pre_tokenizers.ByteLevel(add_prefix_space=False))
    trainer = trainers.BpeTrainer(vocab_size=900, special_tokens=SPECIAL, show_progress=False)
    words = (" " + word.encode(errors="replace").decode() for word in awkward_words(600, seed=9))
    tokenizer.train_from_iterator((word for word in words if "😀" not in word), trainer)
    return tokenizer


def assembled(model, normaliser, splitter):
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normaliser, splitter
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.add_special_tokens(SPECIAL)
    return tokenizer


TINY = {
    "uncased": lambda: wordpiece(normalizers.BertNormalizer()),
    "cased": lambda: wordpiece(normalizers.BertNormalizer(lowercase=False)),
    "unigram": lambda: unigram(
        [], pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    ),
    "unigram with spaces": lambda: unigram(
        [normalizers.Strip(left=False), normalizers.Replace(Regex(" {2,}"), "▁")],
        pre_tokenizers.Metaspace(),
    ),
    "bytes": byte_pairs,
}


@cache
def tiny(kind):
    description = TINY[kind]().to_str()
    return description, compile_tokenizer(description)


def plain_cuts(description, words):
    tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    closing = tokenizer.encode("").ids[-1:]
    tokenizer.encode_special_tokens = True
    texts = [" " + POINTS.sub("", word[:64]).encode(errors="replace").decode() for word in words]
    encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
    return [encoding.ids[:4] or closing for encoding in encodings]


def differing_words(description, arrays, words):
    found = SubwordTokenizer(arrays).cut(words)[0].tolist()
    cuts = zip(words, found, plain_cuts(description, words), strict=True)
    return [word for word, row, ids in cuts if row != ids + [-1] * (4 - len(ids))]


def plain_casing(word):
    return 0 if word == word.lower() else 1 if word.istitle() else 2 if word.isupper() else 3


@pytest.mark.parametrize("kind", TINY)
def test_awkward_words_are_cut_as_the_library_cuts_them(kind):
    description, arrays = tiny(kind)
    tokenizer = SubwordTokenizer(arrays)
    assert (tokenizer.opening, tokenizer.closing) == (0, 2)
    assert tokenizer.size == Tokenizer.from_str(description).get_vocab_size()
    assert differing_words(description, arrays, awkward_words(3000, seed=1)) == []


def test_casing_is_that_of_pythons_strings():
    cased = [c for c in map(chr, range(0x20000)) if c != c.swapcase() or c.istitle() or c.islower()]
    words = awkward_words(3000, seed=2) + [word for c in cased for word in (c, "A" + c, c + "a")]
    casings = SubwordTokenizer(tiny("cased")[1]).cut(words)[1]
    assert casings.tolist() == [plain_casing(word) for word in words]


@pytest.mark.parametrize("kind", ["uncased", "unigram"])
def test_dropping_subwords_is_like_never_having_had_them(kind):
    description, arrays = tiny(kind)
    parts = json.loads(description)
    vocabulary = parts["model"]["vocab"]
    assert required_subwords(arrays).tolist() == [0, 2, 3]
    kept = np.union1d([0, 2, 3], np.random.default_rng(0).integers(4, len(vocabulary), 500))
    if kind == "unigram":
        parts["model"] |= {"vocab": [vocabulary[id_] for id_ in kept], "unk_id": 2}
    else:
        subwords = sorted(vocabulary, key=vocabulary.get)
        parts["model"]["vocab"] = {subwords[old]: new for new, old in enumerate(kept)}
    parts["added_tokens"], parts["post_processor"]["sep"] = [], ["</s>", 1]
    fewer = with_subwords(arrays, kept)
    assert SubwordTokenizer(fewer).size == len(kept)
    assert differing_words(json.dumps(parts), fewer, awkward_words(1000, seed=3)) == []


@pytest.mark.parametrize(
    ("kind", "kept", "finding"),
    [
        ("cased", [0, 2, 4], "must be kept"),
        ("cased", [0, 3, 2], "ascending"),
        ("cased", [0, 2, 3, 10**6], "ascending"),
        ("bytes", [0, 2, 3], "cannot drop"),
    ],
)
def test_a_bad_choice_of_subwords_is_refused(kind, kept, finding):
    with pytest.raises(InputError, match=finding):
        with_subwords(tiny(kind)[1], np.array(kept))


@pytest.mark.parametrize(
    ("kind", "change", "finding"),
    [
        ("cased", lambda t: setattr(t, "normalizer", normalizers.NFKC()), "NFKC"),
        ("cased", lambda t: setattr(t, "normalizer", normalizers.NFD()), "NFD"),
        ("cased", lambda t: setattr(t, "pre_tokenizer", pre_tokenizers.Digits()), "Digits"),
        ("cased", lambda t: setattr(t, "model", models.WordLevel({"a": 0}, "a")), "WordLevel"),
        ("cased", lambda t: setattr(t, "post_processor", processors.ByteLevel()), "around"),
        ("cased", lambda t: t.add_tokens(["covid"]), "covid"),
        ("unigram", lambda t: setattr(t, "pre_tokenizer", pre_tokenizers.Metaspace("_")), "Meta"),
        ("bytes", lambda t: setattr(t.model, "dropout", 0.5), "dropout"),
    ],
)
def test_a_tokeniser_that_cannot_be_reproduced_is_refused(kind, change, finding):
    tokenizer = Tokenizer.from_str(tiny(kind)[0])
    change(tokenizer)
    with pytest.raises(InputError, match=f"not supported.*{finding}"):
        compile_tokenizer(tokenizer.to_str())


def test_a_damaged_tokeniser_is_refused():
    with pytest.raises(InputError, match="cannot read"):
        compile_tokenizer(tiny("cased")[0][:-9])
    parts = json.loads(tiny("unigram")[0])
    cut_short = (4).to_bytes(4, "little") + character_map(CHARACTER_MAP)[4:8]
    parts["normalizer"]["normalizers"][0]["precompiled_charsmap"] = base64.b64encode(
        cut_short
    ).decode()
    with pytest.raises(InputError, match="cannot read"):
        compile_tokenizer(json.dumps(parts))


@pytest.mark.parametrize("kind", ["cased", "unigram with spaces", "bytes"])
def test_damaged_arrays_are_refused_or_harmless(kind):
    rng, words, arrays = np.random.default_rng(0), awkward_words(60, seed=4), tiny(kind)[1]
    for name, array in arrays.items():
        with pytest.raises(InputError, match="subwords"):
            SubwordTokenizer({other: arrays[other] for other in arrays if other != name})
        flat = array.ravel()
        damaged = [flat[:0], flat[1:], flat[:-1], flat[::-1], flat * 0, np.tile(flat, 2), ~flat]
        for share in (0.01, 0.1, 1):
            noise = np.frombuffer(rng.bytes(flat.nbytes), flat.dtype)
            damaged.append(np.where(rng.random(len(flat)) < share, noise, flat))
        for replacement in damaged:
            try:
                tokenizer = SubwordTokenizer(arrays | {name: replacement})
            except InputError:
                continue
            ids = tokenizer.cut(words)[0]
            assert ids[:, 0].min() >= 0
            assert -1 <= ids.min() <= ids.max() < tokenizer.size


def test_merges_that_are_chosen_to_collide_are_refused():
    rights = np.arange(1 << 18, dtype=np.uint64)
    rights = rights[(rights * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) % 8192 < 64]
    merges = np.outer(rights, [0, 1, 0]).astype(np.int32)
    size = np.array([1 << 18], np.int32)
    with pytest.raises(InputError, match="equal hashes"):
        SubwordTokenizer(tiny("bytes")[1] | {"subwords.merges": merges, "subwords.size": size})


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("formats/*/transformer.pparc"))
)
def test_the_tokenisers_of_stored_models_compile(path):
    (stored,) = (
        a for a in load_file(path).values() if a.tobytes().startswith(b"{") and a.ndim == 1
    )
    description = stored.tobytes().decode()
    words = [*json.loads(description)["model"]["vocab"], *awkward_words(200, seed=5)]
    assert differing_words(description, compile_tokenizer(description), words) == []


@pytest.fixture(scope="module")
def treebank_words(data):
    words = set()
    for path in [*data.glob("ud/*.conllu"), *data.glob("ud-many/*.conllu.gz")]:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            words.update(line.split("\t", 2)[1] for line in file if line[0].isdigit())
    assert len(words) > 100_000
    return sorted(words)


@pytest.mark.parametrize("name", sorted({*PINNED, "sentence-transformers/all-MiniLM-L6-v2"}))
def test_the_words_of_all_treebanks_are_cut_as_the_library_cuts_them(name, treebank_words):
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, "tokenizer.json", revision=PINNED.get(name))
    if not isinstance(path, str):
        pytest.skip(f"run `hf download {name} tokenizer.json`")
    description = Path(path).read_text(encoding="utf-8")
    assert differing_words(description, compile_tokenizer(description), treebank_words) == []
