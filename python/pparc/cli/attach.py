"""The `attach` command, which lists the PPs of a text or a corpus."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pparc
from pparc.attaching.output import OUTPUT_FORMATS, READABLE, RowWriter, most_doubtful
from pparc.attaching.phrases import PHRASE_COLUMNS, PhrasePage, phrases_of
from pparc.attaching.resuming import OutputFolder, file_digest
from pparc.attaching.rows import RowFinder
from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath, display_name, suffix_of
from pparc.base.progress import note, progress
from pparc.catalogue.stored import DATA, is_bundled
from pparc.cli import options as flags
from pparc.cli.options import Commands, Options, command
from pparc.cli.outputs import is_output_folder
from pparc.corpus.formats.parquet import ParquetFile, is_parquet
from pparc.corpus.named.datasets import resolve
from pparc.corpus.sentence import Sentence
from pparc.models.rows import RowRequest, Rows
from pparc.text.documents import files_under, size_under
from pparc.text.reading import TextReader

_PATH = re.compile(r"[^\s<]*(?:[/\\][\w.-]*|\.[a-z]\w{0,7})|(?:\.{0,2}|~)/[^\n]*\.\w{1,8}", re.I)

# No file of rows depends on these options. The model counts by its bytes, and not by its name.
_NO_SETTINGS = {"file", "output", "model", "threads", "quiet", "run", "readers"}


def register(commands: Commands) -> None:
    shared = flags.reading, flags.threads, flags.html, flags.raw_text, flags.model
    example = 'attach "She ate the spaghetti with chopsticks."'
    parser = command(commands, "attach", attach, example, *shared)
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the text itself, or - for stdin")
    parser.add_argument(
        "--file",
        action="append",
        metavar="PATH",
        help="text, a treebank, JSON Lines, CSV, Parquet, or a folder of them; may be repeated",
    )
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="OUT",
        help="a file, whose extension picks the format; or a folder, to resume in",
    )
    parser.add_argument("--jsonl", action="store_true", help="a line of JSON for each PP")
    parser.add_argument("--tsv", action="store_true", help="a table")
    parser.add_argument("--columns", type=_names, metavar="A,B", help="only these of the rows")
    parser.add_argument(
        "--keep", type=_names, default=(), metavar="A,B", help="fields to copy from each document"
    )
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
    paths = [resolve(path) for path in options.file or ["-"] * (options.text == "-")]
    if options.keep and (options.raw or not paths):
        raise InputError("plain text has no fields to keep", "give JSON or a table, with --file")

    writer = RowWriter(_output_format(options), options.columns, options.keep)
    drawn = PHRASE_COLUMNS if options.html or options.doubtful else ()
    columns = tuple(dict.fromkeys([*writer.needed, *drawn]))
    choice = flags.model_choice(options)
    finder = RowFinder(choice, RowRequest(columns, options.threshold, options.predicates))
    reader = flags.text_reader(options, choice=choice)
    reader.keep = options.keep
    job = _Job(options, reader, finder, writer)
    if is_output_folder(options):
        job.fill_folder(paths)
    else:
        job.write_file(paths)


class _UnreadableFile(Exception):
    """Sets a fault in one input apart from one in the model or the output, which ends the run."""


@dataclass
class _Job:
    options: Options
    reader: TextReader
    finder: RowFinder
    writer: RowWriter

    def write_file(self, paths: Sequence[StrPath]) -> None:
        options, page = self.options, PhrasePage()
        with _progress_bar(paths) as bar:
            sentences = self.reader.corpus(paths) if paths else self.reader.text(options.text)
            batches = self._batches(sentences, bar)
            if options.doubtful:
                batches = most_doubtful(batches, options.doubtful)
            if options.html:
                batches = _drawn(batches, page)
            self._writer_for(paths).write(batches, options.output)
        if options.html:
            page.write_html(options.html)

    def fill_folder(self, paths: Sequence[StrPath]) -> None:
        options = self.options
        if not paths or options.html or options.doubtful:
            finding = "a folder gets the rows of each --file, with neither --html nor --doubtful"
            raise InputError(finding, "name a file, such as rows.tsv", options.output)
        folder = OutputFolder(options.output, self.writer.format, _settings(options))
        if not (parts := folder.unfinished(paths)):
            note(f"{options.output} already has the rows of every input")
        with _progress_bar([part.source for part in parts]) as bar:
            for part in parts:
                skipped_before = self.reader.skipped_documents
                try:
                    origin = folder.begin(part)
                    batches = self._batches(self._sentences_of(part.source), bar)
                    self._writer_for([part.source]).write(batches, part.output)
                except _UnreadableFile as fault:
                    warn_skipped("file", part.source, fault)
                else:
                    folder.finish(part, origin, self.reader.skipped_documents - skipped_before)

    def _sentences_of(self, path: StrPath) -> Iterator[Sentence]:
        try:
            yield from self.reader.corpus([path])
        except InputError as error:
            raise _UnreadableFile(error) from None

    def _batches(self, sentences: Iterable[Sentence], bar: Any) -> Iterator[Rows]:
        for rows in self.finder.stream(sentences):
            bar.update(self.reader.bytes_read - bar.n)
            yield rows

    def _writer_for(self, paths: Sequence[StrPath]) -> RowWriter:
        """Kept columns have the types of the first Parquet file among the inputs."""
        types = {}
        if self.writer.keep and self.writer.format == "parquet":
            files = (file for path in paths for file in files_under(path, is_quiet=True))
            for file in filter(is_parquet, files):
                with suppress(InputError):  # The reader will name the fault.
                    types = ParquetFile(file).types(self.writer.keep)
                    break
        only = display_name(paths[0]) if len(paths) == 1 else None
        return replace(self.writer, kept_types=types, unnamed=only)


def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _is_path(text: str) -> bool:
    return text != "-" and (os.path.exists(text) or _PATH.fullmatch(text) is not None)


def _output_format(options: Options) -> str:
    flag = next((name for name in ("jsonl", "json", "tsv") if getattr(options, name)), None)
    if is_output_folder(options):
        return flag or "parquet"
    named = suffix_of(options.output).removeprefix(".")
    named = {"ndjson": "jsonl", "pq": "parquet"}.get(named, named)
    if named == "parquet" and not is_parquet(options.output):
        raise InputError(
            "Parquet has its own compression", "end the name in .parquet", options.output
        )
    wants_table = options.columns is not None or options.keep
    if named in OUTPUT_FORMATS and named != READABLE:
        if flag not in (None, named):
            raise InputError(
                f"the name says {named}, and the flag --{flag}", "drop the flag", options.output
            )
        return named
    if named not in ("", READABLE) and not flag:
        remedy = f"end it in one of .{', .'.join(OUTPUT_FORMATS)}; or for a folder, in a slash"
        raise InputError("the name does not say the format", remedy, options.output)
    is_for_editing = options.doubtful and not named and not sys.stdout.isatty()
    return flag or ("tsv" if wants_table or is_for_editing else READABLE)


def _settings(options: Options) -> dict[str, Any]:
    """All that a file of rows depends on, beside its input."""
    if options.model is None:
        models = sorted(DATA.glob("*.pparc"))
    else:
        models = [DATA / f"{options.model}.pparc" if is_bundled(options.model) else options.model]
    given = {name: value for name, value in vars(options).items() if name not in _NO_SETTINGS}
    return given | {"version": pparc.__version__, "models": list(map(file_digest, models))}


def _progress_bar(paths: Sequence[StrPath]) -> Any:
    """It counts the bytes of the input. A pipe has no total."""
    total = sum(map(size_under, paths))
    return progress(total=total or None, desc="attaching", unit="B")


def _drawn(batches: Iterable[Rows], page: PhrasePage) -> Iterator[Rows]:
    for rows in batches:
        for pp in phrases_of(rows):
            page.add(pp)
        yield rows
