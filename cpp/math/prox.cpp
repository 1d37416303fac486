#include "math/prox.hpp"

#include <cmath>

#include "math/eigensolver.hpp"
#include "math/product.hpp"

namespace pparc {
namespace {

constexpr Index kRowsAtOnce = 240;

// With W'W = Q S² Q', the prox is W Q max(0, 1 - threshold / S) Q'. This needs no SVD of the tall
// W, but squares its condition number, so the Gram matrix is kept in double precision.
Index shrink_tall(Dense tall, double threshold, const Poll& poll) {
  const Index n = tall.cols();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(n, n), slice;
  for (Index row = 0; row < tall.rows(); row += kRowsAtOnce) {
    if (poll) poll(0);
    slice =
        tall.middleRows(row, std::min(kRowsAtOnce, tall.rows() - row)).transpose().cast<double>();
    gram.selfadjointView<Eigen::Lower>().rankUpdate(slice);
  }
  const auto [squares, axes] = spectrum_of(gram);
  const Index rank = (squares.array() > threshold * threshold).count();
  Matrix basis(n, rank), back(rank, n);
  for (Index i = 0, kept = 0; i < n; ++i) {
    if (!(squares[i] > threshold * threshold)) continue;
    basis.col(kept) = axes.row(i);
    back.row(kept++) = static_cast<float>(1 - threshold / std::sqrt(squares[i])) * axes.row(i);
  }

  // Two thin products are cheaper than one square product below half rank.
  const bool thin = 2 * rank < n;
  Matrix square(n, n), part(kRowsAtOnce, thin ? rank : n);
  if (!thin) multiply(basis, back, square);
  for (Index row = 0; row < tall.rows(); row += kRowsAtOnce) {
    if (poll) poll(0);
    auto rows = tall.middleRows(row, std::min(kRowsAtOnce, tall.rows() - row));
    auto product = part.topRows(rows.rows());
    multiply(rows, thin ? basis : square, product);
    if (thin) {
      multiply(product, back, rows);
    } else {
      rows = product;
    }
  }
  return rank;
}

}  // namespace

Index shrink_singular_values(Dense matrix, double threshold, const Poll& poll) {
  if (matrix.size() == 0) return 0;
  if (matrix.rows() >= matrix.cols()) return shrink_tall(matrix, threshold, poll);
  Matrix tall = matrix.transpose();
  const Index rank = shrink_tall({tall.data(), tall.rows(), tall.cols()}, threshold, poll);
  matrix = tall.transpose();
  return rank;
}

}  // namespace pparc
