// Eigenvalues and eigenvectors of a symmetric matrix: Householder's reduction to tridiagonal form,
// then the implicit QR algorithm (Golub and Van Loan, section 8.3).
//
// Eigen's solver spends most of its time rotating the vectors. This one records the reflections and
// rotations, and replays them backwards in single precision, for only the vectors that are wanted.
// It takes a few at a time, which stay in the cache and can be shared among threads.
#pragma once

#include "math/matrix.hpp"
#include "math/poll.hpp"

namespace pparc {

class Eigensolver {
 public:
  static constexpr Index kColumnMultiple = 64;

  // `lower` is laid out as `gram_matrix` gives it.
  Eigensolver(std::vector<double> lower, Index n, const Poll& poll);

  // In no order.
  const std::vector<double>& values() const { return diagonal_; }

  // Writes `kColumnMultiple` columns, from `first`, of the matrix that has in each column the
  // vector of a `chosen` value. Those must ascend, and its width be their number rounded up to that
  // multiple.
  void write_vectors(std::span<const int32_t> chosen, Index first, Dense vectors) const;

 private:
  struct Rotation {
    float cosine, sine;
  };
  // Rotations of rows `first` and the next, then of the next two, and so on.
  struct Sweep {
    Index first, count;
  };

  void tridiagonalise(std::vector<double>& matrix, const Poll& poll);
  void sweep(Index first, Index last);
  void reflect(float* strip) const;
  void rotate(float* strip, Index top) const;  // Rows above `top` are zero.

  Index n_;
  std::vector<double> diagonal_, beside_;
  std::vector<float> reflectors_;  // v of each I − vvᵀ, of n − 1 values, then of n − 2...
  std::vector<Rotation> rotations_;
  std::vector<Sweep> sweeps_;
};

}  // namespace pparc
