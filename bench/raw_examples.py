"""Training examples for the Arabic and Hebrew tokenisers, of kinds that the treebanks lack."""

from collections.abc import Iterable, Iterator, Sequence

import regex

import pparc
from pparc.corpus.multiword import SurfaceToken
from pparc.text.tokenising.word_boundaries import Tokens
from word_traits import count_tokens, fold

_ACRONYM = regex.compile(r'\b\p{Hebrew}+"\p{Hebrew}\b')
_HEBREW_PREFIXES, _HEBREW_PREPOSITIONS = "ובלמהשכ", "בלמ"
# Most of the raw text has no punctuation, and so no acronyms. The list is model-written.
_COMMON_ACRONYMS = """
    ארה"ב ברה"מ או"ם חו"ל צה"ל ת"א ד"ר עו"ד רו"ח מנכ"ל יו"ר ח"כ רה"מ שב"כ בג"ץ מע"מ דו"ח תנ"ך ש"ח
    ק"מ ס"מ מ"ר ק"ג בע"מ נתב"ג מד"א בי"ס בי"ח רמטכ"ל מטכ"ל מזכ"ל מפכ"ל סופ"ש אחה"צ נדל"ן כנ"ל
"""
_ARABIC_PREFIXES = "لبكوف"
_LEAST_SHARE = 0.1  # of a token's uses that follow a preposition


def hebrew_acronyms(lines: Iterable[str]) -> Iterator[list[Tokens]]:
    """Each common acronym and each of the raw text's, bare and after each preposition."""
    listed = set(_ACRONYM.findall(_COMMON_ACRONYMS))
    seen = listed.union(*(_ACRONYM.findall(fold(line)) for line in lines))

    def is_bare(acronym: str) -> bool:
        if acronym in listed or acronym[0] not in _HEBREW_PREFIXES:
            return True
        takes_prefix = any(prefix + acronym in seen for prefix in _HEBREW_PREPOSITIONS)
        return takes_prefix and acronym[1:] not in seen

    for acronym in sorted(filter(is_bare, seen)):
        phrases = [
            [p, acronym]
            for p in _HEBREW_PREPOSITIONS
            if p + acronym not in seen or not is_bare(p + acronym)
        ]
        yield [[SurfaceToken("".join(words), words, True)] for words in ([acronym], *phrases)]


def miscut_names(
    lines: Iterable[str], prepositions: set[str], tokenizer: pparc.Tokenizer
) -> Iterator[list[Tokens]]:
    """Arabic tokens whose first letter the tokeniser takes for a word, with that cut undone.

    They often follow a preposition, as "Lisbon" does, where no conjunction or preposition can.
    """
    counts, as_object = count_tokens(lines, "Arabic", prepositions)
    for token, count in sorted(as_object.items()):
        is_object = count >= max(2, _LEAST_SHARE * counts[token])
        if is_object and token[0] in _ARABIC_PREFIXES and len(token) > 3:
            first, *rest = tokenizer(token)[0].words
            if len(first) == 1:
                words = [first + rest[0], *rest[1:]]
                yield [[SurfaceToken(word, [word], word is words[-1]) for word in words]]


def interleaved(sentences: Sequence[Tokens], groups: Iterable[list[Tokens]]) -> list[Tokens]:
    """Spread groups of examples evenly among the sentences, so that each fold has its own."""
    added = list(groups)
    placed = [(i / len(sentences), [tokens]) for i, tokens in enumerate(sentences)]
    placed += [(i / len(added), group) for i, group in enumerate(added)]
    return [tokens for _, group in sorted(placed, key=lambda pair: pair[0]) for tokens in group]
