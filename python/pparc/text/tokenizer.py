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
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.multiword import (
    Offsets,
    SurfaceToken,
    offsets_in_text,
    surface_tokens,
)
from pparc.corpus.sentence import Excerpt, Sentence, Source
from pparc.text import english_rules, segmentation
from pparc.text.assembly import SentenceTokens, assemble
from pparc.text.language import (
    ENGLISH,
    bundled_tokenizer,
    detect_language,
    lacks_spaces,
    sample_text,
    settle_language,
)
from pparc.text.learnt_rules import LearntRules
from pparc.text.markup import Block, blocks, find_markup
from pparc.text.normalisation import NormalisedText

_CHUNK = re.compile(r"\S+")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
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


@dataclass(eq=False, repr=False)
class Tokenizer(Saveable):
    """Splits text into sentences and words: by default, as the English Web Treebank does.

    Args:
        language: Picks the abbreviations that do not end a sentence.
        rules: What `learn` found in a treebank, in place of the English rules.
        word_f1: Their score on sentences that were held out from that treebank.

    Example:
        >>> french = Tokenizer.learn(pparc.read_treebank("fr_sequoia-ud-train.conllu"))
        >>> french("Il parle du livre.")[0].words
        ['Il', 'parle', 'de', 'le', 'livre', '.']
    """

    kind = "tokenizer"

    language: str = "en"
    rules: LearntRules | None = None
    word_f1: float | None = None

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
        english = (
            cls().score(held_out) if detect_language(sample_text(sentences)) == ENGLISH else -1
        )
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
            found = [
                tokens
                for block in blocks(clean.text, one_per_line=one_per_line)
                for tokens in self._sentences(clean.text, block, one_per_line)
            ]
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
                    yield assemble(tokens, clean, offset, source)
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

    def _sentences(self, text: str, block: Block, is_one: bool) -> Iterator[SentenceTokens]:
        shift, own = block.start, text[block.start : block.end]
        marks = [(start - shift, end - shift) for start, end in find_markup(text, block)]
        prose = _blanked(own, marks)
        marks = [chunk.span() for span in marks for chunk in _CHUNK.finditer(own, *span)]
        tokens = sorted(self._tokens(prose) + marks)
        markup = {(start + shift, end + shift) for start, end in marks}
        starts = [0] if is_one else segmentation.sentence_starts(own, prose, tokens, self.language)
        if self.rules:  # They know the treebank's abbreviations, which sentencex may not.
            starts[1:] = [i for i in starts[1:] if not _is_abbreviation(own[slice(*tokens[i - 1])])]
        for whole in pairwise([*starts, len(tokens)]):
            parts = [whole] if is_one else list(segmentation.pieces(own, tokens, *whole))
            for part in parts:
                offsets = [(start + shift, end + shift) for start, end in tokens[slice(*part)]]
                start, end = offsets[-1]
                if not self.rules and _is_abbreviation(text[start:end]):
                    offsets[-1:] = (start, end - 1), (end - 1, end)  # The stop is the sentence's.
                forms = [text[start:end] for start, end in offsets]
                splits = (self.rules or english_rules).split(forms)
                yield SentenceTokens(offsets, forms, splits, markup, len(parts) > 1)

    def _tokens(self, prose: str) -> list[Offsets]:
        if self.rules:
            return self.rules.tokens(prose)
        tokens = []
        for match in _CHUNK.finditer(prose):
            chunk = match[0]
            if chunk.isalpha():
                tokens.append(match.span())
                continue
            if (cuts := self._cuts.get(chunk)) is None:
                cuts = english_rules.cut(chunk)
                if len(chunk) <= _LONGEST_CACHED and len(self._cuts) < _MOST_CACHED:
                    self._cuts[chunk] = cuts
            shift = match.start()
            tokens += [(start + shift, end + shift) for start, end in cuts]
        return tokens


def learnt_tokenizers(treebank: Iterable[Sentence]) -> dict[str, Tokenizer]:
    """What a model or a parser keeps in `tokenizers` after training on these sentences."""
    learnt = Tokenizer.learn(treebank)
    return {"": learnt} if learnt and learnt.rules else {}


def choose_tokenizer(
    tokenizers: Mapping[str, Tokenizer], language: str, text: str, path: str | None = None
) -> Tokenizer:
    """A model's own tokeniser, or else the bundled one, for a document that begins with `text`."""
    found = tokenizers.get(language) or tokenizers.get("")
    found = found or (_ENGLISH if language == ENGLISH else bundled_tokenizer(language))
    if lacks_spaces([text[:2000]]) and not (found.rules and found.rules.cuts_letters):
        raise InputError(
            f"the text has no spaces between words, and the tokeniser for {language!r} needs them",
            "cut it with a tool such as Stanza or spaCy, and give its document or CoNLL-U",
            path,
        )
    return found if language in (ENGLISH, found.language) else replace(found, language=language)


_ENGLISH = Tokenizer()


@checked
def tokenize(
    text: str, *, language: str | None = None, one_per_line: bool = False, model: Any = None
) -> list[Sentence]:
    """Split text into sentences and words. Each sentence's `spans` index into `text`.

    Args:
        text: Plain text or Markdown, of any length.
        language: A code such as "fr". By default, it is detected.
        one_per_line: Take each line as one sentence. Otherwise a line break counts as a space,
            unless a blank line, a heading or a list item comes with it.
        model: A model or a parser, whose tokeniser cuts the words. By default, they are cut as in
            a Universal Dependencies treebank of the language.

    Example:
        >>> [sentence.words for sentence in tokenize("It can't be. Ask Dr. Li.")]
        [['It', 'ca', "n't", 'be', '.'], ['Ask', 'Dr.', 'Li', '.']]
    """
    if model is not None and not hasattr(model, "tokenizers"):
        raise InputError(f"{type(model).__name__} is no model or parser", "open one with load")
    tokenizers = model.tokenizers if model else {}
    tokenizer = choose_tokenizer(tokenizers, settle_language(text, language), text)
    return tokenizer(text, one_per_line=one_per_line)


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


def _blanked(text: str, spans: list[Offsets]) -> str:
    pieces, done = list[str](), 0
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
