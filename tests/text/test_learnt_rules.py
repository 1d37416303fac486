import itertools
import pickle
import random

import pytest

import pparc
from pparc.corpus.formats.conll import parse_sentence
from pparc.corpus.multiword import SurfaceToken
from pparc.corpus.sentence import Source
from pparc.text.language import bundled_tokenizer
from pparc.text.tokenising.learnt_rules import LearntRules
from pparc.text.tokenising.tokenizer import learnt_tokenizers

NOUNS = ["livre", "chat", "pont", "marché", "jardin", "train", "village", "bureau"]
VERBS = ["parle", "vient", "rêve", "sort", "part", "rit", "vit", "meurt"]


def french(verb, tail):
    """`tail` has a token, or a token and its words, for each thing after "Il" and the verb."""
    tokens = [("Il",), verb, *tail, (".",)]
    text = " ".join(token[0] for token in tokens).replace("' ", "'").replace(" .", ".")
    lines, words = [f"# text = {text}"], [w for token in tokens for w in token[1:] or token]
    position = 0
    for form, *parts in tokens:
        if parts:
            lines.append(f"{position + 1}-{position + len(parts)}\t{form}" + "\t_" * 8)
        for word in parts or [form]:
            position += 1
            tag, head, relation = "DET", len(words) - 1, "det"
            if word == "de":
                tag, relation = "ADP", "case"
            elif position == 2:
                tag, head, relation = "VERB", 0, "root"
            elif position == len(words) - 1:
                tag, head, relation = "NOUN", 2, "obl" if "de" in words else "obj"
            elif position == 1 or word in (".", "lui"):
                tag, head, relation = ("PUNCT", 2, "punct") if word == "." else ("PRON", 2, "dep")
            lines.append(f"{position}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
    return parse_sentence(Source(None, 1, "\n".join(lines)))


@pytest.fixture(scope="module")
def treebank():
    rng, sentences = random.Random(0), []
    for number in range(40):
        verb, noun = rng.choice(VERBS), rng.choice(NOUNS)
        rare = "".join(rng.choices("bdfgaeiou", k=6))
        sentences += [
            french((verb,), [("du", "de", "le"), (noun,)]),
            french((verb,), [("de",), ("l'",), (rng.choice(["homme", "eau", "été"]),)]),
            french((verb,), [("des", "de", "les"), (f"{noun}s",)]),
            french(("mange",), [("des",), (f"{noun}s",)]),
            french((f"{rare}-lui", rare, "lui"), [("de",), ("M.",), (f"Roy{'abc'[number % 3]}",)]),
        ]
    return sentences


@pytest.fixture(scope="module")
def tokenizer(treebank):
    return pparc.Tokenizer.learn(treebank)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Du lac, il vient de l’école.", "De le lac , il vient de l’ école ."),
        ("Il parle des lacs.", "Il parle de les lacs ."),
        ("Il mange des poires.", "Il mange des poires ."),
        ("Il donne-lui de M. Dupont.", "Il donne lui de M. Dupont ."),
    ],
)
def test_contractions_elisions_and_clitics_are_learnt(tokenizer, text, words):
    for copy in tokenizer, pickle.loads(pickle.dumps(tokenizer)):
        assert [s.words for s in copy(text)] == [words.split()]


def test_a_model_keeps_its_tokeniser_and_offsets_are_on_the_surface_word(treebank, tmp_path):
    pparc.Closest().fit(treebank).save(tmp_path / "model")
    text = "Il sort du jardin."
    (pp,) = pparc.attach(text, tmp_path / "model")
    assert (pp.preposition, text[slice(*pp.preposition_offsets)]) == ("de", "du")
    assert (pp.head, pp.phrase) == ("sort", "du jardin")
    result = pparc.evaluate_from_text(tmp_path / "model", treebank)
    assert (result.rows, result.gold_pps, result.phrase_accuracy) == (160, 160, 100)


def test_a_parser_keeps_its_tokeniser(treebank, tmp_path):
    pparc.Parser(order=1, epochs=1).fit(treebank).save(tmp_path / "parser")
    parser = pparc.load(tmp_path / "parser")
    pparc.write_treebank(
        parser.parse(pparc.tokenize("Il rit du chat.", model=parser)), tmp_path / "t"
    )
    assert "\n3-4\tdu\t" in (tmp_path / "t").read_text("utf-8")


def test_english_and_treebanks_without_text_need_no_rules(sample, treebank):
    assert pparc.Tokenizer.learn(sample).rules is None
    assert pparc.Tokenizer.learn([s.replace(source=None) for s in treebank]) is None


def test_french_words(data):
    train, dev = (
        pparc.read_treebank(data / f"ud/fr_sequoia-ud-{p}.conllu") for p in ("train", "dev")
    )
    assert pparc.Tokenizer.learn(train[::3]).score(dev) > 98.5


def test_a_small_treebank_keeps_the_bundled_tokeniser_unless_its_own_is_better(data):
    train = pparc.read_treebank(data / "ud/fr_sequoia-ud-train.conllu")[::40]
    assert learnt_tokenizers(train)[""] is bundled_tokenizer("fr")
    spaced = [parse_sentence(Source(None, 1, cut_at_spaces(s.text))) for s in train]
    (sentence,) = learnt_tokenizers(spaced)[""]("Il parle du livre")
    assert sentence.words == ["Il", "parle", "du", "livre"]


def cut_at_spaces(text):
    rows = (f"{i}\t{word}" + "\t_" * 8 for i, word in enumerate(text.split(), 1))
    return "\n".join([f"# text = {text}", *rows])


def test_boundaries_are_found_between_known_words_in_a_new_order():
    words = ["αβ", "γδε", "ζ", "ηθικ", "λμ"]
    runs = itertools.product(words, words, words[:3])
    rules = LearntRules.learn([[SurfaceToken(w, [w], False) for w in run] for run in runs])
    (sentence,) = pparc.Tokenizer("el", rules)("ζλμαβηθικγδεζ")
    assert sentence.words == ["ζ", "λμ", "αβ", "ηθικ", "γδε", "ζ"]


def test_learning_twice_gives_the_same_file(treebank, tokenizer, tmp_path):
    tokenizer.save(tmp_path / "first")
    pparc.Tokenizer.learn(treebank).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
