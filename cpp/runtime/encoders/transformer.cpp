#include "runtime/encoders/transformer.hpp"

#include "runtime/encoders/windows.hpp"

namespace pparc::runtime {

TransformerEncoder::TransformerEncoder(const NamedArrays& arrays, const Kernels& kernels)
    : kernels_(kernels),
      tokenizer_(arrays),
      embedding_(arrays, tokenizer_.size()),
      heads_(arrays.integers("attention_heads", 1).front()),
      embedding_norm_(read_norm(arrays, "embedding_norm")),
      final_norm_(read_norm(arrays, "final_norm")) {
  NamedArrays::require(heads_ > 0 && width() % heads_ == 0, "attention_heads",
                       "does not divide the width");
  NamedArrays::require(embedding_.n_positions() >= Windows::kShortestWindow, "positions",
                       "has too few rows");
  for (std::string prefix = "layers.0."; blocks_.empty() || arrays.has(prefix + "qkv");
       prefix = "layers." + std::to_string(blocks_.size()) + ".") {
    blocks_.push_back(read_block(arrays, prefix));
  }
  word_layers_ = arrays.has("word_layers") ? arrays.integers("word_layers", 1).front() : 0;
  NamedArrays::require(0 <= word_layers_ && word_layers_ <= std::ssize(blocks_), "word_layers",
                       "is not a number of layers");
}

TransformerEncoder::LayerNorm TransformerEncoder::read_norm(const NamedArrays& arrays,
                                                            const std::string& name) const {
  LayerNorm norm{arrays.floats(name + ".weight", width()), arrays.floats(name + ".bias", width()),
                 arrays.floats(name + ".epsilon", 1).front()};
  NamedArrays::require(norm.epsilon >= 1e-20f, name + ".epsilon", "is too small");
  norm.gain.resize(row_length(width())), norm.bias.resize(row_length(width()));
  return norm;
}

TransformerEncoder::Block TransformerEncoder::read_block(const NamedArrays& arrays,
                                                         const std::string& prefix) const {
  const auto layer = [&](const char* name, int inputs) {
    return Layer(arrays, {prefix + name}, inputs, kernels_);
  };
  Block block{layer("qkv", width()),
              layer("mix", width()),
              read_norm(arrays, prefix + "attention_norm"),
              layer("expand", width()),
              {},
              read_norm(arrays, prefix + "norm")};
  block.contract = layer("contract", block.expand.size());
  block.qkv.require_size(3 * width());
  block.mix.require_size(width());
  block.contract.require_size(width());
  return block;
}

// Between its steps, `states_` has a row of floats for each subword or word, and `bytes_` the same
// rows as the next product needs them.
class TransformerEncoder::TransformerWorker final : public Worker {
 public:
  explicit TransformerWorker(const TransformerEncoder& encoder)
      : encoder_(encoder),
        kernels_(encoder.kernels_),
        row_length_(row_length(encoder.width())),
        windows_(encoder.tokenizer_, encoder.embedding_.n_positions()) {}

  const float* encode(std::span<const InputSentence> sentences) override {
    windows_.clear();
    for (const InputSentence& sentence : sentences) windows_.add(sentence.words);
    embed();
    normalise(encoder_.embedding_norm_);
    auto layers_left = std::ssize(encoder_.blocks_);
    for (const Block& block : encoder_.blocks_) {
      if (layers_left == encoder_.word_layers_) pool_words();
      attend(block.qkv);
      if (--layers_left == 0) keep_rows_of_words();
      normalise(block.attention_norm, block.mix.apply(bytes_, outputs_), block.mix.stride());
      normalise(block.norm, feed_forward(block), block.contract.stride());
    }
    normalise(encoder_.final_norm_);
    return states_.data();
  }

