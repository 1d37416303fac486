"""Finding the PPs of a treebank that are likely to be annotated wrongly."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pparc.base.progress import note
from pparc.corpus.conventions import PP, Convention
from pparc.corpus.extraction import extract
from pparc.corpus.instances import Instance, Instances
from pparc.corpus.sentence import Sentence
from pparc.evaluation.breakdown import format_table
from pparc.evaluation.examples import Arc, Examples
from pparc.evaluation.report import Figure, Page, Report
from pparc.models.context.context_ranker import ContextRanker
from pparc.models.model import Model
from pparc.models.neural.vector_model import VectorModel
from pparc.models.training.folds import FOLDS, across_folds
from pparc.workflows.loading import bundled_vectors

_ENGLISH_COVERAGE = 90


@dataclass(frozen=True)
class Suspect:
    """`line` is that of the word to reattach; `probability` is that of the `proposed` head."""

    sent_id: str | None
    line: int | None
    head: int
    proposed: int
    probability: float
    head_probability: float
    pp: PP = field(repr=False)
    sentence: Sentence = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        facts = {
            name: value for name, value in vars(self).items() if name not in ("pp", "sentence")
        }
        words = ["", *self.sentence.words]
        return facts | {
            "preposition": words[self.pp.preposition],
            "object": words[self.pp.object],
            "head_word": words[self.head],
            "proposed_word": words[self.proposed],
            "text": self.sentence.text,
        }


class Audit(list[Suspect], Report):
    """Every PP for which the model prefers another head, most suspect first."""

    def page(self) -> Page:
        examples = Examples("Most suspect first")
        for s in self:
            arcs = [Arc("proposed", s.proposed, None, s.probability), Arc("present", s.head, False)]
            examples.add(s.sentence, s.pp, arcs)
        figures = [Figure("Suspect PPs", f"{len(self):,}", "where the model prefers another head")]
        return Page("Treebank audit", figures=figures, examples=examples)

    def __str__(self) -> str:
        rows = [["Sentence", "Line", "PP", "Head", "Proposed", "Probability"]]
        for facts in map(Suspect.as_dict, self):
            rows.append(
                [
                    facts["sent_id"] or "-",
                    str(facts["line"] or "-"),
                    "{preposition} {object}".format_map(facts),
                    "{head_word} ({head})".format_map(facts),
                    "{proposed_word} ({proposed})".format_map(facts),
                    f"{facts['probability']:.3f}",
                ]
            )
        return format_table(rows)


def audit(
    sentences: Iterable[Sentence],
    model: Model | None = None,
    *,
    folds: int = FOLDS,
    convention: Convention | str | None = None,
) -> Audit:
    """Score each PP with a model that has not seen its sentence, and rank the disagreements.

    An untrained `model` lends its settings. If it has no vectors and the treebank is English, it
    gets those of the bundled model.
    """
    model = model or ContextRanker()
    rule = model.candidate_rule if model.is_fitted else "wide"
    instances = extract(sentences, candidates=rule, convention=convention)
    if not len(instances):
        return Audit()
    if model.is_fitted and not model.needs_refit(instances.sentences):
        suspects = _suspects(model, instances)
    else:
        if isinstance(model, VectorModel) and model.vectors is None:
            model = _with_english_vectors(model, instances)
        suspects = [s for _, own in across_folds(model, instances, folds, _suspects) for s in own]
    return Audit(sorted(suspects, key=lambda suspect: -suspect.probability))


def _with_english_vectors(model: VectorModel, instances: Instances) -> VectorModel:
    vectors = bundled_vectors()
    if vectors.coverage(instances.words) < _ENGLISH_COVERAGE:
        return model
    note("the treebank seems to be English, so the bundled word vectors are used")
    return model.clone(vectors=vectors)


def _suspects(model: Model, instances: Instances) -> list[Suspect]:
    """A head that is no candidate is beyond the model, and is not judged."""
    convention = instances.convention or Convention()
    return [
        _suspect(instances[i], chances, convention)
        for i, chances in enumerate(model.predict_proba(instances))
        if (label := instances.labels[i]) >= 0 and chances[label] < chances.max()
    ]


def _suspect(instance: Instance, chances: Any, convention: Convention) -> Suspect:
    pp = PP(instance.candidates[instance.label], instance.preposition, instance.object)
    return Suspect(
        instance.sentence.sent_id,
        instance.sentence.place(convention.dependent(pp))[1],
        pp.head,
        instance.candidates[int(np.argmax(chances))],
        float(chances.max()),
        float(chances[instance.label]),
        pp,
        instance.sentence,
    )
