#include "math/prox.hpp"

#include <cmath>

#include "math/threads.hpp"
#include "simd/eigensolver.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

constexpr Index kRowsAtOnce = 96;

std::vector<double> gram_of(Dense tall, int threads, const Poll& poll) {
  std::vector<std::vector<double>> parts(threads);
  ThreadGroup::run(threads, [&](ThreadGroup& group, int thread) {
    const auto [first, last] = group.share(tall.rows(), thread);
    parts[thread] =
        gram_matrix({row_of(tall, first), last - first, tall.cols()}, thread == 0 ? poll : Poll());
  });
  for (const auto& part : std::span(parts).subspan(1)) {
    std::ranges::transform(parts[0], part, parts[0].begin(), std::plus{});
  }
  return std::move(parts[0]);
}

// With W'W = Q S² Q', the prox is W Q max(0, 1 - threshold / S) Q'. This needs no SVD of the tall
// W, but squares its condition number, so the Gram matrix is kept in double precision.
Index shrink_tall(Dense tall, double threshold, int threads, const Poll& poll) {
  const Index n = tall.cols();
  threads = static_cast<int>(std::clamp<Index>(tall.rows() / kRowsAtOnce, 1, threads));
  const Eigensolver solver(gram_of(tall, threads, poll), n, poll);
  Indices kept = range(0, n);
  std::erase_if(kept, [&](int32_t i) { return !(solver.values()[i] > threshold * threshold); });
  const Index rank = std::ssize(kept);
  Scratch scratch;
  const Dense axes = scratch.take(n, round_up(rank, Eigensolver::kColumnMultiple));
  parallel_for(rank, Eigensolver::kColumnMultiple, threads, poll,
               [&](int, Index first, Index) { solver.write_vectors(kept, first, axes); });

  // Each axis takes the root of its factor, since it occurs twice in the product.
  std::vector<float> roots;
  for (const int32_t i : kept) {
    roots.push_back(static_cast<float>(std::sqrt(1 - threshold / std::sqrt(solver.values()[i]))));
  }
  for (Index i = 0; i < n; ++i) {
    std::transform(roots.begin(), roots.end(), row_of(axes, i), row_of(axes, i), std::multiplies{});
  }

  // Two thin products are cheaper than one square product, up to about two thirds of full rank.
  const bool thin = 2 * rank * tall.rows() < n * (tall.rows() + rank);
  Factor first = axes.leftCols(rank), second = axes.leftCols(rank).transpose();
  if (!thin) {
    const Dense square = scratch.take(n, n);
    multiply(first, second, Dense(square));
    first = square;
  }
  first = packed(first, scratch);
  if (thin) second = packed(second, scratch);
  const Dense parts = scratch.take(threads * kRowsAtOnce, first.cols);
  parallel_for(tall.rows(), kRowsAtOnce, threads, poll, [&](int thread, Index begin, Index end) {
    Dense rows(row_of(tall, begin), end - begin, n);
    Dense part(row_of(parts, thread * kRowsAtOnce), end - begin, first.cols);
    multiply(rows, first, part);
    if (thin) {
      multiply(part, second, rows);
    } else {
      std::copy_n(part.data(), part.size(), rows.data());
    }
  });
  return rank;
}

}  // namespace

Index shrink_singular_values(Dense matrix, double threshold, int threads, const Poll& poll) {
  if (matrix.size() == 0) return 0;
  if (matrix.rows() >= matrix.cols()) return shrink_tall(matrix, threshold, threads, poll);
  Matrix tall = matrix.transpose();
  const Index rank = shrink_tall({tall.data(), tall.rows(), tall.cols()}, threshold, threads, poll);
  matrix = tall.transpose();
  return rank;
}

}  // namespace pparc
