import itertools
import pickle
import random
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import pparc
from grammar import invented_treebank
from pparc.base import extension
from pparc.base.errors import InputError, PparcError, PparcWarning
from pparc.base.modelfile import Saveable, read_model_file
from pparc.corpus.formats.treebank import format_treebank, read_treebank
from pparc.corpus.sentence import Sentence, word_on_cycle
from pparc.parsing.deferring import DevScore
from pparc.parsing.parser import Parser
from validator import errors

TRAIN, TEST = invented_treebank(200), invented_treebank(40, seed=1)
AMBIGUOUS = invented_treebank(200, ambiguous=True)
AMBIGUOUS_TEST = invented_treebank(60, seed=1, ambiguous=True)


def small(*hooks, **settings):
    return Parser(hooks, **{"epochs": 6, "threads": 1} | settings)


def trees(sentences):
    return [(sentence.heads, sentence.relations) for sentence in sentences]


def share_right(gold, parsed):
    return np.mean([a.heads == b.heads for a, b in zip(gold, parsed, strict=True)])


def is_tree(heads):
    return heads.count(0) == 1 and not word_on_cycle(heads)


def nonsense(rng, length):
    pool = [pair for s in TRAIN[:9] for pair in zip(s.words, s.tags, strict=True)]
    return Sentence(*zip(*rng.choices(pool, k=length), strict=True))


def saved(parser, path):
    parser.save(path)
    return path.read_bytes()


@pytest.fixture(scope="module", params=itertools.product([1, 2, 3], [True, False]), ids=str)
def any_parser(request):
    order, projective = request.param
    return small(order=order, projective=projective).fit(TRAIN)


@pytest.fixture(scope="module")
def parser():
    return small().fit(TRAIN)


def test_learns_the_grammar(any_parser):
    assert trees(any_parser.parse(s.blind() for s in TEST)) == trees(TEST)


def test_every_parse_is_a_tree_with_one_root_relation(any_parser):
    rng = random.Random(0)
    for parsed in any_parser.parse(nonsense(rng, n) for n in [*range(1, 40), 1000]):
        assert is_tree(parsed.heads)
        assert [r == "root" for r in parsed.relations] == [h == 0 for h in parsed.heads]


def test_honours_any_part_of_any_tree(any_parser):
    rng = random.Random(0)
    sentences, pinned = [nonsense(rng, rng.randint(1, 14)) for _ in range(150)], []
    for sentence in sentences:
        order = rng.sample(range(1, len(sentence) + 1), len(sentence))
        arcs = [(rng.choice(order[:i] or [0]), word) for i, word in enumerate(order)]
        pinned.append(rng.sample(arcs, rng.randint(0, len(arcs))))
    for parsed, pins in zip(any_parser.parse(sentences, pinned), pinned, strict=True):
        assert is_tree(parsed.heads)
        assert all(parsed.heads[dependent - 1] == head for head, dependent in pins)


@pytest.mark.parametrize(
    ("pinned", "finding"),
    [
        ([[(1, 2), (2, 1)]], "cycle through word 1"),
        ([[(2, 2)]], "cycle through word 2"),
        ([[(0, 1), (0, 2)]], "2 words are pinned to the root"),
        ([[(1, 3), (2, 3)]], "word 3 is pinned to both 1 and 2"),
        ([[(1, 0)]], "outside"),
        ([[(99, 1)]], "outside"),
        ([(1, 2)], "cannot read"),
        ([[(1.5, 2)]], "cannot read"),
        ([], "fewer"),
        ([None, None], "more"),
    ],
)
def test_says_why_pins_cannot_hold(parser, pinned, finding):
    with pytest.raises(InputError, match=finding):
        parser.parse(TEST[:1], pinned)


def test_pins_may_be_lists_as_json_gives_them(parser):
    assert parser.parse(TEST[:1], [[[1, 2]]])[0].heads[1] == 1


@pytest.mark.parametrize("order", [1, 3])
def test_learns_crossing_arcs_where_the_treebank_has_them(order):
    def extraposed(sentence):
        subject = sentence.relations.index("nsubj") + 1
        pairs = zip(sentence.heads, sentence.relations, strict=True)
        return sentence.replace(heads=[subject if r == "nmod" else h for h, r in pairs])

    train, test = [*map(extraposed, TRAIN)], [*map(extraposed, TEST)]
    assert share_right(test, small(order=order).fit(train).parse(test)) > 0.9
    assert share_right(test, small(order=order, projective=True).fit(train).parse(test)) < 0.8


