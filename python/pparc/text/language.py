"""The language of a document, as it is given or detected, and whether a model can read it."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import regex

from pparc.base.errors import InputError, warn
from pparc.base.modelfile import read_model_file
from pparc.corpus.batch import Batch, iter_checked
from pparc.corpus.sentence import Sentence, Source

ENGLISH = "en"
UNTRAINED = "und"  # names the tokeniser of every language that has none of its own
WORD_LIST = Path(__file__).with_name("english_words.txt")  # from `bench/english_words.py`
TOKENIZERS = Path(__file__).parents[1] / "data" / "tokenizers"  # from `bench/learnt_tokenizers.py`

# Written standards that one treebank serves.
_ALIASES = {
    "nb": "no",
    "nn": "no",
    "arz": "ar",
    "ary": "ar",
    "wuu": "zh",
    "yue": "zh",
    "hbo": "he",
    "fil": "tl",
}
_EXCERPTS, _EXCERPT_LENGTH = 6, 300
_SAMPLE_SENTENCES, _SAMPLE_WORDS = 60, 300
_TRAINING_SAMPLES = 4
# A batch may be one odd sentence, so it is judged only if it has this many foreign words.
_FEWEST_FOREIGN_WORDS = 6
ENOUGH_WORDS = 50  # to tell whether a model's commonest words are rare in a text
_NOT_PROSE = regex.compile(r"(?<!\S)\S*?(?:[/\\@_=<>]|\w\.\w)\S*+")
_MAY_HAVE_CODE = re.compile(r"[/\\@_=<>]|\.\S")  # These three are only quicker.
_PAST_LATIN = re.compile("[\xb5\u02b0-\u200f\u2030-\U0010ffff]")
_ASCII_WORD = re.compile("[A-Za-z]+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+")
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]*+")
_OTHER_WORD = regex.compile(r"[\p{L}--\p{Latin}][[\p{L}\p{M}]--\p{Latin}]*+", regex.V1)
_SYMBOL = regex.compile(r"\P{Cyrillic}")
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
_ODDS_OF_BORROWING, _LONGEST_BORROWING = 2_000, 8
_NEGLIGIBLE = 1e-7  # as a probability, whatever the odds beforehand
_LEAST_ODDS = 0.4  # Below this, the identifier has no real favourite.
_ODDS_OF_TRAINED = 3  # of a language that `multilingual` learnt from, against one that it did not

T = TypeVar("T")


@functools.cache
def english_words() -> frozenset[str]:
    """The commonest English words, in lower case."""
    return frozenset(WORD_LIST.read_text("utf-8").split())


@functools.cache
def trained_languages() -> frozenset[str]:
    return frozenset([ENGLISH, *(path.stem for path in TOKENIZERS.glob("*"))]) - {UNTRAINED}


@functools.cache
def bundled_tokenizer(language: str) -> Any:
    """The `Tokenizer` of a language other than English."""
    name = language if language in trained_languages() else UNTRAINED
    return read_model_file(TOKENIZERS / f"{name}.pparc")


def settle_language(text: str, given: str | None, declared: str | None = None) -> str:
    """The language that is given; or else the one that a web page declares; or else the text's.

    Templates declare a language whatever the page says. So "en" counts for nothing, and nor does
    any other if the text is plainly English.
    """
    if given:
        return language_code(given)
    if declared and not _is_plainly_english(_excerpts(text)):
        with suppress(InputError):
            if (language := language_code(declared.strip())) not in (ENGLISH, UNTRAINED):
                return language
    return detect_language(text)


def check_language(
    known: Sequence[str], language: str | None, path: str | None = None, *, is_strange: bool = False
) -> None:
    """Refuse a text that a model cannot read. This is the only such check.

    Args:
        known: The languages that the model learnt from. A model of several is open to any other.
        language: That of the text, or None if there is too little of it to tell.
        path: The text's file, for the message.
        is_strange: Whether the model's commonest words are rare in the text. Only English is told
            apart reliably, so a model of another language refuses nothing without this evidence.
    """
    if is_strange and (not known or (len(known) == 1 and language is None)):
        warn("the model's commonest words are rare in the input; is it another language?")
    if len(known) != 1 or language in (None, known[0]) or not (is_strange or ENGLISH in known):
        return
    name = "English" if ENGLISH in known else repr(known[0])
    raise InputError(
        f"the model knows only {name}, and the text is in {language!r}",
        f"use the model `multilingual`; or insist, with --language {known[0]} or pparc.in_language",
        path,
    )


def check_batch(known: Sequence[str], batch: Batch, *, is_strange: bool) -> None:
    """Apply `check_language` to sentences, whether or not a reader has noted their language."""
    by_language = {language_of(sentence): sentence for sentence in batch}
    for language, sentence in by_language.items():
        if language is None and len(known) == 1 and (is_strange or ENGLISH in known):
            language = _evident_language(spread(batch.words))
        check_language(known, language, sentence.place()[0], is_strange=is_strange)


def languages_in(sentences: Sequence[Sentence]) -> tuple[str, ...]:
    """The languages of training data: as they are noted, or else from samples all through it."""
    found = set(map(language_of, sentences))
    if None in found:
        step = max(len(sentences) // _TRAINING_SAMPLES + 1, 10 * _SAMPLE_SENTENCES)
        parts = (sentences[start : start + step] for start in range(0, len(sentences), step))
        found.update(_evident_language(spread(Batch(spread(part)).words)) for part in parts)
    return tuple(sorted(filter(None, found)))


def spread(items: Sequence[T]) -> Sequence[T]:
    """A few hundred of the items at most, from all through them."""
    return items[:: len(items) // _SAMPLE_WORDS + 1]


def language_code(given: str) -> str:
    """The language of a tag such as "de", "deu", "pt-BR" or "zh_Hans"."""
    code = given.lower().replace("_", "-").partition("-")[0]
    if code not in trained_languages() and not (code := _standard_code(code)):
        raise InputError(f"{given!r} is no language code", "give one such as en, de or pt")
    return _ALIASES.get(code, code)


@functools.lru_cache
def _standard_code(code: str) -> str:
    """The usual code for any of ISO 639's, or "" if this is none of them."""
    import langcodes

    if not langcodes.tag_is_valid(code):
        return ""
    return langcodes.Language.get(code).prefer_macrolanguage().language or UNTRAINED


