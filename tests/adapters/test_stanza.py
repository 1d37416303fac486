import pickle
import random

import pytest

pytest.importorskip("stanza")

from stanza.models import parser
from stanza.models.depparse.data import DataLoader
from stanza.models.depparse.utils import predict_dataset
from stanza.utils.conll import CoNLL

import pparc
from pparc.adapters.stanza import hooked
from trees import soup, tree

TINY = """--lang en --shorthand en_test --cpu --no_pretrain --no_char --hidden_dim 8
--num_layers 1 --deep_biaff_hidden_dim 4 --optim adam --lr 0.1 --batch_size 60 --max_steps 12
--eval_interval 6 --second_optim_start_step 6 --second_lr 0.1 --second_warmup_steps 0
--save_name parser.pt"""


def run(folder, *more):
    paths = "--save_dir", folder, "--train_file", folder / "train", "--eval_file", folder / "dev"
    return parser.main([*TINY.split(), *map(str, paths + more)])[0]


def predict(folder):
    run(folder, "--mode", "predict", "--no_gold_labels", "--output_file", folder / "parsed")
    return pparc.score(folder / "dev", folder / "parsed").uas


def split(sample, folder):
    pparc.write_treebank(sample[:30], folder / "train")
    pparc.write_treebank(sample[30:40], folder / "dev")
    return folder


@pytest.fixture(scope="module")
def trained(sample, oracle, tmp_path_factory):
    folder, hook = split(sample, tmp_path_factory.mktemp("stanza")), oracle(sample)
    with hooked(hook):
        run(folder)
    return folder, hook


def test_gold_arcs_make_a_tiny_parser_perfect(trained, sample, oracle):
    with hooked(oracle(sample)):
        assert predict(trained[0]) == 100


def test_the_hook_is_asked_once_and_out_of_fold_for_training(trained, sample):
    (first, train), (second, dev) = trained[1].calls
    assert (first, second) == ("cross_fit", "features")
    assert train == [s.replace(misc=None) for s in sample[:30]]
    assert dev == [s.blind() for s in sample[30:40]]


def test_stanza_alone_refuses_the_checkpoint(trained):
    with pytest.raises(pickle.UnpicklingError, match="LoadThisParserWithItsHook"):
        predict(trained[0])


def test_another_hook_is_refused(trained, model):
    with hooked(pparc.PPArcHook(model)), pytest.raises(pparc.InputError, match="trained with the"):
        predict(trained[0])


def test_the_parser_does_not_run_without_features(trained, sample, oracle):
    with hooked(oracle(sample)):
        trainer = run(trained[0], "--mode", "predict", "--no_gold_labels")
    doc = CoNLL.conll2doc(str(trained[0] / "dev"))
    loader = DataLoader(doc, 60, trainer.args, None, trainer.vocab, True, True)
    with pytest.raises(pparc.InputError, match="needs its hook"):
        predict_dataset(trainer, loader)


@pytest.mark.parametrize("start", ["parser.pt", "parser_checkpoint.pt"])
def test_a_plain_parser_is_unchanged_until_it_is_trained_further(sample, oracle, tmp_path, start):
    run(split(sample, tmp_path))
    alone = predict(tmp_path)
    with hooked(oracle(sample)), pytest.warns(pparc.PparcWarning, match="without a hook"):
        assert predict(tmp_path) == alone < 90
        assert run(tmp_path, "--continue_from", tmp_path / start).global_step == 12
        assert predict(tmp_path) == 100
        # The folder's checkpoint is now this run's, so the same command resumes.
        assert run(tmp_path, "--continue_from", tmp_path / start).global_step == 13


def test_the_transition_parser_is_refused(sample, oracle, tmp_path):
    with hooked(oracle(sample)), pytest.raises(pparc.InputError, match="scores no arcs"):
        run(split(sample, tmp_path), "--model_type", "transition")


@pytest.mark.parametrize("more", ["", "--reversed", "--sample_train 0.5"])
def test_rows_follow_repeated_rewritten_and_shortened_sentences(oracle, tmp_path, more):
    question = tree("¿/PUNCT/3/punct Ya/ADV/3/advmod come/VERB/0/root ?!?/PUNCT/3/punct")
    pparc.write_treebank([soup(2), soup(3), question] * 20, tmp_path / "train")
    dropping = "--augment_nopunct 0.5 --drop_initial_punct_prob 0.5"
    settings = parser.parse_args(f"{TINY} {dropping} {more}".split())
    random.seed(0)
    with hooked(oracle([])):
        loader = DataLoader(CoNLL.conll2doc(str(tmp_path / "train")), 60, settings, None)
    lengths = set()
    for batch in loader:
        for heads, text in zip(batch[9].tolist(), batch[-1], strict=True):
            assert sorted(text.rows.tolist()) == oracle.rows(heads[: len(text)]).tolist()
            lengths.add(len(text))
    assert lengths >= ({3, 4, 7} if more else {2, 3, 4, 6, 7})


def test_the_example_trains_and_runs_a_pipeline(example_figures):
    figures = example_figures("stanza_parser.py")
    assert figures["UAS"] > 60 and figures["pp_best"] > 0
