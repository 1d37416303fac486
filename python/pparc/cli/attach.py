"""The `attach` command, which lists the PPs of a text or a corpus."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

from pparc.attaching.columns import JSON_COLUMNS, TABLE_COLUMNS, json_rows, text_rows
from pparc.attaching.output import most_doubtful
from pparc.attaching.phrases import PHRASE_COLUMNS, PhrasePage, phrases_of, readable_lines
from pparc.attaching.rows import RowFinder
from pparc.base.errors import InputError
from pparc.base.files import display_name
from pparc.cli import options as flags
from pparc.cli.options import Commands, Options, command
from pparc.corpus.named.datasets import resolve
from pparc.corpus.sentence import Sentence
from pparc.evaluation.tsv import write_tsv
from pparc.models.rows import RowRequest, Rows
from pparc.text.reading import TextReader

_PATH = re.compile(r"[^\s<]*(?:[/\\][\w.-]*|\.[a-z]\w{0,7})|(?:\.{0,2}|~)/[^\n]*\.\w{1,8}", re.I)


def register(commands: Commands) -> None:
    shared = flags.reading, flags.threads, flags.html, flags.raw_text, flags.model
    example = 'attach "She ate the spaghetti with chopsticks."'
    parser = command(commands, "attach", attach, example, *shared)
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the text itself, or - for stdin")
    parser.add_argument(
        "--file",
        action="append",
        metavar="PATH",
        help="text, a treebank, JSON Lines, CSV, or a folder of them; may be repeated",
    )
    parser.add_argument("--jsonl", action="store_true", help="print a line of JSON for each PP")
    parser.add_argument("--tsv", action="store_true", help="print a table")
    parser.add_argument("--threshold", type=float, default=0.0, help="abstain below this")
    parser.add_argument("--predicates", action="store_true", help='also list "She is in Rome"')
    parser.add_argument(
        "--doubtful",
        type=flags.positive,
        metavar="N",
        help="list only the N least certain PPs; in a file, as a table for `train --from`",
    )


def attach(options: Options) -> None:
    """Say where each PP of a text attaches."""
    if (options.text is None) == (options.file is None):
        raise InputError("attach needs one text", "give the text itself, or --file PATH")
    if options.text and not options.raw and _is_path(options.text):
        remedy = "to read a file, put --file before it; or pass --raw if it is the text"
        raise InputError(f"{options.text!r} seems to be a file's name", remedy)
    choice = flags.model_choice(options)
    reader = flags.text_reader(options, choice=choice)
    is_table = options.tsv or (options.doubtful and not sys.stdout.isatty())
    shown = JSON_COLUMNS if options.json or options.jsonl else TABLE_COLUMNS if is_table else ()
    wanted = RowRequest((*{*shown, *PHRASE_COLUMNS},), options.threshold, options.predicates)
    batches = RowFinder(choice, wanted).stream(_sentences(options, reader))
    if options.doubtful:
        batches = most_doubtful(batches, options.doubtful)
    page = PhrasePage()
    if options.html:
        batches = (_drawn(rows, page) for rows in batches)
    _print(options, batches, shown)
    if options.html:
        page.write_html(options.html)


def _is_path(text: str) -> bool:
    return text != "-" and (os.path.exists(text) or _PATH.fullmatch(text) is not None)


def _sentences(options: Options, reader: TextReader) -> Iterable[Sentence]:
    if options.file or options.text == "-":
        paths = [resolve(path) for path in options.file or "-"]
        return flags.counted(reader.corpus(paths), "attaching")
    return reader.text(options.text)


def _drawn(rows: Rows, page: PhrasePage) -> Rows:
    for pp in phrases_of(rows):
        page.add(pp)
    return rows


def _print(options: Options, batches: Iterator[Rows], shown: tuple[str, ...]) -> None:
    parts = ({name: rows.columns[name] for name in shown} for rows in batches)
    if options.jsonl:
        encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False)
        flags.print_lines(map(encoder.encode, chain.from_iterable(map(json_rows, parts))))
    elif options.json:
        flags.print_json_list(chain.from_iterable(map(json_rows, parts)))
    elif shown:
        write_tsv(shown, chain.from_iterable(map(text_rows, parts)), "-")
    else:
        paths = options.file or ["-"]
        only = display_name(resolve(paths[0])) if len(paths) == 1 else None
        phrases = chain.from_iterable(map(phrases_of, batches))
        flags.print_lines(readable_lines(phrases, unnamed=only))
