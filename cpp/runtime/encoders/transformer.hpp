// A transformer encoder of the BERT family (Devlin et al., 2019), with its products in 8 bits.
// analysers/transformer/torch_modules.py trains it, and is its twin in floats.
//
// A word's state is that of its first subword. If there are `word_layers`, so many of the highest
// layers read one row for each word instead, which begins as the mean of its subwords' rows.
//
// The subwords of several sentences go through each product together, with no padding. Each row is
// quantised with a scale of its own, so a sentence's states do not depend on its neighbours.
#pragma once

#include "runtime/encoders/encoder.hpp"
#include "runtime/encoders/subword_embedding.hpp"
#include "runtime/layer.hpp"
#include "runtime/subwords/subword_tokenizer.hpp"

namespace pparc::runtime {

class TransformerEncoder final : public Encoder {
 public:
  // The arrays must outlive it.
  TransformerEncoder(const NamedArrays& arrays, const Kernels& kernels);

  std::unique_ptr<Worker> new_worker() const override;
  int width() const override { return embedding_.width(); }

  // With more, the rows of a layer would spill out of the cache.
  int words_at_once() const override { return 72; }

 private:
  class TransformerWorker;

  struct LayerNorm {
    std::vector<float> gain, bias;
    float epsilon;
  };

  struct Block {
    Layer qkv, mix;
    LayerNorm attention_norm;
    Layer expand, contract;
    LayerNorm norm;
  };

  LayerNorm read_norm(const NamedArrays& arrays, const std::string& name) const;
  Block read_block(const NamedArrays& arrays, const std::string& prefix) const;

  const Kernels& kernels_;
  SubwordTokenizer tokenizer_;
  SubwordEmbedding embedding_;
  int heads_, word_layers_;
  LayerNorm embedding_norm_, final_norm_;
  std::vector<Block> blocks_;
};

}  // namespace pparc::runtime
