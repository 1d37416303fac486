"""Models read a sentence without its markup. A parse gets it back, and the user's own spelling."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

import regex

from pparc.corpus.conventions import base_relation
from pparc.corpus.multiword import surface_tokens
from pparc.corpus.sentence import BLANK, Sentence
from pparc.text.tokenising.assembly import MARKUP

_COLUMNS = ("words", "tags", "fine_tags", "lemmas", "morphology", "misc", "spans")
_CHILDLESS = {"punct", "case", "mark", "cc", "aux", "cop", "det", "fixed", "goeswith", "clf"}
_SPACES = regex.compile(r"[\s\p{Cc}]+")
_MANY_MARKS = regex.compile(r"\p{M}{30}\K")  # as `kMostMarks` in cpp/text/normalisation.hpp
_EMOJI = regex.compile(r"[\p{Emoji_Presentation}\ufe0f]")


def shown_positions(sentence: Sentence) -> Sequence[int]:
    """The positions of the words that are neither markup nor, as in spaCy, white space."""
    everything = range(1, len(sentence) + 1)
    if sentence.spans is None:
        return everything
    misc = sentence.misc or [BLANK] * len(sentence)
    if MARKUP not in "".join(misc) and not any(map(str.isspace, sentence.words)):
        return everything
    return [i for i in everything if MARKUP not in misc[i - 1] and sentence.words[i - 1].strip()]


def without_markup(sentence: Sentence) -> Sentence:
    """The words at `shown_positions`. If any others are dropped, so is the tree."""
    kept = shown_positions(sentence)
    if len(kept) == len(sentence):
        return sentence
    columns: dict[str, Any] = {
        name: [column[position - 1] for position in kept]
        for name in _COLUMNS
        if (column := getattr(sentence, name))
    }
    return Sentence(**columns, source=sentence.source)


def parse_as_written(
    parse: Callable[[Iterable[Sentence]], Iterable[Sentence]], sentences: Iterable[Sentence]
) -> Iterator[Sentence]:
    """Parse sentences without their markup, and give trees over all the tokens of the text."""
    originals, copies = tee(sentences)
    for tree, original in zip(parse(map(without_markup, copies)), originals, strict=True):
        yield as_written(tree if len(tree) == len(original) else _with_markup(tree, original))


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


def _with_markup(tree: Sentence, original: Sentence) -> Sentence:
    """Each mark depends on the word that follows it, or else on the last. It is its own lemma."""
    assert tree.heads is not None
    kept = [0, *shown_positions(original)]
    relations = tree.relations or ["dep"] * len(tree)
    rows, passed = [], 0
    for position, word in enumerate(original.words, 1):
        if passed < len(tree) and kept[passed + 1] == position:
            own = (column[passed] if column else BLANK for column in (tree.tags, tree.fine_tags))
            rows.append((*own, kept[tree.heads[passed]], relations[passed]))
            passed += 1
            continue
        host = min(passed + 1, len(tree))
        while base_relation(relations[host - 1]) in _CHILDLESS and tree.heads[host - 1]:
            host = tree.heads[host - 1]
        tag, relation = ("SYM", "discourse") if _EMOJI.search(word) else ("PUNCT", "punct")
        rows.append((tag, BLANK, kept[host], relation))
    tags, fine_tags, heads, labels = map(list, zip(*rows, strict=True))

    def with_gaps(column: list[str] | None, fillers: list[str]) -> list[str] | None:
        found = dict(zip(kept[1:], column or (), strict=False))
        return [found.get(i, filler) for i, filler in enumerate(fillers, 1)] if column else None

    return original.replace(
        tags=tags,
        fine_tags=fine_tags if tree.fine_tags else None,
        heads=heads,
        relations=labels,
        lemmas=with_gaps(tree.lemmas, original.words),
        morphology=with_gaps(tree.morphology, [BLANK] * len(original)),
    )
