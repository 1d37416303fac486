"""Raw text to sentences of words, each of which knows where it stands in the text."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple, Self

from pparc.base.arguments import checked
from pparc.base.errors import InputError, warn
from pparc.base.limits import MAX_SENTENCE_BYTES
from pparc.base.modelfile import Saveable
from pparc.corpus.multiword import (
    Offsets,
    SurfaceToken,
    offsets_in_text,
    surface_tokens,
    word_offsets,
)
from pparc.corpus.sentence import BLANK, Excerpt, Sentence, Source
from pparc.corpus.skipping import Skipped
from pparc.text import english_rules, segmentation
from pparc.text.language import is_plainly_not_english
from pparc.text.learnt_rules import LearntRules
from pparc.text.markup import Block, blocks, find_markup
from pparc.text.normalisation import NormalisedText

MARKUP = "Markup=Yes"  # in the MISC of a token that models are not shown
NO_SPACE = "SpaceAfter=No"

_CHUNK = re.compile(r"\S+")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_BREAK = re.compile(r"\s*[^\S \xa0]\s*")
_UNFINISHED_SENTENCES = 3  # at the end of what has been read, where more text may move a boundary
_PIECE = 1 << 18  # characters
_LONGEST_CACHED, _MOST_CACHED = 24, 20_000
_FEWEST_SENTENCES_LEARNT, _MOST_SENTENCES_LEARNT, _MOST_SENTENCES_HELD_OUT = 10, 20_000, 300
_GOOD_ENOUGH = 98.5  # the word F1 at which the English rules stand


class Origin(NamedTuple):
    """Where a text came from: its document's id, its file, and the line at which it begins."""

    document: str | int | None = None
    path: str | None = None
    line: int = 1


class _Tokens(NamedTuple):
    """A sentence's tokens, as offsets in the normalised text."""

    offsets: list[Offsets]
    markup: set[Offsets]
    was_cut: bool


