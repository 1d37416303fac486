"""What a model remembers of its training data, so that it can notice input of another kind."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import warn
from pparc.base.modelfile import Saveable
from pparc.corpus.batch import Batch
from pparc.corpus.conventions import Convention
from pparc.corpus.formats.tuples import as_tuples
from pparc.corpus.instances import Instances, WordTuples
from pparc.corpus.sentence import Sentence
from pparc.text.language import ENOUGH_WORDS, check_batch, languages_in, spread

_COMMON_WORDS = 200
_SAMPLE = 2_000
_TELLING_LENGTH = 6  # Shorter sentences, such as "Thank you .", recur by chance.


def fingerprints(sentences: Sequence[Sentence]) -> NDArray[np.uint32]:
    texts = ("\t".join(sentence.words).encode(errors="replace") for sentence in sentences)
    return np.fromiter(map(zlib.crc32, texts), np.uint32, len(sentences))


def rule_of(train: Instances) -> str:
    """The rule that gave the candidates; for word tuples, that of the papers."""
    return train.candidate_rule or ("paper" if isinstance(train, WordTuples) else "wide")


@dataclass(eq=False)
class TrainingMetadata(Saveable):
    """A summary of the training data.

    `from_sentences` is false after training on word tuples. `seen` has a hash of each sentence.

    `languages` is empty if they are not known, as in older files.
    """

    kind = "training"

    from_sentences: bool
    convention: Convention
    candidate_rule: str
    tags: frozenset[str]
    common_words: frozenset[str]
    common_share: float
    seen: NDArray[np.uint32]
    languages: tuple[str, ...] = ()

    @classmethod
    def of(cls, train: Instances) -> Self:
        common = dict(Counter(map(str.lower, train.words)).most_common(_COMMON_WORDS))
        return cls(
            train.has_sentences,
            train.convention or Convention(),
            rule_of(train),
            frozenset(train.tags),
            frozenset(common),
            sum(common.values()) / len(train.words),
            np.empty(0, np.uint32),
            languages_in(train.sentences),
        ).including(train)

    def including(self, instances: Instances) -> Self:
        sentences = [] if isinstance(instances, WordTuples) else instances.sentences
        return replace(self, seen=np.union1d(self.seen, fingerprints(sentences)))

    def has_seen(self, sentences: Sequence[Sentence]) -> bool:
        """Whether the model was trained on more than 2% of these sentences."""
        telling = [s for s in sentences if len(s) >= _TELLING_LENGTH] or sentences
        return bool(telling) and float(np.isin(fingerprints(telling), self.seen).mean()) > 0.02

    def adapt(self, instances: Instances) -> Instances:
        """The instances in the form that the model learnt from."""
        return instances if self.from_sentences else as_tuples(instances)

    def foreign_tags(self, batch: Batch) -> list[str]:
        """The tags that training never showed, if they are most of those in the batch."""
        tags = list(islice(chain.from_iterable(s.tags or [""] * len(s) for s in batch), _SAMPLE))
        strange = [tag for tag in tags if tag not in self.tags]
        return strange if 2 * len(strange) > len(tags) else []

    def check(self, instances: Instances | Batch, *, needs_tags: bool) -> None:
        """Refuse another language, and warn of whatever else would give poor results."""
        if self.from_sentences and isinstance(instances, WordTuples):
            warn("the model learnt from whole sentences, and these instances are bare word tuples")
        batch = instances if isinstance(instances, Batch) else instances.batch
        if needs_tags and (strange := self.foreign_tags(batch)):
            known = ", ".join(sorted(self.tags)[:4])
            finding = f"the input has tags such as {strange[0]}, and the model knows {known}..."
            if self.from_sentences and not isinstance(instances, WordTuples):
                raise batch[0].error(finding, "give it those tags")
            warn(f"{finding}; give it those tags, or none")
        check_batch(self.languages, batch, is_strange=self._is_strange(spread(batch.words)))

    def _is_strange(self, words: Sequence[str]) -> bool:
        """Whether the commonest words of the training data are rare among these words.

        The test means nothing for tiny training data, in which nearly every word counts as common.
        """
        if len(words) < ENOUGH_WORDS or self.common_share >= 0.9:
            return False
        common = sum(map(self.common_words.__contains__, map(str.lower, words)))
        return common < 0.4 * self.common_share * len(words)
