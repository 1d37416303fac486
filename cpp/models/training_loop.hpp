// The one training loop. It runs an epoch; what happens between epochs (shuffling, dev scores,
// stopping, checkpoints) is Python's.
#pragma once

#include "math/optimiser.hpp"
#include "math/parameters.hpp"
#include "math/random.hpp"
#include "math/threads.hpp"

namespace pparc {

using Examples = std::span<const int32_t>;

// A model, a loss and training data.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual const Layout& layout() const = 0;
  virtual Index n_examples() const = 0;

  // Returns the examples' summed loss, and adds its gradient to `gradient`.
  virtual double accumulate(Examples examples, Parameters parameters, Gradient& gradient,
                            Random& random, Scratch& scratch) const = 0;

  // The part of a batch that one of several threads takes.
  virtual Indices share(Examples batch, int thread, int n_threads) const;
};

// One thread's items when each, costliest first, goes to the thread with the least so far.
template <class Cost>
Indices balanced_share(Examples items, int thread, int n_threads, Cost cost) {
  Indices sorted(items.begin(), items.end()), own;
  std::ranges::stable_sort(sorted, std::greater{}, cost);
  std::vector<Index> loads(n_threads);
  for (const int32_t item : sorted) {
    const auto least = std::ranges::min_element(loads);
    *least += cost(item);
    if (least - loads.begin() == thread) own.push_back(item);
  }
  return own;
}

struct EpochConfig {
  Examples order;
  Index batch_size;
  std::span<const float> rates;        // one a batch
  std::span<const float> block_rates;  // a factor for each block of the layout
  int64_t steps_before;
  uint64_t seed;
};

struct Penalty {
  float l2 = 0;
  float nuclear = 0;     // on the layout's first matrix
  Index prox_every = 1;  // batches; their thresholds add up, and the last batch always has one
};

// Returns the summed loss. The same arguments give the same bytes.
double train_epoch(const Objective& objective, const EpochConfig& epoch, Optimiser optimiser,
                   Penalty penalty, std::span<float> parameters, OptimiserState state, int threads,
                   const Poll& poll);

}  // namespace pparc
