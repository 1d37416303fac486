// All that an analyser has learnt, read from its arrays. It is immutable, so threads may share it.
// analyser.hpp runs it.
#pragma once

#include "runtime/corrections.hpp"
#include "runtime/encoders/encoder.hpp"
#include "runtime/morphology/features.hpp"
#include "runtime/morphology/lemmas.hpp"
#include "runtime/output_layers.hpp"

namespace pparc::runtime {

struct Network {
  // The arrays must outlive it. If they do not fit together, it throws std::invalid_argument.
  Network(const NamedArrays& arrays, const Kernels& kernels);

  const LabelSet& label_set() const { return decoder.label_set(); }

  const Decoder decoder;
  const std::unique_ptr<const Encoder> encoder;
  const OutputLayers output_layers;
  const FeatureDecoder feature_decoder;
  const std::optional<Lemmatiser> lemmatiser;
  const Corrections corrections;
};

}  // namespace pparc::runtime
