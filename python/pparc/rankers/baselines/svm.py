"""The linear ranking SVM that Belinkov et al. (2014) compare their models with."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, require
from pparc.base.files import StrPath
from pparc.base.modelfile import State
from pparc.base.progress import note, progress
from pparc.corpus.instances import Instances
from pparc.models import segments
from pparc.models.segments import Floats
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.baselines.keys import find
from pparc.rankers.baselines.templates import (
    GROUPS,
    Features,
    TemplateFeaturiser,
    expand,
    groups_needed,
)
from pparc.rankers.model import RankerModel
from pparc.rankers.scoring import Ranker
from pparc.vectors.clusters import Clusters, read_clusters
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.lexicon import Lexicon
from pparc.vectors.table import Vectors

_COSTS = (0.03, 0.1, 0.3, 1.0)
_LEXICON_PARTS = ("wordnet", "verbnet")
_VOCABULARY = 100_000


@dataclass(eq=False)
class LinearScorer(Ranker):
    templates: Sequence[str]
    enrichment: Enrichment
    vectors: Vectors | None
    clusters: Clusters | None
    cost: float
    keys: NDArray[np.uint64]  # of the features, ascending
    weights: Floats  # for each key, and then 0 for any other
    is_folded: bool = False  # Older files have the keys of words as they were spelt.

    def __post_init__(self) -> None:
        self.templates = expand(self.templates)
        self.weights = self.weights.reshape(len(self.keys) + 1)

    def features(self, instances: Instances) -> Features:
        sources = self.enrichment, self.vectors, self.clusters
        featuriser = TemplateFeaturiser(instances, *sources, self.is_folded)
        parts = zip(*map(featuriser.features, self.templates), strict=True)
        return Features(*map(np.concatenate, parts))

    def scores(self, features: Features, instances: Instances) -> Floats:
        terms = self.weights[find(self.keys, features.keys)] * features.values
        return np.bincount(features.rows, terms, len(instances.candidates)).astype(np.float32)

    def logits(self, instances: Instances, threads: int) -> Floats:
        return self.scores(self.features(instances), instances)[:, None]


@dataclass(eq=False, repr=False)
class SVMRanker(RankerModel):
    """Ranks the right head above each other candidate by a margin. Training needs the extra `svm`.

    The score is w · φ(head, preposition, object), where φ has a few values for each template in
    Table 4 of Belinkov et al. (2014, section 5.3).
    A candidate costs a binary search for each value.

    Settings, beside those of `Model`:
        vectors: For the cosine of head and object.
        clusters: Brown clusters, or a path for `read_clusters`.
        templates: Names of templates or groups; see `pparc.rankers.baselines.templates`. By
            default, every template of the paper's Table 4 whose source is at hand.
        lexicons: For another language: `Lexicon`s or paths, named "wordnet" and "verbnet".
        cost: The SVM's C, for each pair of candidates; by default chosen on dev.
    """

    kind = "svm"
    ranker_class = LinearScorer

    vectors: Vectors | None = None
    _: KW_ONLY
    clusters: Clusters | StrPath | None = None
    templates: str | Sequence[str] | None = None
    lexicons: Sequence[Lexicon | StrPath] = ()
    cost: float | None = None

    def describe(self) -> dict[str, Any]:
        own: LinearScorer = self.ranker
        facts = {"templates": own.templates, "cost": own.cost, "parameters": len(own.keys)}
        return super().describe() | facts

    def _fit(self, data: TrainingSet, trainer: Trainer) -> LinearScorer:
        require("sklearn", "svm")
        if self.cost is not None and not 0 < self.cost < np.inf:
            raise InputError(f"the cost cannot be {self.cost}", "give a number above 0")
        ranker = self._untrained(data.train)
        note(f"templates: {' '.join(ranker.templates)}")
        costs = [self.cost] if self.cost else _COSTS if data.dev else [0.1]
        return _learn(ranker, data, costs, trainer.seed)

    def _refit(self, data: TrainingSet, trainer: Trainer) -> LinearScorer:
        return _learn(self.ranker, data, [self.ranker.cost], trainer.seed)

    def _untrained(self, train: Instances) -> LinearScorer:
        """Settle the templates, and what they read."""
        if not isinstance(self.vectors, Vectors | None):
            raise InputError("the SVM baseline cannot use token states", "give it word vectors")
        asked = None if self.templates is None else expand(self.templates)
        needed = groups_needed(asked or ())
        # A word's tags are templates of their own here, so enrichment is only the lexicons.
        if asked is None:
            available = Enrichment(True, self.lexicons).without_tags()
        else:
            available = Enrichment(needed.intersection(_LEXICON_PARTS), self.lexicons)
        enrichment = available.fit(train)
        at_hand = {
            "treebank": True,
            "wordnet": enrichment.width > enrichment.frame_width,
            "verbnet": enrichment.frame_width > 0,
            "vectors": self.vectors is not None,
            "clusters": self.clusters is not None,
            "prefixes": self.clusters is not None,
        }
        for group in sorted(needed):
            if not at_hand[group]:
                source = "vectors" if group == "vectors" else "Brown clusters"
                raise InputError(f"these templates need {source}", "give them, or name others")
        templates = asked or expand(group for group in GROUPS if at_hand[group])
        needed = groups_needed(templates)
        vectors = clusters = None
        if self.vectors is not None and "vectors" in needed:
            vectors = self.vectors.subset(train.words, _VOCABULARY)
        if self.clusters is not None and needed & {"clusters", "prefixes"}:
            given = self.clusters
            clusters = given if isinstance(given, Clusters) else read_clusters(given)
        keys, weights = np.empty(0, np.uint64), np.zeros(1, np.float32)
        return LinearScorer(
            templates, enrichment, vectors, clusters, 0.0, keys, weights, is_folded=True
        )

    def _settings(self) -> State:
        own: LinearScorer = self.ranker
        sources = {"vectors": own.vectors, "clusters": own.clusters}
        return super()._settings() | sources | {"lexicons": list(own.enrichment.given.values())}


def _learn(
    ranker: LinearScorer, data: TrainingSet, costs: Iterable[float], seed: int
) -> LinearScorer:
    """The ranker with new weights, under the cost that does best on dev."""
    from scipy.sparse import csr_matrix

    train, dev = data.train, data.dev
    rows, keys, values = ranker.features(train)
    keys, columns = np.unique(keys, return_inverse=True)
    shape = len(train.candidates), len(keys)
    features = csr_matrix((values.astype(np.float64), (rows, columns)), shape)
    gold = segments.spread(train.offsets[:-1] + train.labels, train.offsets)
    wrong = segments.spread(train.labels >= 0, train.offsets) & (gold != np.arange(len(gold)))
    differences = features[gold[wrong]] - features[wrong]

    held_out = ranker.features(dev) if dev else None
    results = []
    for cost in progress(costs, desc="training", unit="cost"):
        weights = _solve(differences, cost, seed)
        used = np.flatnonzero(weights)
        weights = np.append(weights[used], np.float32(0))
        trial, accuracy = replace(ranker, cost=cost, keys=keys[used], weights=weights), 0.0
        if dev and held_out:
            accuracy = segments.accuracy(trial.scores(held_out, dev), dev.offsets, dev.labels)
            note(f"C = {cost}: dev accuracy {accuracy:.2f}")
        results.append((accuracy, trial))
    return max(results, key=lambda result: result[0])[1]


def _solve(differences: Any, cost: float, seed: int) -> Floats:
    """Weights that score each row of `differences` at least 1, as far as `cost` makes it pay."""
    from scipy.sparse import diags, vstack
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if not differences.nnz:
        return np.zeros(differences.shape[1], np.float32)
    # liblinear wants two classes. With no intercept, negating a row and its label changes nothing.
    rows = differences if differences.shape[0] > 1 else vstack([differences] * 2)
    signs = np.resize([1.0, -1.0], rows.shape[0])
    machine = LinearSVC(
        C=cost, loss="hinge", dual=True, fit_intercept=False, tol=0.1, random_state=seed % 2**32
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        machine.fit(diags(signs) @ rows, signs)
    return np.asarray(machine.coef_[0], np.float32)
