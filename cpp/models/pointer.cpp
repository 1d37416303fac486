#include "models/pointer.hpp"

#include "math/product.hpp"

namespace pparc {
namespace {

// The words of one sentence that point.
struct Run {
  Index first, count;   // among the words that point
  Index start, length;  // of the sentence
  Index offset;         // into the scores
};

}  // namespace

Pointer::Pointer(Layout& layout, const std::string& name, Index inputs, Index width)
    : source_(layout, name + "_source", inputs, width),
      query_(layout, name + "_query", width, width + kDistanceBuckets),
      key_(layout, name + "_key", inputs, width) {}

Pointer::Choices Pointer::operator()(Tape& tape, Node states, const Indices& starts,
                                     const Indices& words, float dropout) const {
  std::vector<Run> runs;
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

  const Node sources = features(tape, states, words, dropout);
  const Node queries = tape.linear(sources, query_);
  const Node keys = tape.dropout(tape.relu(tape.linear(states, key_)), dropout);
  const Node scores = tape.variable(offsets.back(), 1);
  const Index width = keys.cols;

  const auto for_each_bias = [=](const Run& run, auto visit) {
    for (Index i = 0; i < run.count; ++i) {
      for (Index j = 0; j < run.length; ++j) {
        const Index bucket = distance_bucket(run.start + j - words[run.first + i]);
        visit(run.offset + i * run.length + j, (run.first + i) * queries.cols + width + bucket);
      }
    }
  };
  for (const Run& run : runs) {
    multiply(queries.value().block(run.first, 0, run.count, width),
             keys.value().middleRows(run.start, run.length).transpose(),
             Dense(scores.value(run.offset), run.count, run.length));
    for_each_bias(run, [&](Index at, Index bias) { scores.values[at] += queries.values[bias]; });
  }
  tape.record([=] {
    for (const Run& run : runs) {
      const Dense slopes(scores.slope(run.offset), run.count, run.length);
      add_product(slopes, keys.value().middleRows(run.start, run.length),
                  queries.slope().block(run.first, 0, run.count, width));
      add_product(slopes.transpose(), queries.value().block(run.first, 0, run.count, width),
                  keys.slope().middleRows(run.start, run.length));
      for_each_bias(run, [&](Index at, Index bias) { queries.slopes[bias] += scores.slopes[at]; });
    }
  });
  return {scores, std::move(offsets), sources};
}

}  // namespace pparc
