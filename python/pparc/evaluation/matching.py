"""Pairing gold PPs with a model's predictions, whether it finds the PPs or is handed them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP, Convention, gold_pps
from pparc.corpus.extraction import extract
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.evaluation.diagrams import Arc


class PPModel(Protocol):
    def predict_proba(self, instances: Instances) -> Sequence[NDArray[Any]]: ...
    def attach(self, sentences: list[Sentence]) -> Sequence[Sequence[Attachment]]: ...


class MatchedPP(NamedTuple):
    """A gold PP, and the head that the model gave it: None if it missed the PP."""

    sentence: Sentence
    sentence_index: int
    gold: PP  # with the head -1 if all we know is that it is no candidate
    n_candidates: int
    head: int | None
    probability: float

    @property
    def right(self) -> bool:
        return self.head == self.gold.head

    @property
    def preposition(self) -> str:
        return self.sentence.words[self.gold.preposition - 1].lower()

    def arc(self, label: str) -> Arc:
        return Arc(label, self.head, self.right, self.probability)


class Matching(NamedTuple):
    each: list[MatchedPP]
    instances: Instances
    proposed: int | None = None  # how many PPs the model found, if it had to find them
    real: int = 0  # and how many of those are gold PPs


def match(
    model: PPModel,
    data: Instances | Iterable[Sentence],
    objects: str | None,
    convention: Convention | str | None,
) -> Matching:
    if objects not in (None, "found", "gold"):
        raise InputError(f"objects cannot be {objects!r}", "use found or gold")
    if isinstance(data, Instances):
        if not data.labelled:
            raise InputError("these instances have no labels", "evaluate on labelled data")
        if objects != "found" or not all(s.heads for s in data.sentences):
            return Matching(_on_instances(model, data), data)
        convention = convention or data.convention
        data = data.sentences

    rule = getattr(model, "candidate_rule", None) or "wide"
    instances = extract(data, candidates=rule, convention=convention)
    assert instances.convention is not None
    if objects == "gold":
        found: list[list[Attachment]] = [[] for _ in instances.sentences]
        for d in _on_instances(model, instances):
            assert d.head is not None
            found[d.sentence_index].append(Attachment(d.head, *d.gold[1:], d.probability))
        return Matching(_matched(instances, instances.convention, found).each, instances)
    blind = [sentence.blind() for sentence in instances.sentences]
    return _matched(instances, instances.convention, model.attach(blind) if blind else [])


def _on_instances(model: PPModel, instances: Instances) -> list[MatchedPP]:
    rows = model.predict_proba(instances) if len(instances) else []
    return [
        MatchedPP(
            instance.sentence,
            index,
            PP(instance.head or -1, instance.preposition, instance.object),
            len(instance.candidates),
            instance.candidates[row.argmax()],
            float(row.max()),
        )
        for instance, index, row in zip(
            instances, instances.sentence_of.tolist(), rows, strict=True
        )
    ]


def _matched(
    instances: Instances, convention: Convention, found: Sequence[Sequence[Attachment]]
) -> Matching:
    """Pair each gold PP with the surest attachment of the same arc."""
    sizes = dict(zip(instances.prepositions.tolist(), instances.counts.tolist(), strict=True))
    starts = instances.starts.tolist()
    each, real = [], 0
    for index, (sentence, attachments) in enumerate(zip(instances.sentences, found, strict=True)):
        dependents = [convention.dependent(PP(*a[:3])) for a in attachments]
        for pp in gold_pps(sentence, convention):
            wanted = convention.dependent(pp)
            offers = [a for a, d in zip(attachments, dependents, strict=True) if d == wanted]
            real += bool(offers)
            probability, head = max(((a.probability, a.head) for a in offers), default=(0.0, None))
            size = sizes.get(starts[index] + pp.preposition - 1, 0)
            each.append(MatchedPP(sentence, index, pp, size, head, probability))
    return Matching(each, instances, sum(map(len, found)), real)
