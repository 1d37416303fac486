"""Features, lemmas and subtypes, on two made-up languages that share their words."""

import copy
import itertools
from collections import Counter

import numpy as np
import pytest

import planted
import pparc
from libpparc import UNSUPPORTED, Context, Model, Refusal
from pparc.base import extension
from pparc.text.lemmas import learn_lemmas, tagged_words


def annotated(sentence, language):
    """German has cases and a subtype, where Dutch has numbers. They also differ in one lemma."""
    german = language == "de"
    nominal = ["Case=Nom", "Case=Acc"] if german else ["Number=Sing"] * 2
    features = [nominal[0], "Mood=Ind|Tense=Past", nominal[1], "_", "_", nominal[1]]
    verb = sentence.words[1].removesuffix("d") + "n"
    lemmas = ["er" if german else "zij", verb, *sentence.words[2:]]
    relations = ["nsubj:pass" if german else "nsubj", *sentence.relations[1:]]
    full = sentence.replace(morphology=features, lemmas=lemmas, relations=relations)
    return next(pparc.in_language([full], language))


@pytest.fixture(scope="module")
def bilingual():
    """Two thirds of the data are German, so that is what the network itself prefers."""
    languages = itertools.cycle(["de", "de", "nl"])
    train = list(map(annotated, planted.sentences(), languages))
    return planted.small_ranker(planted.vectors(), epochs=15).fit(train)


def parsed(model, words, language=None, **columns):
    sentences = [pparc.Sentence(words, **columns)]
    given = pparc.in_language(sentences, language) if language else sentences
    return model.decide(list(given), trees=True, morphology=True).trees[0]


def test_a_sentence_gets_what_its_language_uses(bilingual):
    gold = planted.sentence("served", "rice", "fork", True)
    assert parsed(bilingual, gold.words, "de") == annotated(gold, "de")
    dutch = parsed(bilingual, gold.words, "nl")
    assert (dutch.relations, dutch.lemmas) == (gold.relations, annotated(gold, "nl").lemmas)
    assert dutch.morphology[1] == "Mood=Ind|Tense=Past"
    assert not any("Case" in cell for cell in dutch.morphology)


def test_heads_do_not_depend_on_the_language(bilingual):
    random = np.random.default_rng(0)
    for _ in range(50):
        words = list(map(str, random.choice(planted.vectors().words, random.integers(1, 12))))
        trees = [parsed(bilingual, words, code) for code in ("de", "nl", "fr", None)]
        assert all(tree.heads == trees[0].heads for tree in trees)
        assert trees[2] == trees[3]


def test_columns_that_the_input_has_are_kept_and_none_comes_unasked(bilingual):
    words, given = planted.sentence("served", "rice", "fork", True).words, ["Mine=Yes"] * 6
    assert parsed(bilingual, words, morphology=given).morphology == given
    assert parsed(bilingual, words, lemmas=given).lemmas == given
    (tree,) = bilingual.decide(pparc.Sentence(words), trees=True).trees
    assert tree.morphology is tree.lemmas is None


def test_features_suit_a_tag_that_is_given(bilingual):
    words = planted.sentence("served", "rice", "fork", True).words
    tree = parsed(bilingual, words, "de", tags=["PRON", "NOUN", "NOUN", "ADP", "DET", "NOUN"])
    assert "Tense" not in tree.morphology[1]


def test_a_given_extpos_or_typo_does_not_change_a_lemma():
    words, model = ["according", "to", "there", "friends"], pparc.load_model("balanced")
    plain = ["VerbForm=Ger", "_", "Case=Gen|Number=Plur|Person=3|Poss=Yes|PronType=Prs", "_"]
    marked = [f"ExtPos=ADP|{plain[0]}", "Typo=Yes", f"{plain[2]}|Typo=Yes", "_"]
    tags = ["VERB", "ADP", "PRON", "NOUN"]
    first, second = (parsed(model, words, tags=tags, morphology=own) for own in (plain, marked))
    assert first.lemmas == second.lemmas and first.lemmas[0] == "accord"


def test_a_model_whose_treebank_had_neither_column_leaves_them_blank(ranker, sample):
    bare = [sentence.replace(morphology=None, lemmas=None) for sentence in sample[:30]]
    tree = parsed(ranker.clone(epochs=1).fit(bare), sample[0].words)
    assert tree.morphology is tree.lemmas is None


