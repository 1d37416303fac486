"""From flags to an untrained PP model."""

from __future__ import annotations

import argparse
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pparc.base.errors import InputError, warn
from pparc.catalogue.kinds import MODELS, new_model
from pparc.catalogue.stored import is_bundled
from pparc.cli.options import Options, positive, side_encoding
from pparc.corpus.named.datasets import resolve
from pparc.corpus.sentence import Sentence
from pparc.loading.files import BUNDLED, load_model
from pparc.loading.vectors import load_vectors
from pparc.models.model import Model
from pparc.rankers.english_vectors import SOURCE
from pparc.rankers.papers.beta import BETAS
from pparc.vectors.encoders.encoder import Encoder
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.table import Vectors
from pparc.vectors.transforms import reduce_dimensions

_SHARED = ("seed", "threads", "epochs")  # these serve the parser too, so a model may ignore them
_OWN = ("dim", "relearn", "bundled_vectors", "beta", "penalty", "strength", "clusters", "members")
_DESIGN = (*_OWN, "encoder", "layer", "enrich", "lexicon", "paper", "set")
_SUBWORD_DIM = 50  # A transformer's vectors are reduced to this, unless the user says otherwise.


def flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the PP model")
    group.add_argument(
        "--vectors",
        metavar="V",
        help="a file of word vectors, or a bundled model; by default, trained on the data, "
        "but hpcd... and tensor take those of fast for English",
    )
    group.add_argument(
        "--no-bundled-vectors",
        dest="bundled_vectors",
        action="store_false",
        default=None,
        help="hpcd..., tensor: train vectors on the data, even in English",
    )
    group.add_argument("--trust-pickle", action="store_true", help="load gensim's pickled vectors")
    group.add_argument("--encoder", metavar="NAME", help="a transformer's hub name or folder")
    group.add_argument("--layer", type=int, help="of the encoder; by default, two thirds up")
    group.add_argument(
        "--enrich",
        nargs="?",
        const=True,
        type=lambda parts: parts or True,
        metavar="PARTS",
        help="append bits to the vectors: all that are available, or some of "
        "pos,next_pos,wordnet,verbnet,supersense",
    )
    group.add_argument(
        "--no-enrich",
        dest="enrich",
        action="store_false",
        default=None,
        help="hpcd..., tensor: append no bits",
    )
    group.add_argument("--lexicon", action="append", default=[], help="enrich with this file too")
    group.add_argument(
        "--relearn",
        action=argparse.BooleanOptionalAction,
        help="train the vectors too, as hpcd... and tensor do by default",
    )
    group.add_argument("--dim", type=positive, help="reduce the vectors to this many dimensions")
    group.add_argument("--epochs", type=positive, help="the most passes over the data")
    group.add_argument("--members", type=positive, help="context: how many networks to average")
    group.add_argument(
        "--paper", action="store_true", default=None, help="hpcd...: the paper's hyperparameters"
    )
    group.add_argument("--beta", choices=BETAS, help="tensor: how preposition and object combine")
    group.add_argument("--penalty", choices=("nuclear", "l2"), help="tensor: the regulariser")
    group.add_argument("--strength", type=float, help="tensor: λ; by default, chosen on dev")
    group.add_argument("--clusters", metavar="FILE", help="svm: Brown clusters")
    group.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="any other setting of the model's class, such as dropout=0.5 or position=false",
    )


def with_bare_enrich(arguments: Sequence[str]) -> list[str]:
    """Keeps `--enrich` from taking a path that follows it for its list of parts."""

    def is_parts(text: str) -> bool:
        return bool(re.fullmatch("[a-z_, ]+", text)) and not os.path.isfile(text)

    return [
        "--enrich=" if argument == "--enrich" and not is_parts(following) else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


def are_given(options: Options) -> bool:
    """Whether the user has said anything of a model to train, apart from its seed."""
    return bool(given_flags(options) or options.vectors or options.epochs)


def given_flags(options: Options, names: Sequence[str] = _DESIGN) -> list[str]:
    """Those that were given, of the flags that only a model to be trained has."""
    values = {name: vars(options)[name] for name in names}
    return [
        ("--no-" if value is False else "--") + name.replace("_", "-")
        for name, value in values.items()
        if value not in (None, [])
    ]


def warn_unused(options: Options, reason: str, names: Sequence[str] = _DESIGN) -> None:
    if unused := given_flags(options, names):
        warn(f"{reason}, so {', '.join(unused)} has no effect")


def word_vectors(options: Options, train: Iterable[Sentence]) -> Vectors | None:
    if options.vectors is None:
        return None
    path = resolve(options.vectors)
    if is_bundled(path) and path != SOURCE:
        counts = Counter(word.lower() for sentence in train for word in sentence.words)
        vectors = load_vectors(path, words=[word for word, _ in counts.most_common()])
        return reduce_dimensions(vectors, min(options.dim or _SUBWORD_DIM, vectors.dim))
    return load_vectors(
        path, encoding=side_encoding(options, path), trust_pickle=options.trust_pickle
    )


def untrained_model(options: Options, name: str, vectors: Vectors | None) -> Model:
    model = new_model(name, paper=bool(options.paper))
    return model.set_params(**from_flags(options, model, vectors))


def from_flags(options: Options, model: Model, vectors: Vectors | None) -> dict[str, Any]:
    """The settings that the flags give to this untrained model."""
    name, known, given = model.kind, model.get_params(), vars(options)
    settings = {key: given[key] for key in _SHARED if key in known and given[key] is not None}
    settings |= {key: given[key] for key in _OWN if given[key] is not None}
    if "vectors" in known:
        settings["vectors"] = (
            Encoder(options.encoder, options.layer) if options.encoder else vectors
        )
    elif "encoder" in known:
        settings |= {"encoder": options.encoder or known["encoder"], "layers": options.layer}
        warn_unused(options, f"{name} reads no vectors", ("vectors", "enrich", "lexicon"))
    else:
        warn_unused(options, f"{name} reads no vectors", ("encoder", "enrich", "lexicon"))
    if "lexicons" in known:
        settings["lexicons"] = options.lexicon
    elif "enrich" in known and (options.enrich is not None or options.lexicon):
        parts = known["enrich"] if options.enrich is None else options.enrich
        settings["enrich"] = (
            Enrichment(parts, options.lexicon) if parts or options.lexicon else False
        )
    return settings | dict(options.set)


def named_or_saved(options: Options, name: str, vectors: Vectors | None) -> Model:
    """An untrained model by the name of its kind, or else a saved or bundled one."""
    if name in MODELS:
        return untrained_model(options, name, vectors)
    if name not in BUNDLED and not os.path.exists(name):
        raise InputError(
            f"there is no model {name!r}", f"give a file or one of {', '.join(MODELS)}"
        )
    warn_unused(options, f"{name} is already trained")
    return saved_model(options, name)


def saved_model(options: Options, name: str) -> Model:
    return load_model(name, threads=options.threads)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is no setting; write NAME=VALUE")
    try:
        return name.replace("-", "_"), json.loads(value)
    except ValueError:
        return name.replace("-", "_"), value