def detect_language(text: str) -> str:
    """English, unless the text is plainly something else.

    The identifier takes half a second to load, so it is asked only if the words look foreign.
    """
    sample = _excerpts(text)
    if _is_in_other_script(sample):
        return _identify(_LATIN_WORD.sub("", sample), 0)
    if _is_plainly_english(sample):
        return ENGLISH
    if _MAY_HAVE_CODE.search(sample):
        sample = _NOT_PROSE.sub(" ", sample)
    words = (_ASCII_WORD if sample.isascii() else _LATIN_WORD).findall(sample)
    if not _looks_foreign(words):
        return ENGLISH
    # A few borrowed words after an English one, as in "Nice chili con carne", are still English.
    opens_in_english = len(words[0]) > 3 and words[0].lower() in english_words()
    is_borrowing = opens_in_english and len(words) <= _LONGEST_BORROWING
    return _identify(sample, _ODDS_OF_BORROWING if is_borrowing else _ODDS_OF_ENGLISH)


def _identify(text: str, odds_of_english: float) -> str:
    """Ranking all the languages is slow, so it is done only if no favourite is sure to win."""
    label, probability = _identifier().classify(text)
    is_sure = probability > max(odds_of_english, 1) * (1 - probability)
    if is_sure and label != ENGLISH and label in trained_languages():
        return str(label)
    return _likeliest(text, odds_of_english)


def _likeliest(text: str, odds_of_english: float) -> str:
    odds = dict.fromkeys([ENGLISH, "pcm", "zxx"], 0.0)
    for rank, (label, probability) in enumerate(_identifier().rank(text)):
        if probability < _NEGLIGIBLE and rank > 2:
            break
        code = _ALIASES.get(label, label)
        prior = _ODDS_OF_TRAINED if code in trained_languages() else 1
        odds[code] = odds.get(code, 0) + prior * probability
    odds[ENGLISH] += odds.pop("pcm")  # Nigerian Pidgin, which informal English resembles
    odds[ENGLISH] *= odds_of_english
    del odds["zxx"]  # no language at all
    best = max(odds, key=odds.__getitem__)
    return ENGLISH if odds_of_english and odds[best] < _LEAST_ODDS else best


