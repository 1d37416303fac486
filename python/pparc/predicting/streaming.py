"""A conversation with a parser in another process: a CoNLL-U sentence in, a marked one out."""

import io
from collections.abc import Iterator
from typing import IO

from pparc.base.errors import InputError
from pparc.base.files import (
    StrPath,
    atomic_write,
    display_name,
    open_binary,
    split_lines,
    unless_erasing,
)
from pparc.base.limits import MAX_SENTENCE_BYTES
from pparc.corpus.formats.conll import format_sentence, parse_sentence
from pparc.corpus.sentence import Source
from pparc.loading.files import able_to_tag
from pparc.loading.model_choice import ModelChoice
from pparc.parsing.hook import PPArcHook
from pparc.predicting.columns import annotate

_ERROR = "# error = "


def serve(
    hook: PPArcHook,
    choice: ModelChoice,
    requests: StrPath,
    replies: StrPath,
    encoding: str = "utf-8",
    *,
    stack: bool = False,
) -> None:
    """Answer each sentence as soon as its blank line arrives, until the input ends.

    Every request gets one reply, which ends in a blank line. The reply to a bad request is the
    single comment `# error = path:line: finding; remedy`.
    """
    name = display_name(requests)
    with open_binary(requests, interactive=True) as raw, atomic_write(replies, "wb") as output:
        # `TextFile` reads far ahead, and would wait here for text that is never sent.
        try:
            lines = io.TextIOWrapper(raw, encoding, "surrogateescape")
        except LookupError:
            remedy = "give --encoding a name such as cp1252"
            raise InputError(f"there is no encoding {encoding!r}", remedy, name) from None
        try:
            for line, text in unless_erasing(_requests(lines), requests, replies):
                try:
                    reply = _reply(hook, choice, Source(name, line, text), encoding, stack)
                except InputError as error:
                    reply = _ERROR + " ".join(str(error).splitlines())
                output.write(f"{reply}\n\n".encode(errors="replace"))
                output.flush()
        except UnicodeError:  # Past a fault in UTF-16, there is no telling where a line ends.
            raise InputError(f"the text is not valid {encoding}", "check it", name) from None
        finally:
            lines.detach()  # It would close standard input.


def _requests(stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Each run of lines that are not blank, with the number of its first. A run that is too long
    is cut just past the limit."""
    kept: list[str] = []
    first = size = 0
    number, at_start = 1, True
    while piece := stream.readline(MAX_SENTENCE_BYTES):
        if at_start and not piece.strip(" \t\n\ufeff\x1a"):
            if kept:
                yield first, "".join(kept).removesuffix("\n")
            kept, size = [], 0
        elif size <= MAX_SENTENCE_BYTES + 1:
            first = first if kept else number
            kept.append(piece)
            size += len(piece)
        at_start = piece.endswith("\n")
        number += at_start
    if kept:
        yield first, "".join(kept).removesuffix("\n")


def _reply(
    hook: PPArcHook, choice: ModelChoice, request: Source, encoding: str, stack: bool
) -> str:
    text, place = request.text.removeprefix("\ufeff"), (request.path, request.line)
    if len(request.text) > MAX_SENTENCE_BYTES:
        finding = f"the sentence is longer than the limit of {MAX_SENTENCE_BYTES >> 20} MiB"
        raise InputError(finding, "put a blank line between sentences", *place)
    next(split_lines([text], str(request.path), request.line), None)  # It refuses a long line.
    try:
        text.encode()
    except UnicodeError:
        remedy = "name its encoding with --encoding"
        raise InputError(f"the sentence is not valid {encoding}", remedy, *place) from None
    if all(line.startswith("#") for line in text.split("\n")):
        return text
    sentence = parse_sentence(request._replace(text=text))
    hook.model, sentences = able_to_tag(*choice.for_request(sentence))
    (marked,) = annotate(hook, sentences, stack=stack)
    return format_sentence(marked)
