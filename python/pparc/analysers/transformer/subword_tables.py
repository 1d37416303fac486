"""Compiles an encoder's tokeniser into the arrays that cpp/runtime/subwords reads."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.analysers.transformer.character_tables import CharacterTables
from pparc.base.errors import InputError
from pparc.base.modelfile import Arrays
from pparc.base.network_arrays import string_array, strings_in

_Part = Mapping[str, Any]  # a part of a tokeniser, as the JSON of `tokenizers` describes it

_REMEDY = "give a BERT, MiniLM, RoBERTa, XLM-RoBERTa or CamemBERT encoder with its own tokeniser"
_SPECIAL_IDS = ("subwords.unknown", "subwords.opening", "subwords.closing")
_SPACE_MARK = "\u2581"
_METASPACE = {
    "type": "Metaspace",
    "replacement": _SPACE_MARK,
    "prepend_scheme": "always",
    "split": True,
}
_STRIP_END = {"type": "Strip", "strip_left": False, "strip_right": True}


def compile_tokenizer(tokenizer_json: str) -> Arrays:
    """The arrays of a tokeniser in the JSON of the `tokenizers` library, whose ids they keep.

    Raises:
        InputError: If the tokeniser is damaged, or has a part that the runtime cannot reproduce.
    """
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        ends = tokenizer.encode("").ids
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"cannot read the encoder's tokeniser ({error})", _REMEDY) from error
    # The library writes every setting in today's form, and each score as it has rounded it.
    description = json.loads(tokenizer.to_str())
    _require(bool(ends), "puts no special subwords around a sentence")
    for added in description["added_tokens"]:
        _require(added["special"], f"has the added word {added['content']!r}")

    model = description["model"]
    compilers = {"WordPiece": _wordpiece, "Unigram": _unigram, "BPE": _byte_pairs}
    _require(model["type"] in compilers, f"has a model of the type {model['type']}")
    ids = range(len(model["vocab"])) if model["type"] == "Unigram" else model["vocab"].values()
    size = max(*ends, max(ids, default=0)) + 1
    tables = CharacterTables()
    arrays = _integers(size=size, opening=ends[0], closing=ends[-1])
    arrays |= compilers[model["type"]](description, size, tables)
    arrays |= _normaliser(_steps(description["normalizer"]), tokenizer.normalizer, tables)
    return arrays | tables.arrays()


def required_subwords(arrays: Arrays) -> NDArray[np.int32]:
    """The ids that `with_subwords` must keep: the unknown, the opening and the closing subword."""
    return np.unique(np.concatenate([arrays[name] for name in _SPECIAL_IDS if name in arrays]))


def with_subwords(arrays: Arrays, kept: NDArray[np.integer[Any]]) -> Arrays:
    """The same tokeniser with only the subwords `kept`, which are numbered anew from 0.

    Args:
        arrays: A Unigram or WordPiece tokeniser. Any other arrays among them are passed on.
        kept: Ascending ids, with those of `required_subwords` among them.
    """
    if "subwords.vocabulary" not in arrays:
        raise InputError("a byte-level BPE tokeniser cannot drop subwords")
    vocabulary = strings_in(arrays, "subwords.vocabulary")
    if not np.array_equal(kept, np.intersect1d(kept, np.arange(len(vocabulary)))):
        raise InputError(f"the kept subwords must be ascending ids below {len(vocabulary)}")
    if not np.isin(required_subwords(arrays), kept).all():
        raise InputError("the unknown, the opening and the closing subword must be kept")
    result = arrays | _integers(size=len(kept))
    result |= string_array("subwords.vocabulary", (vocabulary[id_] for id_ in kept.tolist()))
    for name in _SPECIAL_IDS:
        result[name] = np.searchsorted(kept, arrays[name]).astype(np.int32)
    if "subwords.scores" in arrays:
        result["subwords.scores"] = arrays["subwords.scores"][kept]
    return result


def _wordpiece(description: _Part, size: int, tables: CharacterTables) -> Arrays:
    model, steps = description["model"], _steps(description["pre_tokenizer"])
    _require(_types(steps) == ["BertPreTokenizer"], f"splits text for WordPiece by {steps}")
    _require(model["continuing_subword_prefix"] == "##", "does not mark inner subwords with ##")
    _require(model["unk_token"] in model["vocab"], "has no subword for unknown text")
    tables.add_bert_punctuation()
    subwords = [""] * size
    for subword, id_ in model["vocab"].items():
        subwords[id_] = subword
    return _vocabulary(subwords) | _integers(
        unknown=model["vocab"][model["unk_token"]],
        longest_token=min(model["max_input_chars_per_word"], 2**31 - 1),
    )


def _unigram(description: _Part, size: int, _: CharacterTables) -> Arrays:
    model, steps = description["model"], _steps(description["pre_tokenizer"])
    splits_at_whitespace = steps == [{"type": "WhitespaceSplit"}, _METASPACE]
    _require(splits_at_whitespace or steps == [_METASPACE], f"splits text for Unigram by {steps}")
    _require(not model["byte_fallback"], "cuts unknown text into bytes")
    _require(model["unk_id"] is not None, "has no subword for unknown text")
    entries = model["vocab"] + [("", 0.0)] * (size - len(model["vocab"]))
    scores = np.array([score for _, score in entries], "<f8")
    return (
        _vocabulary([subword for subword, _ in entries])
        | {"subwords.scores": scores.view("<i4").reshape(size, 2)}
        | _integers(unknown=model["unk_id"], splits_at_whitespace=splits_at_whitespace)
    )


def _byte_pairs(description: _Part, _: int, tables: CharacterTables) -> Arrays:
    model, steps = description["model"], _steps(description["pre_tokenizer"])
    is_byte_level = _types(steps) == ["ByteLevel"] and steps[0]["use_regex"]
    _require(is_byte_level, f"splits text for BPE by {steps}")
    _require(not _steps(description["normalizer"]), "normalises text for byte-level BPE")
    for setting in ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "ignore_merges"):
        _require(not model[setting], f"has the BPE setting {setting}")
    tables.add_letters_and_numbers()
    ids = model["vocab"]
    byte_ids = [ids.get(character, -1) for character in _byte_characters()]
    leaves_out_unknown = model["unk_token"] is None and not model["byte_fallback"]
    _require(leaves_out_unknown or -1 not in byte_ids, "lacks the subwords of some bytes")
    merges = [(ids[left], ids[right], ids[left + right]) for left, right in model["merges"]]
    return {
        "subwords.byte_ids": np.array(byte_ids, np.int32),
        "subwords.merges": np.array(merges, np.int32).reshape(-1, 3),
    }


def _byte_characters() -> list[str]:
    """How a byte-level vocabulary spells each byte: the invisible ones take letters from U+0100."""
    invisible = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
    return [chr(256 + invisible.index(byte) if byte in invisible else byte) for byte in range(256)]


def _normaliser(steps: list[_Part], normaliser: Any, tables: CharacterTables) -> Arrays:
    types = _types(steps)
    repeated_spaces, strips_end = "", False
    # NFD sorts the marks on a letter, so it treats each character alone only if they are dropped.
    if types and set(types) <= {"BertNormalizer", "Lowercase", "StripAccents", "NFD"}:
        _require("NFD" not in types or "StripAccents" in types, f"has the normalisers {types}")
        tables.add_normaliser(normaliser)
    else:
        rest = list(steps)
        if rest and rest[0]["type"] == "Precompiled":
            try:
                tables.add_precompiled_normaliser(rest.pop(0))
            except (IndexError, ValueError) as error:
                raise InputError("cannot read the encoder's normaliser", _REMEDY) from error
        if strips_end := rest[:1] == [_STRIP_END]:
            rest.pop(0)
        if rest and rest[0].get("pattern") == {"Regex": " {2,}"}:
            repeated_spaces = rest.pop(0)["content"]
            _require(repeated_spaces in (" ", _SPACE_MARK), f"has the normalisers {types}")
        _require(not rest, f"has the normalisers {types}")
    arrays = string_array("subwords.repeated_spaces", [repeated_spaces])
    return arrays | _integers(strips_end=strips_end)


def _steps(part: _Part | None) -> list[_Part]:
    """The steps of a normaliser or a pre-tokeniser, in order."""
    if part is None:
        return []
    if part["type"] != "Sequence":
        return [part]
    inner = part.get("normalizers", part.get("pretokenizers"))
    return [step for child in inner for step in _steps(child)]


def _types(steps: list[_Part]) -> list[str]:
    return [step["type"] for step in steps]


def _vocabulary(subwords: list[str]) -> Arrays:
    _require("\0" not in "".join(subwords), "has a subword with a zero byte")
    return string_array("subwords.vocabulary", subwords)


def _integers(**values: int) -> Arrays:
    return {f"subwords.{name}": np.array([value], np.int32) for name, value in values.items()}


def _require(holds: bool, finding: str) -> None:
    if not holds:
        raise InputError(f"the encoder's tokeniser is not supported: it {finding}", _REMEDY)
