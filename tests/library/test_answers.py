"""The C library says what Python says, and refuses bad arguments."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import numpy as np
import pytest

import planted
import pparc
from libpparc import (
    INVALID_ARGUMENT,
    PHRASE,
    PP,
    STACK,
    TO_OBJECT,
    TO_PREPOSITION,
    UNSUPPORTED,
    Context,
    Model,
    Refusal,
    library,
)
from pparc.base import extension
from pparc.catalogue.stored import self_contained_path
from pparc.parsing.protocol import hook_rows
from pparc.text.language import bundled_tokenizer

SOUP = ["She", "ate", "soup", "with", "a", "spoon"]


@pytest.fixture(scope="module")
def sentences(sample):
    odd = [["Go"], ["Go", "on"], ["", "É" * 5000, "in", "’", "😀", "a b"]]
    return [pparc.Sentence(words) for words in [*(s.words for s in sample[:60]), *odd]]


def hooks_of(path, flags):
    model = pparc.load_model(path, threads=1)
    convention = "preposition" if flags & TO_PREPOSITION else "ud" if flags & TO_OBJECT else None
    both = {PP: pparc.PPArcHook(model, convention), STACK: pparc.StackHook(model)}
    return [hook for flag, hook in both.items() if flags & flag]


def python_rows(hooks, sentences):
    """As a parser with these hooks gets them."""
    starts, rows = hook_rows(hooks, sentences)
    return [part.tolist() for part in np.split(rows, starts[1:-1])]


@pytest.mark.parametrize("flags", [PP, STACK, PP | STACK, PP | TO_PREPOSITION, PP | TO_OBJECT])
def test_rows_and_their_names_are_the_hooks(model_file, sentences, flags):
    context, hooks = Context(Model(model_file)), hooks_of(model_file, flags)
    rows = [context.features(s.words, flags) for s in sentences]
    assert rows == python_rows(hooks, sentences) and sum(map(len, rows)) > 100

    names = [name.encode() for hook in hooks for name in hook.feature_names]
    assert library().pparc_feature_count(flags) == len(names)
    numbers = range(-1, len(names) + 1)
    assert [library().pparc_feature_name(flags, n) for n in numbers] == [None, *names, None]


@pytest.fixture(scope="module")
def ewt_rows(data, fast_file):
    test = [pparc.Sentence(s.words) for s in pparc.read_treebank(data / "ud/en_ewt-ud-test.conllu")]
    return test, python_rows(hooks_of(fast_file, PP | STACK), test)


@pytest.mark.parametrize("kernels", extension.models.kernel_names())
def test_every_instruction_set_gives_pythons_rows_on_ewt(ewt_rows, fast_file, kernels, monkeypatch):
    monkeypatch.setenv("PPARC_ISA", "baseline" if kernels == "plain" else kernels)
    model, (test, wanted) = Model(fast_file), ewt_rows
    assert library().pparc_model_kernels(model.handle).decode() == kernels
    context = Context(model)
    assert [context.features(s.words, PP | STACK) for s in test] == wanted


def test_a_model_keeps_its_treebanks_convention(tmp_path):
    train = [
        s.replace(heads=[2, 0, 2, s.heads[5], 6, 4], relations=None) for s in planted.sentences(60)
    ]
    planted.small_ranker(planted.vectors()).fit(train).save(path := tmp_path / "model")
    context, bare = Context(Model(path)), [pparc.Sentence(s.words) for s in train]
    for flags, dependent in (PP, 4), (PP | TO_OBJECT, 6):
        rows = [context.features(s.words, flags) for s in bare]
        assert rows == python_rows(hooks_of(path, flags), bare)
        assert {row[0] for own in rows for row in own} == {dependent}


@pytest.mark.parametrize("flags", [PP, STACK])
def test_arcs_are_the_hooks(model_file, sentences, flags):
    context, (hook,) = Context(Model(model_file)), hooks_of(model_file, flags)
    for sentence in sentences[-20:]:
        matrix, best = np.zeros((len(sentence) + 1,) * 2, np.float32), {}
        for dependent, head, probability in context.arcs(sentence.words, flags):
            matrix[dependent, head] = probability
            best.setdefault(dependent, head)
        assert np.array_equal(matrix, hook.matrix(sentence))
        assert best == {arc.dependent: arc.head for arc in hook.arcs(sentence)}


def test_trees_are_the_models(model_file, sentences):
    context = Context(Model(model_file))
    for tree in pparc.load_model(model_file).decide(sentences, trees=True).trees:
        columns = tree.heads, tree.relations, tree.tags, tree.fine_tags or ["_"] * len(tree)
        assert context.parse(tree.words) == list(map(list, zip(*columns, strict=True)))


def attached(text, path):
    """Python's rows, as `pparc_attach_with_details` should give them."""
    offsets = [0, *accumulate(len(character.encode()) for character in text)]

    def in_bytes(*spans):
        return [offsets[edge] for span in spans for edge in span or (0, 0)]

    def row(pp):
        last_of_marker = pp.sentence.spans[pp.attachment.preposition - 1 + pp.marker.count(" ")]
        return [
            *in_bytes(
                pp.head_offsets, pp.preposition_offsets, pp.object_offsets, pp.phrase_offsets
            ),
            *(pp.relation, np.float32(pp.probability), pp.pp_probability),
            *in_bytes(pp.subject_offsets, pp.direct_object_offsets),
            *(-1 if answer is None else answer for answer in (pp.negated, pp.passive)),
            *(pp.role or "", pp.supersense or "", pp.role_probability or 0),
            *(pp.head_lemma or "", pp.object_lemma or ""),
            *in_bytes((pp.preposition_offsets[0], last_of_marker[1])),
            *in_bytes(pp.subject_phrase_offsets, pp.direct_object_phrase_offsets),
        ]

    return list(map(row, pparc.attach(text, path, language="en", format="text", threads=1)))


