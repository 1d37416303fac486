import json
import os
import subprocess
import sys

import pytest

import pparc
from pparc.loading.files import BUNDLED, DATA


def test_the_weights_stay_small_enough_for_the_wheel():
    """Compression takes a tenth off them, and the rest of the wheel is about 10 MB."""
    assert 0 < sum(path.stat().st_size for path in DATA.glob("*.pparc")) < 96e6
    assert (DATA / "accurate.pparc").stat().st_size < 20e6


def test_attach_gives_typed_phrases_that_draw_themselves():
    text = "The committee sent a copy of the report to the <b>minister</b>."
    first, second = phrases = pparc.attach(text.replace("<b>", "").replace("</b>", ""))
    assert (first.head, first.object, second.head, second.object) == (
        "copy",
        "report",
        "sent",
        "minister",
    )
    assert "minister" in phrases._repr_html_()
    assert "<b>" not in pparc.attach(text)._repr_html_()


def test_unknown_words_degrade_gracefully():
    (pp,) = pparc.attach("They glorped a frindle of the snarfles.")
    assert (pp.head, pp.object) == ("frindle", "snarfles")


def test_the_parser_takes_raw_text():
    (parsed,) = pparc.load_parser().parse(pparc.tokenize("The cat slept on the mat."))
    assert parsed.heads == [2, 3, 0, 6, 6, 3, 3]
    assert parsed.relations[5] == "obl"


def test_fast_keeps_its_accuracy(data):
    assert pparc.evaluate(pparc.load("fast"), "ewt:dev").accuracy > 84


@pytest.mark.parametrize("name", ["fast", "balanced", "accurate"])
def test_a_bundled_model_is_never_refitted_for_a_parser_of_ewt(data, name):
    model, train = pparc.load(name), pparc.read_data("ewt:train")[:50]
    assert model.metadata.has_seen(train) and not model.needs_refit(train)


@pytest.mark.parametrize("name", BUNDLED)
def test_no_bundled_model_is_refitted_from_its_pretrained_encoder(name):
    assert not pparc.load(name).predictor.can_refit


def test_accurate_merges_with_its_base_once(data):
    model = pparc.load("accurate")
    assert "roberta-base" in model.describe()["encoder"]
    assert model.tag([pparc.Sentence(["on", "Monday"])])[0].tags == ["ADP", "PROPN"]
    assert pparc.evaluate_from_text(model, pparc.read_data("ewt:dev")[:150]).f1 > 88


def test_offline_german_is_pointed_to_the_small_model(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PPARC_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "pparc", "attach", "Sie wohnt in Bonn.", "--language", "de"]

    def run(*more):
        return subprocess.run([*command, *more], env=os.environ | offline, capture_output=True)

    refused, done = run(), run("--model", "multilingual-fast", "--jsonl")
    assert refused.returncode and refused.stderr.count(b"multilingual-fast") == 2
    row = json.loads(done.stdout)
    assert (row["head"], row["head_lemma"], row["object"]) == ("wohnt", "wohnen", "Bonn")


def test_offline_accurate_says_what_to_download(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PPARC_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "pparc", "attach", "Sit on it.", "--model", "accurate"]
    done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
    assert done.returncode
    assert "hf download FacebookAI/roberta-base" in done.stderr
    assert "Traceback" not in done.stderr
