// The contraction of a tensor with several vectors, M[t] = Σ_j vectors[t, j] W[j], and its
// gradient.
//
// Trailing zeros of the vectors cost nothing, if those with the most come first.
#pragma once

#include "math/matrix.hpp"

namespace pparc {

// Matrices of one shape, at even steps in memory.
template <class Value>
struct MatrixStack {
  Value* row(Index matrix, Index row) const {
    return data + matrix * matrix_stride + row * row_stride;
  }

  Value* data;
  Index matrix_stride, row_stride;
};

class Contraction {
 public:
  // Each W[j] and each M[t] is `rows` × `cols`.
  Contraction(ConstDense vectors, Index rows, Index cols);

  void forward(MatrixStack<const float> weights, MatrixStack<float> matrices) const;

  // Overwrites `weight_grads`, and returns their sum of squares. The rows of `matrix_grads` must be
  // padded to whole cache lines.
  double backward(MatrixStack<const float> matrix_grads, MatrixStack<float> weight_grads) const;

 private:
  ConstDense vectors_;
  Index rows_, cols_;
  Indices lengths_;  // per vector: where the trailing zeros begin, in it and in all before it
};

}  // namespace pparc