def test_never_reads_the_input_tree(parser):
    misleading = [s.replace(heads=list(range(len(s))), relations=["x"] * len(s)) for s in TEST]
    assert trees(parser.parse(misleading)) == trees(parser.parse(s.blind() for s in TEST))


def test_missing_columns_are_filled_and_given_ones_kept(parser):
    tagged, bare = [Sentence(s.words, s.tags) for s in TEST], [Sentence(s.words) for s in TEST]
    parsed = parser.parse(tagged + bare)
    assert trees(parsed) == trees(TEST + TEST)
    for column in "tags", "fine_tags", "lemmas", "morphology":
        assert [getattr(s, column) for s in parsed] == [getattr(s, column) for s in TEST + TEST]
    for column in "fine_tags", "lemmas", "morphology":
        odd = [s.replace(**{column: ["Odd=Yes"] * len(s)}) for s in bare]
        assert [getattr(s, column) for s in parser.parse(odd)] == [getattr(s, column) for s in odd]


@pytest.mark.parametrize(
    ("only", "kinds"), [(True, ["bare"]), (False, ["tagged"]), (None, ["bare", "tagged"])]
)
def test_trains_for_either_kind_of_input_or_both(only, kinds):
    parser = small(predicted_tags=only).fit(TRAIN, TEST)
    assert parser.dev_scores == dict.fromkeys(kinds, DevScore(100, 100))
    assert trees(parser.parse(Sentence(s.words) for s in TEST)) == trees(TEST)


def test_trains_on_one_sentence_with_no_relations_and_two_roots():
    sentence = Sentence(["a", "b", "c"], ["X", "Y", "Z"], [0, 1, 0])
    assert trees(small().fit([sentence]).parse([sentence])) == [([0, 1, 1], ["root", "dep", "dep"])]


def test_empty_input(parser):
    assert parser.parse([]) == []
    assert [s.heads for s in parser.parse([Sentence([]), TEST[0]])] == [[], TEST[0].heads]


@pytest.mark.filterwarnings("ignore::pparc.base.errors.PparcWarning")
def test_parses_depend_on_no_batch_thread_or_instruction_set(parser, monkeypatch):
    rng = random.Random(1)
    sentences = [nonsense(rng, rng.randint(1, 30)) for _ in range(100)]
    expected = trees(parser.parse([sentence])[0] for sentence in sentences)
    with ThreadPoolExecutor(3) as pool:
        assert all(trees(p) == expected for p in pool.map(parser.parse, [sentences] * 3))
    monkeypatch.setattr(parser, "threads", 3)
    for isa in extension.available():
        monkeypatch.setenv("PPARC_ISA", isa)
        assert trees(parser.parse(sentences[::-1] * 12)) == expected[::-1] * 12


@pytest.mark.parametrize("threads", [1, 2])
def test_streams_without_end(parser, threads, monkeypatch):
    monkeypatch.setattr(parser, "threads", threads)
    stream = parser.iter_parse(itertools.cycle(TEST), itertools.repeat([(0, 1)]))
    assert [s.heads[0] for s in itertools.islice(stream, 1500)] == [0] * 1500


def test_the_seed_alone_decides_the_bytes(isa, tmp_path):
    files = [
        saved(small(seed=seed, threads=threads).fit(AMBIGUOUS), tmp_path / "parser")
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    ]
    assert files[0] == files[1] != files[2]


def test_saves_and_pickles(parser, tmp_path):
    content = saved(parser, tmp_path / "first")
    loaded = read_model_file(tmp_path / "first")
    assert saved(loaded, tmp_path / "second") == content
    assert loaded.history == parser.history
    for copy in loaded, pickle.loads(pickle.dumps(loaded)):
        assert trees(copy.parse(Sentence(s.words) for s in TEST)) == trees(TEST)


def test_keeps_the_best_epoch():
    reports = []
    parser = small(predicted_tags=False).fit(AMBIGUOUS, AMBIGUOUS_TEST, callback=reports.append)
    assert reports == parser.history
    assert [report.epoch for report in reports] == [1, 2, 3, 4, 5, 6]
    assert len({report.uas for report in reports}) > 1
    heads = [
        np.concatenate([s.heads for s in x]) for x in (AMBIGUOUS_TEST, parser.parse(AMBIGUOUS_TEST))
    ]
    assert 100 * np.mean(heads[0] == heads[1]) == pytest.approx(max(r.uas for r in reports))


