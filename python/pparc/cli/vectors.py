"""Commands that train and transform word vectors."""

from __future__ import annotations

import argparse
from itertools import chain

from pparc.cli import options as flags
from pparc.cli.options import Commands, Options, command, positive, show
from pparc.corpus.named.datasets import resolve
from pparc.loading.vectors import load_vectors
from pparc.vectors import transforms
from pparc.vectors.files.formats import save_vectors
from pparc.vectors.table import Vectors
from pparc.vectors.training.from_text import METHODS, train_vectors


def register(commands: Commands) -> None:
    group = commands.add_parser("vectors", help="Train, convert, reduce and join word vectors.")
    actions = group.add_subparsers(metavar="ACTION", required=True)

    example = "vectors train source.txt target.txt --dim 100 -o vectors.bin"
    shared = flags.reading, flags.raw_text, flags.output_file, flags.seed, flags.threads
    parser = command(actions, "train", train, example, *shared)
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="raw text or treebanks")
    parser.add_argument("--method", choices=METHODS, default="skipgram")
    parser.add_argument("--dim", type=positive, default=100)
    for name in ("--window", "--epochs", "--min-count"):
        parser.add_argument(name, type=positive, help="by default, to suit the method and corpus")
    parser.add_argument("--keep-case", action="store_true")

    example = "vectors convert en_core_web_lg/ --lower --dim 100 --unit -o en.100.bin"
    parser = command(actions, "convert", convert, example, _transforming)
    parser.add_argument(
        "sets", nargs=1, metavar="VECTORS", help="a file, a spaCy model's folder, or fast"
    )
    example = "vectors concat linear.bin syntactic.bin -o both.bin"
    parser = command(actions, "concat", concat, example, _transforming)
    parser.add_argument("sets", nargs="+", metavar="VECTORS")


def _transforming(parser: argparse.ArgumentParser) -> None:
    flags.output_file(parser)
    parser.add_argument("--encoding", default="utf-8")
    parser.add_argument("--trust-pickle", action="store_true", help="load gensim's pickled vectors")
    parser.add_argument("--lower", action="store_true", help="keep one row a lower-cased word")
    parser.add_argument("--limit", type=positive, help="keep this many of the first words")
    parser.add_argument("--dim", type=positive, help="reduce to this many principal components")
    parser.add_argument(
        "--unit", action="store_true", help="unit length, before and after reducing"
    )


def train(options: Options) -> None:
    """Train vectors on raw text, or syntactic ones on parsed text. Corpora are streamed."""
    reader = flags.text_reader(options)
    sentences = chain.from_iterable(reader.file(resolve(name)) for name in options.corpora)
    names = "method", "window", "epochs", "min_count", "seed", "threads"
    how = {name: vars(options)[name] for name in names}
    _write(options, train_vectors(sentences, options.dim, lower=not options.keep_case, **how))


def convert(options: Options) -> None:
    """Import, reduce or trim vectors. A name in .bin is written in word2vec's binary format."""
    _write(options, _transformed(options, _load(options)[0]))


def concat(options: Options) -> None:
    """Join sets of vectors side by side."""
    _write(options, _transformed(options, transforms.concatenate(_load(options))))


def _load(options: Options) -> list[Vectors]:
    how = {"encoding": options.encoding, "trust_pickle": options.trust_pickle}
    limit = None if options.lower else options.limit
    return [load_vectors(resolve(name), limit=limit, **how) for name in options.sets]


def _transformed(options: Options, vectors: Vectors) -> Vectors:
    if options.lower:
        vectors = transforms.lower_case(vectors)
    if options.limit:
        vectors = vectors.subset(commonest=options.limit)
    if options.dim:
        reduce = transforms.compact if options.unit else transforms.reduce_dimensions
        return reduce(vectors, options.dim)
    return transforms.normalise(vectors) if options.unit else vectors


def _write(options: Options, vectors: Vectors) -> None:
    save_vectors(vectors, options.output)
    show(options, {"words": len(vectors), "dim": vectors.dim})