def test_the_pps_of_raw_text_are_those_of_attach(model_file, sample):
    text = "Zoë 😀 came out of Köln for €5, with :D. " + " ".join(s.text for s in sample[:80])
    context, wanted = Context(Model(model_file)), attached(text, model_file)
    assert context.attach_with_details(text.encode()) == wanted and len(wanted) > 20
    assert context.attach(text.encode()) == [row[: len(PHRASE._fields_)] for row in wanted]


def test_the_default_model_gives_pythons_rows_on_ewt(data):
    text = "\n\n".join(s.text for s in pparc.read_treebank(data / "ud/en_ewt-ud-test.conllu"))
    context = Context(Model(self_contained_path("balanced", pparc.load_model("balanced"))))
    wanted = attached(text, "balanced")
    assert context.attach_with_details(text.encode()) == wanted and len(wanted) > 1500


def test_raw_text_needs_a_model_of_english(ranker_file, tmp_path):
    french = pparc.load_model(ranker_file)
    french.tokenizers = {"": bundled_tokenizer("fr")}
    french.save(tmp_path / "french")
    context = Context(Model(tmp_path / "french"))
    with pytest.raises(Refusal, match="only English") as refusal:
        context.attach(b"Il parle du livre.")
    assert refusal.value.args[1] == UNSUPPORTED
    assert context.parse(SOUP)


def test_a_model_of_another_language_is_refused_even_without_a_tokeniser(ranker, sample, tmp_path):
    arabic = ranker.clone(epochs=1).fit(pparc.in_language(sample[:20], "ar"))
    arabic.tokenizers = {}
    arabic.save(tmp_path / "arabic")
    context = Context(model := Model(tmp_path / "arabic"))
    assert model.languages() == ["ar"]
    with pytest.raises(Refusal, match="only English"):
        context.attach(b"Put it on the shelf.")
    with pytest.raises(Refusal, match='knows only the language "ar"'):
        context.set_language("en")


def test_nothing_gives_nothing(ranker_file):
    context = Context(Model(ranker_file))
    assert context.features(SOUP, STACK)
    assert context.features([], PP | STACK) == context.arcs([], STACK) == context.parse([]) == []
    assert context.attach(b"") == context.attach(b" \n") == []


def test_words_may_be_any_bytes(ranker_file):
    words = [b"\xff\xfe", b"\xf0\x9f", b"in", b"\x80" * 100_000, b"\xf7\xbf\xbf\xbf"]
    heads = [word[0] for word in Context(Model(ranker_file)).parse(words)]
    assert len(heads) == 5 and heads.count(0) == 1


@pytest.mark.parametrize(
    ("method", "arguments", "finding"),
    [
        ("features", [SOUP, 0], "the flags are 0"),
        ("features", [SOUP, PP | 16], "the flags are 17"),
        ("features", [SOUP, PP | TO_OBJECT | TO_PREPOSITION], "the flags are 13"),
        ("features", [["a", None]], "word 2 is NULL"),
        ("arcs", [SOUP, PP | STACK], "one hook"),
        ("parse", [["a"] * 2001], "has 2001 words"),
        ("attach", [b"caf\xe9 au lait"], "byte 3 of the text is not UTF-8"),
    ],
)
def test_a_bad_call_is_refused_and_spoils_no_other(ranker_file, method, arguments, finding):
    context = Context(Model(ranker_file))
    before = context.features(SOUP, STACK)
    with pytest.raises(Refusal, match=finding) as refusal:
        getattr(context, method)(*arguments)
    assert refusal.value.args[1] == INVALID_ARGUMENT
    assert context.features(SOUP, STACK) == before


def test_null_pointers_are_refused(ranker_file):
    c, context = library(), Context(Model(ranker_file))
    for handle, n_words in (None, 0), (context.handle, 3):
        rows, count = ctypes.c_void_p(1), ctypes.c_size_t(1)
        results = ctypes.byref(rows), ctypes.byref(count)
        assert c.pparc_features(handle, None, n_words, PP, *results) == INVALID_ARGUMENT
        assert b"is NULL" in c.pparc_error(handle) and not rows and not count
    assert c.pparc_features(context.handle, None, 0, PP, None, None) == INVALID_ARGUMENT
    assert not c.pparc_model_open(None, None, 9) and not c.pparc_model_from_memory(None, 9, None, 0)
    assert not c.pparc_context_new(None)


def test_eight_threads_share_a_model(ranker_file, sentences):
    model = Model(ranker_file)

    def work(_):
        context = Context(model)
        return [(context.features(s.words, PP | STACK), context.parse(s.words)) for s in sentences]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [work(None)] * 8
