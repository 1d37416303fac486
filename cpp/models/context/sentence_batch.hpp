// What the context ranker and the recurrent analyser share in training.
#pragma once

#include "math/tape.hpp"
#include "models/loss.hpp"
#include "models/training_loop.hpp"

namespace pparc {

// Some sentences of a text, with their words numbered anew.
struct SentenceBatch {
  SentenceBatch(const Indices& text_starts, Examples sentences) : starts{0} {
    for (const int32_t s : sentences) {
      for (int32_t word = text_starts[s]; word < text_starts[s + 1]; ++word) words.push_back(word);
      starts.push_back(static_cast<int32_t>(words.size()));
    }
  }

  Indices starts;
  Indices words;  // their numbers in the text
};

// Where words should point: a few places in the word's sentence each, with their weights.
struct PointerTargets {
  void add(Index word, float* targets) const {
    for (Index k = word * per_word; k < (word + 1) * per_word; ++k)
      targets[places[k]] += weights[k];
  }

  Index per_word = 0;
  Indices places;
  std::vector<float> weights;
};

// Returns the summed cross-entropy of the runs of `scores`, and sets their gradients.
inline double cross_entropy(Node scores, const Indices& offsets,
                            const std::vector<float>& targets) {
  std::copy_n(scores.values, scores.size(), scores.grads);
  double loss = 0;
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    loss += differentiate(Loss::logistic, scores.grads + offsets[i], targets.data() + offsets[i],
                          offsets[i + 1] - offsets[i]);
  }
  return loss;
}

// The sentences that one thread takes. Each sentence, from the longest to the shortest, goes to the
// thread that has the fewest words so far.
inline Indices balanced_share(Examples batch, const Indices& starts, const Worker& worker) {
  const auto length = [&](int32_t s) { return starts[s + 1] - starts[s]; };
  Indices sorted(batch.begin(), batch.end()), own;
  sort_descending(sorted, length);
  std::vector<Index> loads(worker.group.size());
  for (const int32_t s : sorted) {
    const auto least = std::ranges::min_element(loads);
    *least += length(s);
    if (least - loads.begin() == worker.thread) own.push_back(s);
  }
  return own;
}

}  // namespace pparc
