"""The recurrent network in floats: its start, its targets, and its way to 8 bits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from pparc.analysers.labels import Labels
from pparc.analysers.targets import LABEL_COLUMNS, Targets, perturbed
from pparc.base import extension
from pparc.base.folding import folding_table
from pparc.base.network_arrays import (
    layer_arrays,
    lower_case,
    matrix_arrays,
    matrix_in,
    string_array,
    strings_in,
)
from pparc.base.tensors import Arrays
from pparc.corpus.batch import Indices, offsets_of
from pparc.corpus.conventions import Convention
from pparc.models.neural.inputs import Inputs
from pparc.models.neural.weights import Weights
from pparc.models.segments import Floats, TopK, best
from pparc.models.training.supervision import Supervision
from pparc.vectors.table import Vectors

if TYPE_CHECKING:
    from pparc._native.models import Objective

TABLES = ("spellings", "given_tags", "given_fine_tags")
LEXICON = ("projection", "projection_bias", "forms")  # the parts that are summed into it

_MOST_FORMS, _MOST_SPELLINGS = 40_000, 8_192
_UNKNOWN_WORDS = 0.02  # the share of words that training hides, to teach what unknown ones mean


@dataclass(eq=False)
class TrainableNetwork:
    """`vectors` has a row for each of `keys`, and `form_counts` one for each that has a form."""

    weights: Weights
    fixed: Arrays  # those that training leaves alone; after the first training, the lexicon too
    keys: list[str]
    vectors: Floats
    form_keys: Indices
    form_counts: Indices

    @classmethod
    def new(
        cls,
        data: Supervision,
        counted: Arrays,
        inputs: Inputs,
        sizes: dict[str, int],
        random: np.random.Generator,
    ) -> Self:
        """The lexicon has the words of the vectors, and the data's commonest."""
        assert isinstance(inputs.source, Vectors)
        tables = {"lower_case": lower_case()} | string_array("key_folding", folding_table())
        words = Counter(data.instances.words)
        counts = Counter[str]()
        for key, count in zip(_spelt(list(words), tables)[0], words.values(), strict=True):
            counts[key] += count
        forms = {key: n for key, n in counts.most_common(_MOST_FORMS) if n > 1 and key}
        vector_rows: dict[str, int] = {"": -1}
        for row, key in enumerate(_spelt(inputs.source.words, tables)[0]):
            vector_rows.setdefault(key, row)
        keys = list(dict.fromkeys(["", *forms, *vector_rows]))
        rows = np.array([vector_rows.get(key, -1) for key in keys])
        vectors = inputs.standardise(inputs.source.matrix[rows]) * (rows >= 0)[:, None]

        shape = _shape(counted) | {"dim": inputs.dim, "n_forms": len(forms)}
        shape |= {"n_spellings": min(4 * len(counts), _MOST_SPELLINGS)}
        weights = Weights("Recurrent", shape | sizes)
        for name, matrix in weights.matrices().items():
            if name.startswith("lstm") and name.endswith("bias"):
                matrix.reshape(2, 4, -1)[:, 1] = 1  # forget gates start open
            elif matrix.size and not name.endswith(("bias", "query", "forms", *TABLES)):
                matrix[:] = random.uniform(-1, 1, matrix.shape) * np.sqrt(2 / len(matrix))
        form_keys = np.arange(1, len(forms) + 1, dtype=np.int32)
        form_counts = np.array(list(forms.values()), np.int32)
        fixed = counted | string_array("keys", keys) | tables
        return cls(weights, fixed, keys, vectors, form_keys, form_counts)

    @classmethod
    def of(cls, network: Arrays, counted: Arrays | None = None) -> Self:
        """A trained network. Its lexicon takes the place of word vectors.

        If `counted` gives it features, their layer starts from zero.
        """
        fixed = network | (counted or {})
        lexicon = matrix_in(network, "lexicon")
        shape = _shape(fixed) | {
            "dim": lexicon.shape[1],
            "hidden": lexicon.shape[1],
            "n_forms": 0,
            "n_spellings": len(network["spellings"]),
            "units": network["lstm0_forwards"].shape[1],
            "layers": sum(name.endswith("_forwards") for name in network),
        }
        weights = Weights("Recurrent", shape)
        is_first_time_for_features = not Labels.in_network(network).features
        weights["projection"][:] = np.eye(lexicon.shape[1])
        weights["projection_bias"][:] = lexicon[0]
        for name, matrix in weights.matrices().items():
            if not matrix.size or (name.startswith("features") and is_first_time_for_features):
                continue
            if name in TABLES:
                matrix[:] = matrix_in(network, name)
            elif name not in LEXICON and name.endswith("_bias"):
                matrix[:] = network[name.replace("_bias", ".bias")]
            elif name not in LEXICON:
                matrix[:] = matrix_in(network, name).T
        keys, none = strings_in(network, "keys"), np.empty(0, np.int32)
        return cls(weights, fixed, keys, lexicon - lexicon[0], none, none)

    def arrays(self, values: Floats) -> Arrays:
        """The network with these parameters, as the runtime reads it."""
        matrices, arrays = self.weights.holding(values).matrices(), dict(self.fixed)
        if "lexicon" not in arrays:
            lexicon = self.vectors @ matrices["projection"] + matrices["projection_bias"]
            lexicon[self.form_keys] += matrices["forms"]
            arrays |= matrix_arrays("lexicon", lexicon)
        for name, matrix in matrices.items():
            if name in TABLES:
                arrays |= matrix_arrays(name, matrix)
            elif name not in LEXICON and not name.endswith("_bias"):
                bias = matrices.get(f"{name}_bias", np.zeros((1, matrix.shape[1]), np.float32))
                arrays |= layer_arrays(name, matrix.T, bias[0])
        return arrays

    def objective(
        self,
        data: Supervision,
        convention: Convention,
        *,
        dropout: float,
        tag_dropout: float,
        recase: np.random.Generator | None = None,
    ) -> Objective:
        """Its examples are the sentences. `recase` puts a few wholly in lower or upper case."""
        encoding = Targets(Labels.in_network(self.fixed), convention)
        targets = encoding.of(data)
        if recase:
            targets = [perturbed(sentence, recase) for sentence in targets]
        types: dict[str, int] = {}
        words = chain.from_iterable(sentence.words for sentence in targets)
        tokens = np.fromiter((types.setdefault(word, len(types)) for word in words), np.int32)
        keys, hashes = _spelt(list(types), self.fixed)
        rows = extension.models.look_up(keys, {key: i for i, key in enumerate(self.keys)}, 0)
        forms = np.full(len(self.keys), -1, np.int32)
        forms[self.form_keys] = np.arange(len(self.form_keys))

        def column(name: str) -> Indices:
            return np.concatenate([getattr(sentence, name) for sentence in targets])

        shape = self.weights.shape
        supersenses = data.supersenses if shape["n_supersenses"] else TopK.unknown(len(tokens))
        objective: Objective = self.weights.network.objective(
            starts=offsets_of(data.instances.batch.lengths),
            vectors=self.vectors,
            vector_rows=rows[tokens],
            forms=forms[rows[tokens]],
            spellings=(hashes % shape["n_spellings"]).astype(np.int32)[tokens],
            **{name: column(name) for name in (*LABEL_COLUMNS, "features")},
            feature_sets=encoding.feature_sets(),
            feature_starts=encoding.labels.feature_starts(),
            prepositions=column("prepositions"),
            heads=(column("heads"), column("head_weights")),
            supersenses=supersenses,
            pps=_words_of_labelled_pps(data),
            dropout=dropout,
            word_dropout=_UNKNOWN_WORDS * (dropout > 0),
            tag_dropout=tag_dropout,
            form_dropout=(dropout / 2 + 1 / (1 + self.form_counts)).astype(np.float32),
        )
        return objective


def _shape(network: Arrays) -> dict[str, int]:
    labels = Labels.in_network(network)._asdict()
    return {f"n_{layer}": len(own) for layer, own in labels.items()}


def _spelt(words: Sequence[str], tables: Arrays) -> tuple[list[str], Indices]:
    """Each word's key in a lexicon, and the hashes of its spelling."""
    keys, hashes = extension.models.spell(list(words), tables)
    return [key.decode() for key in keys], hashes


def _words_of_labelled_pps(data: Supervision) -> tuple[Indices, Indices]:
    """For each preposition that has a supersense, the places of its object and head; else -1."""
    found = data.instances
    heads = found.candidates[found.offsets[:-1] + best(data.targets, found.offsets)]
    known = (data.supersenses.weights[found.prepositions, 0] > 0) & (found.labels >= 0)
    places = np.full((2, len(found.places)), -1, np.int32)
    places[:, found.prepositions[known]] = found.places[np.stack([found.objects, heads])[:, known]]
    return places[0], places[1]
