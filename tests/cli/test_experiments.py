import json
from pathlib import Path

import pytest

import pparc
from pparc.corpus.conventions import gold_pps
from pparc.experiment import hooking
from pparc.models.model import Model

QUICK = "--order 1 --epochs 2 --threads 1"
EXPERIMENT = f"experiment --train train.conllu --test test.conllu {QUICK}"
ROWS = ["baseline", "predicted", "stacked", "oracle", "model_alone", "bare", "model_alone_bare"]
FRENCH = "Elle mange des pâtes avec des baguettes pendant que nous regardons la télévision"


@pytest.fixture(autouse=True)
def files(run, sample):
    pparc.write_treebank(sample[:40], "train.conllu")
    pparc.write_treebank(sample[100:120], "test.conllu")


def french():
    words = FRENCH.split()
    return [pparc.Sentence(words, ["NOUN"] * len(words), list(range(len(words))))] * 3


def test_by_default_the_table_has_every_row_from_balanced(run):
    done = run(f"{EXPERIMENT} --json --html=page.html --output=kept/here")
    result = done.json
    assert "the PP model is balanced" in done.err
    assert "warning" not in done.err and "refitting" not in done.err
    assert json.loads(Path("kept/here/results.json").read_text()) == result
    assert run("eval kept/here/pp.pparc test.conllu --json").json == result["model"]
    for parser, row in [("kept/here/stacked.pparc", "stacked"), ("balanced", "model_alone")]:
        again = run(f"parse test.conllu --parser {parser}").out
        assert again == Path(f"kept/here/{row}.conllu").read_text()
    bare = [sentence.bare() for sentence in pparc.read_treebank("test.conllu")]
    again = pparc.load_parser("kept/here/stacked.pparc").parse(bare)
    assert pparc.score("test.conllu", again).las == result["bare"]["las"]
    plain = pparc.compare("test.conllu", "kept/here/model_alone_bare.conllu", again)
    assert result["over_model"]["bare"]["las_p_value"] == plain.las_p_value
    for row in ROWS:
        assert run(f"score test.conllu kept/here/{row}.conllu --json").json == result[row]
    for row in ROWS[1:]:
        plain = pparc.compare("test.conllu", "kept/here/baseline.conllu", f"kept/here/{row}.conllu")
        gain = result["gains"][row]
        assert all(gain[p] == getattr(plain, p) for p in ("p_value", "uas_p_value", "las_p_value"))
    assert result["p_value"] == result["gains"]["predicted"]["p_value"]
    assert result["stacked"]["uas"] > result["baseline"]["uas"] + 5
    assert result["oracle"]["pp_accuracy"] == 100
    assert "The model alone" in Path("page.html").read_text()


def test_sharing_between_the_parsers_changes_none_of_them(ranker, sample, monkeypatch):
    train, dev, test, read = sample[:40], sample[40:75], sample[75:95], []
    model = ranker.clone(epochs=2).fit(sample[100:])
    decide, parser = Model.decide, pparc.Parser(order=1, epochs=2)
    with monkeypatch.context() as patch:
        patch.setattr(Model, "decide", lambda m, s, **k: read.append(len(s)) or decide(m, s, **k))
        pparc.run_experiment(train, dev, test, model=model, parser=parser, folder="kept")
    assert (read.count(len(train)), read.count(len(dev))) == (2, 2)  # tagged, and bare
    hooks = [pparc.PPArcHook(model, "ud"), pparc.StackHook(model)]
    parser.with_hooks(hooks).fit(train, dev).save("plain.pparc")
    assert Path("plain.pparc").read_bytes() == Path("kept/stacked.pparc").read_bytes()


@pytest.mark.parametrize(
    ("flags", "trained", "absent"),
    [
        ("--no-stack", None, ["stacked"]),
        ("--pp closest", "closest", ["stacked", "model_alone", "model_alone_bare"]),
        ("--set units=16 --set hidden=16", "context", []),
    ],
)
def test_only_a_kind_or_its_setting_trains_a_model(run, flags, trained, absent):
    done = run(f"{EXPERIMENT} {flags} --json")
    assert [row for row in ROWS if row not in done.json] == absent
    said = [line for line in done.err.splitlines() if line.startswith("training the PP model")]
    assert said == ([f"training the PP model ({trained})"] if trained else [])


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("", ["pp_arc_hook", "stack_hook"]),
        ("--no-stack", ["pp_arc_hook"]),
        ("--pp closest", ["pp_arc_hook"]),
    ],
)
def test_a_parser_is_stacked_if_its_model_predicts_every_head(run, flags, kinds):
    assert run(f"train-parser train.conllu {QUICK} {flags} -o parser").status == 0
    assert [hook.kind for hook in pparc.load("parser").hooks] == kinds


def test_another_language_gets_multilingual_and_no_english_model(monkeypatch):
    monkeypatch.setattr(hooking, "load_model", lambda name, threads: name)
    assert hooking.model_for(french()) == "multilingual"
    with pytest.raises(pparc.InputError, match="knows only English"):
        hooking.pp_hooks(pparc.load_model("fast"), french(), None)


@pytest.mark.parametrize("line", [EXPERIMENT, "train-parser train.conllu -o parser"])
def test_a_failed_download_comes_before_any_training(run, monkeypatch, line):
    def offline(*_, **__):
        raise pparc.DownloadError("no connection")

    monkeypatch.setattr(Model, "decide", offline)
    monkeypatch.setattr(pparc.Parser, "fit", None)
    result = run(line)
    assert result.status == 2 and "no connection" in result.err


