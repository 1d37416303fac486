#include "simd/contraction.hpp"

#include "simd/tile.hpp"

namespace pparc {

Contraction::Contraction(ConstDense vectors, Index rows, Index cols)
    : vectors_(vectors), rows_(rows), cols_(cols) {
  int32_t length = 0;
  for (Index t = 0; t < vectors.rows(); ++t) {
    for (int32_t j = length; j < vectors.cols(); ++j) {
      if (row_of(vectors, t)[j] != 0) length = j + 1;
    }
    lengths_.push_back(length);
  }
}

// The rows of W lie too far apart for the hardware to foresee, so both passes ask for the next ones
// a few at a time, between tiles.
void Contraction::forward(MatrixStack<const float> weights, MatrixStack<float> matrices) const {
  using namespace simd;
  const Index count = vectors_.rows(), depth = vectors_.cols();
  const Index n_tiles = round_up(count, kTileRows) / kTileRows;
  const Index ahead = round_up(depth, n_tiles) / n_tiles;
  // Without masks, a tile may not read a part of a packet in place.
  const Index whole = kHasMasks ? cols_ : cols_ / kWidth * kWidth;
  for (Index i = 0; i < rows_; ++i) {
    for (Index t = 0, j = 0; t < count; t += kTileRows) {
      for (const Index end = std::min(j + ahead, depth); i + 1 < rows_ && j < end; ++j) {
        prefetch(weights.row(j, i + 1), cols_);
      }
      const Index height = std::min<Index>(kTileRows, count - t);
      compute_tiles({row_of(vectors_, t),
                     depth,
                     1,
                     lengths_[t + height - 1],
                     {weights.row(0, i), weights.matrix_stride, kPanelWidth},
                     {nullptr, 0},
                     {matrices.row(t, i), matrices.matrix_stride}},
                    height, whole);
    }
    for (Index k = whole; k < cols_; ++k) {
      for (Index t = 0; t < count; ++t) {
        float sum = 0;
        for (Index j = 0; j < lengths_[t]; ++j)
          sum += row_of(vectors_, t)[j] * weights.row(j, i)[k];
        matrices.row(t, i)[k] = sum;
      }
    }
  }
}

double Contraction::backward(MatrixStack<const float> matrix_grads,
                             MatrixStack<float> weight_grads) const {
  using namespace simd;
  const Index count = vectors_.rows(), depth = vectors_.cols();
  double squares = 0;
  for (Index i = 0; i < rows_; ++i) {
    Packet sums[kTileRows];
    unrolled<kTileRows>([&](int r) { sums[r] = splat(0.f); });
    for (Index j = 0, first = 0; j < depth; j += kTileRows) {
      const Index height = std::min<Index>(kTileRows, depth - j);
      for (Index r = 0; i + 1 < rows_ && r < height; ++r) {
        prefetch(weight_grads.row(j + r, i + 1), cols_);
      }
      while (first + 1 < count && lengths_[first] <= j) ++first;
      compute_tiles({row_of(vectors_, first) + j,
                     1,
                     depth,
                     count - first,
                     {matrix_grads.row(first, i), matrix_grads.matrix_stride, kPanelWidth},
                     {nullptr, 0},
                     {weight_grads.row(j, i), weight_grads.matrix_stride}},
                    height, cols_);
    }
    for (Index j = 0; j < depth; j += kTileRows) {
      for_each_packet(cols_, [&](Index k, auto lanes) {
        unrolled<kTileRows>([&](int r) {
          if (j + r >= depth) return;
          const Packet grads = lanes.load(weight_grads.row(j + r, i) + k);
          sums[r] = pmadd(grads, grads, sums[r]);
        });
      });
    }
    unrolled<kTileRows - 1>([&](int r) { sums[0] = padd(sums[0], sums[r + 1]); });
    squares += predux(sums[0]);
  }
  return squares;
}

}  // namespace pparc
