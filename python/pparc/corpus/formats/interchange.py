"""Sentences to and from `conllu` token lists and spaCy documents, and from Stanza's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from pparc.base.errors import InputError, require
from pparc.corpus.formats.conll import format_sentence, parse_sentence
from pparc.corpus.multiword import surface_tokens, word_offsets
from pparc.corpus.sentence import BLANK, Excerpt, Sentence, Source
from pparc.corpus.tags import tag_set


def from_conllu(tokens: Any) -> Sentence:
    """Make a sentence from the `conllu` package's form of it.

    Args:
        tokens: A `conllu.TokenList`. Its comments and multiword tokens are kept.

    Example:
        >>> sentences = [pparc.from_conllu(tokens) for tokens in conllu.parse(text)]
    """
    if not hasattr(tokens, "serialize"):
        raise InputError(f"{type(tokens).__name__} is no TokenList", "make one with conllu.parse")
    return parse_sentence(Source(None, 1, tokens.serialize().strip("\n")))


def to_conllu(sentence: Sentence) -> Any:
    """Make a `conllu.TokenList`.

    Args:
        sentence: Any sentence, with whichever columns it has.

    Example:
        >>> print(pparc.to_conllu(pparc.Sentence(["Hello"])).serialize())
    """
    import conllu

    return (
        conllu.parse(format_sentence(sentence) + "\n\n")[0]
        if sentence.words
        else conllu.TokenList()
    )


def from_spacy(doc: Any) -> list[Sentence]:
    """The sentences of a spaCy document, or its whole text as one if it has no boundaries.

    Args:
        doc: A `Doc`. Every token becomes a word, white space too, so that positions carry over.

    Example:
        >>> sentences = pparc.from_spacy(nlp("She ate spaghetti with chopsticks."))
    """
    if len(doc) == 0:
        return []
    spans = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    return [_from_span(span) for span in spans]


def document_sentences(document: Any) -> list[Sentence] | None:
    """The sentences of a spaCy or Stanza document, with their text; None for anything else."""
    if hasattr(document, "has_annotation"):
        if not document.has_annotation("SENT_START"):
            document = require("spacy", "spacy").pipeline.Sentencizer()(document.copy())
        sentences = from_spacy(document)
    elif hasattr(document, "sentences") and hasattr(document, "iter_tokens"):
        sentences = [_from_stanza(sentence) for sentence in document.sentences]
    else:
        return None
    text = document.text or ""
    for ordinal, sentence in enumerate(sentences):
        sentence.source = Source(None, 1, "", ordinal=ordinal)
        if text and sentence.spans:
            start, end = sentence.spans[0][0], sentence.spans[-1][1]
            written = text[start:end]
            excerpt = Excerpt(None, end - len(written.lstrip()), written.strip())
            comment = f"# text = {' '.join(written.split())}"
            sentence.source = sentence.source._replace(text=comment, excerpt=excerpt)
    return sentences


def to_spacy(sentences: Sentence | Iterable[Sentence], vocab: Any = None) -> Any:
    """One spaCy `Doc` that holds these sentences.

    spaCy has no multiword tokens. Words that spell their token ("do", "n't") are joined with no
    space, and others ("de", "le" for "du") keep one between them.

    Args:
        sentences: One sentence, or any number.
        vocab: Pass `nlp.vocab` to use the document with a pipeline.

    Example:
        >>> doc = pparc.to_spacy(pparc.read_treebank("test.conllu"), nlp.vocab)
    """
    spacy = require("spacy", "spacy")
    given = [sentences] if isinstance(sentences, Sentence) else list(sentences)
    words = [word for sentence in given for word in sentence.words]

    def joined(columns: Iterable[list[str] | None]) -> list[str] | None:
        filled = (column or [BLANK] * len(s) for s, column in zip(given, columns, strict=True))
        values = ["" if value == BLANK else value for column in filled for value in column]
        return values if any(values) else None

    universal = tag_set(tag for s in given for tag in s.tags or ()) == "universal"
    structure: dict[str, Any] = {"sent_starts": [i == 0 for s in given for i in range(len(s))]}
    if words and all(sentence.heads is not None for sentence in given):
        heads: list[int] = []
        relations = []
        for sentence in given:
            start = len(heads)
            for word, head in enumerate(sentence.heads or (), 1):
                heads.append(start + (head or word) - 1)
                relation = sentence.relations[word - 1] if sentence.relations else "dep"
                relations.append(relation if head else "ROOT")
        structure = {"heads": heads, "deps": relations}
    return spacy.tokens.Doc(
        spacy.vocab.Vocab() if vocab is None else vocab,
        words=words,
        spaces=[space for sentence in given for space in _spaces(sentence)],
        pos=joined(s.tags for s in given) if universal else None,
        tags=joined(s.fine_tags or (None if universal else s.tags) for s in given),
        lemmas=joined(s.lemmas for s in given),
        morphs=joined(s.morphology for s in given),
        **structure,
    )


def _spaces(sentence: Sentence) -> Iterator[bool]:
    for form, words, space_after in surface_tokens(sentence):
        yield from ["".join(words) != form] * (len(words) - 1)
        yield space_after


def _column(values: Iterable[str | None]) -> list[str] | None:
    given = list(values)
    return [value or BLANK for value in given] if any(given) else None


def _from_stanza(sentence: Any) -> Sentence:
    words, spans = sentence.words, []
    for token in sentence.tokens:
        if token.start_char is not None:
            spans += word_offsets(token.text, [word.text for word in token.words], token.start_char)
    fine_tags = _column(word.xpos for word in words)
    return Sentence(
        [word.text for word in words],
        _column(word.upos for word in words) or fine_tags,
        fine_tags=fine_tags,
        lemmas=_column(word.lemma for word in words),
        morphology=_column(word.feats for word in words),
        spans=spans if len(spans) == len(words) else None,
    )


def _from_span(span: Any) -> Sentence:
    relations = _column(token.dep_ for token in span)
    fine_tags = _column(token.tag_ for token in span)
    heads = [0 if t.head.i == t.i else t.head.i - span.start + 1 for t in span]
    return Sentence(
        [token.text for token in span],
        _column(token.pos_ for token in span) or fine_tags,
        heads if relations else None,
        relations,
        fine_tags=fine_tags,
        lemmas=_column(token.lemma_ for token in span),
        morphology=_column(str(token.morph) for token in span),
        misc=_column("" if token.whitespace_ else "SpaceAfter=No" for token in span),
        spans=[(token.idx, token.idx + len(token)) for token in span],
    )
