"""Commands that train, measure and apply PP models."""

from __future__ import annotations

import os
from dataclasses import replace

from pparc.adapting.correcting import correct
from pparc.adapting.edited_rows import holds_rows, read_corrections
from pparc.adapting.teaching import teach
from pparc.attaching.evaluation import evaluate_from_text
from pparc.base.errors import InputError
from pparc.base.files import rereadable
from pparc.catalogue.kinds import DEFAULT_MODEL, MODELS
from pparc.catalogue.stored import Changes
from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.extraction import CANDIDATE_RULES, extract
from pparc.corpus.formats.sources import read_data
from pparc.corpus.instances import Instances
from pparc.corpus.named.datasets import resolve
from pparc.evaluation.accuracy import compare_models, evaluate
from pparc.models.corrections import are_single_pps
from pparc.models.model import Model
from pparc.models.training.distillation import read_taught
from pparc.text.shown import without_markup
from pparc.vectors.files.formats import save_vectors


def register(commands: Commands) -> None:
    labelled = flags.reading, flags.data_format, flags.convention, flags.threads
    example = "train train.conllu --vectors en.100.bin -o pp.pparc"
    parser = command(
        commands, "train", train, example, *labelled, flags.output_file, flags.seed, settings.flags
    )
    parser.add_argument("data", metavar="DATA", help="a treebank, instances, or a name: rrr:train")
    parser.add_argument("--model", choices=MODELS, default=DEFAULT_MODEL)
    parser.add_argument("--dev", metavar="DATA", help="by default, the last tenth of the data")
    parser.add_argument("--candidates", choices=CANDIDATE_RULES, default="wide")
    parser.add_argument("--taught", metavar="FILE", help="also learn from what `teach` wrote")
    parser.add_argument(
        "--from",
        dest="start",
        metavar="MODEL",
        help="go on from this model; DATA may then be edited rows of attach",
    )
    parser.add_argument(
        "--self-contained",
        action="store_true",
        help="on correcting a bundled model, write all of it and not just the changes",
    )
    flags.checkpoint(parser)
    parser.add_argument("--export-vectors", metavar="FILE", help="write the relearned vectors")
    parser.add_argument("--quantise", action="store_true", help="write a much smaller file")

    parser = command(commands, "eval", run_eval, "eval pp.pparc test.conllu", *labelled, flags.html)
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("data", metavar="DATA")
    parser.add_argument("--objects", choices=("found", "gold"), help="on a treebank, found")
    parser.add_argument("--from-text", action="store_true", help="score attach on its `# text`")
    flags.language(parser)
    parser.add_argument("--against", metavar="MODEL", help="compare with this, by a paired test")
    parser.add_argument(
        "--threshold", type=float, default=0.9, help="for abstaining (default: 0.9)"
    )

    applying = flags.reading, flags.raw_text, flags.threads, flags.output_stream
    parser = command(
        commands, "teach", run_teach, "teach accurate news.txt -o taught.jsonl", *applying
    )
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument(
        "input", metavar="INPUT", help="raw text, or a treebank with or without tags"
    )
    parser.add_argument(
        "--states", action="store_true", help="write each word's vector too, for a transformer"
    )


def train(options: Options) -> None:
    """Train a PP model, or correct one with --from."""
    model, data, facts = _corrected(options) if options.start else _trained(options)
    changes = None
    if options.start and not options.self_contained and are_single_pps(data):
        changes = Changes.of(model, options.start)
    (changes or model).save(options.output, quantise=options.quantise and not changes)
    if options.export_vectors:
        if not hasattr(model, "relearned_vectors"):
            raise InputError(
                f"{model.kind} has no vectors to export", "use context, hpcd or tensor"
            )
        save_vectors(model.relearned_vectors(), options.export_vectors)
    sizes = {"instances": len(data), "candidate_recall": data.candidate_recall}
    show(options, model.describe() | sizes | facts)


def _trained(options: Options) -> tuple[Model, Instances, dict[str, float | None]]:
    data = _instances(options, options.data)
    dev = _instances(options, options.dev) if options.dev else None
    if options.encoder:
        settings.warn_unused(options, "the encoder gives the vectors", ("vectors",))
    model = settings.untrained_model(
        options, options.model, settings.word_vectors(options, data.sentences)
    )
    relearns = model.get_params().get("relearn", False) is not False and not options.encoder
    if options.export_vectors and not relearns:
        raise InputError("there will be no relearned vectors to export", "add --relearn")
    taught = None
    if options.taught:
        taught = read_taught(options.taught, encoding=flags.side_encoding(options, options.taught))
    model.fit(data, dev, taught=taught, checkpoint=options.checkpoint)
    return model, data, {"dev_accuracy": model.score(data.split(0.1)[1] if dev is None else dev)}


def _corrected(options: Options) -> tuple[Model, Instances, dict[str, float | None]]:
    start = settings.saved_model(options, options.start)
    settings.warn_unused(options, f"{options.start} is already trained")
    settings.warn_unused(options, "--from only corrects", ("vectors", "taught", "checkpoint"))
    data = _instances(options, options.data, start)
    dev = _instances(options, options.dev, start) if options.dev else None
    model, facts = correct(start, data, dev, epochs=options.epochs)
    return model, data, facts


def _instances(options: Options, name: str, start: Model | None = None) -> Instances:
    how = flags.how_to_read(options)
    with rereadable(resolve(name)) as path:
        if not options.format and os.path.isfile(path) and holds_rows(path, options.encoding):
            if start is None:
                raise InputError(
                    "these are rows of `attach`", "add --from MODEL to correct it", path
                )
            return read_corrections(path, start, **how)
        data = read_data(path, format=options.format, **how)
    if isinstance(data, Instances):
        return data
    rule = start.candidate_rule if start else options.candidates
    return extract(data, candidates=rule, convention=options.convention)


def run_eval(options: Options) -> None:
    """Measure a PP model. On a treebank it finds objects itself, and a PP not found is wrong."""
    model = settings.saved_model(options, options.model)
    if options.from_text:
        if options.against or options.objects:
            raise InputError("--from-text measures one model alone", "drop --against and --objects")
        gold = flags.treebank(options, options.data)
        how = {"language": options.language, "convention": options.convention}
        show(options, evaluate_from_text(model, gold, **how))
        return
    data = flags.labelled_data(options, options.data)
    how = {"threshold": options.threshold, "convention": options.convention}
    if options.against:
        other = settings.saved_model(options, options.against)
        comparison = compare_models(other, model, data, options.objects, **how)
        show(options, replace(comparison, names=(f"{options.against} (baseline)", options.model)))
    else:
        show(options, evaluate(model, data, options.objects, **how))


def run_teach(options: Options) -> None:
    """Write a strong model's decisions on plain text, for `train --taught`. It can be resumed."""
    model, text = flags.model_and_text(options)
    count = teach(model, map(without_markup, text), options.output, states=options.states)
    show(options, {"instances": count})
