#include "models/context/pointer.hpp"

#include "models/loss.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

// Those words of one sentence for which the pointer scores targets.
struct PointingWords {
  Index first, count;   // their range among all such words
  Index start, length;  // the sentence's range among the states
  Index offset;         // where their scores begin
};

}  // namespace

Pointer::Pointer(Layout& layout, const std::string& name, Index inputs, Index width)
    : source_(layout, name + "_source", inputs, width),
      query_(layout, name + "_query", width, width + kDistanceBuckets),
      key_(layout, name + "_key", inputs, width) {}

Pointer::Scores Pointer::operator()(Tape& tape, Node states, const Indices& starts,
                                    const Indices& words, float dropout) const {
  const Node sources = features(tape, states, words, dropout);
  const Node keys = tape.dropout(tape.relu(tape.linear(states, key_)), dropout);
  return score(tape, sources, keys, starts, words);
}

Pointer::Scores Pointer::probabilities(Tape& tape, Node states, const Indices& starts,
                                       const Indices& words) const {
  Scores output = (*this)(tape, states, starts, words, 0);
  for (size_t i = 0; i < words.size(); ++i) {
    softmax(output.scores.value(output.offsets[i]), output.offsets[i + 1] - output.offsets[i]);
  }
  return output;
}

Pointer::Scores Pointer::score(Tape& tape, Node sources, Node keys, const Indices& starts,
                               const Indices& words) const {
  std::vector<PointingWords> runs;
  Indices offsets{0};
  for (Index i = 0, sentence = 0; i < std::ssize(words); ++i) {
    while (words[i] >= starts[sentence + 1]) ++sentence;
    const int32_t start = starts[sentence], length = starts[sentence + 1] - start;
    if (runs.empty() || runs.back().start != start) {
      runs.push_back({i, 0, start, length, offsets.back()});
    }
    ++runs.back().count;
    offsets.push_back(offsets.back() + length);
  }

  const Node queries = tape.linear(sources, query_);
  const Node scores = tape.variable(offsets.back(), 1);
  const Index width = keys.cols;

  const auto for_each_bias = [=](const PointingWords& run, auto visit) {
    for (Index i = 0; i < run.count; ++i) {
      for (Index j = 0; j < run.length; ++j) {
        const Index bucket = distance_bucket(run.start + j - words[run.first + i]);
        visit(run.offset + i * run.length + j, (run.first + i) * queries.cols + width + bucket);
      }
    }
  };
  for (const PointingWords& run : runs) {
    multiply(queries.value().block(run.first, 0, run.count, width),
             keys.value().middleRows(run.start, run.length).transpose(),
             Dense(scores.value(run.offset), run.count, run.length));
    for_each_bias(run, [&](Index at, Index bias) { scores.values[at] += queries.values[bias]; });
  }
  tape.record([=] {
    for (const PointingWords& run : runs) {
      const Dense grads(scores.grad(run.offset), run.count, run.length);
      add_product(grads, keys.value().middleRows(run.start, run.length),
                  queries.grad().block(run.first, 0, run.count, width));
      add_product(grads.transpose(), queries.value().block(run.first, 0, run.count, width),
                  keys.grad().middleRows(run.start, run.length));
      for_each_bias(run, [&](Index at, Index bias) { queries.grads[bias] += scores.grads[at]; });
    }
  });
  return {scores, std::move(offsets), sources};
}

}  // namespace pparc