@dataclass(eq=False, repr=False)
class Tokenizer(Saveable):
    """Splits text into sentences and words: by default, as the English Web Treebank does.

    Example:
        >>> french = Tokenizer.learn(pparc.read_treebank("fr_sequoia-ud-train.conllu"))
        >>> french("Il parle du livre.")[0].words
        ['Il', 'parle', 'de', 'le', 'livre', '.']
    """

    kind = "tokenizer"

    language: str = "en"  # picks the abbreviations that do not end a sentence
    rules: LearntRules | None = None
    word_f1: float | None = None  # of learnt rules, on sentences held out from their treebank

    def __post_init__(self) -> None:
        self._cuts: dict[str, list[Offsets]] = {}

    @classmethod
    @checked
    def learn(cls, treebank: Iterable[Sentence], language: str = "en") -> Self | None:
        """The tokeniser of a treebank; None if it has no `# text` lines, or they are no help."""
        sentences = list(islice(filter(_has_text, treebank), _MOST_SENTENCES_LEARNT))
        if len(sentences) < _FEWEST_SENTENCES_LEARNT:
            return None
        n_held_out = min(len(sentences) // 10, _MOST_SENTENCES_HELD_OUT)
        held_out = sentences[-n_held_out:]
        is_english = not is_plainly_not_english([word for s in sentences[:200] for word in s.words])
        english = cls().score(held_out) if is_english else 0
        if english >= _GOOD_ENOUGH:
            return cls()
        tokens = list(map(_spaced_as_in_text, sentences))
        score = cls(language, LearntRules.learn(tokens[:-n_held_out])).score(held_out)
        return cls() if english >= score else cls(language, LearntRules.learn(tokens), score)

    def score(self, treebank: Iterable[Sentence]) -> float:
        """Word F1 on each `# text`, in percent. A right word has the gold offsets and spelling."""
        right = total = 0
        for gold in treebank:
            wanted = Counter(zip(offsets_in_text(gold), map(_folded, gold.words), strict=True))
            found = Counter(
                pair
                for sentence in self(gold.text)
                for pair in zip(sentence.spans or (), map(_folded, sentence.words), strict=True)
            )
            right, total = right + (wanted & found).total(), total + (wanted + found).total()
        return 200 * right / max(total, 1)

    def __call__(
        self, text: str, *, one_per_line: bool = False, origin: Origin | None = None
    ) -> list[Sentence]:
        if not isinstance(text, str):
            raise InputError(f"expected text, but found {type(text).__name__}", "give one string")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"character {error.start} is not valid text", "give UTF-8") from None
        pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
        return list(self.stream(pieces, one_per_line, origin or Origin()))

    def stream(
        self, chunks: Iterable[str], one_per_line: bool, origin: Origin, skip_invalid: bool = False
    ) -> Iterator[Sentence]:
        """The sentences of one text that arrives in pieces, in time linear in its length."""
        # The text is imagined to follow a blank line, so that its start is no case apart.
        pending, offset, line, ordinal = "\n\n", -2, origin.line - 2, 0
        skipped, held = Skipped(skip_invalid, "sentences"), 0
        for chunk, following in pairwise(chain(chunks, [None])):
            pending += chunk or ""
            if following is not None and len(pending) < min(4 * held, MAX_SENTENCE_BYTES):
                continue  # What was held back is not read again and again.
            clean = NormalisedText(pending, join_lines=not one_per_line)
            found = list(self._sentences(clean.text, one_per_line))
            done = clean_done = 0
            for tokens in found if following is None else found[:-_UNFINISHED_SENTENCES]:
                first, last = tokens.offsets[0][0], tokens.offsets[-1][1]
                start, end = clean.original_offsets((first, last))
                line += pending.count("\n", done, start)
                excerpt = Excerpt(origin.document, offset + start, pending[start:end])
                comments = "# newpar\n" if _BLANK_LINE.search(clean.text, clean_done, first) else ""
                comments += f"# sent_id = {ordinal + 1}"
                source = Source(origin.path, line, comments, ordinal=ordinal, excerpt=excerpt)
                if tokens.was_cut:
                    _warn_of_cut(origin)
                try:
                    yield self._sentence(clean, tokens, offset, source)
                except InputError as error:
                    skipped.add(error)
                line += pending.count("\n", start, end)
                done, clean_done, ordinal = end, last, ordinal + 1
            if not found:  # Of white space, only the last two line breaks matter.
                done = max(pending.rfind("\n", 0, max(pending.rfind("\n"), 0)), 0)
                line += pending.count("\n", 0, done)
            pending, offset, held = pending[done:], offset + done, len(pending) - done
            if following is not None and len(pending) > MAX_SENTENCE_BYTES:
                finding = f"no sentence ends within {MAX_SENTENCE_BYTES >> 20} MiB"
                remedy = "split the text with full stops or blank lines"
                raise InputError(finding, remedy, origin.path, max(line, 1))
        skipped.report()

    def _sentences(self, text: str, one_per_line: bool) -> Iterator[_Tokens]:
        for block in blocks(text, one_per_line=one_per_line):
            yield from self._sentences_of(text, block, one_per_line)

    def _sentences_of(self, text: str, block: Block, is_one: bool) -> Iterator[_Tokens]:
        shift = block.start
        marks = [(start - shift, end - shift) for start, end in find_markup(text, block)]
        text = text[block.start : block.end]
        prose = _blanked(text, marks)
        marks = [chunk.span() for span in marks for chunk in _CHUNK.finditer(text, *span)]
        tokens = sorted(self._tokens(prose) + marks)
        markup = {(start + shift, end + shift) for start, end in marks}
        starts = [0] if is_one else segmentation.sentence_starts(text, prose, tokens, self.language)
        if self.rules:  # They know the treebank's abbreviations, which sentencex may not.
            starts = [
                i for i in starts if not (i and _is_abbreviation(text[slice(*tokens[i - 1])]))
            ]
        for first, end in pairwise([*starts, len(tokens)]):
            parts = [(first, end)] if is_one else [*segmentation.pieces(text, tokens, first, end)]
            for part in parts:
                offsets = [(a + shift, b + shift) for a, b in tokens[slice(*part)]]
                yield _Tokens(self._with_final_stop(offsets, text, shift), markup, len(parts) > 1)

    def _with_final_stop(self, offsets: list[Offsets], text: str, shift: int) -> list[Offsets]:
        """The stop of an abbreviation that ends a sentence is a token of its own."""
        start, end = offsets[-1]
        if not self.rules and _is_abbreviation(text[start - shift : end - shift]):
            offsets[-1:] = (start, end - 1), (end - 1, end)
        return offsets

    def _tokens(self, prose: str) -> list[Offsets]:
        tokens = []
        for match in _CHUNK.finditer(prose):
            chunk = match[0]
            if chunk.isalpha():
                tokens.append(match.span())
                continue
            if (cuts := self._cuts.get(chunk)) is None:
                cuts = (self.rules or english_rules).cut(chunk)
                if len(chunk) <= _LONGEST_CACHED and len(self._cuts) < _MOST_CACHED:
                    self._cuts[chunk] = cuts
            shift = match.start()
            tokens += [(start + shift, end + shift) for start, end in cuts]
        return tokens

    def _sentence(
        self, clean: NormalisedText, tokens: _Tokens, offset: int, source: Source
    ) -> Sentence:
        text, excerpt = clean.text, source.excerpt
        assert excerpt is not None

        def original(spans: list[Offsets]) -> list[Offsets]:
            moved = map(clean.original_offsets, spans) if clean.has_moved else spans
            return [(start + offset, end + offset) for start, end in moved]

        words = [text[start:end] for start, end in tokens.offsets]
        spans = original(tokens.offsets)
        misc = [NO_SPACE if text[end : end + 1].strip() else BLANK for _, end in tokens.offsets]
        is_plain = excerpt.text == text[tokens.offsets[0][0] : tokens.offsets[-1][1]]
        written = excerpt.text if is_plain else _with_plain_gaps(excerpt, spans, misc)
        if tokens.markup and not tokens.markup.issuperset(tokens.offsets):
            for place, span in enumerate(tokens.offsets):
                if span in tokens.markup:
                    misc[place] = MARKUP if misc[place] == BLANK else f"{MARKUP}|{misc[place]}"
        lines = [source.text, f"# text = {on_one_line(written)}"]

        splits = (self.rules or english_rules).split(words)
        if any(splits):
            forms, notes, token_spans = words, misc, spans
            words, misc, spans = [], [], []
            for form, note, span, parts, (start, _) in zip(
                forms, notes, token_spans, splits, tokens.offsets, strict=True
            ):
                if parts:
                    numbers = f"{len(words) + 1}-{len(words) + len(parts)}"
                    lines.append(_row(numbers, on_one_line(excerpt.at(*span)), note))
                for word in parts or [form]:
                    words.append(word)
                    misc.append(BLANK if parts else note)
                    lines.append(_row(str(len(words)), word, misc[-1]))
                spans += original(word_offsets(form, parts, start)) if parts else [span]
        if not written.isascii():
            words = [unicodedata.normalize("NFC", word) for word in words]
        return Sentence(
            words,
            misc=misc if misc.count(BLANK) < len(misc) else None,
            spans=spans,
            source=source._replace(text="\n".join(lines)),
        )


