"""Stanza's and supar's parsers on EWT with gold tags, alone and with a PP hook.

    python bench/neural_parsers.py --model pp.pparc --seeds 0

The hook's features are read from WORK/marked/HOOK.{train,dev,test}.conllu, which hold what
`pparc predict` writes (with --out-of-fold for train). Any that are missing are made with --model.
Both parsers are smaller than their defaults, and start from the `en.100` of build_vectors.py.
"""

import argparse
import contextlib
import functools
import json
import logging
import math
import os
import shutil
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import torch

import pparc
from common import Results, arguments, data, must_build, vectors
from pparc.adapters.marked import MarkedHook
from pparc.base.files import atomic_write
from pparc.workflows.prediction import annotate, annotate_out_of_fold

SPLITS = ("train", "dev", "test")
EPOCHS = {"stanza": 2, "supar": 3}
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
    """EWT as files that the two parsers can read. In a trial, dev stands in for test."""

    folder: Path
    trial: int | None
    vectors_file: Path

    def sentences(self, split: str) -> list[pparc.Sentence]:
        if self.trial is None:
            return data(f"ewt:{split}")
        whole = data("ewt:train" if split == "train" else "ewt:dev")
        return whole[:: max(1, len(data("ewt:train")) // self.trial)]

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
) -> dict[str, float]:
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

    def stanza(*more: Any) -> Any:
        return parser.main([str(item) for item in (*settings, *more)])[0]

    with hooked(hook) if hook else contextlib.nullcontext():
        stanza("--train_file", corpus.path("train"), "--eval_file", corpus.path("dev"))
        for split in ("dev", "test"):
            files = "--eval_file", corpus.path(split), "--output_file", folder / f"{split}.conllu"
            trainer = stanza("--mode", "predict", "--no_gold_labels", *files)
    return trainer.model.arc_features.weights() if hook else {}


def run_supar(
    corpus: Corpus, hook: MarkedHook | None, seed: int, epochs: int, folder: Path
) -> dict[str, float]:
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
    for split in ("dev", "test"):
        parser.predict(corpus.path(split), str(folder / f"{split}.conllu"), batch_size=1000)
    return parser.model.arc_features.weights() if hook else {}


PARSERS = {"stanza": run_stanza, "supar": run_supar}


def marked_hook(options: argparse.Namespace) -> MarkedHook:
    splits = SPLITS[:2] if options.trial else SPLITS
    paths = {split: options.work / "marked" / f"{options.hook}.{split}.conllu" for split in splits}
    for split, path in paths.items():
        if must_build(path):
            if options.model is None:
                raise SystemExit(f"{path} is missing; give --model to make it")
            path.parent.mkdir(parents=True, exist_ok=True)
            mark = annotate_out_of_fold if split == "train" else annotate
            hook = pparc.PPArcHook(pparc.load_model(options.model))
            pparc.write_treebank(mark(hook, data(f"ewt:{split}")), path)
    return MarkedHook(*paths.values())


def cached_run(folder: Path, run: Callable[[Path], dict[str, float]]) -> dict[str, Any]:
    """Facts about a run whose parses are in `folder`. One that was cut short starts afresh."""
    record = folder / "run.json"
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        start = time.process_time()
        weights = run(folder)
        with atomic_write(record) as file:
            json.dump({"weights": weights, "cpu_seconds": time.process_time() - start}, file)
    return json.loads(record.read_text())


def measure(
    options: argparse.Namespace, corpus: Corpus, name: str, hook: str, seed: int
) -> dict[str, Any]:
    epochs = options.epochs or EPOCHS[name]

    def parse(variant: str) -> tuple[Path, dict[str, Any]]:
        def run(folder: Path) -> dict[str, float]:
            features = None if variant == "alone" else marked_hook(options)
            return PARSERS[name](corpus, features, seed, epochs, folder)

        folder = corpus.folder / f"{name}-{epochs}-{variant}-{seed}"
        return folder, cached_run(folder, run)

    folder, facts = parse(hook)
    dev, test = (pparc.score(corpus.path(s), folder / f"{s}.conllu") for s in ("dev", "test"))
    figures = {key: getattr(test, key) for key in ("uas", "las", "pp_accuracy", "pps")}
    if hook != "alone":
        parses = parse("alone")[0] / "test.conllu", folder / "test.conllu"
        change = pparc.compare(corpus.path("test"), *parses)
        keys = "fixed", "broken", "errors_removed", "p_value", "uas_p_value"
        figures |= {key: getattr(change, key) for key in keys}
    return figures | facts | {"dev_uas": dev.uas, "dev_pp": dev.pp_accuracy, "epochs": epochs}


def table(results: Results) -> list[list[str]]:
    """Means over seeds, and the largest of their p-values."""
    rows = [["Parser", "Hook", "Seeds", "UAS", "LAS", "PP accuracy", "Fixed", "Broken", "p"]]
    for key in sorted({key.rpartition("/")[0] for key in results.all()}):
        if key.startswith("ewt/"):  # parsers.py keeps its rows in the same file
            _, name, hook = key.split("/")
            runs = results.over_seeds(key)
            scores = [f"{mean(r[k] for r in runs):.2f}" for k in ("uas", "las", "pp_accuracy")]
            change = ["", "", ""]
            if hook != "alone":
                change = [f"{mean(r[k] for r in runs):.0f}" for k in ("fixed", "broken")]
                change.append(f"{max(r['p_value'] for r in runs):.2g}")
            rows.append([name, hook, str(len(runs)), *scores, *change])
    return rows


def main() -> None:
    stages = dict.fromkeys(PARSERS)
    parser = arguments(__doc__, stages)
    parser.add_argument("--hook", default="hooked", help="its name in files and results, or alone")
    parser.add_argument("--model", help="a file with the PP model, to make missing marked files")
    parser.add_argument("--vectors", type=Path, help="by default WORK/vectors/en.100.bin")
    parser.add_argument("--epochs", type=int, help=f"by default {EPOCHS}")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--trial",
        type=int,
        metavar="N",
        help="train on about N sentences, and only print dev scores",
    )
    options = parser.parse_args()
    if unknown := set(options.stages) - set(stages):
        parser.error(f"no stage is called {unknown.pop()}")
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    warnings.filterwarnings("ignore", module="supar")
    folder = options.work / "neural" / (f"trial-{options.trial}" if options.trial else "ewt")
    folder.mkdir(parents=True, exist_ok=True)
    built = options.work / "vectors" / "en.100.bin"
    corpus, results = Corpus(folder, options.trial, options.vectors or built), Results("parsers")
    chosen = options.stages or stages
    for seed in options.seeds:
        for name in (name for name in PARSERS if name in chosen):
            for hook in dict.fromkeys(["alone", options.hook]):
                key = f"ewt/{name}/{hook}/{seed}"
                run = functools.partial(measure, options, corpus, name, hook, seed)
                print(key, run() if options.trial else results.measure(key, run), flush=True)
    if not options.trial:
        print(*map("\t".join, table(results)), sep="\n")


if __name__ == "__main__":
    main()
