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

    monkeypatch.setattr(model_choice, "_bundled", load)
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
    monkeypatch.setattr(model_choice, "_bundled", lambda name, threads: sys.intern(name))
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
    assert opened[1:] == ["multilingual"] * 2


def test_a_german_file_after_an_english_one_gets_its_own_model(opened, tmp_path, capsys):
    for name, text in ("a.txt", ENGLISH), ("b.txt", GERMAN):
        (tmp_path / name).write_text(text, "utf-8")
    assert not main(["attach", "--file", str(tmp_path), "--jsonl"])
    assert json.loads(capsys.readouterr().out.splitlines()[0])["language"] == "en"
    assert sorted(opened) == ["balanced", "multilingual"]


@pytest.mark.parametrize("command", ["parse", "repair", "predict", "audit"])
def test_every_command_chooses_by_a_treebanks_language(opened, german, command):
    assert not main([command, german])
    assert opened == ["multilingual"]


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


def test_one_model_does_not_go_on_into_another_language(opened, tmp_path, capsys):
    lines = (json.dumps({"text": text}) for text in (ENGLISH, GERMAN))
    (tmp_path / "mixed.jsonl").write_text("\n".join(lines))
    assert main(["predict", str(tmp_path / "mixed.jsonl")])
    assert "`multilingual`" in capsys.readouterr().err
