#include "models/training_loop.hpp"

#include <numeric>

#include "math/prox.hpp"
#include "simd/vector_ops.hpp"

namespace pparc {
namespace {

// A run of the parameters that one thread updates in this step.
struct Slice {
  Index begin, size;
  float rate;
  bool is_sharded;
};

// Each thread updates the same rows of each block at every step, so they stay in its cache. This
// adds the other threads' gradients of those rows to its own, always in the same order.
void reduce(const Layout& layout, std::span<const float> rates, std::span<Gradient> gradients,
            const ThreadGroup& group, int thread, std::vector<Slice>& slices) {
  slices.clear();
  for (const ParameterBlock& block : layout.blocks()) {
    const auto take = [&](Index first, Index last) {
      const Slice slice{block.offset + first * block.cols, (last - first) * block.cols,
                        rates[block.number], block.is_sharded()};
      slices.push_back(slice);
      for (int other = 0; other < group.size() && !block.is_sharded(); ++other) {
        if (other == thread) continue;
        simd::add(gradients[thread].data() + slice.begin, gradients[other].data() + slice.begin,
                  slice.size);
      }
    };
    const auto [first, last] = group.share(block.is_sharded() ? block.period : block.rows, thread);
    if (block.is_sharded()) {
      for (Index row = 0; row < block.rows; row += block.period) take(row + first, row + last);
    } else if (block.is_table()) {
      for (Index row = first; row < last; ++row) {
        const auto touches = [&](Gradient& gradient) { return gradient.touched(block)[row]; };
        if (std::ranges::any_of(gradients, touches)) take(row, row + 1);
      }
    } else {
      take(first, last);
    }
  }
}

// The optimiser clears the rows that this thread updates, and this clears the rest. No thread ever
// writes to another's gradient, which would move it between their caches twice.
void clear_rest(const Layout& layout, Gradient& gradient, const ThreadGroup& group, int thread) {
  for (const ParameterBlock& block : layout.blocks()) {
    if (block.is_sharded()) continue;
    const auto [first, last] = group.share(block.rows, thread);
    for (const auto& [begin, end] : {std::pair(Index{0}, first), std::pair(last, block.rows)}) {
      float* const rows = gradient[block].data();
      if (!block.is_table()) std::fill(rows + begin * block.cols, rows + end * block.cols, 0.f);
      for (Index row = begin; block.is_table() && row < end; ++row) {
        if (gradient.touched(block)[row]) std::fill_n(rows + row * block.cols, block.cols, 0.f);
      }
    }
    if (block.is_table()) std::fill_n(gradient.touched(block), block.rows, 0);
  }
}

}  // namespace

double train_epoch(const Objective& objective, const EpochConfig& epoch, Optimiser optimiser,
                   Penalty penalty, std::span<float> parameters, OptimiserState state, int threads,
                   const Poll& poll) {
  const Layout& layout = objective.layout();
  const Index n_batches = std::ssize(epoch.rates);
  std::vector<Gradient> gradients;
  for (int thread = 0; thread < threads; ++thread) gradients.emplace_back(layout);
  std::vector<double> losses(threads);
  const float initial_norm = optimiser == Optimiser::adagrad_norm ? state.squares[0] : 1;

  ThreadGroup::run(threads, [&](ThreadGroup& group, int thread) {
    Gradient& gradient = gradients[thread];
    Scratch scratch;
    std::vector<Slice> slices;
    double threshold = 0, loss = 0;
    float norm_so_far = initial_norm;

    for (Index b = 0; b < n_batches; ++b) {
      const Index done = b * epoch.batch_size;
      const Examples batch =
          epoch.order.subspan(done, std::min(epoch.batch_size, std::ssize(epoch.order) - done));
      const int64_t step = epoch.steps_before + b + 1;
      if (thread == 0 && poll) poll(done);

      scratch.reset();
      Worker worker{group,
                    thread,
                    gradient,
                    scratch,
                    Random(epoch.seed, step * threads + thread),
                    Random(epoch.seed, step * threads)};
      loss += objective.accumulate(batch, {parameters.data()}, worker);
      group.barrier();

      reduce(layout, epoch.block_rates, gradients, group, thread, slices);
      const float scale = 1 / static_cast<float>(batch.size());
      if (optimiser == Optimiser::adagrad_norm) {
        double sum = worker.sharded_squares;
        for (const auto& [begin, size, rate, is_sharded] : slices) {
          if (!is_sharded) sum += simd::dot(gradient.data() + begin, gradient.data() + begin, size);
        }
        auto norm = static_cast<float>(sum * scale * scale);
        group.sum(thread, {&norm, 1});
        norm_so_far += norm;
        if (thread == 0) state.squares[0] = norm_so_far;
      }
      const float rate = epoch.rates[b] / std::sqrt(norm_so_far);
      const OptimiserStep update(optimiser, state, scale, penalty.l2, step);
      for (const auto& [begin, size, factor, is_sharded] : slices) {
        update.apply(parameters.data(), gradient.data(), begin, size, rate * factor, !is_sharded);
      }
      group.barrier();
      clear_rest(layout, gradient, group, thread);

      threshold += rate * penalty.nuclear;
      if (threshold > 0 && (step % penalty.prox_every == 0 || b + 1 == n_batches)) {
        const ParameterBlock block = layout.blocks().front();
        if (thread == 0) {
          shrink_singular_values({parameters.data(), block.rows, block.cols}, threshold, threads,
                                 [&](int64_t) {
                                   if (poll) poll(done);
                                 });
        }
        threshold = 0;
        group.barrier();
      }
    }
    losses[thread] = loss;
  });
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace pparc
