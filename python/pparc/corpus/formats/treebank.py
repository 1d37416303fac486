"""Streaming treebank files: CoNLL-U, CoNLL-U Plus and CoNLL-X."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from pparc.base.errors import InputError, require_list
from pparc.base.files import StrPath, TextFile, atomic_write, split_lines
from pparc.base.kinds import Kind, wrong_kind
from pparc.base.limits import MAX_LINE_BYTES, MAX_SENTENCE_BYTES
from pparc.corpus.batch import iter_checked
from pparc.corpus.formats.conll import filled_columns, format_sentence, parse_sentence
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.sentence import CONLLU_COLUMNS, Sentence, Source, check_tree

_BLANK_LINES = re.compile(r"(\n[ \t\n\ufeff\x1a]*\n)")
_COMMENTS = re.compile(r"(?:#[^\n]*(?:\n|\Z))*")
_DECLARATION = re.compile(r"^# *global\.columns *=(.*)$", re.MULTILINE)


def read_treebank(
    path: StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False
) -> list[Sentence]:
    """All the sentences of a treebank, as a list.

    Args:
        path: A file in CoNLL-U, CoNLL-U Plus or CoNLL-X, perhaps compressed; '-' is standard input.
        encoding: That of the file.
        skip_invalid: Count malformed sentences in a warning instead of raising `InputError`. They
            travel with their neighbours, and `write_treebank` puts them back.

    Example:
        >>> sentences = pparc.read_treebank("train.conllu")
    """
    return list(iter_treebank(path, encoding=encoding, skip_invalid=skip_invalid))


def iter_treebank(
    path: StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False
) -> Iterator[Sentence]:
    """The sentences of a treebank, one at a time, so that it may be larger than memory.

    Args:
        path: A file in CoNLL-U, CoNLL-U Plus or CoNLL-X, perhaps compressed; '-' is standard input.
        encoding: That of the file.
        skip_invalid: Count malformed sentences in a warning instead of raising `InputError`. They
            travel with their neighbours, and `write_treebank` puts them back.

    Example:
        >>> n_words = sum(map(len, pparc.iter_treebank("train.conllu")))
    """
    return sentences_in(TextFile(path, encoding, "a treebank"), skip_invalid=skip_invalid)


def sentences_in(
    file: TextFile, *, skip_invalid: bool = False, check_kind: bool = True
) -> Iterator[Sentence]:
    """The sentences of a treebank that is already open."""
    kind = file.kind if check_kind else Kind.TREEBANK
    # A treebank whose first line is broken looks like text.
    if kind not in (Kind.TREEBANK, Kind.EMPTY, Kind.TEXT):
        raise wrong_kind(file.name, kind, "a treebank")
    columns: tuple[str, ...] = CONLLU_COLUMNS
    held: Sentence | None = None  # until we know what follows it
    passed: list[str] = []
    skipped, n_read = Skipped(skip_invalid, "sentences"), 0

    for line, text in _blocks(file):
        if "global.columns" in text and (declared := _DECLARATION.search(text)):
            columns = _declared_columns(declared[1], file.name, line)
        if text.startswith("#", text.rfind("\n") + 1) and _COMMENTS.fullmatch(text):
            passed.append(text + "\n\n")
            continue
        source = Source(file.name, line, text, columns, n_read + skipped.count)
        try:
            sentence = parse_sentence(source)
        except InputError as error:
            if kind is Kind.TEXT and not n_read and "\t" not in text and not skip_invalid:
                raise wrong_kind(file.name, kind, "a treebank") from None
            skipped.add(error)
            passed.append(text + "\n\n")
            continue
        if passed:
            sentence, passed = _carrying(sentence, before="".join(passed)), []
        if held is not None:
            yield held
        held, n_read = sentence, n_read + 1

    if held is not None:
        yield _carrying(held, after="".join(passed))
    elif skipped.first is not None:
        raise skipped.first  # With no valid sentence at all, this is hardly a treebank.
    skipped.report()


def write_treebank(sentences: Iterable[Sentence], path: StrPath) -> None:
    """Write CoNLL-U, keeping every line and column that was read and has not been replaced.

    The file appears only when it is complete, so it may be the one being read.

    Args:
        sentences: Each has a tree, perhaps with several roots, or has no heads.
        path: '-' is standard output. A name that ends in .gz, .bz2 or .xz is compressed.

    Example:
        >>> pparc.write_treebank(pparc.iter_treebank("train.conllu"), "train.conllu.gz")
    """
    require_list(sentences, "sentences")
    with atomic_write(path) as stream:
        for text in format_treebank(iter_checked(sentences)):
            stream.write(text)


def format_treebank(sentences: Iterable[Sentence]) -> Iterator[str]:
    """The text that `write_treebank` writes, a sentence at a time."""
    layout: tuple[str, ...] = ()
    for sentence in sentences:
        if not sentence.words:
            continue
        check_tree(sentence)
        source = sentence.source
        before, after = (source.before, source.after) if source else ("", "")
        if not layout or (source and "global.columns" in before + source.text):
            layout = _layout(sentence)
        text = f"{before}{format_sentence(sentence, layout)}\n\n{after}"
        if source and layout != source.columns:
            text = _DECLARATION.sub(lambda _: f"# global.columns = {' '.join(layout)}", text)  # noqa: B023
        yield text


def require_trees(sentences: Iterable[Sentence]) -> None:
    """Raise `InputError` at the first sentence that has no heads."""
    for sentence in sentences:
        if sentence.heads is None and sentence.words:
            raise sentence.error("the sentence has no heads", "this needs parsed sentences", 1)


def require_tags(sentences: Iterable[Sentence]) -> None:
    """Raise `InputError` at the first sentence that has no part-of-speech tags."""
    for sentence in sentences:
        if sentence.tags is None and sentence.words:
            raise sentence.error("the sentence has no tags", "fill in UPOS or XPOS", 1)


def require_same_words(gold: Sentence, parse: Sentence) -> None:
    """Raise `InputError` at the first word in which a parse departs from the gold sentence."""
    if gold.words == parse.words:
        return
    remedy = "parse the gold file's own sentences and words"
    path, line = gold.place()
    where = f"the gold sentence at {path}:{line}" if path else "the gold sentence"
    for position, (wanted, found) in enumerate(zip(gold.words, parse.words, strict=False), 1):
        if unicodedata.normalize("NFC", wanted) != unicodedata.normalize("NFC", found):
            if len(gold) == len(parse):
                remedy += "; if the parser rewrites words, `score` takes --by-position"
            raise parse.error(f"found {found!r} where {where} has {wanted!r}", remedy, position)
    if len(gold) != len(parse):
        raise parse.error(f"found {len(parse)} words, but {where} has {len(gold)}", remedy)


def _blocks(file: TextFile) -> Iterator[tuple[int, str]]:
    """Each run of lines that are not blank, and the number of its first."""
    line, rest = 1, ""
    for chunk in chain(file.chunks(), ["\n\n"]):
        # Imagined blank lines come first, so that real ones at the start are no case apart.
        *parts, rest = _BLANK_LINES.split("\n\n" + rest + chunk)
        line -= 2
        for block, gap in zip(parts[::2], parts[1::2], strict=True):
            if block:
                yield line, _within_limits(block, file.name, line)
            line += block.count("\n") + gap.count("\n")
        _within_limits(rest, file.name, line)


def _within_limits(block: str, path: str, line: int) -> str:
    if len(block) > MAX_LINE_BYTES:
        next(split_lines([block], path, line))  # It refuses a line that is too long.
    if len(block) > MAX_SENTENCE_BYTES:
        finding = f"the sentence is longer than the limit of {MAX_SENTENCE_BYTES >> 20} MiB"
        raise InputError(finding, "put a blank line between sentences", path, line)
    return block


def _declared_columns(declaration: str, path: str, line: int) -> tuple[str, ...]:
    columns = tuple(declaration.split())
    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
        raise InputError(
            "global.columns lacks ID or FORM, or repeats a name",
            "name each column once",
            path,
            line,
        )
    return columns


def _carrying(sentence: Sentence, **passed: str) -> Sentence:
    assert sentence.source is not None
    return sentence.replace(source=sentence.source._replace(**passed))  # type: ignore[arg-type]


def _layout(sentence: Sentence) -> tuple[str, ...]:
    """The source's columns, followed by any that it lacked and the sentence now fills."""
    columns = sentence.source.columns if sentence.source else CONLLU_COLUMNS
    filled = filled_columns(sentence)
    if filled["UPOS"] == filled["XPOS"]:
        del filled["UPOS"]
    return columns + tuple(name for name in filled if filled[name] and name not in columns)
