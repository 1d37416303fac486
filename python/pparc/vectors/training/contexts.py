"""Dependency trees rewritten as little sentences, so that skip-gram sees syntactic contexts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WordClass, word_class

# Begins a token that is a context and no word. Its vector is dropped after training.
MARK = "\0"

_ROOT = MARK + "root"
_OBJECT = "pobj"
_OBJECT_RELATIONS = frozenset({_OBJECT, "PMOD", "OBJ", "comp:obj"})


def bansal_tuples(sentence: Sentence) -> Iterator[list[str]]:
    """(label, grandparent, parent, child, label) for each word (Bansal et al., 2014)."""
    words = [_ROOT, *sentence.words]
    heads, relations = _with_adpositions_as_heads(sentence)
    for child in range(1, len(words)):
        label, parent = MARK + relations[child], heads[child]
        yield [label, words[heads[parent]], words[parent], words[child], label]


def levy_goldberg_pairs(sentence: Sentence) -> Iterator[list[str]]:
    """(word, neighbour/relation) for both ends of each arc (Levy and Goldberg, 2014).

    A PP's head and object are also neighbours, by a relation named for the preposition.
    """
    words = [_ROOT, *sentence.words]
    tags = ["", *(sentence.tags or [""] * len(sentence))]
    heads, relations = _with_adpositions_as_heads(sentence)
    for child, word in enumerate(sentence.words, 1):
        parent = heads[child]
        arcs = [(parent, relations[child])]
        if relations[child] == _OBJECT or (
            relations[child] in _OBJECT_RELATIONS
            and word_class(tags[parent]) is WordClass.ADPOSITION
        ):
            arcs.append((heads[parent], f"prep:{words[parent]}"))
        for head, relation in arcs:
            if head:
                yield [words[head], f"{MARK}{word}/{relation}"]
                yield [word, f"{MARK}{words[head]}/{relation}^"]


def contexts_of(
    trees: Iterable[Sentence], rewrite: Callable[[Sentence], Iterator[list[str]]]
) -> Iterator[list[str]]:
    for sentence in trees:
        if sentence.heads is None:
            raise sentence.error(
                "syntactic vectors need trees, and this sentence has none",
                "parse the text first, with `pparc parse`",
            )
        yield from rewrite(sentence)


def _with_adpositions_as_heads(sentence: Sentence) -> tuple[list[int], list[str]]:
    """Heads and relations by position, with each of UD's `case` words lifted above its noun.

    Only then do a PP's head, preposition and object form the chain that both methods rely on.
    """
    heads = [0, *(sentence.heads or ())]
    relations = ["", *(sentence.relations or ["dep"] * len(sentence))]
    for word in [word for word, relation in enumerate(relations) if relation == "case"]:
        noun = heads[word]
        if relations[noun].startswith(("obl", "nmod")) and relations[noun] != "nmod:poss":
            heads[word], relations[word] = heads[noun], relations[noun]
            heads[noun], relations[noun] = word, _OBJECT
    return heads, relations