def test_a_student_learns_both_columns_from_its_teacher(bilingual, tmp_path):
    text = pparc.in_language((s.blind() for s in planted.sentences(300, 1)), "de")
    pparc.teach(bilingual, text, tmp_path / "taught")
    student = planted.small_ranker(planted.vectors(), taught_epochs=12)
    student.fit(planted.sentences(20), taught=pparc.read_taught(tmp_path / "taught"))
    gold = annotated(planted.sentence("served", "rice", "fork", True), "de")
    tree = parsed(student, gold.words)
    assert (tree.morphology, tree.lemmas) == (gold.morphology, gold.lemmas)


def test_a_trained_network_gains_features_from_trees_and_a_teacher(bilingual, tmp_path):
    text = pparc.in_language((s.blind() for s in planted.sentences(300, 1)), "de")
    pparc.teach(bilingual, text, tmp_path / "taught")
    taught, gold = pparc.read_taught(tmp_path / "taught"), planted.sentences(20)
    model = planted.small_ranker(planted.vectors(), taught_epochs=12).fit(planted.sentences())
    model.fine_tune([annotated(sentence, "de") for sentence in gold[1:]], taught=taught)
    assert parsed(model, gold[0].words).morphology == annotated(gold[0], "de").morphology
    with pytest.raises(pparc.InputError, match="only an analyser"):
        pparc.Closest(tagger=False).fit(gold).fine_tune(gold, taught=taught)


def test_further_training_mends_a_lemma_and_keeps_the_others(bilingual):
    gold = annotated(planted.sentence("ate", "rice", "fork", True), "de")
    changed = gold.replace(lemmas=["er", "essen", *gold.lemmas[2:]])
    model = copy.copy(bilingual).fine_tune([changed], epochs=1)
    assert parsed(model, gold.words, "de").lemmas == changed.lemmas
    assert parsed(model, gold.words, "nl").lemmas[:2] == ["zij", "aten"]


def test_c_gives_the_same_columns_in_each_language(bilingual, tmp_path):
    bilingual.save(tmp_path / "model")
    context = Context(model := Model(tmp_path / "model"))
    assert model.languages() == ["de", "nl"]
    words = planted.sentence("served", "rice", "fork", True).words
    for code in ("de", "nl", None, "fr"):
        context.set_language(code)
        tree = parsed(bilingual, words, code)
        columns = tree.heads, tree.relations, tree.tags, ["_"] * 6, tree.lemmas, tree.morphology
        assert context.analyse(words) == list(map(list, zip(*columns, strict=True)))
        with pytest.raises(Refusal, match="only English") as refusal:
            context.attach(b"she ate soup")
        assert refusal.value.args[1] == UNSUPPORTED
    with pytest.raises(Refusal, match="no code"):
        context.set_language("German")


def lemmatiser_of(pairs):
    sentences = [pparc.Sentence([form], [tag], lemmas=[lemma]) for form, tag, lemma in pairs]
    table = extension.models.Lemmatiser(learn_lemmas(sentences))
    return lambda form, tag: table.lemmas(tagged_words(pparc.Sentence([form], [tag])))[0]


def test_a_rewrite_carries_over_to_unknown_words():
    lemma = lemmatiser_of(
        [
            *((f"ge{stem}t", "VERB", f"{stem}en") for stem in ("mach", "sag", "leb")),
            *((f"{stem}ы", "NOUN", f"{stem}а") for stem in ("стен", "школ", "Вод")),
            *((name, "PROPN", name) for name in ("Paris", "Rome")),
            ("went", "VERB", "go"),
        ]
    )
    assert [lemma(word, "VERB") for word in ("gekauft", "Went", "bent")] == ["kaufen", "go", "bent"]
    assert (lemma("горы", "NOUN"), lemma("Berlin", "PROPN")) == ("гора", "Berlin")


@pytest.mark.parametrize("seed", range(10))
def test_a_known_word_gets_its_commonest_lemma(seed):
    random = np.random.default_rng(seed)

    def word():
        return "".join(random.choice(list("abéñ語"), random.integers(1, 5)))

    pairs = [(word(), str(random.choice(["NOUN", "VERB"])), word()) for _ in range(300)]
    counts, lemma = Counter(pairs + pairs[::3]), lemmatiser_of(pairs + pairs[::3])
    for form, tag, _ in pairs:
        most = max(n for (own, other, _), n in counts.items() if (own, other) == (form, tag))
        assert counts[form, tag, lemma(form, tag)] == most
