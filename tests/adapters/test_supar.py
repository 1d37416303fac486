from pathlib import Path

import pytest

pytest.importorskip("supar")

import torch

import pparc
from pparc.adapters.supar import HookedParser

pytestmark = pytest.mark.filterwarnings("ignore:::supar")
SIZES = {"n_embed": 4, "n_feat_embed": 4, "n_lstm_hidden": 4, "n_arc_mlp": 4, "n_rel_mlp": 4}
INPUTS = {"encoder": "lstm", "feat": ["tag", "char"], "embed": None, "n_pretrained": 0}
ADAM = {"lr": 0.1, "mu": 0.9, "nu": 0.9, "eps": 1e-12, "weight_decay": 0}
SCHEDULE = {"epochs": 2, "decay": 1, "decay_steps": 1, "batch_size": 60, "buckets": 2}


@pytest.fixture(scope="module", autouse=True)
def pickles_allowed():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
        yield


@pytest.fixture(scope="module")
def trained(sample, oracle, tmp_path_factory):
    folder, hook = tmp_path_factory.mktemp("supar"), oracle(sample)
    train, dev, saved = (str(folder / name) for name in ("train", "dev", "saved"))
    pparc.write_treebank(sample[:30], train)
    pparc.write_treebank(sample[30:40], dev)
    torch.manual_seed(0)
    parser = HookedParser.build(saved, hook=hook, train=train, n_lstm_layers=1, **SIZES, **INPUTS)
    parser.train(train, dev, dev, checkpoint=False, verbose=False, **ADAM, **SCHEDULE)
    return saved, dev, hook


def test_gold_arcs_make_a_tiny_parser_perfect(trained, sample, oracle, tmp_path):
    saved, dev, _ = trained
    parser = HookedParser.load(saved, hook=oracle(sample))
    parser.predict(dev, str(tmp_path / "parsed"), verbose=False)
    assert pparc.score(dev, tmp_path / "parsed").uas == 100
    assert parser.predict([sample[50].words], verbose=False)[0].arcs == sample[50].heads
    torch.nn.init.zeros_(parser.model.arc_features.weight)
    assert parser.evaluate(dev, verbose=False)[1].uas < 0.9


def test_the_hook_is_asked_once_and_out_of_fold_for_training(trained, sample):
    dev = "features", [s.blind() for s in sample[30:40]]
    assert trained[2].calls == [
        ("cross_fit", [s.replace(misc=None) for s in sample[:30]]),
        dev,
        dev,
    ]


def test_the_parser_runs_only_with_its_own_hook(trained, model):
    saved, dev, _ = trained
    with pytest.raises(pparc.InputError, match="needs its hook"):
        HookedParser.load(saved).predict(dev, verbose=False)
    with pytest.raises(pparc.InputError, match="trained with the features"):
        HookedParser.load(saved, hook=pparc.PPArcHook(model))


def test_building_over_an_old_file_starts_afresh_and_leaves_it(trained):
    saved, dev, hook = trained
    before = Path(saved).read_bytes()
    for flag in {}, {"build": False}:
        parser = HookedParser.build(saved, hook=hook, train=dev, **SIZES, **INPUTS, **flag)
        assert parser.model.arc_features.weights() == {"gold": 0}
    assert Path(saved).read_bytes() == before


def test_a_parser_over_bert_trains(sample, oracle, tmp_path):
    transformers = pytest.importorskip("transformers")
    bert, train, saved = (str(tmp_path / name) for name in ("bert", "train", "saved"))
    pparc.write_treebank(sample[:30], train)
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "with", "a", "."]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(subwords), intermediate_size=8, **sizes)
    transformers.BertModel(config).save_pretrained(bert)
    transformers.BertTokenizer({subword: i for i, subword in enumerate(subwords)}).save_pretrained(
        bert
    )

    hook, inputs = oracle(sample), {"encoder": "bert", "bert": bert, "n_bert_layers": 1}
    parser = HookedParser.build(saved, hook=hook, train=train, n_arc_mlp=4, n_rel_mlp=4, **inputs)
    rates = {"lr": 0.01, "lr_rate": 10, "warmup": 0.1}
    parser.train(train, train, train, checkpoint=False, verbose=False, **rates, **SCHEDULE)
    assert HookedParser.load(saved, hook=hook).evaluate(train, verbose=False)[1].uas > 0.99


def test_the_example_trains_saves_loads_and_parses(example_figures):
    figures = example_figures("supar_parser.py")
    assert figures["UAS"] > 60 and figures["pp_best"] > 0
