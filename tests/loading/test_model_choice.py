"""A small model stands in for `multilingual`, whose encoder is a large download."""

import json
import sys

import pytest

import pparc
from pparc.cli.main import main
from pparc.loading import model_choice
from pparc.treebanks import auditing

ENGLISH = "She ate the spaghetti with chopsticks."
GERMAN = "Die Katze schläft seit gestern im Garten."


@pytest.fixture
def opened(monkeypatch):
    """The names of the bundled models that are asked for."""
    names = []

    def load(name, threads=None):
        names.append(name)
        model = pparc.load_model("fast")
        model.metadata.languages += ("de",) * (name == "multilingual")
        return model

    monkeypatch.setattr(model_choice, "shared_model", load)
    monkeypatch.setattr(auditing, "load_model", load)
    return names


@pytest.fixture
def german(tmp_path):
    rows = [
        *("Die DET 2 det", "Katze NOUN 3 nsubj", "schläft VERB 0 root"),
        *("auf ADP 6 case", "dem DET 6 det", "Ofen NOUN 3 obl"),
    ]
    words, tags, heads, relations = map(list, zip(*map(str.split, rows), strict=True))
    tree = pparc.Sentence(words, tags, list(map(int, heads)), relations)
    more = ["und", "träumt", "gern", "von", "fetten", "kleinen", "grauen", "Mäusen"]
    long = pparc.Sentence(
        words + more, tags + ["X"] * 8, tree.heads + [3] * 8, relations + ["dep"] * 8
    )
    pparc.write_treebank([tree, long], tmp_path / "de.conllu")
    return str(tmp_path / "de.conllu")


def test_each_model_reads_its_own_sentences_once_and_the_order_is_kept(monkeypatch):
    monkeypatch.setattr(model_choice, "shared_model", lambda name, threads: sys.intern(name))
    monkeypatch.setattr(model_choice.ModelChoice, "prepare", lambda *_: None)
    choice, calls = model_choice.ModelChoice(), []
    texts = [ENGLISH, GERMAN, "Le chat dort sur la table.", ENGLISH]
    batch = [sentence for text in texts for sentence in choice.reader().text(text)]

    def run(model, sentences):
        calls.append(model)
        return [(model, sentence.text) for sentence in sentences]

    models = ["balanced", "multilingual", "multilingual", "balanced"]
    assert list(choice.map(run, batch)) == list(zip(models, texts, strict=True))
    assert calls == ["balanced", "multilingual"]


def test_rows_have_the_language_that_was_detected_or_given(opened):
    mixed = f"{ENGLISH} " + "Sie isst mit Stäbchen und trinkt dazu grünen Tee. " * 9
    assert pparc.attach(ENGLISH)[0].language == "en" and opened == ["balanced"]
    assert pparc.attach(mixed)[0].as_dict()["language"] == "de"
    assert pparc.attach(ENGLISH, language="FR-ca")[0].language == "fr"
    assert set(opened[1:]) == {"multilingual"}


def test_a_german_file_after_an_english_one_gets_its_own_model(opened, tmp_path, capsys):
    for name, text in ("a.txt", ENGLISH), ("b.txt", GERMAN):
        (tmp_path / name).write_text(text, "utf-8")
    assert not main(["attach", "--file", str(tmp_path), "--jsonl"])
    assert json.loads(capsys.readouterr().out.splitlines()[0])["language"] == "en"
    assert set(opened) == {"balanced", "multilingual"}


@pytest.mark.parametrize("command", ["parse", "repair", "predict", "audit"])
def test_every_command_chooses_by_a_treebanks_language(opened, german, command):
    assert not main([command, german])
    assert set(opened) == {"multilingual"}


@pytest.mark.parametrize(
    "command",
    ["parse {} --parser fast", "repair {} --model fast", "predict {} --model fast", "eval fast {}"],
)
def test_an_english_model_is_refused_unless_the_user_insists(german, command, capsys):
    arguments = [german if word == "{}" else word for word in command.split()]
    assert main(arguments) and "knows only English" in capsys.readouterr().err
    assert not main([*arguments, "--language", "en"])


def test_an_opened_english_model_is_refused_too():
    model = pparc.load_model("fast")
    for text, language in (GERMAN, None), (ENGLISH, "de"):
        with pytest.raises(pparc.InputError, match="knows only English"):
            pparc.attach(text, model, language=language)


