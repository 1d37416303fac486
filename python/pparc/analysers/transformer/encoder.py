"""A transformer encoder in floats, as training needs it; and its way to the runtime's arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pparc.base import quantisation
from pparc.base.network_arrays import layer_arrays, matrix_arrays, matrix_in
from pparc.base.tensors import Arrays
from pparc.corpus.batch import Indices
from pparc.models.segments import Floats

Parameters = dict[str, Floats]  # under the names that the modules in PyTorch give them

N_CASINGS = 4

_TABLES = ("subword_vectors", "positions", "casings")
_PREFIXES = ("subword", "positions", "casings", "embedding_norm", "layers.")


@dataclass(eq=False, frozen=True)
class FloatEncoder:
    parameters: Parameters
    tokenizer: Arrays  # from `compile_tokenizer`
    attention_heads: int
    epsilon: float  # of the layer norms
    has_two_bit_subwords: bool = False
    word_layers: int = 0  # So many of the highest layers read the mean of each word's subwords.

    @classmethod
    def in_network(cls, network: Arrays) -> FloatEncoder:
        own = {name: array for name, array in network.items() if name.startswith(_PREFIXES)}
        parameters = parameters_in({k: v for k, v in own.items() if not k.startswith("subwords.")})
        if has_two_bits := "subword_codes" in own:
            del parameters["subword_codes.weight"]
            parameters["subword_vectors.weight"] = subword_rows(network, slice(None))
        return cls(
            parameters,
            {name: array for name, array in own.items() if name.startswith("subwords.")},
            int(network["attention_heads"][0]),
            float(own["embedding_norm.epsilon"][0]),
            has_two_bits,
            int(network["word_layers"][0]) if "word_layers" in network else 0,
        )

    @property
    def layers(self) -> int:
        return sum(name.endswith(".qkv.weight") for name in self.parameters)

    @property
    def width(self) -> int:
        return int(self.parameters["positions.weight"].shape[1])

    @property
    def window(self) -> int:
        """The most subwords that it can read at once."""
        return len(self.parameters["positions.weight"])

    def with_more_layers(self, deeper: FloatEncoder) -> FloatEncoder:
        added = {k: v for k, v in deeper.parameters.items() if k not in self.parameters}
        return self._with_layers_of(self.parameters | added)

    def with_lowest_layers(self, count: int) -> FloatEncoder:
        dropped = tuple(f"layers.{number}." for number in range(count, self.layers))
        kept = {k: v for k, v in self.parameters.items() if not k.startswith(dropped)}
        return self._with_layers_of(kept)

    def _with_layers_of(self, parameters: Parameters) -> FloatEncoder:
        """It goes on reading words from the same layer, if it still has that layer."""
        resized = replace(self, parameters=parameters)
        word_layers = self.word_layers and max(self.word_layers + resized.layers - self.layers, 0)
        return replace(resized, word_layers=word_layers)

    def with_changes(self, changes: Arrays) -> FloatEncoder:
        """After one round of `EncoderChanges`."""
        parameters = dict(self.parameters)
        for name in changes.keys() & parameters.keys():
            change = changes[name]
            if change.dtype == np.uint8:
                codes = quantisation.unpack(change, 2, parameters[name].shape[1])
                change = changes["levels"][codes] * changes[f"{name}.scales"][:, None]
            parameters[name] = parameters[name] + change
        return replace(self, parameters=parameters)

    def arrays(self) -> Arrays:
        parameters = dict(self.parameters)
        sizes = {"attention_heads": self.attention_heads, "word_layers": self.word_layers}
        arrays = self.tokenizer | {name: np.array([size], np.int32) for name, size in sizes.items()}
        if self.has_two_bit_subwords:
            codes, scales = quantisation.quantise(parameters.pop("subword_vectors.weight"), 4)
            arrays["subword_codes"] = quantisation.pack(codes, 2).view(np.int8)
            arrays["subword_codes.scales"] = scales
        return arrays | arrays_of(parameters, self.epsilon)


def subword_rows(network: Arrays, rows: slice | Indices) -> Floats:
    """Some rows of a network's table of subwords."""
    if "subword_codes" not in network:
        scales = network["subword_vectors.scales"][rows, None]
        return np.asarray(network["subword_vectors"][rows] * scales, np.float32)
    packed, width = network["subword_codes"][rows].view(np.uint8), network["positions"].shape[1]
    codes = quantisation.unpack(packed, 2, width)
    return quantisation.dequantise(codes, network["subword_codes.scales"][rows], 4)


def arrays_of(parameters: Parameters, epsilon: float) -> Arrays:
    """The tables, affine maps and layer norms among some parameters, as the runtime reads them."""
    arrays: Arrays = {}
    for name in (key.removesuffix(".weight") for key in parameters if key.endswith(".weight")):
        weight = parameters[f"{name}.weight"]
        if name in _TABLES:
            arrays |= matrix_arrays(name, weight)
        elif weight.ndim == 2:
            arrays |= layer_arrays(name, weight, parameters[f"{name}.bias"])
        else:
            arrays |= {
                f"{name}.{part}": parameters[f"{name}.{part}"] for part in ("weight", "bias")
            }
            arrays[f"{name}.epsilon"] = np.array([epsilon], np.float32)
    return arrays


def parameters_in(arrays: Arrays) -> Parameters:
    """Undoes `arrays_of`, and passes over any other array."""
    matrices = (name for name, array in arrays.items() if array.dtype == np.int8)
    vectors = {name: array for name, array in arrays.items() if name.endswith((".weight", ".bias"))}
    return vectors | {f"{name}.weight": matrix_in(arrays, name) for name in matrices}