def test_resumes_to_the_same_result(tmp_path):
    def stop(report):
        if report.epoch == 2:
            raise KeyboardInterrupt

    checkpoint, reports = tmp_path / "checkpoint", []
    with pytest.raises(KeyboardInterrupt):
        small(epochs=5).fit(AMBIGUOUS, callback=stop, checkpoint=checkpoint)
    resumed = small(epochs=5).fit(AMBIGUOUS, callback=reports.append, checkpoint=checkpoint)
    assert [report.epoch for report in reports] == [3, 4, 5]
    assert saved(resumed, tmp_path / "a") == saved(small(epochs=5).fit(AMBIGUOUS), tmp_path / "b")
    assert not checkpoint.exists()


@pytest.mark.parametrize(("train", "epochs"), [(TRAIN, 3), (AMBIGUOUS, 1)])
def test_a_checkpoint_of_other_data_or_settings_is_not_resumed(train, epochs, tmp_path):
    def stop(report):
        if report.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        small(epochs=3).fit(AMBIGUOUS, callback=stop, checkpoint=tmp_path / "c")
    afresh = small(epochs=epochs).fit(train, checkpoint=tmp_path / "c")
    assert saved(afresh, tmp_path / "a") == saved(small(epochs=epochs).fit(train), tmp_path / "b")


def test_a_checkpoint_never_replaces_a_parser(parser, tmp_path):
    parser.save(tmp_path / "parser")
    with pytest.raises(InputError, match="no checkpoint"):
        small().fit(TRAIN, checkpoint=tmp_path / "parser")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_signal_stops_the_compiled_loop(parser):
    _, model = parser._parts()
    (batch,) = parser._batches([nonsense(random.Random(0), 300)], None)
    copies = 2000  # minutes of work
    starts = np.arange(copies + 1, dtype=np.int32) * 300
    words = (np.tile(array, (copies, 1)) for array in batch.corpus[1:3])
    corpus = starts, *words, np.zeros_like(starts), *batch.corpus[4:]
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as stopped:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            model.parse(corpus, np.tile(batch.pins, copies), 2)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert stopped.traceback[-1].name == "parse"


def test_input_with_only_fine_tags_gets_coarse_ones(parser):
    parsed = parser.parse(s.replace(tags=s.fine_tags) for s in TEST)
    assert [s.tags for s in parsed] == [s.tags for s in parser.tagger.tag(TEST)]
    assert [s.fine_tags for s in parsed] == [s.fine_tags for s in TEST]


def test_refuses_another_tag_set_and_warns_of_another_language(parser):
    with pytest.raises(InputError, match="most tags"):
        parser.parse(s.replace(tags=[tag[::-1] + "x" for tag in s.tags]) for s in TEST)
    with pytest.warns(PparcWarning, match="another language"):
        parser.parse(s.replace(words=[word + "o" for word in s.words]) for s in TRAIN)


@pytest.mark.parametrize(
    ("call", "finding"),
    [
        (lambda: Parser(order=4), "order is 4"),
        (lambda: Parser(epochs=0), "epochs is 0"),
        (lambda: Parser().parse(TEST), "not trained"),
        (lambda: Parser().fit([]), "no sentences"),
        (lambda: Parser().fit("train.conllu"), "expected a list of sentences"),
        (lambda: Parser().fit([Sentence(["a"], ["X"])]), "no heads"),
        (lambda: Parser().fit([Sentence(["a"], None, [0])]), "no tags"),
        (lambda: Parser().fit([Sentence(["a", "b"], ["X", "X"], [2, 1])]), "its own ancestor"),
        (lambda: Parser().fit([Sentence([7], ["X"], [0])]), "not a string"),
        (lambda: Parser(TEST), "not a hook"),
    ],
)
def test_refuses_misuse(call, finding):
    with pytest.raises(PparcError, match=finding):
        call()


class Whisper:
    """Knows where the last noun attaches in the sentences that it was told about."""

    feature_names = ("head",)

    def __init__(self, sentences=AMBIGUOUS + AMBIGUOUS_TEST):
        self.heads = {" ".join(s.words): s.heads[-2] for s in sentences}

    def features(self, sentences):
        assert all(s.tags and s.heads is None and s.source is None for s in sentences)
        return [[(len(s) - 1, self.heads[" ".join(s.words)], 0)] for s in sentences]


class SavedSilence(Saveable):
    kind = "test-silence"
    feature_names = ("never", "ever")

    def features(self, sentences):
        return [[] for _ in sentences]

    def _state(self):
        return {}

    @classmethod
    def _restore(cls, state):
        return cls()