 private:
  void embed() {
    const int rows = windows_.starts.back();
    bytes_ = byte_buffer_.reserve(rows, row_length_);
    float* const states = states_.reserve(rows, row_length_);
    for (size_t window = 1; window < windows_.starts.size(); ++window) {
      const int start = windows_.starts[window - 1];
      for (int row = start; row < windows_.starts[window]; ++row) {
        encoder_.embedding_.write(windows_.subwords[row], row - start, windows_.casings[row],
                                  states + row * row_length_);
      }
    }
  }

  // Adds a sublayer's output to the states, if one is given, and then normalises them.
  void normalise(const LayerNorm& norm, const float* added = nullptr, int added_stride = 0) {
    kernels_.add_and_normalise(states_.data(), added, added_stride,
                               {norm.gain.data(), norm.bias.data(), encoder_.width(), norm.epsilon},
                               bytes_);
  }

  // Replaces `bytes_` with what each row gathers from its window.
  void attend(const Layer& qkv) {
    const float* const rows = qkv.apply(bytes_, outputs_);
    for (size_t window = 1; window < windows_.starts.size(); ++window) {
      const ptrdiff_t start = windows_.starts[window - 1];
      const auto count = static_cast<int>(windows_.starts[window] - start);
      kernels_.attend(
          {rows + start * qkv.stride(), count, qkv.stride(), encoder_.width(), encoder_.heads_},
          scratch_.reserve(kFloatMultiple, 2 * row_length_ + count),
          {bytes_.values + start * row_length_, bytes_.scales + start, count, bytes_.width});
    }
  }

  const float* feed_forward(const Block& block) {
    const float* const hidden = block.expand.apply_with_gelu(bytes_, outputs_);
    const QuantisedRows hidden_bytes = hidden_buffer_.reserve(bytes_.count, block.expand.size());
    kernels_.quantise(hidden, block.expand.stride(), hidden_bytes);
    return block.contract.apply(hidden_bytes, outputs_);
  }

  // Replaces the rows of each word's subwords with their mean, and numbers the windows to match.
  void pool_words() {
    const std::vector<int32_t>& words = windows_.words;
    float* const states = states_.data();
    for (ptrdiff_t first = 0, end = 0; first < std::ssize(words); first = end) {
      float* const mean = states + ptrdiff_t{words[first]} * row_length_;
      std::copy_n(states + first * row_length_, row_length_, mean);
      for (end = first + 1; end < std::ssize(words) && words[end] == words[first]; ++end) {
        const float* const row = states + end * row_length_;
        for (int i = 0; i < row_length_; ++i) mean[i] += row[i];
      }
      const float share = 1.f / static_cast<float>(end - first);
      for (int i = 0; i < row_length_; ++i) mean[i] *= share;
    }
    for (int32_t& row : windows_.firsts) row = words[row];
    for (int32_t& row : windows_.starts) row = row ? words[row - 1] + 1 : 0;
    bytes_.count = windows_.starts.back();
    kernels_.quantise(states, row_length_, bytes_);
  }

  // After the last attention, only the row that gives each word its state matters.
  void keep_rows_of_words() {
    float* const states = states_.data();
    bytes_.count = 0;
    for (const ptrdiff_t row : windows_.firsts) {
      const ptrdiff_t to = bytes_.count++;
      std::copy_n(states + row * row_length_, row_length_, states + to * row_length_);
      std::copy_n(bytes_.values + row * row_length_, row_length_, bytes_.values + to * row_length_);
      bytes_.scales[to] = bytes_.scales[row];
    }
  }

  const TransformerEncoder& encoder_;
  const Kernels& kernels_;
  const int row_length_;
  Windows windows_;
  Buffer<float> states_, outputs_, scratch_;
  ByteBuffer byte_buffer_, hidden_buffer_;
  QuantisedRows bytes_{};
};

std::unique_ptr<Encoder::Worker> TransformerEncoder::new_worker() const {
  return std::make_unique<TransformerWorker>(*this);
}

}  // namespace pparc::runtime
