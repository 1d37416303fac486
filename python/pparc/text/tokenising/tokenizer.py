"""Raw text to sentences of words, each of which knows where it stands in the text."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

from pparc.base.errors import InputError
from pparc.base.modelfile import Saveable
from pparc.corpus.multiword import SurfaceToken, offsets_in_text, surface_tokens
from pparc.corpus.sentence import Sentence
from pparc.text.language import (
    ENGLISH,
    UNTRAINED,
    bundled_tokenizer,
    detect_language,
    lacks_spaces,
    language_code,
    language_of,
    sample_text,
    settle_language,
    trained_languages,
)
from pparc.text.markup.formats import find_markup
from pparc.text.markup.parts import Markup
from pparc.text.tokenising.assembly import Origin, assemble
from pparc.text.tokenising.learnt_rules import LearntRules
from pparc.text.tokenising.segmentation import segmenter

_FEWEST_SENTENCES_LEARNT, _MOST_SENTENCES_LEARNT, _MOST_SENTENCES_HELD_OUT = 10, 20_000, 300
_GOOD_ENOUGH = 98.5  # the word F1 at which the English rules stand


@dataclass(eq=False, repr=False)
class Tokenizer(Saveable):
    """Splits text into sentences and words: by default, as the English Web Treebank does.

    Args:
        language: Picks the bundled rules, and the abbreviations that do not end a sentence.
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

    @classmethod
    def learn(cls, treebank: Iterable[Sentence], language: str = "en") -> Self | None:
        """The tokeniser of a treebank; None if it has no `# text` lines, or they are no help."""
        sentences, n_held_out = _with_text(treebank)
        if len(sentences) < _FEWEST_SENTENCES_LEARNT:
            return None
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
        self, text: str, *, one_per_line: bool = False, format: str | None = None
    ) -> list[Sentence]:
        """As `pparc.tokenize`."""
        return list(self.stream(find_markup(text, format), one_per_line, Origin()))

    def stream(
        self,
        text: Markup | Iterable[str],
        one_per_line: bool,
        origin: Origin,
        skip_invalid: bool = False,
    ) -> Iterator[Sentence]:
        """The sentences of a document with its markup, or of plain text that arrives in pieces."""
        rules = self.rules
        if not rules and self.language != ENGLISH:
            rules = bundled_tokenizer(self.language).rules
        # Rules that were learnt with no language named are not those of English.
        language = UNTRAINED if self.language == ENGLISH else language_code(self.language)
        how = segmenter(rules, language, one_per_line) if rules else None
        return assemble(text, how, one_per_line, origin, skip_invalid)


def learnt_tokenizers(treebank: Iterable[Sentence]) -> dict[str, Tokenizer]:
    """What a model or a parser keeps in `tokenizers` after training on these sentences.

    That is the language's bundled tokeniser, unless the treebank's own cuts its words better.
    """
    sentences, n_held_out = _with_text(treebank)
    learnt = Tokenizer.learn(sentences)
    if not (learnt and learnt.rules):
        return {}
    language = language_of(sentences[0]) or detect_language(sample_text(sentences))
    if language == ENGLISH or language not in trained_languages():
        return {"": learnt}
    bundled = bundled_tokenizer(language)
    return {"": learnt if learnt.word_f1 > bundled.score(sentences[-n_held_out:]) else bundled}


def _with_text(treebank: Iterable[Sentence]) -> tuple[list[Sentence], int]:
    """The sentences to learn a tokeniser from, and how many of the last are to test it."""
    sentences = list(islice(filter(_has_text, treebank), _MOST_SENTENCES_LEARNT))
    return sentences, min(len(sentences) // 10, _MOST_SENTENCES_HELD_OUT)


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


def tokenize(
    text: str,
    *,
    language: str | None = None,
    format: str | None = None,
    one_per_line: bool = False,
    model: Any = None,
) -> list[Sentence]:
    """Split text into sentences and words. Each sentence's `spans` index into `text`.

    Args:
        text: A string of any length.
        language: A code such as "fr". By default, it is detected.
        format: "text", "markdown", "html" or "latex". By default, only closed fences of code and
            well-formed tags of HTML are markup. With "text", nothing is.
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
    markup = find_markup(text, format)
    prose = markup.prose()
    code = settle_language(prose, language, markup.language)
    origin = Origin(language=code if language else None)
    return list(choose_tokenizer(tokenizers, code, prose).stream(markup, one_per_line, origin))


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
