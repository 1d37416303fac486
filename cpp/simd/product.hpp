// The matrix product behind every model.
//
// Ours are small (tens of rows, a hundred columns), and Eigen's product spends a third of its time
// copying them. This one reads the left factor in place, and sums each entry in the same order
// whatever the number of rows.
#pragma once

#include "math/matrix.hpp"
#include "math/poll.hpp"

namespace pparc {

// Any block of a matrix, or its transpose.
struct Factor {
  template <class View>
  Factor(const View& block)
      : data(block.data()),
        rows(block.rows()),
        cols(block.cols()),
        row_stride(block.rowStride()),
        col_stride(block.colStride()) {}

  const float* data;
  Index rows, cols, row_stride, col_stride;
  const float* panels = nullptr;  // see `packed`
};

// A right factor with a copy in the order that the product reads, for one that is used many times.
Factor packed(Factor right, Scratch& scratch);

// Whether that is worth it for a matrix of this width that only a few products will use.
bool gains_by_packing(Index cols);

using Result = Eigen::Ref<Matrix>;

// `bias`, if given, is added to each row.
void multiply(Factor left, Factor right, Result result, const float* bias = nullptr);
void add_product(Factor left, Factor right, Result result);

// The lower half of rowsᵀ · rows in double precision, in rows of `gram_stride(cols)` values.
std::vector<double> gram_matrix(ConstDense rows, const Poll& poll);
inline Index gram_stride(Index cols) { return round_up(cols + 1, 32) + 8; }

}  // namespace pparc
