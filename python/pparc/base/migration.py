"""Turns the header of an older model file into one of the present version, as the file loads.

Releases up to 0.1.0 wrote version 1: one JSON tree, in which a part was `{"$kind", "state"}` and
`{"$same": n}` stood for the nth part to end. Its arrays were numbered, and can be read as they are.
"""

import json

from pparc.base.schema import State

_KINDS = {"experience": "training", "reader": "featuriser", "symbols": "vocabulary"}
_KEYS = _KINDS | {"learnt": "ranker", "stored_encoder": "encoder"}
# In the earliest files a ranker lacks these keys. They are copied from the model's settings or from
# its training metadata.
_REPEATED_IN_RANKER = {
    "context": ("whole", "convention"),
    "closest": ("convention",),
    "backoff": ("convention",),
    "svm": ("vectors", "clusters"),
    **dict.fromkeys(["hc", "hpc", "hpct", "hpcl", "hpcd", "hpcn", "hpcdn"], ("bit_size",)),
}
# Version 1 kept no checksum of a base encoder's tokeniser. These are the checksums for the encoders
# from which the bundled models were trained.
_TOKENIZER_CHECKSUMS = {
    "FacebookAI/roberta-base": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
    "FacebookAI/xlm-roberta-base": (
        "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c"
    ),
}


def from_version_1(tree: str) -> State:
    parts: dict[str, State] = {}

    def convert(node: State) -> State:
        if node.keys() == {"$kind", "state"}:
            kind: str = _KINDS.get(node["$kind"]) or node["$kind"]
            parts[str(len(parts))] = {"$kind": kind} | _upgraded(kind, node["state"], parts)
            return {"$part": str(len(parts) - 1)}
        return {"$part": str(node["$same"])} if node.keys() == {"$same"} else node

    return {"content": json.loads(tree, object_hook=convert), "parts": parts}


def _upgraded(kind: str, state: State, parts: dict[str, State]) -> State:
    if "experience" in state:
        return _model(kind, _renamed(state), parts)
    match kind:
        case "featuriser" | "object_finder":
            return _renamed(state)
        case "vocabulary":
            return {name: {"$map": {"keys": k, "values": v}} for name, (k, v) in state.items()}
        case "tagger":
            state["tag_weights"], state["detail_weights"] = state.pop("weights")
        case "weights":
            state.pop("fixed_point", None)  # This key only chose 16-bit arithmetic.
        case "parser":
            state.setdefault("tokenizers", {})
        case "encoder":
            # The earliest files put a middle layer through the top layer's normalisation, in
            # families such as GPT-2. They go on doing so, since their models learnt from that.
            state.setdefault("skip_final_norm", False)
        case "encoder_changes" if isinstance(state["base"], str):
            state["tokenizer_checksum"] = _TOKENIZER_CHECKSUMS.get(state["base"])
    return state


def _model(kind: str, state: State, parts: dict[str, State]) -> State:
    if kind in ("context", "transformer"):
        state["ranker"] = _renamed(state["ranker"])
    known = state["settings"] | parts[state["training"]["$part"]]
    repeated = {key: known[key] for key in _REPEATED_IN_RANKER.get(kind, ())}
    state["ranker"] = repeated | state["ranker"]
    threshold = 0.5 if kind == "transformer" else 0.3
    return {"tokenizers": {}, "repair_weights": [1.0, 1.0], "pp_threshold": threshold} | state


def _renamed(state: State) -> State:
    return {_KEYS.get(key, key): value for key, value in state.items()}
