"""The two ways in which treebanks attach a PP, and the PPs that a tree holds under each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, NamedTuple

from pparc.base.errors import InputError
from pparc.corpus.batch import iter_checked
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import ADPOSITION_TAGS, WordClass, word_class

HEAD_CONVENTIONS = ("ud", "preposition")

_SAMPLE_SENTENCES = 2_000
_NOMINAL = {WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMBER, WordClass.SYMBOL, WordClass.OTHER}
_NEVER_PREPOSITION = {WordClass.PARTICLE, WordClass.SYMBOL, WordClass.PUNCTUATION}
_PLACEHOLDERS = frozenset(("_", "dep", "DEP", "root", "ROOT", "punct"))
# Relations of spaCy, Stanford, SUD, CoNLL 2008 and CATiB, in lower case and without subtypes.
_OBJECT_RELATIONS = {"pobj", "comp", "pmod", "obj"}
_NEVER_OBJECT_RELATIONS = {
    *("conj", "coord", "cc", "appos", "appo", "punct", "p", "orphan", "parataxis", "discourse"),
    *("mod", "npadvmod", "advmod", "subj", "nsubj", "sbj", "unk", "fixed", "mwe", "goeswith"),
}


class PP(NamedTuple):
    """A prepositional phrase and what it modifies, as positions from 1."""

    head: int
    preposition: int
    object: int


@dataclass(frozen=True)
class Convention:
    """Which word of a PP depends on its head, and on which side of its object an adposition stands.

    With `heads="ud"` the object does, and the preposition is the object's `case`. With
    `heads="preposition"` the preposition does, as in Penn conversions, CATiB, SUD and spaCy.
    """

    heads: Literal["ud", "preposition"] = "ud"
    side: Literal["pre", "post"] = "pre"

    def __post_init__(self) -> None:
        if self.heads not in HEAD_CONVENTIONS:
            raise InputError(f"there is no convention {self.heads!r}", "use ud or preposition")
        if self.side not in ("pre", "post"):
            raise InputError(f"there is no side {self.side!r}", "use pre or post")

    @property
    def flags(self) -> tuple[bool, bool]:
        """The two choices as booleans, which is how the core takes them."""
        return self.heads == "ud", self.side == "pre"

    def dependent(self, pp: PP) -> int:
        """The word of the PP that depends on the PP's head."""
        return pp.object if self.heads == "ud" else pp.preposition

    def __str__(self) -> str:
        head = "the object" if self.heads == "ud" else f"the {self.side}position"
        return f"{self.side}positions; {head} heads the phrase"


def detect_convention(sentences: Iterable[Sentence], heads: str | None = None) -> Convention:
    """The convention that explains most adpositions in the first sentences.

    If `heads` is given, only the side is detected. With no evidence, it is UD with prepositions.
    """
    options = [
        Convention(option, side)  # type: ignore[arg-type]
        for option in ([heads] if heads else HEAD_CONVENTIONS)
        for side in ("pre", "post")
    ]
    votes: Counter[Convention] = Counter()
    for sentence in islice(sentences, _SAMPLE_SENTENCES):
        if sentence.heads is not None and sentence.tags is not None:
            votes.update({option: len(gold_pps(sentence, option)) for option in options})
    return max(options, key=votes.__getitem__)


def settle_convention(
    sentences: Iterable[Sentence], convention: Convention | str | None
) -> tuple[Convention, Iterator[Sentence]]:
    """Detect the parts of the convention that were not given.

    Returns the convention, and an iterator over all the sentences.
    """
    stream = iter_checked(sentences)
    if isinstance(convention, Convention):
        return convention, stream
    sample = list(islice(stream, _SAMPLE_SENTENCES))
    return detect_convention(sample, convention), chain(sample, stream)


