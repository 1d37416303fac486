"""The language of a document, as it is given or detected."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex

from pparc.base.errors import InputError
from pparc.base.modelfile import read_model_file
from pparc.corpus.sentence import Sentence, Source

ENGLISH = "en"
UNTRAINED = "und"  # names the tokeniser of every language that has none of its own
WORD_LIST = Path(__file__).with_name("english_words.txt")  # from `bench/english_words.py`
TOKENIZERS = Path(__file__).parents[1] / "data" / "tokenizers"  # from `bench/multilingual.py`

_CODE = regex.compile(r"([a-z]{2,3})(?:[-_][a-z\d]+)*")
# Written standards that one treebank serves.
_ALIASES = {"nb": "no", "nn": "no", "arz": "ar", "ary": "ar", "wuu": "zh", "yue": "zh", "hbo": "he"}
_EXCERPTS, _EXCERPT_LENGTH = 6, 300
_SAMPLE_SENTENCES = 60
_NOT_PROSE = regex.compile(r"(?<!\S)\S*?(?:[/\\@_=<>]|\w\.\w)\S*+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_ONLY_ENGLISH = frozenset(
    {"the", "and", "with", "that", "this", "from", "you", "they", "which", "it", "she", "would"}
)
_FUNCTION_WORDS = _ONLY_ENGLISH.union(
    ["of", "to", "for", "on", "at", "by", "or", "but", "not", "i", "we", "he", "my", "our", "your"],
    ["is", "are", "was", "be", "has", "have", "can", "very", "what", "there", "thanks", "please"],
)
_FEWEST_WORDS, _LEAST_UNKNOWN_SHARE = 3, 0.25
_ODDS_OF_ENGLISH = 10  # beforehand, against any other language
_ODDS_OF_TRAINED = 3  # of a language that `multilingual` learnt from, against one that it did not


@functools.cache
def english_words() -> frozenset[str]:
    """The commonest English words, in lower case."""
    return frozenset(WORD_LIST.read_text("utf-8").split())


@functools.cache
def trained_languages() -> frozenset[str]:
    return frozenset([ENGLISH, *(path.name.partition(".")[0] for path in TOKENIZERS.glob("*"))])


@functools.cache
def bundled_tokenizer(language: str) -> Any:
    """The `Tokenizer` of a language other than English."""
    name = language if language in trained_languages() else UNTRAINED
    return read_model_file(TOKENIZERS / f"{name}.pparc")


def settle_language(
    text: str, given: str | None, english_model: str | None = None, path: str | None = None
) -> str:
    """The language that is given, or else the text's. An `english_model` refuses any other."""
    language = language_code(given) if given else detect_language(text)
    if english_model and language != ENGLISH:
        raise InputError(
            f"the model {english_model!r} knows only English, and the text is in {language!r}",
            "name no model, so that `multilingual` reads it; or insist, with --language en",
            path,
        )
    return language


def language_code(given: str) -> str:
    """The language of a tag such as "de", "pt-BR" or "zh_Hans"."""
    if not (match := _CODE.fullmatch(given.lower())):
        raise InputError(f"{given!r} is no language code", "give one such as en, de or pt")
    return _ALIASES.get(match[1], str(match[1]))


def detect_language(text: str) -> str:
    """English, unless the text is plainly something else.

    The identifier takes half a second to load, so it is asked only if the words look foreign.
    """
    sample = _excerpts(text)
    if not (is_in_other_script := _is_in_other_script(sample)):
        words = sample.lower().split()
        if 10 * sum(map(_ONLY_ENGLISH.__contains__, words)) > len(words):
            return ENGLISH
        sample = _NOT_PROSE.sub(" ", sample)
        if not _looks_foreign(_WORD.findall(sample)):
            return ENGLISH
    odds: dict[str, float] = {}
    for label, probability in _identifier().rank(sample):
        code = _ALIASES.get(label, label)
        prior = _ODDS_OF_TRAINED if code in trained_languages() else 1
        odds[code] = odds.get(code, 0) + prior * probability
    odds[ENGLISH] += odds.pop("pcm")  # Nigerian Pidgin, which informal English resembles
    odds[ENGLISH] *= 0 if is_in_other_script else _ODDS_OF_ENGLISH
    del odds["zxx"]  # no language at all
    return max(odds, key=odds.__getitem__)


def sample_text(sentences: Iterable[Sentence]) -> str:
    """Enough of some sentences' words to tell their language by."""
    return " ".join(word for s in islice(sentences, _SAMPLE_SENTENCES) for word in s.words)


def document_language(
    sentences: Iterable[Sentence], given: str | None = None, english_model: str | None = None
) -> tuple[str, Iterator[Sentence]]:
    """As `settle_language`, unless a reader has settled it; and the sentences, still whole."""
    stream = iter(sentences)
    opening = list(islice(stream, 1))
    if not (opening and (language := language_of(opening[0]))):
        opening += islice(stream, _SAMPLE_SENTENCES - 1)
        path = opening[0].place()[0] if opening else None
        language = settle_language(sample_text(opening), given, english_model, path)
    return language, chain(opening, stream)


def in_language(sentences: Iterable[Sentence], language: str) -> Iterator[Sentence]:
    """The same sentences, with the language noted in the source of each."""
    for sentence in sentences:
        sentence.source = (sentence.source or Source(None, 1, ""))._replace(language=language)
        yield sentence


def language_of(sentence: Sentence) -> str | None:
    return sentence.source and sentence.source.language


def lacks_spaces(words: Sequence[str]) -> bool:
    """Whether most of the text is in a script that puts no spaces between words."""
    text = "".join(words)
    return not text.isascii() and 2 * len(_UNSPACED.findall(text)) > len(text)


def _excerpts(text: str) -> str:
    """From all through a long text, whose opening may be an abstract or a licence."""
    step = len(text) // _EXCERPTS
    if step <= _EXCERPT_LENGTH:
        return text
    return " ".join(text[start : start + _EXCERPT_LENGTH] for start in range(0, len(text), step))


def _is_in_other_script(text: str) -> bool:
    return not text.isascii() and 3 * len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text))


def _looks_foreign(words: list[str]) -> bool:
    """Whether English grammar is absent, or many words are unknown, leaving out names."""
    common = [word for word in words if word.islower()]
    if len(words) < (_FEWEST_WORDS if common else 2 * _FEWEST_WORDS):
        return False
    if len(common) > 1 and _FUNCTION_WORDS.isdisjoint(map(str.lower, words)):
        return True
    common = common or [word.lower() for word in words]
    # Many short words of other languages also occur in English text, so they do not count.
    telling = [word for word in common if len(word) > 2 or not word.isascii()] or common
    unknown = sum(word not in english_words() for word in telling)
    return unknown >= _LEAST_UNKNOWN_SHARE * len(telling)


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
