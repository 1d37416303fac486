"""From sentences to instances: which words may be the head of a PP."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pparc.base.errors import InputError, warn
from pparc.corpus.batch import Batch, offsets_of
from pparc.corpus.conventions import PP, Convention, case_pps, gold_pps, settle_convention
from pparc.corpus.formats.treebank import require_tags, require_trees
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import ADPOSITION_TAGS, WordClass, tag_set

CANDIDATE_RULES = ("wide", "paper")

_WIDE_WINDOW = 20
_PAPER_WINDOW = 10
_TAG_SAMPLE = 200  # The tag set is judged from this many sentences.
_FUNCTION_WORDS = [WordClass.CONJUNCTION, WordClass.PARTICLE, WordClass.PUNCTUATION]
# For each convention, whether a word of each class may be a head. Schemes in which prepositions are
# heads make heads of auxiliaries and copulas too.
_MAY_BE_HEAD = {
    "preposition": ~np.isin(list(WordClass), _FUNCTION_WORDS),
    "ud": ~np.isin(list(WordClass), [*_FUNCTION_WORDS, WordClass.AUXILIARY, WordClass.ADPOSITION]),
}
_FOLLOWS_AN_ARTICLE = np.isin(list(WordClass), [WordClass.NOUN, WordClass.ADJECTIVE])


def extract(
    sentences: Iterable[Sentence],
    *,
    candidates: str = "wide",
    convention: Convention | str | None = None,
) -> Instances:
    """The PPs of a treebank, each with its candidate heads and the right one marked.

    The "wide" rule offers the content words within 20 words of the PP, on either side. The
    "paper" rule, of Belinkov et al. (2014), takes only PPs whose object is a noun, and offers the
    nouns and verbs among the 10 words before. A PP left with no candidate gives no instance, and
    counts against `candidate_recall`.

    Args:
        sentences: With tags and trees.
        candidates: The rule, "wide" or "paper".
        convention: A `Convention`, or just "ud" or "preposition". By default it is detected.

    Example:
        >>> instances = pparc.extract(pparc.read_treebank("train.conllu"))
    """
    convention, stream = settle_convention(sentences, convention)
    kept = Batch(stream)
    require_trees(kept)
    require_tags(kept)
    require_known_tags(kept)
    return instances_of(kept, [gold_pps(s, convention) for s in kept], candidates, convention)


def require_known_tags(sentences: Sequence[Sentence]) -> None:
    """Raise `InputError` if the tags are of a set in which no preposition would be found."""
    sample = [tag for sentence in sentences[:_TAG_SAMPLE] for tag in sentence.tags or ()]
    if sample and tag_set(sample) == "unknown":
        finding = f"most tags, such as {sample[0]}, are not universal, Penn or CATiB tags"
        if ADPOSITION_TAGS.isdisjoint(sample):
            raise sentences[0].error(finding, "fill in UPOS, or no PP can be found")
        warn(f"{finding}; fill in UPOS, since candidates are chosen by their tags")


def instances_of(
    sentences: list[Sentence], pps: Sequence[Sequence[PP]], rule: str | None, convention: Convention
) -> Instances:
    """Labelled instances for these PPs of each sentence. One with no candidate is left out."""
    batch = Batch.of(sentences)
    positions = np.array([pp for found in pps for pp in found], np.int32).reshape(-1, 3)
    starts = batch.starts[:-1].repeat(list(map(len, pps)))
    heads, prepositions, objects = (positions + starts[:, None] - 1).T

    found = with_candidates(batch, prepositions, objects, rule, convention, stranded=True)
    # The root gets the index of a word in the previous sentence, so it matches no candidate.
    right = np.flatnonzero(found.candidates == heads[found.instance_of])
    owners = found.instance_of[right]
    found.labels[owners] = right - found.offsets[owners]

    usable = found.counts > 0
    return replace(found.where(usable), labelled=True, dropped=int(np.count_nonzero(~usable)))


def uncounted_pps(sentence: Sentence, convention: Convention) -> list[PP]:
    """The PPs of a tree that `extract` and PP accuracy leave out, such as "according to us"."""
    counted = {pp.object for pp in gold_pps(sentence, convention)}
    return [pp for pp in case_pps(sentence, convention) if pp.object not in counted]


def with_candidates(
    sentences: list[Sentence],
    prepositions: ArrayLike,
    objects: ArrayLike,
    rule: str | None = "wide",
    convention: Convention | None = None,
    *,
    stranded: bool = False,
) -> Instances:
    """Unlabelled instances for these pairs of word indices, from tags alone.

    There is one for each pair, in order, even if it has no candidate, as in "To the lighthouse".
    With `stranded`, an object on the wrong side of its preposition has been moved, as in "Who did
    you talk to?", and the candidates are the words around the preposition alone.
    """
    rule, convention, batch = rule or "wide", convention or Convention(), Batch.of(sentences)
    may_be_head, may_be_object, before, after = candidate_masks(batch, rule, convention)
    prepositions, objects = np.asarray(prepositions, np.int32), np.asarray(objects, np.int32)
    has_moved = stranded & ((objects < prepositions) == (convention.side == "pre"))
    ends = np.where(has_moved, prepositions, objects)
    first, last = np.minimum(prepositions, ends)[:, None], np.maximum(prepositions, ends)[:, None]
    window = np.hstack([first + np.arange(-before, 0), last + np.arange(1, after + 1)])

    sentence = batch.sentence_of(prepositions)[:, None]
    offered = (window >= batch.starts[sentence]) & (window < batch.starts[sentence + 1])
    offered &= (window != objects[:, None]) & may_be_object[objects, None]
    offered[offered] = may_be_head[window[offered]]
    return Instances(
        batch,
        prepositions,
        objects,
        offsets=offsets_of(offered.sum(axis=1)),
        candidates=window[offered],
        labels=np.full(len(objects), -1, np.int32),
        labelled=False,
        convention=convention,
        candidate_rule=rule,
    )


def candidate_masks(
    batch: Batch, rule: str, convention: Convention
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], int, int]:
    """Which words may be heads, which may be objects, and how far before and after heads lie."""
    classes = batch.classes
    if rule not in CANDIDATE_RULES:
        raise InputError(f"there is no candidate rule {rule!r}", "use wide or paper")
    if rule == "wide":
        heads = _content_words(classes, batch.starts, convention)
        return heads, np.ones(len(classes), bool), _WIDE_WINDOW, _WIDE_WINDOW
    nouns, before = classes == WordClass.NOUN, _PAPER_WINDOW * (convention.side == "pre")
    return nouns | (classes == WordClass.VERB), nouns, before, _PAPER_WINDOW - before


def _content_words(
    classes: NDArray[np.uint8], starts: NDArray[np.int32], convention: Convention
) -> NDArray[np.bool_]:
    # A determiner heads a PP in "some of them", but not in "some people".
    continues = np.zeros(len(classes) + 1, bool)
    continues[:-1] = _FOLLOWS_AN_ARTICLE[classes]
    continues[starts] = False
    is_article: NDArray[np.bool_] = (classes == WordClass.DETERMINER) & continues[1:]
    return _MAY_BE_HEAD[convention.heads][classes] & ~is_article
