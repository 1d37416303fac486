#include "models/training_loop.hpp"

#include <numeric>

#include "math/prox.hpp"
#include "math/simd.hpp"

namespace pparc {
namespace {

// A stretch of the parameters that one thread updates in this step.
struct Slice {
  Index begin, size;
  float rate;
};

// Sums a thread's slice of each block into the first gradient, always in the threads' order.
// A matrix is one stretch; a table has one for each row that some thread touched.
void gather(const Layout& layout, std::span<const float> rates, std::vector<Gradient>& gradients,
            Index thread, std::vector<Slice>& slices) {
  const Index n_threads = std::ssize(gradients);
  slices.clear();
  for (size_t b = 0; b < layout.blocks().size(); ++b) {
    const Block block = layout.blocks()[b];
    const Index first = block.rows * thread / n_threads,
                last = block.rows * (thread + 1) / n_threads;
    if (!block.is_table()) {
      slices.push_back({block.offset + first * block.cols, (last - first) * block.cols, rates[b]});
      continue;
    }
    uint8_t* const touched = gradients[0].touched(block);
    for (Index other = 1; other < n_threads; ++other) {
      uint8_t* const also = gradients[other].touched(block);
      for (Index row = first; row < last; ++row) touched[row] |= std::exchange(also[row], 0);
    }
    for (Index row = first; row < last; ++row) {
      if (!touched[row]) continue;
      touched[row] = 0;
      slices.push_back({block.offset + row * block.cols, block.cols, rates[b]});
    }
  }
  for (Index other = 1; other < n_threads; ++other) {
    for (const Slice& slice : slices) {
      float* __restrict from = gradients[other].data() + slice.begin;
      float* __restrict to = gradients[0].data() + slice.begin;
      for (Index i = 0; i < slice.size; ++i) to[i] += std::exchange(from[i], 0.0f);
    }
  }
}

double squared_norm(const float* values, const std::vector<Slice>& slices) {
  double sum = 0;
  for (const auto& [begin, size, rate] : slices) {
    sum += simd::dot(values + begin, values + begin, size);
  }
  return sum;
}

}  // namespace

Indices Objective::share(Examples batch, int thread, int n_threads) const {
  const auto edge = [&](int part) { return batch.begin() + std::ssize(batch) * part / n_threads; };
  return {edge(thread), edge(thread + 1)};
}

double train_epoch(const Objective& objective, const EpochConfig& epoch, Optimiser optimiser,
                   Penalty penalty, std::span<float> parameters, OptimiserState state, int threads,
                   const Poll& poll) {
  const Layout& layout = objective.layout();
  const Index n_batches = std::ssize(epoch.rates);
  std::vector<Gradient> gradients;
  for (int thread = 0; thread < threads; ++thread) gradients.emplace_back(layout);
  std::vector<double> losses(threads), norms(threads);

  ThreadGroup::run(threads, [&](ThreadGroup& group, int thread) {
    Scratch scratch;
    std::vector<Slice> slices;
    double threshold = 0;
    float norm_so_far = optimiser == Optimiser::adagrad_norm ? state.squares[0] : 1;

    for (Index b = 0; b < n_batches; ++b) {
      const Index done = b * epoch.batch_size;
      const Examples batch =
          epoch.order.subspan(done, std::min(epoch.batch_size, std::ssize(epoch.order) - done));
      const int64_t step = epoch.steps_before + b + 1;
      if (thread == 0 && poll) poll(done);

      Random random(epoch.seed, step * threads + thread);
      scratch.reset();
      losses[thread] +=
          objective.accumulate(objective.share(batch, thread, threads), {parameters.data()},
                               gradients[thread], random, scratch);
      group.barrier();

      gather(layout, epoch.block_rates, gradients, thread, slices);
      const float scale = 1 / static_cast<float>(batch.size());
      if (optimiser == Optimiser::adagrad_norm) {
        norms[thread] = squared_norm(gradients[0].data(), slices) * scale * scale;
        group.barrier();
        norm_so_far += static_cast<float>(std::accumulate(norms.begin(), norms.end(), 0.0));
        if (thread == 0) state.squares[0] = norm_so_far;
      }
      const float rate = epoch.rates[b] / std::sqrt(norm_so_far);
      const OptimiserStep update(optimiser, state, scale, penalty.l2, step);
      for (const auto& [begin, size, factor] : slices) {
        update.apply(parameters.data(), gradients[0].data(), begin, size, rate * factor);
      }
      group.barrier();

      threshold += rate * penalty.nuclear;
      if (threshold > 0 && (step % penalty.prox_every == 0 || b + 1 == n_batches)) {
        const Block block = layout.blocks().front();
        if (thread == 0) {
          shrink_singular_values({parameters.data(), block.rows, block.cols}, threshold,
                                 [&](int64_t) {
                                   if (poll) poll(done);
                                 });
        }
        threshold = 0;
        group.barrier();
      }
    }
  });
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace pparc
