"""A dependency tree that can be questioned and changed in place."""

import copy
from collections.abc import Iterator
from typing import Self

from pparc.corpus.sentence import BLANK, Sentence


class DependencyTree:
    """A sentence's columns, indexed by position. Position 0 is the root, and is its own head."""

    def __init__(self, sentence: Sentence) -> None:
        blanks = [BLANK] * len(sentence)
        self.sentence = sentence
        self.words = range(1, len(sentence) + 1)
        self.heads = [0, *(sentence.heads or ())]
        self.relations = [BLANK, *(sentence.relations or blanks)]
        self.tags = [BLANK, *(sentence.tags or blanks)]
        self.features = [BLANK, *(sentence.morphology or blanks)]

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.heads, twin.relations = list(self.heads), list(self.relations)
        return twin

    def arc(self, word: int) -> tuple[int, str]:
        return self.heads[word], self.relations[word]

    def children(self, head: int) -> list[int]:
        return [word for word, own in enumerate(self.heads) if own == head and word]

    def path_to_root(self, word: int) -> Iterator[int]:
        """The word, then each of its ancestors but position 0."""
        while word:
            yield word
            word = self.heads[word]

    def dominates(self, ancestor: int, word: int) -> bool:
        """Whether `word` is `ancestor` or stands below it."""
        return not ancestor or ancestor in self.path_to_root(word)

    def is_projective(self, word: int) -> bool:
        """Whether the word's head dominates every word between the two."""
        head = self.heads[word]
        first, last = (head, word) if head < word else (word, head)
        between = self.heads[first + 1 : last]
        if not between or first <= min(between) <= max(between) <= last:
            return True
        return word not in self.nonprojective()

    def nonprojective(self) -> list[int]:
        """The words whose arcs are not projective. A tree without any has no crossing arcs."""
        heads = self.heads
        order = self._depth_first()
        rank, size = [-1] * (len(heads) + 1), [1] * len(heads)
        for place, word in enumerate(order):
            rank[word] = place
        # The ends of the unbroken run of words that each word dominates around itself
        left, right = list(range(len(heads))), list(range(len(heads)))
        for word in order[:0:-1]:
            size[heads[word]] += size[word]
            if size[word] > 1:
                low, high = rank[word], rank[word] + size[word]
                while low < rank[left[word] - 1] < high:
                    left[word] = left[left[word] - 1]
                while low < rank[right[word] + 1] < high:
                    right[word] = right[right[word] + 1]
        return [w for w, head in enumerate(heads) if head and not left[head] <= w <= right[head]]

    def _depth_first(self) -> list[int]:
        """Position 0 and the words, each just before those that it dominates."""
        children: list[list[int]] = [[] for _ in self.heads]
        for word in self.words:
            children[self.heads[word]].append(word)
        order, waiting = [], [0]
        while waiting:
            order.append(word := waiting.pop())
            waiting += children[word]
        return order

    def feature(self, word: int, name: str) -> str:
        """The value of a morphological feature, or "" if the word lacks it."""
        return f"|{self.features[word]}".partition(f"|{name}=")[2].partition("|")[0]