def with_prepositions_as_heads(sentence):
    heads, relations = list(sentence.heads), list(sentence.relations)
    for head, preposition, noun in gold_pps(sentence, pparc.Convention()):
        heads[preposition - 1], heads[noun - 1] = head, preposition
        relations[preposition - 1], relations[noun - 1] = "prep", "pobj"
    tags = [{"ADP": "IN", "VERB": "VB", "PUNCT": "."}.get(tag, "NN") for tag in sentence.tags]
    return pparc.Sentence(sentence.words, tags, heads, relations)


@pytest.mark.filterwarnings("error")
def test_a_parser_of_another_convention_and_tag_set_gains_where_the_model_fails(sample):
    trees = list(map(with_prepositions_as_heads, sample))
    result = pparc.run_experiment(trees[:80], None, trees[80:], parser=pparc.Parser(order=1))
    assert result.model_alone is None
    assert result.predicted.pp_accuracy > result.baseline.pp_accuracy + 10
    assert result.stacked.uas > result.baseline.uas + 5
    assert "left out, because the model and the treebank disagree" in str(result)


def test_the_model_alone_is_left_out_if_the_relations_are_others(sample):
    trees = [s.replace(relations=[r.upper() for r in s.relations]) for s in sample[:60]]
    parser = pparc.Parser(order=1, epochs=1)
    result = pparc.run_experiment(trees[:40], None, trees[40:], model="fast", parser=parser)
    assert list(result.scores) == ["baseline", "predicted", "stacked", "oracle", "bare"]
    assert "relations are not the model's" in str(result)


def test_train_parser_reports_bare_words_beside_the_model(run, sample):
    dev = [sentence.bare() for sentence in sample[100:120]]
    shown = run(f"train-parser train.conllu --dev test.conllu {QUICK} --pp fast -o p --json").json
    for prefix, name in ("", "p"), ("model_", "fast"):
        found = pparc.score(sample[100:120], pparc.load_parser(name).parse(dev))
        assert [shown[f"{prefix}dev_{m}"] for m in ("uas", "las")] == pytest.approx(
            [found.uas, found.las]
        )
    assert shown["dev_las"] >= shown["model_dev_las"]


def test_score_can_match_words_by_position(run, sample):
    rewritten = [s.replace(words=["<num>", *s.words[1:]]) for s in sample[100:120]]
    pparc.write_treebank(rewritten, "parsed.conllu")
    assert "--by-position" in run("score test.conllu parsed.conllu").err
    assert run("score test.conllu parsed.conllu --by-position --json").json["las"] == 100
    pparc.write_treebank([pparc.Sentence(["a"], ["X"], [0])] * 20, "parsed.conllu")
    assert run("score test.conllu parsed.conllu --by-position").status == 2


def test_predict_stacks_on_request_and_leaves_no_stale_marks(run):
    marked = run("predict test.conllu --stack").out
    assert run("predict test.conllu --stack --stream").out == marked
    Path("marked.conllu").write_text(marked)
    sentences = pparc.read_treebank("marked.conllu")
    for sentence, arcs in zip(sentences, pparc.StackHook("balanced").arcs(sentences), strict=True):
        for misc, arc in zip(sentence.misc, arcs, strict=True):
            assert f"StackHead={arc.head}|" in misc and f"{arc.head}:stack_best" in misc
            items = dict(item.split("=", 1) for item in misc.split("|"))
            relation = items["StackRelation"].partition(":")[0]
            for name in f"relation_{relation}", f"tag_{items['StackTag']}":
                assert f"{arc.head}:stack_{name}" in items["StackFeatures"].split(",")
    assert run("predict marked.conllu").out == run("predict test.conllu").out


@pytest.mark.parametrize("flag", ["", "--stream", "--out-of-fold"])
def test_predict_cannot_stack_a_model_of_pps_only(run, sample, flag):
    pparc.Closest(tagger=False).fit(sample).save("closest")
    result = run(f"predict test.conllu --model closest --stack {flag}")
    assert (result.status, result.out) == (2, "") and "heads of PPs only" in result.err


@pytest.mark.parametrize("folder", [".", "oracle.conllu"])
def test_the_experiment_keeps_its_input(run, folder):
    Path("sample.conllu").rename("oracle.conllu")
    result = run(f"experiment --train oracle.conllu --test oracle.conllu -o {folder}")
    assert result.status == 2 and "name another" in result.err and "training" not in result.err


def test_offline_the_demo_shows_both_models_and_ends_with_two_fixes(run, monkeypatch, tmp_path):
    def offline(*_):
        raise pparc.DownloadError("no connection")

    monkeypatch.delenv("PPARC_DATA", raising=False)
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))
    monkeypatch.setattr("pparc.corpus.named.datasets._install", offline)
    result = run("demo")
    sentence, *steps = result.err.splitlines()
    assert "cannot be downloaded" in sentence and "model-labelled" in sentence
    assert len(steps) == 6 and "epoch" not in result.err
    table, *fixes = result.out.split("\nFixed by the hook: ")
    titles = [line.partition("  ")[0] for line in table.splitlines()[1:4]]
    assert titles == ["Parser alone", "With HPCD's PP arcs", "With PP arcs"]
    assert [" moved from " in fix for fix in fixes] == [True, True]
