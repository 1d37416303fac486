"""The command that trains a parser."""

from __future__ import annotations

import argparse

from pparc.base.errors import InputError
from pparc.base.progress import note
from pparc.catalogue.kinds import DEFAULT_MODEL
from pparc.catalogue.stored import BUNDLED, is_bundled
from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.sentence import Sentence
from pparc.experiment.hooking import model_for, pp_hooks
from pparc.models.model import Model
from pparc.models.training.folds import FOLDS
from pparc.parsing.hook import MODES
from pparc.parsing.parser import Parser
from pparc.parsing.protocol import is_in_sample


def register(commands: Commands) -> None:
    training = flags.reading, flags.convention, flags.threads, flags.seed, parser_flags
    example = "train-parser train.conllu -o parser.pparc"
    parser = command(commands, "train-parser", train_parser, example, *training, flags.output_file)
    parser.add_argument("train", metavar="TRAIN")
    flags.checkpoint(parser)


def parser_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the parser")
    group.add_argument("--dev", metavar="TREEBANK", help="by default, the last tenth of train")
    group.add_argument(
        "--pp",
        metavar="MODEL",
        help=f"a bundled model ({', '.join(BUNDLED)}), a file, a kind of model to train on the "
        "treebank (such as context or hpcd), or none; default: balanced for English, and "
        "multilingual for other languages",
    )
    group.add_argument("--order", type=int, choices=(1, 2, 3), default=Parser().order)
    group.add_argument("--mode", choices=MODES, default="rich", help="of the PP features")
    group.add_argument(
        "--stack",
        action=argparse.BooleanOptionalAction,
        help="start from the model's parse of all words; default: if it gives one",
    )
    group.add_argument("--folds", type=flags.positive, default=FOLDS)
    group.add_argument(
        "--predicted-tags",
        action=argparse.BooleanOptionalAction,
        help="train only for bare words, or only for tagged ones; default: for both",
    )
    flags.language(parser)
    settings.flags(parser)


def untrained_parser(options: Options, train: list[Sentence]) -> tuple[Parser, Model | None]:
    vectors = settings.word_vectors(options, train)
    parser = Parser(
        order=options.order,
        vectors=vectors,
        predicted_tags=options.predicted_tags,
        epochs=options.epochs or Parser().epochs,
        seed=options.seed,
        threads=options.threads,
    )
    if options.pp == "none":
        if options.stack:
            raise InputError("--stack needs a PP model", "leave out --pp none")
        settings.warn_unused(options, "there is no PP model")
        return parser, None
    name = options.pp or (DEFAULT_MODEL if settings.given_flags(options) else None)
    if name is None or is_bundled(name):
        settings.warn_unused(options, f"{name} is already trained")
        return parser, model_for(train, name, options.threads)
    model = settings.named_or_saved(options, name, vectors)
    return parser, model if model.is_fitted else model.set_params(tagger=False)


def treebanks(options: Options, *names: str | None) -> list[list[Sentence]]:
    return [list(flags.treebank(options, name)) if name else [] for name in names]


def train_parser(options: Options) -> None:
    """Train a parser, with its PP model inside."""
    train, dev = treebanks(options, options.train, options.dev)
    parser, model = untrained_parser(options, train)
    if model is not None:
        how = {name: vars(options)[name] for name in ("mode", "stack", "folds", "convention")}
        parser = parser.with_hooks(pp_hooks(model, train, dev or None, **how))
    parser.fit(train, dev or None, checkpoint=options.checkpoint).save(options.output)
    (kind, first), *_ = parser.dev_scores.items()
    for name in (name for name, own in parser.dev_scores.items() if own.defers):
        note(f"on {name} words the parser did not beat its model, so it gives the model's trees")
    if any(is_in_sample(hook, dev or train) for hook in parser.hooks):
        note("the model has learnt from the dev sentences, so these figures flatter it")
    figures = {"dev_input": kind, "dev_uas": first.uas, "dev_las": first.las}
    if first.model_las is not None:
        figures |= {"model_dev_uas": first.model_uas, "model_dev_las": first.model_las}
    show(options, {"sentences": len(train), **figures, "defers": first.defers})
