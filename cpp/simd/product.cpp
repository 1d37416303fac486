#include "simd/product.hpp"

#include "simd/tile.hpp"

namespace pparc {
namespace {

using namespace simd;

// A tile's rows of the left factor stay in the first cache, and a block of the right in the second.
constexpr Index kDepth = kWidth == 16 ? 128 : 256;
constexpr Index kBlockSize = 1 << 14;
constexpr Index kRowsAhead = 4;  // short runs of far rows defeat the hardware's prefetcher

using Square = Eigen::internal::PacketBlock<Packet>;

// Copies `depth` × `width` values to panels, each `depth` rows long. Zeros fill the last packet.
Panels pack(const Factor& factor, Index top, Index depth, Index first, Index width, float* to) {
  const float* from = factor.data + top * factor.row_stride + first * factor.col_stride;
  const auto place = [=](Index k, Index j) {
    return to + (j / kPanelWidth * depth + k) * kPanelWidth + j % kPanelWidth;
  };
  const Index whole_width = width / kWidth * kWidth;
  Index whole_depth = 0;
  if (factor.col_stride == 1) {
    for (; whole_depth < depth; ++whole_depth) {
      const float* row = from + whole_depth * factor.row_stride;
      const float* coming = row + std::min(kRowsAhead, depth - 1 - whole_depth) * factor.row_stride;
      float* packet = place(whole_depth, 0);
      for (size_t j = 0; j < static_cast<size_t>(whole_width); j += kWidth) {
        prefetch(coming + j);
        store(packet + j / kPanelWidth * kPanelWidth * depth + j % kPanelWidth, load(row + j));
      }
    }
  } else if (factor.row_stride == 1) {
    whole_depth = depth / kWidth * kWidth;
    for (Index j = 0; j < whole_width; j += kWidth) {
      for (Index k = 0; k < whole_depth; k += kWidth) {
        Square square;
        for (Index i = 0; i < kWidth; ++i) {
          square.packet[i] = load(from + k + (j + i) * factor.col_stride);
        }
        Eigen::internal::ptranspose(square);
        for (Index i = 0; i < kWidth; ++i) store(place(k + i, j), square.packet[i]);
      }
    }
  }
  for (Index k = 0; whole_width < width && k < depth; ++k) {
    store(place(k, whole_width), splat(0.f));
  }
  for (Index j = whole_depth < depth ? 0 : whole_width; j < width; ++j) {
    for (Index k = j < whole_width ? whole_depth : 0; k < depth; ++k) {
      *place(k, j) = from[k * factor.row_stride + j * factor.col_stride];
    }
  }
  return {to, kPanelWidth, depth * kPanelWidth};
}

// Packing pays only if the right factor is read often, and lies too scattered to stay in the cache.
bool is_read_in_place(const Factor& left, const Factor& right) {
  if (right.panels || right.col_stride != 1 || (!kHasMasks && right.cols % kWidth != 0))
    return false;
  return left.rows <= 3 * kTileRows || !gains_by_packing(right.row_stride) ||
         right.rows * right.row_stride <= kBlockSize ||
         (right.rows <= 32 && right.cols <= 2 * kPanelWidth);
}

void product(const Factor& left, const Factor& right, Result& result, Strided<const float> addend) {
  eigen_assert(left.cols == right.rows && result.rows() == left.rows &&
               result.cols() == right.cols);
  if (result.size() == 0) return;
  const Strided<float> results{result.data(), result.outerStride()};
  alignas(64) float room[kBlockSize];
  const bool in_place = is_read_in_place(left, right);

  for (Index k = 0; k == 0 || k < left.cols; k += kDepth, addend = {results.data, results.stride}) {
    const Index depth = std::min(kDepth, left.cols - k);
    Index step = right.cols;
    if (round_up(step, kPanelWidth) * depth > kBlockSize) {
      // A narrow last block would cost a pass over the left factor, so blocks are of even width.
      const Index widest = kBlockSize / kPanelWidth / depth * kPanelWidth;
      const Index n_blocks = (right.cols + widest - 1) / widest;
      step = round_up((right.cols + n_blocks - 1) / n_blocks, kPanelWidth);
    }
    for (Index j = 0; j < right.cols; j += step) {
      const Index width = std::min(step, right.cols - j);
      Panels panels;
      if (right.panels) {
        panels = {right.panels + j * right.rows + k * kPanelWidth, kPanelWidth,
                  right.rows * kPanelWidth};
      } else if (in_place) {
        panels = {right.data + k * right.row_stride + j, right.row_stride, kPanelWidth};
      } else {
        panels = pack(right, k, depth, j, width, room);
      }
      compute_tiles({left.data + k * left.col_stride, left.row_stride, left.col_stride, depth,
                     panels, addend.from(0, j), results.from(0, j)},
                    left.rows, width);
    }
  }
}

}  // namespace

Factor packed(Factor right, Scratch& scratch) {
  if (right.panels) return right;
  float* const room = scratch.take(right.rows, round_up(right.cols, kPanelWidth)).data();
  right.panels = pack(right, 0, right.rows, 0, right.cols, room).data;
  return right;
}

bool gains_by_packing(Index cols) { return !kHasMasks || cols > 2 * kPanelWidth; }

void multiply(Factor left, Factor right, Result result, const float* bias) {
  product(left, right, result, {bias, 0});
}

void add_product(Factor left, Factor right, Result result) {
  product(left, right, result, {result.data(), result.outerStride()});
}

}  // namespace pparc
