import numpy as np

from pparc.text.tagging.hashing import Lookup, hash_texts, spell

WORDS = ["", "a", "The", "COVID-19", "naïve", "İstanbul", "ΟΔΟΣ", "में", "日本語", "a b", "\ud83d"]


def plain_hash(text):
    value = 0x811C9DC5
    for byte in text.encode("utf-8", "surrogatepass"):
        value = (value ^ byte) * 0x01000193 % 2**32
    for shift, factor in (16, 0x7FEB352D), (15, 0x846CA68B), (16, 1):
        value = (value ^ value >> shift) * factor % 2**32
    return value


def test_words_and_affixes_hash_as_in_plain_python(isa):
    assert hash_texts(WORDS).tolist() == [plain_hash(word) for word in WORDS]
    for word, row in zip(map(str.lower, WORDS), spell(WORDS).tolist(), strict=True):
        parts = [word, *(word[:n] for n in (1, 2, 3)), *(word[-n:] for n in (1, 2, 3, 4))]
        assert [row[0], *row[2:9]] == [plain_hash(part) for part in parts]


def test_shapes():
    groups = [["cat", "été"], ["Cat", "Élan", "Жук"], ["NATO", "ЮАР"], ["7", "1999"], ["3.14"]]
    shapes = [set(spell(words)[:, 1].tolist()) for words in groups]
    assert all(len(shape) == 1 for shape in shapes)
    assert len(set.union(*shapes)) == len(groups)


def test_composition_does_not_matter_and_a_null_shifts_nothing():
    assert (spell(["cafe\u0301"]) == spell(["caf\u00e9"])).all()
    assert (spell(["a\0b", "c"])[1:] == spell(["c"])).all()


def test_lookup_agrees_with_a_dictionary():
    keys, values, queries = np.random.default_rng(0).integers(1, 90, (3, 60), np.uint32)
    plain = dict(zip(keys[::-1].tolist(), values[::-1].tolist(), strict=True))
    queries = np.append(queries, np.array([0, 99], np.uint32))
    assert Lookup.of(keys, values).get(queries).tolist() == [plain.get(q, 0) for q in queries]