@pytest.mark.parametrize("order", [1, 3])
def test_learns_to_use_a_hook(order):
    alone = small(order=order).fit(AMBIGUOUS)
    helped = alone.with_hooks([Whisper()]).fit(AMBIGUOUS)
    assert share_right(AMBIGUOUS_TEST, alone.parse(AMBIGUOUS_TEST)) < 0.75
    assert share_right(AMBIGUOUS_TEST, helped.parse(AMBIGUOUS_TEST)) > 0.95


def test_a_hooked_arc_survives_pruning():
    hook = Whisper()
    parser = small(hook, order=1, projective=False).fit(AMBIGUOUS)
    encoding, model = parser._parts()
    parser._trained = encoding, replace(model, search=model.search._replace(beam_heads=1))
    assert share_right(AMBIGUOUS_TEST, parser.parse(AMBIGUOUS_TEST)) > 0.95


def test_trains_on_cross_fit_called_once_for_all_given_sentences():
    class Honest(Whisper):
        def cross_fit(self, train):
            calls.append(train)
            return [[] for _ in train]

    calls = []
    parser = small(Honest()).fit(AMBIGUOUS)
    assert calls == [AMBIGUOUS]
    assert share_right(AMBIGUOUS_TEST, parser.parse(AMBIGUOUS_TEST)) < 0.75


def test_our_hooks_are_saved_and_a_users_is_handed_back(tmp_path):
    small(SavedSilence(), Whisper()).fit(AMBIGUOUS).save(tmp_path / "parser")
    parser = read_model_file(tmp_path / "parser")
    with pytest.raises(InputError, match=r"hook of your own, with features \[head\]"):
        parser.parse(AMBIGUOUS_TEST)
    with pytest.raises(
        InputError, match=r"\[never, ever\], and the parser was trained on \[head\]"
    ):
        parser.restore_hooks([SavedSilence()])
    with pytest.raises(InputError, match="got 2 hooks"):
        parser.restore_hooks([Whisper(), Whisper()])
    assert (
        share_right(AMBIGUOUS_TEST, parser.restore_hooks([Whisper()]).parse(AMBIGUOUS_TEST)) > 0.95
    )


def test_real_french(data):
    train, dev = (read_treebank(data / f"ud/fr_sequoia-ud-{x}.conllu") for x in ("train", "dev"))
    first, third = (
        small(order=order, epochs=3).fit(train[::3], dev).dev_scores["tagged"] for order in (1, 3)
    )
    assert third.uas > first.uas > 84
    assert third.las > 82


def test_no_thread_outlives_a_parse(parser, monkeypatch):
    monkeypatch.setattr(parser, "threads", 2)
    before = threading.active_count()
    parser.parse(TEST)
    assert threading.active_count() == before
    stream = parser.iter_parse(itertools.cycle(TEST))
    next(stream)
    stream.close()
    assert threading.active_count() == before


@pytest.mark.parametrize("kind", ["parser", "model"])
def test_a_real_parse_is_valid_and_keeps_nothing_of_the_old_tree(kind, data, tmp_path):
    gold = read_treebank(data / "ud" / "en_ewt-ud-dev.conllu")
    gold = [s for s in gold if re.search(r"\n[0-9]+\.1\t", s.source.text)] + gold[:80]
    if kind == "model":
        pparc.load_model("fast").save(tmp_path / "model")
    parser = pparc.load_parser("fast" if kind == "parser" else tmp_path / "model", threads=1)
    parsed = parser.parse(gold)
    rows = [line.split("\t") for line in "".join(format_treebank(parsed)).split("\n")]
    words = [row for row in rows if len(row) == 10]
    assert {row[8] for row in words} == {"_"}
    assert not any("." in row[0] or "Cxn" in row[9] for row in words)
    assert [s.tags for s in parsed] == [s.tags for s in gold]
    assert pparc.score(gold, parsed).las > 80
    bare = parser.parse(Sentence(s.words) for s in gold)
    assert [s for s in parsed + bare if errors(s)] == []


def test_a_trained_tagger_takes_the_place_of_the_parsers_own(sample):
    shouting = [sentence.replace(fine_tags=["LOUD"] * len(sentence)) for sentence in sample]
    tagger = pparc.Tagger(epochs=1).fit(shouting)
    parser = pparc.Parser(order=1, epochs=1).fit(sample, tagger=tagger)
    (parsed,) = parser.parse([pparc.Sentence(sample[0].words)])
    assert set(parsed.fine_tags) == {"LOUD"}
