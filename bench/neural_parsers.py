"""Stanza's and supar's parsers on EWT with gold tags, alone and with the default PP hook.

    python bench/neural_parsers.py --seeds 0 [--every 4]

Both parsers are smaller than their defaults, and start from the `en.100` of build_vectors.py. The
hook's features are those that parsers.py caches, and the rows join its last table.
"""

import contextlib
import functools
import logging
import math
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

import pparc
from common import arguments, data, figures, must_build, vectors
from parsers import RESULTS, marked_hook, write_tables
from pparc.adapters.marked import MarkedHook
from pparc.base.files import atomic_write

SPLITS = ("train", "dev", "test")
EPOCHS = {"stanza": 12, "supar": 10}
BATCH_WORDS = 500
STANZA = """--lang en --shorthand en_ewt --cpu --no_char --no_checkpoint --no_plateau --log_step 500
--hidden_dim 128 --num_layers 2 --deep_biaff_hidden_dim 64 --word_emb_dim 32 --transformed_dim 64
--dropout 0.15 --word_dropout 0.1 --optim adam --lr 0.004 --beta2 0.95 --weight_decay 0
--second_optim adam --second_lr 0.0007 --second_warmup_steps 0"""
SUPAR = {
    "encoder": "lstm",
    "feat": ["tag"],
    "n_embed": 100,
    "n_pretrained": 100,
    "unk": None,
    "n_feat_embed": 50,
    "n_lstm_hidden": 128,
    "n_lstm_layers": 2,
    "n_arc_mlp": 128,
    "n_rel_mlp": 48,
    "embed_dropout": 0.2,
    "encoder_dropout": 0.15,
    "mlp_dropout": 0.15,
}
SUPAR_ADAM = {"lr": 0.005, "mu": 0.9, "nu": 0.9, "eps": 1e-12, "weight_decay": 0, "decay": 0.15}


@dataclass
class Corpus:
    """EWT as files that the two parsers can read. Every so many sentences train."""

    folder: Path
    every: int
    vectors_file: Path

    def sentences(self, split: str) -> list[pparc.Sentence]:
        return data(f"ewt:{split}")[:: 1 if split == "test" else self.every]

    def path(self, split: str) -> str:
        path = self.folder / f"{split}.conllu"
        if must_build(path):
            pparc.write_treebank(self.sentences(split), path)
        return str(path)

    def steps(self, epochs: int) -> int:
        return epochs * math.ceil(sum(len(s) + 1 for s in self.sentences("train")) / BATCH_WORDS)

    def embeddings(self) -> str:
        """Text with no header. Both parsers look up lower-case words, and keep them fixed."""
        path = self.folder / "vectors.txt"
        if must_build(path):
            table = vectors(self.vectors_file)
            forms = {w.lower() for split in SPLITS for s in self.sentences(split) for w in s.words}
            words = sorted(word for word in forms if word.split() == [word])
            with atomic_write(path) as file:
                for word, row in zip(words, table.rows(words), strict=True):
                    if row >= 0 and (length := np.linalg.norm(table.matrix[row])):
                        values = table.matrix[row] * (table.dim**0.5 / length)
                        print(word, *(f"{value:.3f}" for value in values), file=file)
        return str(path)


def run_stanza(
    corpus: Corpus, hook: MarkedHook | None, seed: int, epochs: int, folder: Path
) -> None:
    from stanza.models import parser
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.models.common.vocab import VOCAB_PREFIX

    from pparc.adapters.stanza import hooked

    logging.getLogger("stanza").setLevel(logging.INFO)
    pretrained = str(folder / "vectors.pt")
    table = pparc.load_vectors(corpus.embeddings())
    matrix = torch.from_numpy(np.pad(table.matrix, ((len(VOCAB_PREFIX), 0), (0, 0))))
    Pretrain(vocab=PretrainedWordVocab(list(table.words)), emb=matrix).save(pretrained)
    steps = corpus.steps(epochs)
    quarter = math.ceil(steps / 4)  # the last one has a lower learning rate
    settings = [
        *STANZA.split(),
        *("--wordvec_pretrain_file", pretrained, "--save_dir", folder, "--save_name", "parser.pt"),
        *("--seed", seed, "--batch_size", BATCH_WORDS, "--max_steps", 4 * quarter),
        *("--eval_interval", quarter, "--second_optim_start_step", 3 * quarter),
    ]

    def stanza(*more: Any) -> None:
        parser.main([str(item) for item in (*settings, *more)])

    with hooked(hook) if hook else contextlib.nullcontext():
        stanza("--train_file", corpus.path("train"), "--eval_file", corpus.path("dev"))
        files = "--eval_file", corpus.path("test"), "--output_file", folder / "test.conllu"
        stanza("--mode", "predict", "--no_gold_labels", *files)


def run_supar(
    corpus: Corpus, hook: MarkedHook | None, seed: int, epochs: int, folder: Path
) -> None:
    from supar import BiaffineDependencyParser

    from pparc.adapters.supar import HookedParser

    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # it reloads the file that it has written
    torch.manual_seed(seed)
    kind, extra = (HookedParser, {"hook": hook}) if hook else (BiaffineDependencyParser, {})
    train, dev, saved = corpus.path("train"), corpus.path("dev"), str(folder / "parser.pt")
    token = str(folder / "token.conllu")  # supar insists on scoring a test set at every epoch
    pparc.write_treebank(corpus.sentences("dev")[:64], token)
    parser = kind.build(saved, train=train, embed=corpus.embeddings(), **SUPAR, **extra)
    schedule = {"epochs": epochs, "decay_steps": corpus.steps(epochs), "batch_size": BATCH_WORDS}
    parser.train(train, dev, token, punct=True, checkpoint=False, **SUPAR_ADAM, **schedule)
    parser = kind.load(saved, **extra)
    parser.predict(corpus.path("test"), str(folder / "test.conllu"), batch_size=1000)


PARSERS = {"stanza": run_stanza, "supar": run_supar}


def measure(corpus: Corpus, name: str, epochs: int, seed: int, work: Path) -> dict[str, Any]:
    parses = []
    for variant in ("alone", "hooked"):
        folder = corpus.folder / f"{name}-{epochs}-{variant}-{seed}"
        if must_build(folder / "test.conllu"):
            hook = marked_hook("ewt", "balanced", work) if variant == "hooked" else None
            PARSERS[name](corpus, hook, seed, epochs, folder)
        parses.append(folder / "test.conllu")
    sizes = {"sentences": len(corpus.sentences("train")), "epochs": epochs}
    return figures(pparc.compare(corpus.path("test"), *parses)) | sizes


def main() -> None:
    parser = arguments(__doc__, PARSERS)
    parser.add_argument("--vectors", type=Path, help="by default WORK/vectors/en.100.bin")
    parser.add_argument("--epochs", type=int, help=f"by default {EPOCHS}")
    parser.add_argument("--every", type=int, default=1, help="train on every Nth sentence")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    warnings.filterwarnings("ignore", module="supar")
    table = options.vectors or options.work / "vectors" / "en.100.bin"
    corpus = Corpus(options.work / "neural" / f"every-{options.every}", options.every, table)
    for seed in options.seeds:
        for name in options.stages or PARSERS:
            epochs = options.epochs or EPOCHS[name]
            run = functools.partial(measure, corpus, name, epochs, seed, options.work)
            RESULTS.measure(f"other/{name}/{seed}", run)
    write_tables()


if __name__ == "__main__":
    main()
