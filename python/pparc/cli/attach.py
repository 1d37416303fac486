"""The `attach` command, which lists the PPs of a text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pparc.base.errors import InputError
from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command
from pparc.evaluation.tsv import write_tsv
from pparc.text.tokenizer import tokenize
from pparc.workflows.attaching import iter_phrases
from pparc.workflows.phrases import TABLE_COLUMNS, Phrase, Phrases, readable_lines, table_row


def register(commands: Commands) -> None:
    listing = flags.reading, flags.threads, flags.html
    example = 'attach "She ate the spaghetti with chopsticks."'
    parser = command(
        commands, "attach", attach, example, *listing, flags.raw_text, flags.bundled_model
    )
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the text itself, or - for stdin")
    parser.add_argument("--file", metavar="PATH", help="read text, or a treebank, from here")
    parser.add_argument("--tsv", action="store_true", help="print a table")
    parser.add_argument("--threshold", type=float, default=0.0, help="abstain below this")


def attach(options: Options) -> None:
    """Say where each PP of a text attaches."""
    if (options.text is None) == (options.file is None):
        raise InputError("attach needs one text", "give the text itself, or --file PATH")
    if options.file is None and options.text != "-":
        how = {"language": options.language, "one_per_line": options.one_per_line}
        sentences: Iterable[Any] = tokenize(options.text, **how)
    else:
        sentences = flags.counted(flags.text_or_treebank(options, options.file or "-"), "attaching")
    model = settings.saved_model(options, options.model)
    phrases: Iterable[Phrase] = iter_phrases(model, sentences, options.threshold)
    if options.html:
        phrases = Phrases(phrases)
        phrases.write_html(options.html)
    if options.json:
        flags.print_json_list(map(Phrase.as_dict, phrases))
    elif options.tsv:
        write_tsv(TABLE_COLUMNS, map(table_row, phrases), "-")
    else:
        flags.print_lines(readable_lines(phrases))
