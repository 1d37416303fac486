import copy
import csv
import json

import numpy as np
import pytest

import planted
import pparc
from gold_rows import table_rows
from pparc.adapting import correcting
from pparc.adapting.correcting import correct
from pparc.attaching.columns import TABLE_COLUMNS
from pparc.base.modelfile import read_model_file
from pparc.catalogue.stored import Changes
from pparc.cli.main import main
from pparc.corpus.conventions import PP
from pparc.corpus.extraction import instances_of
from pparc.loading.description import describe

TEXT = "She ate the soup with a spoon. - He put the lid on the box in the box."


@pytest.fixture(scope="module")
def fast():
    return pparc.load_model("fast", threads=1)


@pytest.fixture(scope="module")
def phrases(fast):
    return pparc.attach(TEXT, fast)


def triples(instances):
    return [(pp.head, pp.preposition, pp.object) for pp in instances]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("form", ["list", "lines", "\t", ";", "few columns"])
def test_an_edited_head_is_read_from_every_form(form, fast, phrases, tmp_path):
    rows, path = [pp.as_dict() for pp in phrases], tmp_path / "rows"
    table = [list(TABLE_COLUMNS), *table_rows(TEXT, fast)]
    rows[0]["head"] = table[1][TABLE_COLUMNS.index("head")] = "Soup"
    if form == "list":
        path.write_text(json.dumps(rows, indent=2))
    elif form == "lines":
        write(path, rows)
    elif form == "few columns":
        write(path, [{k: rows[0][k] for k in ("preposition", "object", "head", "sentence")}])
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=form).writerows([["My corrections"], *table, []])
    unedited = [] if form == "few columns" else [pp.attachment[:3] for pp in phrases[1:]]
    assert triples(pparc.read_corrections(path, fast)) == [(4, 5, 7), *unedited]


def test_a_repeated_head_is_told_by_position_or_offsets_or_else_refused(fast, tmp_path):
    row = {
        "sentence": "a box near a box with a lid",
        "preposition": "with",
        "object": "lid",
        "head": "box",
    }
    for more in ({"head_position": 2}, {"head_offsets": [12, 15], "sentence_offsets": [10, 37]}):
        assert triples(pparc.read_corrections(write(tmp_path / "r", [row | more]), fast)) == [
            (2, 6, 8)
        ]
    with pytest.raises(pparc.InputError, match=r"r:1: .* 2 times; set head_position to 2 or 5"):
        pparc.read_corrections(write(tmp_path / "r", [row]), fast)


@pytest.mark.parametrize("lacking", [[], ["head_offsets"], ["head_offsets", "alternatives"]])
@pytest.mark.parametrize(
    "edit", [{"head": "soup"}, {"head_position": 4}, {"head": "soup", "head_position": 4}]
)
def test_either_the_head_or_its_position_may_be_edited(edit, lacking, fast, phrases, tmp_path):
    row = {key: cell for key, cell in phrases[0].as_dict().items() if key not in lacking}
    assert triples(pparc.read_corrections(write(tmp_path / "r", [row | edit]), fast)) == [(4, 5, 7)]


def test_a_row_with_no_head_counts_only_if_its_position_was_edited(fast, phrases, tmp_path):
    unsure, *others = (pp.as_dict() for pp in pparc.attach(TEXT, fast, threshold=2))
    rows = [unsure | {"head_position": 4}, *others, phrases[1].as_dict() | {"head": ""}]
    assert triples(pparc.read_corrections(write(tmp_path / "r", rows), fast)) == [(4, 5, 7)]


def test_a_head_that_no_rule_would_offer_is_learnt(fast, phrases, tmp_path):
    path = write(tmp_path / "r", [phrases[0].as_dict() | {"head": "the", "head_position": 3}])
    model, facts = correct(fast, pparc.read_corrections(path, fast))
    assert (facts["not_learnt"], facts["training_accuracy_after"]) == ([], 100)
    assert pparc.attach(TEXT, model)[0].attachment.head == 3


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"head": "soup", "head_position": 1}, "head_position is that of 'She'"),
        ({"head_position": 99}, "head_position is 99"),
        ({"head": "fork"}, "'fork' is no word"),
        ({"head": "spoon"}, "three words"),
        ({"head": "She"}, "another head"),
        ({"role": "tool"}, "no role 'tool'; use one of time, place"),
        ({"supersense": "Tool"}, "no supersense 'Tool'"),
        ({"sentence": None, "sentence_words": 3}, "no sentence"),
    ],
)
def test_a_bad_row_is_named(edit, message, fast, phrases, tmp_path):
    path = write(tmp_path / "rows", [phrases[0].as_dict(), phrases[0].as_dict() | edit])
    with pytest.raises(pparc.InputError, match=f"rows:2: .*{message}"):
        pparc.read_corrections(path, fast)


