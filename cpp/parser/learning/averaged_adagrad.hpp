// Averaged AdaGrad over small batches of sentences: the one training loop of the tagger, the
// pruner, the parser and the labeller. The result does not depend on the number of threads.
#pragma once

#include <atomic>
#include <cmath>
#include <numeric>

#include "math/random.hpp"
#include "math/threads.hpp"
#include "parser/features/feature_dropout.hpp"
#include "parser/features/hashed_corpus.hpp"
#include "parser/learning/weight_table.hpp"

namespace pparc::parser {

struct AdaGradState {
  float pending;  // this batch's changes, summed
  float squares;
  float lag;  // Σ step × change, so that the average weight is weight − lag / steps
};

class AveragedAdaGrad {
 public:
  static constexpr int kBatch = 32;
  static constexpr int kMostThreads = 8;  // more would wait for the batch's longest sentence

  struct Settings {
    float rate;
    float dropout;
    uint64_t seed;
    int threads;
  };

  AveragedAdaGrad(std::span<float> weights, std::span<AdaGradState> state, int64_t steps,
                  Settings settings)
      : weights_(weights), state_(state), steps_(steps), settings_(settings) {}

  int64_t steps() const { return steps_; }
  WeightTable<float> weights() const { return WeightTable<float>(weights_); }

  // One pass. Each thread calls make_worker(check_interrupt) once, then
  // worker(sentence, dropout, gradient).
  template <class MakeWorker>
  void run_epoch(SentenceOffsets sentences, const Poll& poll, MakeWorker&& make_worker) {
    const uint64_t seed = Random(settings_.seed, steps_).next();
    const std::vector<int32_t> order = shuffled(sentences, Random(seed));
    const int threads = std::min(settings_.threads, kMostThreads);
    std::vector<SparseGradient> gradients(kBatch, SparseGradient(weights_.size(), threads));
    std::atomic<int> next = 0;

    ThreadGroup::run(threads, [&](ThreadGroup& group, int thread) {
      int64_t first = 0;
      const InterruptCheck check_interrupt = interrupt_check(group, thread, poll, first);
      auto worker = make_worker(check_interrupt);
      for (; first < sentences.count(); first += kBatch) {
        const auto size = static_cast<int>(std::min<int64_t>(kBatch, sentences.count() - first));
        for (int i; (i = next++) < size;) {
          check_interrupt();
          const int32_t sentence = order[first + i];
          FeatureDropout dropout(settings_.dropout, Random(seed, sentence + 1));
          gradients[i].clear();
          if (sentences.length(sentence) > 0) worker(sentence, dropout, gradients[i]);
        }
        group.barrier();
        if (thread == 0) next = 0;
        apply(std::span(gradients).first(size), thread, steps_ + first / kBatch);
        group.barrier();
      }
    });
    steps_ += (sentences.count() + kBatch - 1) / kBatch;
  }

 private:
  // Each batch has its longest sentences first, so that threads finish together.
  static std::vector<int32_t> shuffled(SentenceOffsets sentences, Random random) {
    std::vector<int32_t> order(sentences.count());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(std::span(order));
    for (size_t first = 0; first < order.size(); first += kBatch) {
      const auto batch =
          std::span(order).subspan(first, std::min<size_t>(kBatch, order.size() - first));
      std::ranges::stable_sort(batch, std::greater{},
                               [&](int32_t s) { return sentences.length(s); });
    }
    return order;
  }

  // Changes are summed first, so that those to a feature of both the gold and the rival cancel.
  void apply(std::span<const SparseGradient> gradients, int owner, int64_t step) {
    constexpr size_t kAhead = 16;
    for (const SparseGradient& gradient : gradients) {
      const auto changes = gradient.changes(owner);
      for (size_t i = 0; i < changes.size(); ++i) {
        if (i + kAhead < changes.size()) prefetch(&state_[changes[i + kAhead].slot]);
        state_[changes[i].slot].pending += changes[i].amount;
      }
    }
    for (const SparseGradient& gradient : gradients) {
      for (const auto& [slot, amount] : gradient.changes(owner)) {
        AdaGradState& state = state_[slot];
        state.squares += state.pending * state.pending;
        const float change = settings_.rate * state.pending / std::sqrt(state.squares + 1);
        weights_[slot] += change;
        state.lag += static_cast<float>(step) * change;
        state.pending = 0;
      }
    }
  }

  std::span<float> weights_;
  std::span<AdaGradState> state_;
  int64_t steps_;
  Settings settings_;
};

}  // namespace pparc::parser
