// The one training loop. It runs an epoch; what happens between epochs (shuffling, dev scores,
// stopping, checkpoints) is Python's.
#pragma once

#include "math/parameters.hpp"
#include "math/random.hpp"
#include "math/threads.hpp"
#include "simd/optimiser.hpp"

namespace pparc {

using Examples = std::span<const int32_t>;

// What one thread has for one step.
struct Worker {
  ThreadGroup& group;
  int thread;
  Gradient& gradient;
  Scratch& scratch;
  Random random;
  Random common_random;        // the same for all threads
  double sharded_squares = 0;  // of its part of the sharded gradients, summed as it writes them
};

// A model, a loss and training data.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual const Layout& layout() const = 0;
  virtual Index n_examples() const = 0;

  // Every thread calls this with the whole batch, and does its part: it adds to its gradient, and
  // returns its share of the summed loss.
  virtual double accumulate(Examples batch, Parameters parameters, Worker& worker) const = 0;
};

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