def test_rows_correct_a_bundled_model_in_a_small_file(fast, phrases, tmp_path, capsys):
    rows = write(tmp_path / "rows", [phrases[0].as_dict() | {"head": "soup"}])
    output = tmp_path / "mine.pparc"
    main(["train", str(rows), "--from", "fast", "--epochs", "12", "-o", str(output), "--json"])
    out, err = capsys.readouterr()
    facts = json.loads(out)
    assert "warning" not in err
    assert describe(output)["corrects"] == "fast"
    assert (facts["training_accuracy_before"], facts["training_accuracy_after"]) == (0, 100)
    assert (facts["held_out"], facts["accuracy_after"]) == (0, None)
    assert output.stat().st_size < 1000
    assert not any(word in output.read_bytes() for word in (b"soup", b"spoon"))
    heads = [pp.head for pp in pparc.attach(TEXT, pparc.load(output))]
    assert heads == ["soup", *(pp.head for pp in phrases[1:])]

    Changes("balanced", read_model_file(output).corrections).save(output)
    assert pparc.attach(TEXT, pparc.load_model(output))[0].head == "soup"


def corrected(model, *edits):
    """Each edit is a sentence with the positions of a head, a preposition and an object."""
    sentences = model.tag([pparc.Sentence(text.split()) for text, *_ in edits])
    pps = [[PP(*positions)] for _, *positions in edits]
    return copy.copy(model).fine_tune(instances_of(sentences, pps, "wide", model.convention))


def head_in(model, text):
    return pparc.attach(text, model)[-1].attachment.head


def test_a_correction_reaches_the_same_three_words_and_changes_no_other_answer(fast, sample):
    model = corrected(fast, ("She ate the soup with a spoon", 4, 5, 7))
    assert head_in(model, "We ate some soup with that spoon .") == 4
    assert head_in(model, "We ate some rice with that spoon .") == 2
    others = [s.blind() for s in sample if "spoon" not in s.words]
    assert model.attach(others) == fast.attach(others)


def test_a_correction_reaches_the_same_three_lemmas():
    lemmas = {"spoons": "spoon", "soups": "soup"}
    train = [
        planted.sentence("ate", dish, tool, True)
        for dish in ("soup", "soups")
        for tool in ("spoon", "spoons")
    ]
    train = [s.replace(lemmas=[lemmas.get(word, word) for word in s.words]) for s in train]
    model = planted.small_ranker().fit(train * 30)
    assert head_in(model, "she ate soups with the spoons") == 2
    model = corrected(model, ("she ate soup with the spoon", 3, 4, 6))
    assert head_in(model, "she ate soups with the spoons") == 3


def test_each_corrected_sentence_keeps_its_own_answer_and_the_later_one_counts(fast):
    first, second = "She ate soup with a spoon", "He ate soup with a spoon"
    model = corrected(fast, (first, 3, 4, 6), (second, 2, 4, 6))
    assert (head_in(model, first), head_in(model, second)) == (3, 2)
    assert head_in(corrected(model, (first, 2, 4, 6)), first) == 2


def test_a_second_correction_withdraws_the_first_from_other_sentences(fast):
    text, other = "She saw the man in the park with a lens", "He saw a man in that park with a lens"
    first = corrected(fast, (text, 4, 8, 10))
    assert head_in(first, other) == 4
    assert head_in(corrected(first, (text, 7, 8, 10)), other) == 7


def test_a_correction_does_not_go_to_another_preposition_of_its_object(fast):
    words = "She put the book on the table in the kitchen"
    pps = corrected(fast, (words, 4, 5, 10)).attach(pparc.Sentence(words.split()))
    assert [pp[:3] for pp in pps if pp.object == 10] == [(4, 5, 10)]


def test_given_pps_are_scored_with_the_corrections_to_their_lemmas(fast):
    def given(noun):
        words, lemmas = (f"She saw the {each} with a lens".split() for each in (noun, "x"))
        (tagged,) = fast.tag([pparc.Sentence(words, lemmas=lemmas)])
        return instances_of([tagged], [[PP(4, 5, 7)]], "wide", fast.convention)

    assert copy.copy(fast).fine_tune(given("man")).predict_proba(given("men"))[0][-1] > 0.9


