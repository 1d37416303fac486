"""The tokeniser mends some words, but in CoNLL-U the words must spell the sentence's text."""

import unicodedata

import regex

from pparc.corpus.multiword import surface_tokens
from pparc.corpus.sentence import Sentence

_SPACES = regex.compile(r"[\s\p{Cc}]+")
_MANY_MARKS = regex.compile(r"\p{M}{30}\K")  # as `kMostMarks` in cpp/text/normalisation.hpp


def as_written(sentence: Sentence) -> Sentence:
    """The words as the text spells them. Where that differs, `CorrectForm` has the plain word."""
    excerpt = sentence.source and sentence.source.excerpt
    if not excerpt or not sentence.spans:
        return sentence
    written = [excerpt.at(*span) for span in sentence.spans]
    if written == sentence.words:
        return sentence
    is_token = [len(token.words) == 1 for token in surface_tokens(sentence) for _ in token.words]
    forms = [
        _on_one_line(form, word) if is_whole else word
        for word, form, is_whole in zip(sentence.words, written, is_token, strict=True)
    ]
    corrections = {
        position: {"CorrectForm": word}
        for position, (word, form) in enumerate(zip(sentence.words, forms, strict=True), 1)
        if word != form and "|" not in word
    }
    return sentence.with_misc(corrections).replace(words=forms)


def _on_one_line(form: str, word: str) -> str:
    """As `# text` has it. A word that was broken at a line end keeps only its hyphen."""
    parts = _MANY_MARKS.split(_SPACES.sub(" " if " " in word else "", form))
    return "".join(unicodedata.normalize("NFC", part) for part in parts)