def learnt_tokenizers(treebank: Iterable[Sentence]) -> dict[str, Tokenizer]:
    """What a model or a parser keeps in `tokenizers` after training on these sentences."""
    learnt = Tokenizer.learn(treebank)
    return {"": learnt} if learnt and learnt.rules else {}


def choose_tokenizer(tokenizers: Mapping[str, Tokenizer], language: str | None) -> Tokenizer:
    """A model's tokeniser for this language, or else its only one, or else the English rules."""
    found = tokenizers.get(language or "") or tokenizers.get("") or _ENGLISH
    return (
        replace(found, language=language) if language not in (None, "en", found.language) else found
    )


_ENGLISH = Tokenizer()


@checked
def tokenize(
    text: str, *, language: str = "en", one_per_line: bool = False, model: Any = None
) -> list[Sentence]:
    """Split text into sentences and words. Each sentence's `spans` index into `text`.

    Args:
        language: Picks the abbreviations that do not end a sentence, and a `model`'s tokeniser
            if it has several.
        one_per_line: Take each line as one sentence. Otherwise a line break counts as a space,
            unless a blank line, a heading or a list item comes with it.
        model: A model or a parser, whose tokeniser cuts the words. By default, they are cut as in
            the English Web Treebank.

    Example:
        >>> [sentence.words for sentence in tokenize("It can't be. Ask Dr. Li.")]
        [['It', 'ca', "n't", 'be', '.'], ['Ask', 'Dr.', 'Li', '.']]
    """
    if model is not None and not hasattr(model, "tokenizers"):
        raise InputError(f"{type(model).__name__} is no model or parser", "open one with load")
    tokenizer = choose_tokenizer(model.tokenizers if model else {}, language)
    return tokenizer(text, one_per_line=one_per_line)


def on_one_line(text: str) -> str:
    """Text as a CoNLL-U file can hold it: in NFC, with a space for each line break or tab."""
    return unicodedata.normalize("NFC", text if text.isprintable() else _BREAK.sub(" ", text))


def _is_abbreviation(token: str) -> bool:
    return token[-1] == "." and token[-2:-1].isalpha()


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()


def _has_text(sentence: Sentence) -> bool:
    try:
        return bool(offsets_in_text(sentence))
    except InputError:
        return False


def _spaced_as_in_text(sentence: Sentence) -> list[SurfaceToken]:
    """The tokens, spaced by `# text`, since not every treebank has `SpaceAfter`."""
    text, end, tokens = sentence.text, 0, []
    for token in surface_tokens(sentence):
        end = text.find(token.form, end) + len(token.form)
        tokens.append(token._replace(space_after=not text[end : end + 1].strip()))
    return tokens


def _with_plain_gaps(excerpt: Excerpt, spans: list[Offsets], misc: list[str]) -> str:
    """The tokens as written, with nothing between them but white space."""
    parts = []
    for ((start, end), (following, _)), note in zip(pairwise(spans), misc, strict=False):
        gap = excerpt.at(end, following)
        parts += excerpt.at(start, end), "" if note == NO_SPACE else gap if gap.isspace() else " "
    return "".join([*parts, excerpt.at(*spans[-1])])


def _row(number: str, form: str, misc: str) -> str:
    return f"{number}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}"


def _blanked(text: str, spans: list[Offsets]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += text[done:start], " " * (end - start)
        done = end
    return "".join([*pieces, text[done:]])


def _warn_of_cut(origin: Origin) -> None:
    place = origin.path if origin.document is None else origin.document
    warn(
        f"{'the text' if place is None else place} has a sentence of more than "
        f"{segmentation.LONGEST_SENTENCE} words, which was cut into parts"
    )