def gold_pps(sentence: Sentence, convention: Convention) -> list[PP]:
    """The PPs that PP accuracy counts, one for each attaching arc, in order of preposition."""
    tags, heads = sentence.tags, sentence.heads
    if tags is None or heads is None:
        return []
    adpositions = [word for word, tag in enumerate(tags, 1) if tag in ADPOSITION_TAGS]
    if not adpositions:
        return []
    find = _object_headed if convention.heads == "ud" else _preposition_headed
    relations = sentence.relations if is_labelled(sentence) else None
    return find(adpositions, tags, heads, relations, 1 if convention.side == "pre" else -1)


def case_pps(sentence: Sentence, convention: Convention) -> list[PP]:
    """Every PP of a tree: those of `gold_pps` and, in UD, those of any other `case` word.

    That adds "according to", "including" and stranded prepositions. Of several `case` words under
    one object, the first stands for the PP.
    """
    tags, heads, relations = sentence.tags, sentence.heads, sentence.relations or []
    if convention.heads != "ud" or tags is None or heads is None or not is_labelled(sentence):
        return gold_pps(sentence, convention)
    found: dict[int, PP] = {}
    for word, (tag, noun, relation) in enumerate(zip(tags, heads, relations, strict=True), 1):
        if noun and is_preposition(tag, relation) and is_pp_relation(relations[noun - 1]):
            found.setdefault(noun, PP(heads[noun - 1], word, noun))
    return list(found.values())


def is_labelled(sentence: Sentence) -> bool:
    """Whether the sentence has real relations, and not an unlabelled parser's placeholders."""
    return not _PLACEHOLDERS.issuperset(sentence.relations or ())


def is_preposition(tag: str, relation: str) -> bool:
    """Whether a word of a UD tree is a preposition. The possessive "'s" and a dash are not."""
    return base_relation(relation) == "case" and word_class(tag) not in _NEVER_PREPOSITION


def is_pp_relation(relation: str) -> bool:
    """Whether UD attaches the object of a PP by this relation."""
    return base_relation(relation) in ("obl", "nmod") and relation != "nmod:poss"


def base_relation(relation: str) -> str:
    """A relation without its subtype: `obl` for `obl:agent`, `mod` for SUD's `mod@relcl`."""
    return relation.partition(":")[0].partition("@")[0]


def _object_headed(
    adpositions: list[int],
    tags: list[str],
    heads: list[int],
    relations: list[str] | None,
    direction: int,
) -> list[PP]:
    found: dict[int, PP] = {}
    for adposition in adpositions:
        noun = heads[adposition - 1]
        if noun == 0 or (noun - adposition) * direction < 0 or noun in found:
            continue
        if relations is None:
            counts = heads[noun - 1] != 0 and word_class(tags[noun - 1]) in _NOMINAL
        else:
            is_case = base_relation(relations[adposition - 1]) == "case"
            counts = is_case and is_pp_relation(relations[noun - 1])
        if counts:
            found[noun] = PP(heads[noun - 1], adposition, noun)
    return list(found.values())


def _preposition_headed(
    adpositions: list[int],
    tags: list[str],
    heads: list[int],
    relations: list[str] | None,
    direction: int,
) -> list[PP]:
    governors = set(adpositions)
    complements: dict[int, tuple[bool, bool, int, int]] = {}
    for word, head in enumerate(heads, 1):
        if head not in governors or (word - head) * direction < 0:
            continue
        relation = base_relation(relations[word - 1]).lower() if relations else ""
        is_nominal = word_class(tags[word - 1]) in _NOMINAL
        if relation not in _NEVER_OBJECT_RELATIONS and (is_nominal or word in governors):
            choice = (relation not in _OBJECT_RELATIONS, not is_nominal, abs(word - head), word)
            complements[head] = min(choice, complements.get(head, choice))

    # In "out of town" the complement of one preposition is another: that is a single PP.
    complement = {head: choice[-1] for head, choice in complements.items()}
    inner = set(complement.values())
    found = []
    for adposition in adpositions:
        if adposition in complement and adposition not in inner:
            word = adposition
            while word in complement:
                word = complement[word]
            if word not in governors:
                found.append(PP(heads[adposition - 1], adposition, word))
    return found