def sample_text(sentences: Iterable[Sentence]) -> str:
    """Enough of some sentences' words to tell their language by."""
    return " ".join(word for s in islice(sentences, _SAMPLE_SENTENCES) for word in s.words)


def document_language(
    sentences: Iterable[Sentence], given: str | None = None
) -> tuple[str, Iterator[Sentence]]:
    """Settle the language of a text or a treebank. Return it, and the sentences with it noted."""
    stream = iter(sentences)
    opening = list(islice(stream, 1))
    if opening and not given and (language := language_of(opening[0])):
        return language, chain(opening, stream)
    opening += islice(stream, _SAMPLE_SENTENCES - 1)
    language = settle_language(sample_text(opening), given)
    return language, _noted(chain(opening, stream), language)


def in_language(sentences: Iterable[Sentence], language: str) -> Iterator[Sentence]:
    """Yield the sentences with their language noted, so that no model or hook detects it.

    Args:
        sentences: They are left as they are.
        language: A code such as "en".

    Example:
        >>> pps = model.attach(pparc.in_language(sentences, "en"))
    """
    return _noted(map(Sentence.replace, iter_checked(sentences)), language_code(language))


def _noted(sentences: Iterable[Sentence], language: str) -> Iterator[Sentence]:
    for sentence in sentences:
        sentence.source = (sentence.source or Source(None, 1, ""))._replace(language=language)
        yield sentence


def language_of(sentence: Sentence) -> str | None:
    return sentence.source and sentence.source.language


def lacks_spaces(words: Sequence[str]) -> bool:
    """Whether most of the text is in a script that puts no spaces between words."""
    text = "".join(words)
    return not text.isascii() and 2 * len(_UNSPACED.findall(text)) > len(text)


def _evident_language(words: Sequence[str]) -> str | None:
    """The language of some words, or None unless there is ample evidence of it."""
    unknown = set(words).difference(english_words())
    foreign = sum(word == word.lower() and bool(_WORD.fullmatch(word)) for word in unknown)
    looks_foreign = foreign >= max(_FEWEST_FOREIGN_WORDS, len(words) / 10)
    if looks_foreign and (language := detect_language(" ".join(words))) != ENGLISH:
        return language
    return ENGLISH if 50 * sum(map(_ONLY_ENGLISH.__contains__, words)) > len(words) else None


def _excerpts(text: str) -> str:
    """From all through a long text, whose opening may be an abstract or a licence."""
    step = len(text) // _EXCERPTS
    if step <= _EXCERPT_LENGTH:
        return text
    return " ".join(text[start : start + _EXCERPT_LENGTH] for start in range(0, len(text), step))


def _is_plainly_english(text: str) -> bool:
    words = text.lower().split()
    return 10 * sum(map(_ONLY_ENGLISH.__contains__, words)) > len(words)


def _is_in_other_script(text: str) -> bool:
    """Whether words in other scripts carry the text, and those in Latin letters are mere names."""
    if not _PAST_LATIN.search(text) or not (runs := _OTHER_WORD.findall(text)):
        return False
    # Without spaces, a word has about two characters. A lone letter may be a symbol or a face.
    other = sum(
        len(run) / 2 if _UNSPACED.match(run) else not _SYMBOL.fullmatch(run) for run in runs
    )
    if other and 2 * sum(map(len, runs)) > len("".join(text.split())):
        return True
    latin = sum(
        3 if word.lower() in _FUNCTION_WORDS else 0.5 if word.islower() else 0.25
        for word in _LATIN_WORD.findall(text)
    )
    is_quotation = other < (3 if len(runs) == 1 else 1.5)
    return other > latin and not is_quotation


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
    unknown = len(telling) - sum(map(english_words().__contains__, telling))
    return unknown >= _LEAST_UNKNOWN_SHARE * len(telling)


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