def test_attach_repair_and_hooks_refuse_alike_unless_the_language_is_noted(german):
    model, trees = pparc.load_model("fast"), pparc.read_treebank(german)
    assert model.languages == ("en",)
    for use in model.attach, pparc.PPArcHook(model).features, lambda s: [*pparc.repair(s, model)]:
        with pytest.raises(pparc.InputError, match="knows only English, and the text is in 'de'"):
            use(trees)
        assert len(use(list(pparc.in_language(trees, "en")))) == 2


@pytest.mark.parametrize(
    "text",
    ["Great pasta carbonara al dente", "c' est la vie , mon ami", "lol u r gr8 thx m8", "ツ"],
)
def test_an_odd_sentence_alone_in_a_batch_is_not_refused(text):
    assert len(pparc.load_model("fast").attach([pparc.Sentence(text.split())])) == 1


def test_training_stores_the_language(sample, german, tmp_path):
    pparc.Closest(tagger=False).fit(sample).save(tmp_path / "model")
    assert pparc.load_model(tmp_path / "model").languages == ("en",)
    assert pparc.Closest(tagger=False).fit(pparc.read_treebank(german) * 2).languages == ("de",)


def test_a_document_whose_model_cannot_be_had_is_skipped(monkeypatch, tmp_path, capsys):
    tries = []

    def load(name, threads=None):
        if name == "multilingual":
            tries.append(name)
            raise pparc.InputError("the hub is out of reach", "connect")
        return pparc.load_model("fast")

    monkeypatch.setattr(model_choice, "shared_model", load)
    (tmp_path / "c.tsv").write_text("\n".join(["text", ENGLISH, GERMAN, GERMAN, ENGLISH]), "utf-8")
    assert main(["attach", "--file", str(tmp_path / "c.tsv"), "--jsonl"]) == 3
    out, err = capsys.readouterr()
    assert (len(out.splitlines()), len(tries)) == (2, 1) and "skipped 2 documents" in err


def test_a_field_gives_each_record_its_language(opened, tmp_path, capsys):
    rows = [f"{ENGLISH}\t{code}" for code in ("deu", "", "jp", "en-GB")]
    (tmp_path / "c.tsv").write_text("\n".join(["text\tLang", *rows]))
    assert main(["attach", f"--file={tmp_path / 'c.tsv'}", "--jsonl", "--language-field=lang"]) == 3
    out, err = capsys.readouterr()
    assert [json.loads(row)["language"] for row in out.splitlines()] == ["de", "en", "en"]
    assert "'jp' is no language code" in err


def test_attach_many_raises_a_refusal_in_its_turn_or_yields_none():
    texts = [ENGLISH, GERMAN, ENGLISH]
    results = pparc.attach_many(texts, "fast")
    assert len(next(results)) == 1
    with pytest.raises(pparc.InputError, match="index 1: the model knows only English"):
        next(results)
    with pytest.warns(pparc.PparcWarning, match="index 1"):
        found = list(pparc.attach_many(texts, "fast", skip_invalid=True))
    assert [pps and len(pps) for pps in found] == [1, None, 1]


def test_attach_many_refuses_a_table_and_takes_its_column():
    table = pytest.importorskip("pandas").DataFrame({"text": [ENGLISH, None]})
    for whole in table, table.to_dict("list"):
        with pytest.raises(pparc.InputError, match="column names"):
            pparc.attach_many(whole)
    with pytest.warns(pparc.PparcWarning, match="index 1"):
        assert list(map(len, pparc.attach_many(table["text"], "fast"))) == [1, 0]


@pytest.mark.filterwarnings("ignore:the input has no tags")
def test_english_tags_are_lent_only_to_english(german):
    model = pparc.Closest(tagger=False).fit(pparc.read_treebank(german) * 2)
    with pytest.raises(pparc.InputError, match="no tagger"):
        pparc.attach(GERMAN, model)


def test_one_model_does_not_go_on_into_another_language(opened, tmp_path, capsys):
    lines = (json.dumps({"text": text}) for text in (ENGLISH, GERMAN))
    (tmp_path / "mixed.jsonl").write_text("\n".join(lines))
    assert main(["predict", str(tmp_path / "mixed.jsonl")])
    assert "`multilingual`" in capsys.readouterr().err