def test_a_pp_that_the_model_misses_is_added_to_its_tree(fast):
    words = "They looked the number up Tuesday"
    assert not [pp for pp in fast.attach(pparc.Sentence(words.split())) if pp.object == 4]
    model = corrected(fast, (words, 2, 3, 4))
    (tree,) = model.decide(pparc.Sentence(words.split()), trees=True).trees
    assert tree.heads[2:4] == [4, 2]
    assert (2, 3, 4) in [pp[:3] for pp in model.attach(pparc.Sentence(words.split()))]


def test_accuracy_is_measured_by_a_run_that_has_not_seen_the_sentences(fast, monkeypatch):
    monkeypatch.setattr(correcting, "_LEAST_HELD_OUT", 1)
    wrong = [planted.sentence("ate", dish, "fork", False) for dish in planted.DISHES]
    unrelated = pparc.Sentence(["cut", "them", "on", "Monday"], ["VERB", "PRON", "ADP", "PROPN"])
    pps = [[PP(3, 4, 6)]] * 4 + [[PP(2, 3, 4)]]
    sentences = fast.tag([s.blind() for s in [*wrong, unrelated]])
    _, facts = correct(fast, instances_of(sentences, pps, "wide", fast.convention))
    assert facts["training_accuracy_after"] >= 80
    assert (facts["held_out"], facts["accuracy_before"], facts["accuracy_after"]) == (1, 0, 0)


RANKERS = {
    "with a network for objects": lambda: pparc.Closest().fit(planted.sentences(60)),
    "that reads sentences": lambda: planted.small_ranker(enrich="pos").fit(planted.sentences(60)),
    "of word tuples": lambda: pparc.BackOff().fit(planted.tuples(60)),
}


@pytest.mark.parametrize("kind", RANKERS)
def test_a_ranker_remembers_single_pps_and_changes_no_other_answer(kind, tmp_path):
    model = RANKERS[kind]()
    sentence = planted.sentence("ate", "quince", "ladle", True).blind()
    ((old, *words),) = (pp[:3] for pp in model.attach(sentence))
    head = {2: 3, 3: 2}[old]
    edit = instances_of([sentence], [[PP(head, *words)]], model.candidate_rule, model.convention)
    copy.copy(model).fine_tune(edit).save(tmp_path / "mine")
    assert b"quince" not in (tmp_path / "mine").read_bytes()
    mine = pparc.load_model(tmp_path / "mine")

    (answer,) = mine.attach(sentence)
    assert (answer.head, mine.score(edit), model.score(edit)) == (head, 100, 0)
    assert mine.predict_proba(edit)[0].max() == pytest.approx(answer.probability, abs=1e-5)
    assert mine.attach(sentence.replace(words=["we", *sentence.words[1:]]))[0].head == head
    if model.knows_heads:
        assert mine.decide(sentence, trees=True).trees[0].heads[words[1] - 1] == head

    others = planted.sentences(20, 1)
    assert mine.attach(others) == model.attach(others)
    mixed = pparc.Instances.concatenate([pparc.extract(others), edit])
    backwards = mixed.take(np.arange(len(mixed))[::-1])
    after, before = (m.predict_proba(backwards) for m in (mine, model))
    assert [np.array_equal(*pair) for pair in zip(after, before, strict=True)] == [
        False,
        *[True] * (len(mixed) - 1),
    ]


def test_a_ranker_gains_a_pp_that_it_missed():
    model = pparc.BackOff().fit(planted.tuples(60))
    sentence = pparc.Sentence(["ate", "soup", "with", "those"], ["VERB", "NOUN", "ADP", "DET"])
    assert model.attach(sentence) == []
    model.fine_tune(instances_of([sentence], [[PP(1, 3, 4)]], "wide", model.convention))
    assert [pp[:3] for pp in model.attach(sentence)] == [(1, 3, 4)]


def test_missing_lemmas_do_not_make_a_correction_reach_every_pp():
    model = pparc.Closest().fit(planted.sentences(60))
    first, other = (
        planted.sentence("ate", "soup", tool, True).blind().replace(lemmas=["_"] * 6)
        for tool in ("ladle", "spoon")
    )
    model.fine_tune(instances_of([first], [[PP(2, 4, 6)]], "wide", model.convention))
    assert [pps[0].head for pps in model.attach([first, other])] == [2, 3]


def test_corrections_without_sentences_are_refused(ranker):
    with pytest.raises(pparc.InputError, match="have no sentences"):
        copy.copy(ranker).fine_tune(planted.tuples(4), 1)
