"""Commands that list PPs: those of a text, and the doubtful ones of a treebank."""

from __future__ import annotations

from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command
from pparc.evaluation.tsv import write_tsv
from pparc.models.catalogue import DEFAULT_MODEL
from pparc.models.folds import FOLDS
from pparc.workflows.auditing import Audit, Suspect, audit

_SUSPECT_COLUMNS = [
    *("sent_id", "line", "head", "proposed", "probability", "head_probability"),
    *("preposition", "object", "head_word", "proposed_word", "text"),
]


def register(commands: Commands) -> None:
    listing = flags.reading, flags.threads, flags.html
    example = "audit train.conllu --html audit.html"
    parser = command(
        commands,
        "audit",
        run_audit,
        example,
        *listing,
        flags.convention,
        flags.seed,
        settings.flags,
    )
    parser.add_argument("treebank", metavar="TREEBANK")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="NAME|MODEL")
    parser.add_argument("--folds", type=flags.positive, default=FOLDS)
    parser.add_argument(
        "--top", type=flags.positive, help="by default 50; all with --json or --tsv"
    )
    parser.add_argument("--tsv", action="store_true", help="print a table")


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
