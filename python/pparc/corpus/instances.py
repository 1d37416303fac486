"""PPs with their candidate heads, stored as columns that the C++ core can read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, ranges
from pparc.corpus.batch import Indices as Indices
from pparc.corpus.batch import offsets_of as offsets_of
from pparc.corpus.conventions import Convention
from pparc.corpus.sentence import Sentence

_NONE, _NO_OFFSETS = np.empty(0, np.int32), np.zeros(1, np.int32)


class Instance(NamedTuple):
    """A view of one PP. Positions count from 1; `label` indexes `candidates`, or is -1."""

    sentence: Sentence
    preposition: int
    object: int
    candidates: tuple[int, ...]
    label: int

    @property
    def head(self) -> int | None:
        """The position of the right candidate, if there is one."""
        return self.candidates[self.label] if self.label >= 0 else None

    def __repr__(self) -> str:
        words = ["", *self.sentence.words]
        heads = " ".join(f"[{words[c]}]" if c == self.head else words[c] for c in self.candidates)
        return f"<Instance {heads} | {words[self.preposition]} {words[self.object]}>"


@dataclass(eq=False, repr=False)
class Instances:
    """A set of PPs to attach.

    The arrays hold indices, from 0, into the words of all `sentences` laid end to end. Instance i
    has the candidates `candidates[offsets[i]:offsets[i + 1]]`, in ascending order, and `labels[i]`
    says which of them is right: -1 if none is, or if that is unknown.
    """

    has_sentences: ClassVar[bool] = True  # It is false only for `WordTuples`.

    sentences: list[Sentence]
    prepositions: Indices
    objects: Indices
    offsets: Indices
    candidates: Indices
    labels: Indices
    _: KW_ONLY
    labelled: bool = True
    convention: Convention | None = None
    candidate_rule: str | None = None
    given_next_tags: list[list[str]] | None = None
    dropped: int = 0  # gold PPs for which the candidate rule gave no instance

    def __post_init__(self) -> None:
        self.sentences = self.batch = Batch.of(self.sentences)
        for name in ("prepositions", "objects", "offsets", "candidates", "labels"):
            setattr(self, name, np.ascontiguousarray(getattr(self, name), np.int32))

    @classmethod
    def none_in(cls, sentences: Iterable[Sentence]) -> Instances:
        """These sentences, with no PPs."""
        return cls(Batch.of(sentences), _NONE, _NONE, _NO_OFFSETS, _NONE, _NONE)

    @classmethod
    def unlabelled(
        cls,
        batch: Batch,
        prepositions: Indices,
        objects: Indices,
        offsets: Indices,
        candidates: Indices,
        convention: Convention,
        rule: str,
    ) -> Instances:
        """Instances whose heads are not known, such as the PPs that a model has found."""
        arrays = prepositions, objects, offsets, candidates, np.full(len(objects), -1, np.int32)
        return cls(batch, *arrays, labelled=False, convention=convention, candidate_rule=rule)

    @property
    def arrays(self) -> tuple[Indices, Indices, Indices, Indices]:
        """The four arrays in which the core takes PPs."""
        return self.prepositions, self.objects, self.offsets, self.candidates

    @property
    def starts(self) -> Indices:
        return self.batch.starts

    @property
    def places(self) -> Indices:
        return self.batch.places

    @property
    def words(self) -> list[str]:
        return self.batch.words

    @property
    def tags(self) -> list[str]:
        return self.batch.tags

    @cached_property
    def sentence_of(self) -> Indices:
        return self.batch.sentence_of(self.prepositions)

    @cached_property
    def counts(self) -> Indices:
        """How many candidates each instance has."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def instance_of(self) -> Indices:
        """For each candidate, the instance that it belongs to."""
        return np.arange(len(self), dtype=np.int32).repeat(self.counts)

    @cached_property
    def next_tags(self) -> list[str]:
        """For each word, the tag of the next in its sentence, or "" if none is known."""
        return list(
            chain.from_iterable([*(s.tags or [""] * len(s))[1:], ""] for s in self.batch if s)
        )

    @property
    def next_words(self) -> Indices:
        """For each candidate, the index of the next word in its sentence, or -1."""
        nexts = self.candidates + 1
        return np.where(nexts == self.starts[self.sentence_of + 1][self.instance_of], -1, nexts)

    @cached_property
    def ranks(self) -> Indices:
        """Each candidate's place from its preposition: -1 is next on the left, 1 on the right."""
        owner = self.instance_of
        is_left = self.candidates < self.prepositions[owner]
        first_right = self.offsets[:-1] + np.bincount(owner[is_left], minlength=len(self))
        return (np.arange(len(owner)) - first_right[owner] + ~is_left).astype(np.int32)

    @property
    def candidate_recall(self) -> float:
        """The percentage of gold PPs whose head is among their candidates."""
        total = len(self) + self.dropped
        return 100 * int(np.count_nonzero(self.labels >= 0)) / total if total else 0.0

    @property
    def shape(self) -> tuple[int]:
        """Tells scikit-learn to split instances by indexing them."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.prepositions)

    def __iter__(self) -> Iterator[Instance]:
        return (self[i] for i in range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Instance: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Instances: ...
    def __getitem__(self, key: Any) -> Instance | Instances:
        if isinstance(key, tuple) and key[1:] == (...,):
            key = key[0]
        if not isinstance(key, int | np.integer):
            return self.select(np.arange(len(self))[key])
        i = range(len(self))[key]
        sentence = self.sentence_of[i]
        shift = 1 - int(self.starts[sentence])
        return Instance(
            self.sentences[sentence],
            int(self.prepositions[i]) + shift,
            int(self.objects[i]) + shift,
            tuple((self.candidates[self.offsets[i] : self.offsets[i + 1]] + shift).tolist()),
            int(self.labels[i]),
        )

    def __repr__(self) -> str:
        return f"<Instances: {len(self):,} PPs in {len(self.sentences):,} sentences>"

    def arcs(self, convention: Convention) -> tuple[Indices, Indices]:
        """The word of each PP that depends on its head, and the one that depends on that word."""
        if convention.heads == "ud":
            return self.objects, self.prepositions
        return self.prepositions, self.objects

    def select(self, indices: ArrayLike) -> Instances:
        """The instances at these indices or under this mask, with only the sentences they need."""
        chosen = _as_indices(indices, len(self))
        used, first_use = np.unique(self.sentence_of[chosen], return_index=True)
        return self._subset(chosen, used[np.argsort(first_use)])

    def take(self, chosen: NDArray[np.integer]) -> Instances:
        """The instances at these indices, in the same batch of sentences."""
        offsets = offsets_of(self.counts[chosen])
        return replace(
            self,
            prepositions=self.prepositions[chosen],
            objects=self.objects[chosen],
            offsets=offsets,
            candidates=self.candidates[ranges(self.offsets[chosen], offsets)],
            labels=self.labels[chosen],
        )

    def where(self, kept: NDArray[np.bool_]) -> Instances:
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def select_sentences(self, indices: ArrayLike) -> Instances:
        """These distinct sentences, in this order, with whatever instances they hold."""
        kept = _as_indices(indices, len(self.sentences))
        place = np.full(len(self.sentences), -1)
        place[kept] = np.arange(len(kept))
        places = place[self.sentence_of]
        order = np.argsort(places, kind="stable")
        return self._subset(order[places[order] >= 0], kept)

    def split(self, fraction: float = 0.1) -> tuple[Instances, Instances]:
        """Training and held-out parts. The second is the last `fraction` of the sentences."""
        total = len(self.sentences)
        cut = total - (min(max(round(total * fraction), 1), total - 1) if total else 0)
        return self.select_sentences(range(cut)), self.select_sentences(range(cut, total))

    @classmethod
    def concatenate(cls, parts: Iterable[Instances]) -> Instances:
        """Several sets as one, with the first's convention and candidate rule."""
        given = list(iter_sets(parts))
        sets = [part for part in given if part.sentences] or given
        if len(set(map(type, sets))) != 1:
            raise InputError(
                "these instance sets cannot be joined",
                "give sets that all come from treebanks, or that all hold bare word tuples",
            )
        shifts = offsets_of([part.starts[-1] for part in sets])

        def joined(name: str) -> Indices:
            return np.concatenate([getattr(part, name) + shifts[i] for i, part in enumerate(sets)])

        next_tags = None
        if any(part.given_next_tags for part in sets):
            next_tags = [
                tags
                for part in sets
                for tags in part.given_next_tags or ([""] * len(s) for s in part.sentences)
            ]
        return replace(
            sets[0],
            sentences=[sentence for part in sets for sentence in part.sentences],
            prepositions=joined("prepositions"),
            objects=joined("objects"),
            offsets=offsets_of(np.concatenate([part.counts for part in sets])),
            candidates=joined("candidates"),
            labels=np.concatenate([part.labels for part in sets]),
            labelled=all(part.labelled for part in sets),
            given_next_tags=next_tags,
            dropped=sum(part.dropped for part in sets),
        )

    def _subset(self, chosen: NDArray[np.intp], kept: NDArray[Any]) -> Instances:
        shift = np.zeros(len(self.sentences), np.int32)
        shift[kept] = offsets_of(np.diff(self.starts)[kept])[:-1] - self.starts[kept]
        shifts, counts = shift[self.sentence_of[chosen]], self.counts[chosen]
        offsets = offsets_of(counts)
        rows = ranges(self.offsets[chosen], offsets)
        given = self.given_next_tags
        return replace(
            self,
            sentences=[self.sentences[i] for i in kept.tolist()],
            prepositions=self.prepositions[chosen] + shifts,
            objects=self.objects[chosen] + shifts,
            offsets=offsets,
            candidates=self.candidates[rows] + np.repeat(shifts, counts),
            labels=self.labels[chosen],
            given_next_tags=given and [given[i] for i in kept.tolist()],
            dropped=0,
        )


class WordTuples(Instances):
    """Instances that come without their sentences, as in the Belinkov and RRR data sets.

    Each of the `sentences` is then one tuple: the candidates, the preposition and the object.
    `given_next_tags` has, for each word of each tuple, the tag that followed it in its sentence.
    """

    has_sentences = False

    @cached_property
    def next_tags(self) -> list[str]:
        return list(chain.from_iterable(self.given_next_tags or ())) or [""] * len(self.words)

    @property
    def next_words(self) -> Indices:
        return np.full_like(self.candidates, -1)

    def __repr__(self) -> str:
        return f"<Instances: {len(self):,} PPs>"


def iter_sets(sets: Instances | Iterable[Instances]) -> Iterator[Instances]:
    """Yield the sets of instances, or the single set. Anything else raises `InputError`."""
    for part in sets if isinstance(sets, Iterable) and not isinstance(sets, Instances) else [sets]:
        if not isinstance(part, Instances):
            finding = f"expected instances, but found {type(part).__name__}"
            raise InputError(finding, "make them with pparc.extract or pparc.read_data")
        yield part


def _as_indices(selection: ArrayLike, size: int) -> NDArray[np.intp]:
    array = np.asarray(selection)
    return np.arange(size)[array if array.size else slice(0)]
