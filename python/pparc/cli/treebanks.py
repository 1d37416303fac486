"""Commands that write, correct and score trees: parse, repair, score and audit."""

from itertools import chain

from pparc.base.errors import InputError, warn_skipped
from pparc.base.progress import note
from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.formats.treebank import write_treebank
from pparc.evaluation.breakdown import format_table
from pparc.evaluation.scores import compare, score
from pparc.evaluation.tsv import write_tsv
from pparc.loading.files import load_parser
from pparc.loading.model_choice import ModelChoice
from pparc.models.training.folds import FOLDS
from pparc.parsing.repair import default_weight, repair, tune_repair_weight
from pparc.text.shown import parse_as_written
from pparc.treebanks.auditing import Audit, Suspect, audit, default_ranker
from pparc.treebanks.reviews import COLUMNS, read_review
from pparc.treebanks.suggestions import apply_audit

_PATTERNS_SHOWN = 5


def register(commands: Commands) -> None:
    streaming = flags.reading, flags.threads, flags.output_stream
    parser = command(commands, "parse", parse, "parse text.txt", *streaming, flags.raw_text)
    parser.add_argument("input", metavar="INPUT", help="a treebank or raw text")
    flags.parser_name(parser)

    example = "repair parsed.conllu -o repaired.conllu"
    shared = flags.model, flags.language, flags.convention
    parser = command(commands, "repair", run_repair, example, *streaming, *shared)
    parser.add_argument("parsed", metavar="PARSED")
    parser.add_argument("--weight", type=float, help="of the parser's choice; default: the model's")
    parser.add_argument(
        "--tune", nargs=2, metavar=("GOLD", "PARSED"), help="choose the weight on this dev output"
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="in UD, also mend PPs that the parser misread"
    )
    parser.add_argument("--projective", action="store_true", help="never add a crossing arc")

    example = "score gold.conllu parsed.conllu"
    parser = command(
        commands, "score", run_score, example, flags.reading, flags.convention, flags.html
    )
    parser.add_argument("gold", metavar="GOLD")
    parser.add_argument("system", metavar="SYSTEM")
    parser.add_argument("--against", metavar="PARSED", help="compare with this, by a paired test")
    parser.add_argument(
        "--by-position", action="store_true", help="for a parser that rewrites words"
    )

    example = "audit train.conllu --html audit.html"
    auditing = flags.convention, flags.language, flags.seed, settings.flags
    parser = command(commands, "audit", run_audit, example, flags.reading, flags.threads, *auditing)
    flags.html(parser)
    parser.add_argument("treebank", metavar="TREEBANK")
    parser.add_argument("--model", metavar="NAME|MODEL", help="to train on the other folds")
    parser.add_argument("--folds", type=flags.positive, default=FOLDS)
    parser.add_argument(
        "--top", type=flags.positive, help="by default 50; all with --json or --tsv"
    )
    parser.add_argument("--tsv", action="store_true", help="print a table")
    parser.add_argument(
        "--pretrained",
        metavar="MODEL|none",
        help="a second model to consult; without --model, the bundled one for the language",
    )
    parser.add_argument(
        "--reviewed", action="append", metavar="FILE", help="skip what this review has settled"
    )
    parser.add_argument("--apply", metavar="FILE", help="write these accepted rows back, with -o")
    parser.add_argument("-o", "--output", metavar="OUT", help="the corrected treebank")


def parse(options: Options) -> None:
    """Parse a treebank or raw text, and write CoNLL-U."""
    parser = options.parser and load_parser(options.parser, threads=options.threads)
    choice = ModelChoice(None, options.language, options.threads)
    text = flags.counted(flags.text_or_treebank(options, parser, choice), "parsing")
    trees = parse_as_written(parser.iter_parse if parser else choice.iter_parse, text)
    write_treebank(trees, options.output)


def run_repair(options: Options) -> None:
    """Correct the PP attachments in another parser's CoNLL-U."""
    model, sentences = flags.model_choice(options).for_document(
        flags.treebank(options, options.parsed)
    )
    how = flags.chosen(options, "convention", "rebuild", "projective")
    weight = options.weight
    if options.tune:
        gold, parsed = (flags.treebank(options, name) for name in options.tune)
        weight = tune_repair_weight(gold, parsed, model, **how)
    repaired = repair(flags.counted(sentences, "repairing"), model, weight=weight, **how)
    write_treebank(repaired, options.output)
    if repaired.rebuildable:
        note(f"--rebuild would mend {repaired.rebuildable:,} more of the PPs")
    used = default_weight(model, options.rebuild) if weight is None else weight
    show(options, {"changed": repaired.changed, "weight": used})


def run_score(options: Options) -> None:
    """Score any parser's output: UAS, LAS and PP accuracy."""
    how = flags.chosen(options, "convention", "by_position") | flags.how_to_read(options)
    if options.against:
        show(options, compare(options.gold, options.against, options.system, **how))
    else:
        show(options, score(options.gold, options.system, **how))


def run_audit(options: Options) -> None:
    """Rank the PPs of a treebank by how likely their annotation is to be wrong, or correct them."""
    if (options.apply is None) != (options.output is None):
        raise InputError("--apply and -o go together", "write --apply ACCEPTED -o TREEBANK")
    (_list_suspects if options.apply is None else _apply)(options)


def _list_suspects(options: Options) -> None:
    reviews = (read_review(f, flags.side_encoding(options, f)) for f in options.reviewed or ())
    review = list(chain.from_iterable(reviews))
    sentences = list(flags.treebank(options, options.treebank))
    vectors = settings.word_vectors(options, sentences)
    how = flags.chosen(options, "folds", "convention", "language", "seed", "threads")
    if options.model:
        how["model"] = settings.named_or_saved(options, options.model, vectors)
    elif settings.are_given(options):
        how["settings"] = settings.from_flags(options, default_ranker(), vectors)
    if options.pretrained == "none":
        how["pretrained"] = False
    elif options.pretrained:
        how["pretrained"] = settings.saved_model(options, options.pretrained)
    suspects = audit(sentences, reviewed=review, **how)
    if options.html:
        suspects.write_html(options.html)
    rows = map(Suspect.as_dict, suspects[: options.top])
    if options.json:
        flags.print_json_list(rows)
    elif options.tsv:
        write_tsv(COLUMNS, ([*row.values()] for row in rows), "-")
    else:
        shown = Audit(suspects[: options.top or 50])
        flags.print_lines([str(shown), f"{len(shown):,} of {len(suspects):,} suspects"])
        groups = [[name, str(len(own))] for name, own in suspects.patterns().items() if own[1:]]
        if groups:
            table = format_table([["Commonest patterns", "Suspects"], *groups[:_PATTERNS_SHOWN]])
            flags.print_lines(["", table])


def _apply(options: Options) -> None:
    if options.html or options.tsv or options.top or options.reviewed:
        raise InputError("--apply lists no suspects", "drop --html, --tsv, --top and --reviewed")
    sentences = flags.treebank(options, options.treebank)
    encoding = flags.side_encoding(options, options.apply)
    applied = apply_audit(
        sentences, options.apply, convention=options.convention, encoding=encoding
    )
    write_treebank(applied.sentences, options.output)
    for number, reason in applied.skipped.items():
        warn_skipped("row", f"{number} of {options.apply}", reason)
    show(options, {"changed": applied.changed, "skipped": len(applied.skipped)})
