"""Commands that write, correct and score trees: parse, repair, score and audit."""

from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.treebank import write_treebank
from pparc.evaluation.scores import compare, score
from pparc.evaluation.tsv import write_tsv
from pparc.models.catalogue import DEFAULT_MODEL
from pparc.models.training.folds import FOLDS
from pparc.parsing.repair import DEFAULT_WEIGHT, repair, tune_repair_weight
from pparc.text.shown import parse_as_written
from pparc.workflows.auditing import Audit, Suspect, audit
from pparc.workflows.loading import load_parser

_SUSPECT_COLUMNS = [
    *("sent_id", "line", "head", "proposed", "probability", "head_probability"),
    *("preposition", "object", "head_word", "proposed_word", "text"),
]


def register(commands: Commands) -> None:
    streaming = flags.reading, flags.threads, flags.output_stream
    parser = command(commands, "parse", parse, "parse text.txt", *streaming, flags.raw_text)
    parser.add_argument("input", metavar="INPUT", help="a treebank or raw text")
    parser.add_argument("--parser", default="fast", help="a file; by default, the bundled English")

    example = "repair parsed.conllu -o repaired.conllu"
    parser = command(
        commands, "repair", run_repair, example, *streaming, flags.bundled_model, flags.convention
    )
    parser.add_argument("parsed", metavar="PARSED")
    parser.add_argument(
        "--weight", type=float, default=DEFAULT_WEIGHT, help="of the parser's own choice"
    )
    parser.add_argument(
        "--tune", nargs=2, metavar=("GOLD", "PARSED"), help="choose the weight on this dev output"
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="in UD, also mend PPs that the parser misread"
    )

    example = "score gold.conllu parsed.conllu"
    parser = command(
        commands, "score", run_score, example, flags.reading, flags.convention, flags.html
    )
    parser.add_argument("gold", metavar="GOLD")
    parser.add_argument("system", metavar="SYSTEM")
    parser.add_argument("--against", metavar="PARSED", help="compare with this, by a paired test")

    example = "audit train.conllu --html audit.html"
    shared = flags.reading, flags.threads, flags.html, flags.convention, flags.seed, settings.flags
    parser = command(commands, "audit", run_audit, example, *shared)
    parser.add_argument("treebank", metavar="TREEBANK")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="NAME|MODEL")
    parser.add_argument("--folds", type=flags.positive, default=FOLDS)
    parser.add_argument(
        "--top", type=flags.positive, help="by default 50; all with --json or --tsv"
    )
    parser.add_argument("--tsv", action="store_true", help="print a table")


def parse(options: Options) -> None:
    """Parse a treebank or raw text, and write CoNLL-U."""
    parser = load_parser(options.parser, threads=options.threads)
    text = flags.text_or_treebank(options, options.input, parser.tokenizers)
    trees = parse_as_written(parser.iter_parse, flags.counted(text, "parsing"))
    write_treebank(trees, options.output)


def run_repair(options: Options) -> None:
    """Correct the PP attachments in another parser's CoNLL-U."""
    model = settings.saved_model(options, options.model)
    how = {"convention": options.convention, "rebuild": options.rebuild}
    weight = options.weight
    if options.tune:
        gold, parsed = (flags.treebank(options, name) for name in options.tune)
        weight = tune_repair_weight(gold, parsed, model, **how)
    sentences = flags.counted(flags.treebank(options, options.parsed), "repairing")
    repaired = repair(sentences, model, weight=weight, **how)
    write_treebank(repaired, options.output)
    show(options, {"changed": repaired.changed, "weight": weight})


def run_score(options: Options) -> None:
    """Score any parser's output: UAS, LAS and PP accuracy."""
    how = {"convention": options.convention, **flags.how_to_read(options)}
    if options.against:
        show(options, compare(options.gold, options.against, options.system, **how))
    else:
        show(options, score(options.gold, options.system, **how))


def run_audit(options: Options) -> None:
    """Rank the PPs of a treebank by how likely their annotation is to be wrong."""
    sentences = list(flags.treebank(options, options.treebank))
    model = settings.named_or_saved(options, options.model, settings.word_vectors(options))
    suspects = audit(sentences, model, folds=options.folds, convention=options.convention)
    if options.html:
        suspects.write_html(options.html)
    facts = map(Suspect.as_dict, suspects[: options.top])
    if options.json:
        flags.print_json_list(facts)
    elif options.tsv:
        write_tsv(
            _SUSPECT_COLUMNS, ([row[name] for name in _SUSPECT_COLUMNS] for row in facts), "-"
        )
    else:
        shown = Audit(suspects[: options.top or 50])
        flags.print_lines([str(shown), f"{len(shown):,} of {len(suspects):,} suspects"])
