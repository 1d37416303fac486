"""The keys under which a model file holds each class's fields.

The keys are the format, and do not change. When a field is renamed, its line here becomes
`key="new_name"`. A new field needs a key here, and a default for the files that lack it.
Classes that are not listed spell their keys out in `_state`, or are a user's own, whose fields are
stored under their names.
"""

import dataclasses
import functools
import inspect
import types
from typing import Any, Union, get_args, get_origin, get_type_hints

State = dict[str, Any]


def _keys(*same: str, **renamed: str) -> dict[str, str]:
    """Map each stored key to the name of the field that it holds."""
    return {key: key for key in same} | renamed


_NETWORKS = "inputs", "members", "prior"
_PREDICTOR = _keys("calibration", "tagger", training="metadata")

SCHEMA = {
    # What any model has
    "Pipeline": _PREDICTOR | _keys("ranker", "corrections", finder="object_network"),
    "TrainingMetadata": _keys(
        "convention",
        "candidate_rule",
        "tags",
        "common_words",
        "common_share",
        "seen",
        "languages",
        whole="from_sentences",
    ),
    "Convention": _keys("heads", "side"),
    "ObjectNetwork": _keys("featuriser", "weights"),
    "Tokenizer": _keys("language", "rules", "word_f1"),
    "LearntRules": _keys(
        "joining",
        "splitting",
        "analyses",
        "clitics",
        "vocabulary",
        "letters",
        "letters_share_token",
        "syllables",
        "moves_stops",
        "folds_spelling",
    ),
    "WordBoundaries": _keys("weights", "vocabulary", "lexicon", "beam"),
    # A corrected model
    "Changes": _keys("base", "corrections"),
    # Words as numbers
    "Vectors": _keys("words", "matrix"),
    "TokenStates": _keys("dim"),
    "Inputs": _keys("source", "mean", "scale", "relearned", "enrichment"),
    "Featuriser": _keys("vocabulary", "inputs", "relations", "other_prepositions"),
    "WordClusters": _keys("lookup", "is_folded"),
    "Lookup": _keys("keys", "values"),
    # The context ranker in floats
    "TaggedNetwork": _keys(
        *_NETWORKS, "featuriser", "knows_heads", "convention", whole="from_sentences"
    ),
    "Weights": _keys("name", "shape", "values"),
    # The analysers
    "RecurrentAnalyser": _PREDICTOR | _keys("network", "inputs", "prior"),
    "TransformerAnalyser": _PREDICTOR | _keys("network", "changes", "is_refittable"),
    "EncoderChanges": _keys(
        "base", "layers", "base_checksum", "tokenizer_checksum", "rounds", "word_layers"
    ),
    "ArcScores": _keys("analyser"),
    # The papers' models
    "CompositionNetwork": _keys(*_NETWORKS, "positions", "bit_size"),
    "TensorNetwork": _keys(*_NETWORKS, "positions", "beta", "object_columns", "strength", "rank"),
    "Positions": _keys("left", "right", "in_words"),
    "Beta": _keys("name", "prepositions", "vectors", "basis", "commonest"),
    "LinearScorer": _keys(
        "templates", "enrichment", "vectors", "clusters", "cost", "keys", "weights", "is_folded"
    ),
    "AttachmentCounts": _keys("keys", "counts", "convention", "is_folded"),
    "Nearness": _keys("convention"),
    # The parser and its hooks
    "Encoding": _keys("tagger", "columns", "lemmas", "common_words", "languages", "is_stacked"),
    "Morphology": _keys("lemma_table", "from_model"),
    "ParsingModel": _keys(
        "search", "tree", "labeller", "relations", "relation_uses", "label_trust"
    ),
    "Search": _keys("order", "projective", "pruners", "beam_heads", "beam_width", "trust"),
    "PPArcHook": _keys("model", "convention", "mode", "folds"),
    "StackHook": _keys("model", "mode", "folds"),
}


def is_record(value: Any) -> bool:
    """Whether the value is stored with keys. A named tuple outside the schema becomes a list."""
    return dataclasses.is_dataclass(value) or bool(listed_keys(type(value)))


def listed_keys(cls: type) -> dict[str, str]:
    return SCHEMA.get(cls.__name__, {}) if cls.__module__.startswith("pparc.") else {}


def to_state(value: Any) -> State:
    """The attributes that match the constructor's arguments, under their stored keys."""
    return {key: getattr(value, name) for key, (name, _) in _fields(value.__class__).items()}


def construct(annotation: Any, stored: Any) -> Any:
    """A value from a file, with the objects, sets and tuples that its annotation declares.

    This undoes `to_state`. An argument that is not stored takes its default.
    """
    cls, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if cls in (Union, types.UnionType):
        options = [option for option in arguments if option is not type(None)]
        return stored if stored is None or len(options) > 1 else construct(options[0], stored)
    if cls is tuple or (cls in (list, set, frozenset) and arguments in ((), (str,))):
        return cls(stored)
    if cls in (list, set, frozenset):
        return cls(construct(arguments[0], item) for item in stored)
    if hasattr(cls, "_fields") and isinstance(stored, list):
        stored = dict(zip(list(_fields(cls))[: len(stored)], stored, strict=True))
    has_fields = any(hasattr(cls, mark) for mark in ("__dataclass_fields__", "_fields", "_restore"))
    if not has_fields or isinstance(stored, cls):
        return stored
    fields = _fields(cls)
    return cls(**{fields[key][0]: construct(fields[key][1], item) for key, item in stored.items()})


@functools.cache
def _fields(cls: Any) -> dict[str, tuple[str, Any]]:
    """Map each stored key to the name and annotation of the constructor's argument for it."""
    key_of = {name: key for key, name in listed_keys(cls).items()}
    annotations, names = get_type_hints(cls), inspect.signature(cls).parameters
    return {key_of.get(name, name): (name, annotations.get(name)) for name in names}
