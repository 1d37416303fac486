"""Finding the PPs of a treebank that are likely to be annotated wrongly."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath
from pparc.base.progress import note
from pparc.catalogue.context import ContextRanker
from pparc.corpus.conventions import PP, Convention
from pparc.corpus.extraction import extract
from pparc.corpus.formats.conll import format_sentence
from pparc.corpus.instances import Instance, Instances
from pparc.corpus.sentence import Sentence
from pparc.corpus.tree import DependencyTree, suits_head
from pparc.evaluation.breakdown import format_table
from pparc.evaluation.diagrams import Arc, Diagrams
from pparc.evaluation.report import Figure, Page, Report
from pparc.loading.files import load_model
from pparc.loading.model_choice import default_model
from pparc.models.model import Model
from pparc.models.neural.settings import VectorSettings
from pparc.models.training.folds import FOLDS, across_folds
from pparc.parsing.editor import Move, TreeEditor
from pparc.parsing.repair import require_parses
from pparc.parsing.scheme import Scheme
from pparc.rankers.english_vectors import vectors_if_english
from pparc.text.language import ENGLISH, document_language
from pparc.treebanks.reviews import COLUMNS, Row, read_review, unsettled

_Probabilities = list[NDArray[np.float64]]  # for each PP, the probability of each candidate

_PPS_AT_ONCE = 1_000
_LEAST_PROBABILITY = 1e-6
# Each count starts with this many agreements, so that a few disputes are not taken for a
# convention.
_PRIOR_PPS = 10
_LEXICAL_PATTERN = 3  # A head word names a pattern if at least this many suspects share it.


@dataclass(frozen=True)
class Suspect:
    """A PP for which the model prefers another head.

    Attributes:
        line, position: Where the word to reattach is, in its file and in its sentence.
        head, head_relation, head_probability: The annotated arc, and the model's belief in it.
        proposed, relation, probability: The same for the proposed arc.
        pattern: What it shares with suspects that a reviewer may want to judge together.
        other_lines: The lines that would change with it, for punctuation or for DEPS.
    """

    sent_id: str | None
    line: int | None
    head: int
    proposed: int
    probability: float
    head_probability: float
    pp: PP = field(repr=False)
    sentence: Sentence = field(repr=False, compare=False)
    position: int = 0
    relation: str = "_"
    head_relation: str = "_"
    pattern: str = ""
    other_lines: tuple[int, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        words = ["", *self.sentence.words]
        facts = vars(self) | {
            "preposition": words[self.pp.preposition],
            "object": words[self.pp.object],
            "head_word": words[self.head],
            "proposed_word": words[self.proposed],
            "text": self.sentence.text,
            "other_lines": list(self.other_lines),
        }
        return {name: facts[name] for name in COLUMNS}


class Audit(list[Suspect], Report):
    """Suspects, the likeliest error first. Its page lets a reviewer accept or reject each.

    Attributes:
        rejected: The rows that earlier reviews rejected. The page saves them with its own.
    """

    rejected: Sequence[Row] = ()

    def patterns(self) -> dict[str, list[Suspect]]:
        """The suspects by pattern, the largest group first."""
        groups: dict[str, list[Suspect]] = {}
        for suspect in self:
            groups.setdefault(suspect.pattern, []).append(suspect)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def page(self) -> Page:
        diagrams = Diagrams("Most suspect first", limit=len(self), rejected=self.rejected)
        for s in self:
            proposed = Arc(f"proposed: {s.relation}", s.proposed, None, s.probability)
            arcs = [proposed, Arc(f"present: {s.head_relation}", s.head, False)]
            diagrams.add(s.sentence, s.pp, arcs, suggestion=s.as_dict(), choices=_possible_heads(s))
        figures = [Figure("Suspect PPs", f"{len(self):,}", "where the model prefers another head")]
        return Page("Treebank audit", figures=figures, diagrams=diagrams)

    def __str__(self) -> str:
        cells = {
            "PP": "{preposition} {object}",
            "Head": "{head_word} ({head})",
            "Proposed": "{proposed_word} ({proposed})",
            "Relation": "{relation}",
            "Probability": "{probability:.3f}",
        }
        rows = [
            [s.sent_id or "-", str(s.line or "-"), *(c.format_map(row) for c in cells.values())]
            for s, row in zip(self, map(Suspect.as_dict, self), strict=True)
        ]
        return format_table([["Sentence", "Line", *cells], *rows])


def audit(
    sentences: Iterable[Sentence],
    model: Model | None = None,
    *,
    folds: int = FOLDS,
    convention: Convention | str | None = None,
    pretrained: Model | bool | None = None,
    language: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    threads: int | None = None,
    reviewed: StrPath | Iterable[Row] = (),
) -> Audit:
    """Score each PP with models that have not seen its sentence, and rank the disagreements.

    Every proposal can be applied: it makes no cycle, and breaks none of UD's rules.

    Args:
        sentences: The treebank.
        model: If it is untrained, or was trained on these sentences, each fold is scored by one
            like it that has learnt from the other folds. For English it gets the bundled vectors
            if it has none. By default it is a `ContextRanker`. Outside English, that is trained
            only if it is given `settings`, or if there is no second model to ask.
        folds: How many parts the treebank is cut into.
        convention: Of the treebank; by default, it is detected.
        pretrained: A second model, from other data. It is discounted where the treebank keeps
            overruling it, and then averaged with the first, so that a mere difference of convention
            ranks low. True, the default unless `model` is given, takes the bundled one for the
            language.
        language: A code such as "de". By default, it is detected.
        seed: For the default model.
        settings: Other settings for the default model, such as its `vectors`.
        threads: For the models that are not given.
        reviewed: The file that an earlier audit's page saved, or its rows. A PP is left out while
            it has the head that the reviewer upheld or chose.

    Example:
        >>> pparc.audit(pparc.read_treebank("train.conllu")).write_html("review.html")
    """
    if model and settings:
        raise InputError("settings are for the default model", "give them to your model instead")
    review = read_review(reviewed) if isinstance(reviewed, str | os.PathLike) else reviewed
    pretrained = model is None if pretrained is None else pretrained
    rule = model.candidate_rule if model and model.is_fitted else "wide"
    instances = extract(sentences, candidates=rule, convention=convention)
    require_parses(instances.sentences)
    if not len(instances):
        return Audit()
    language, _ = document_language(instances.sentences, language)
    if pretrained is True:
        threads = threads or (model.threads if model else None)
        pretrained = load_model(default_model(language), threads=threads)
    second_model = pretrained or None
    if second_model and second_model.metadata.has_seen(instances.sentences):
        note("the pretrained model has seen this treebank, so it is not consulted")
        second_model = None

    opinions = []
    if model is None and (settings or language == ENGLISH or not second_model):
        model = default_ranker().set_params(
            **{"seed": seed, "threads": threads, **(settings or {})}
        )
    if model:
        opinions.append(_out_of_fold(model, instances, folds))
    if second_model:
        opinions.append(_allowing_for_conventions(_predict(second_model, instances), instances))
    probabilities = [np.mean(rows, axis=0) for rows in zip(*opinions, strict=True)]
    scheme = Scheme.of(instances.sentences, instances.convention or Convention())
    found = (
        _suspect(instances[i], row, scheme)
        for i, (label, row) in enumerate(zip(instances.labels, probabilities, strict=True))
        if label >= 0 and row[label] < row.max()  # A head that is no candidate is not judged.
    )
    suspects = list(filter(None, found))
    is_open, rejected = unsettled([suspect.as_dict() for suspect in suspects], review)
    result = Audit(_with_patterns(list(compress(suspects, is_open))))
    result.sort(key=lambda suspect: -suspect.probability)
    result.rejected = rejected
    if not all(is_open):
        note(f"{is_open.count(False):,} of the suspects were settled by a review, and are left out")
    return result


def default_ranker() -> Model:
    """The model that an audit trains. The stage `choose` of bench/treebanks.py picks it."""
    return ContextRanker(enrich="pos", tagger=False)


def _predict(model: Model, instances: Instances) -> _Probabilities:
    """Predict in parts, so that the states of a whole treebank are never in memory at once."""
    numbers, firsts = np.arange(len(instances)), range(0, len(instances), _PPS_AT_ONCE)
    parts = (instances.select(numbers[first : first + _PPS_AT_ONCE]) for first in firsts)
    return [row for part in parts for row in model.predict_proba(part)]


def _out_of_fold(model: Model, instances: Instances, folds: int) -> _Probabilities:
    if model.is_fitted and not model.needs_refit(instances.sentences):
        if model.metadata.has_seen(instances.sentences):
            warn(
                "the PP model was trained on these sentences and cannot be refitted without them,"
                " so it will miss errors that it has learnt; name no model"
            )
        return _predict(model, instances)
    needs_vectors = isinstance(model, VectorSettings) and model.vectors is None
    may_borrow = needs_vectors and model.get_params().get("bundled_vectors", True)
    if may_borrow and (vectors := vectors_if_english(instances.words)):
        note("the treebank seems to be English, so the bundled word vectors are used")
        model = model.clone(vectors=vectors)
    rows: dict[int, NDArray[np.float64]] = {}
    for sentences, own in across_folds(model, instances, folds, _predict):
        places = np.flatnonzero(np.isin(instances.sentence_of, sentences))
        rows.update(zip(places.tolist(), own, strict=True))
    return [rows[i] for i in range(len(instances))]


def _allowing_for_conventions(rows: _Probabilities, instances: Instances) -> _Probabilities:
    """Discount a model wherever the treebank keeps overruling it in the same way.

    Take a PP about which the model and the treebank disagree. Among the PPs with the same
    preposition and the same tag of the predicted head, let r be the share of the others that are
    overruled in favour of a head with the same tag as here. The model's probabilities for the PP
    are scaled by 1 - r, and r goes to the annotated head. In these counts, each PP is weighted by
    the model's confidence in it.
    """
    predicted: dict[tuple[str, ...], float] = defaultdict(float)
    overruled: dict[tuple[str, ...], float] = defaultdict(float)
    disputed = {}
    for i, (pp, row) in enumerate(zip(instances, rows, strict=True)):
        if pp.label >= 0:
            best, tags = int(row.argmax()), pp.sentence.tags or []
            kind = pp.sentence.words[pp.preposition - 1].lower(), tags[pp.candidates[best] - 1]
            predicted[kind] += row[best]
            if best != pp.label:
                disputed[i] = (*kind, tags[pp.candidates[pp.label] - 1])
                overruled[disputed[i]] += row[best]
    allowed = list(rows)
    for i, pattern in disputed.items():
        share = (overruled[pattern] - rows[i].max()) / (predicted[pattern[:2]] + _PRIOR_PPS)
        allowed[i] = rows[i] * (1 - share)
        allowed[i][instances.labels[i]] += share
    return allowed


def _suspect(instance: Instance, row: NDArray[np.float64], scheme: Scheme) -> Suspect | None:
    """The likeliest head that beats the annotated one and to which the PP can be moved."""
    sentence, annotated = instance.sentence, float(row[instance.label])
    pp = PP(instance.candidates[instance.label], instance.preposition, instance.object)
    word, editor = scheme.convention.dependent(pp), TreeEditor(sentence, scheme)
    present = editor.tree.relations[word]
    for best in np.argsort(-row, kind="stable")[: np.count_nonzero(row > annotated)]:
        gain = math.log(row[best]) - math.log(max(annotated, _LEAST_PROBABILITY))
        if editor.move(Move(gain, pp._replace(head=instance.candidates[best]))) is None:
            line, (proposed, relation) = sentence.place(word)[1], editor.tree.arc(word)
            facts = sentence.sent_id, line, pp.head, proposed, float(row[best]), annotated
            others = tuple(n for n in _changed_lines(sentence, editor.result()) if n != line)
            return Suspect(*facts, pp, sentence, word, relation, present, other_lines=others)
    return None


def _possible_heads(suspect: Suspect) -> list[int]:
    """The words outside the PP that are neither punctuation nor function words."""
    tree = DependencyTree(suspect.sentence)
    return [
        word
        for word in tree.words
        if suits_head("nmod", tree.relations[word]) and not tree.dominates(suspect.position, word)
    ]


def _changed_lines(old: Sentence, new: Sentence) -> list[int]:
    if old.source is None or "\t" not in old.source.text:
        return []
    before, after = (format_sentence(s, old.source.columns).split("\n") for s in (old, new))
    pairs = enumerate(zip(before, after, strict=True), old.source.line)
    return [number for number, (was, now) in pairs if was != now]


def _with_patterns(suspects: list[Suspect]) -> list[Suspect]:
    """A pattern is a preposition with the tags of both heads, or with a head word that recurs."""

    def pattern(s: Suspect, *, lexical: bool) -> str:
        words, tags = s.sentence.words, s.sentence.tags or []
        head = f'"{words[s.head - 1].lower()}"' if lexical else tags[s.head - 1]
        return f"{words[s.pp.preposition - 1].lower()}: {head} → {tags[s.proposed - 1]}"

    counts = Counter(pattern(s, lexical=True) for s in suspects)
    recurs = (counts[pattern(s, lexical=True)] >= _LEXICAL_PATTERN for s in suspects)
    return [
        replace(s, pattern=pattern(s, lexical=lexical))
        for s, lexical in zip(suspects, recurs, strict=True)
    ]
