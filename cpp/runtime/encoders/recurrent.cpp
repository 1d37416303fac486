#include "runtime/encoders/recurrent.hpp"

namespace pparc::runtime {

RecurrentEncoder::RecurrentEncoder(const NamedArrays& arrays, int n_tags, int n_fine_tags,
                                   const Kernels& kernels)
    : kernels_(kernels),
      embedding_(arrays, n_tags, n_fine_tags),
      units_(arrays.matrix("lstm0_forwards").width) {
  NamedArrays::require(units_ % kFloatMultiple == 0, "lstm0_forwards", "has the wrong shape");
  NamedArrays::require(embedding_.width() % kFloatMultiple == 0, "lexicon", "has the wrong shape");
  for (std::string name = "lstm0"; layers_.empty() || arrays.has(name);
       name = "lstm" + std::to_string(layers_.size())) {
    const int inputs = layers_.empty() ? embedding_.width() : width();
    layers_.push_back({{arrays, {name}, inputs, kernels},
                       {{arrays, {name + "_forwards"}, units_, kernels},
                        {arrays, {name + "_backwards"}, units_, kernels}}});
    layers_.back().inputs.require_size(8 * units_);
    for (const Layer& layer : layers_.back().recurrent) layer.require_size(4 * units_);
  }
}

class RecurrentEncoder::RecurrentWorker final : public Worker {
 public:
  explicit RecurrentWorker(const RecurrentEncoder& encoder) : encoder_(encoder) {}

  const float* encode(std::span<const InputSentence> sentences) override {
    const Embedding& embedding = encoder_.embedding_;
    float* states = states_.reserve(count_words(sentences), encoder_.width());
    for (const InputSentence& sentence : sentences) {
      const auto n = static_cast<int>(sentence.words.size());
      float* row = embedded_.reserve(n, embedding.width());
      for (const InputWord& word : sentence.words) {
        embedding.write(word, spelling_, row);
        row += embedding.width();
      }
      const float* inputs = embedded_.data();
      for (const Lstm& lstm : encoder_.layers_) {
        run(lstm, inputs, n, states);
        inputs = states;
      }
      states += n * encoder_.width();
    }
    return states_.data();
  }

 private:
  // `inputs` may be `states`. Steps read the recurrent weights in turn forwards and backwards, so
  // that each begins with those that the last left in the cache.
  void run(const Lstm& lstm, const float* inputs, int n, float* states) {
    const int units = encoder_.units_;
    const float* const input_gates = lstm.inputs.apply(inputs, n, bytes_, gates_);
    for (const int direction : {0, 1}) {
      float* const cells = cells_.reserve(units);
      std::fill_n(cells, units, 0.f);
      float* state = nullptr;
      for (int step = 0; step < n; ++step) {
        const size_t half = 2 * (direction == 0 ? step : n - 1 - step) + direction;
        const float* gates = input_gates + half * 4 * units;
        if (state) {
          gates = lstm.recurrent[direction].apply(state, 1, bytes_, step_gates_, gates, step % 2);
        }
        state = states + half * units;
        encoder_.kernels_.lstm_step(gates, units, cells, state);
      }
    }
  }

  const RecurrentEncoder& encoder_;
  Spelling spelling_;
  ByteBuffer bytes_;
  Buffer<float> embedded_, states_, gates_, step_gates_, cells_;
};

std::unique_ptr<Encoder::Worker> RecurrentEncoder::new_worker() const {
  return std::make_unique<RecurrentWorker>(*this);
}

}  // namespace pparc::runtime
