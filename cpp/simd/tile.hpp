// The inner loop of every matrix product: a tile of the result that stays in registers.
#pragma once

#include <array>

#include "simd/packet.hpp"

namespace pparc::simd {

// The right factor is read in panels as wide as a full tile.
inline constexpr int kTileRows = 6;
inline constexpr int kPanelPackets = kWidth == 16 ? 4 : 2;
inline constexpr Index kPanelWidth = kPanelPackets * kWidth;
inline constexpr int kMostPackets = 4;

// With few rows, wider tiles keep enough sums in flight to hide the adder's latency.
constexpr int tile_packets(Index rows) { return rows <= 2 ? kMostPackets : kPanelPackets; }

template <class Value>
struct Strided {
  Value* at(Index row, Index col) const { return data + row * stride + col; }
  Strided from(Index row, Index col) const { return {data ? at(row, col) : nullptr, stride}; }

  Value* data;
  Index stride;
};

struct Panels {
  const float* data;
  Index row_stride, panel_stride;
};

// result = left · right + addend, if there is an addend.
struct Tile {
  const float* left;
  Index row_stride, depth_stride, depth;
  Panels right;
  Strided<const float> addend;
  Strided<float> result;
};

// The tile that begins at column `first`. `last` has the columns that exist of its last packet.
// Without masks, the right factor must nevertheless be readable to the end of that packet.
template <int Rows, int Packets, class Lanes>
EIGEN_ALWAYS_INLINE void compute_tile(const Tile& tile, Index first, Lanes last) {
  const Index row_stride = tile.row_stride, depth_stride = tile.depth_stride;
  const Panels right = tile.right;
  Packet sums[Rows * Packets], factors[Packets];
  unrolled<Rows * Packets>([&](int s) { sums[s] = splat(0.f); });

  const float *column = tile.left, *row = right.data + first / kPanelWidth * right.panel_stride;
  for (Index k = tile.depth; k > 0; --k, column += depth_stride, row += right.row_stride) {
    unrolled<Packets>([&](int j) {
      const float* at = row + j / kPanelPackets * right.panel_stride + j % kPanelPackets * kWidth;
      factors[j] = kHasMasks && j + 1 == Packets ? last.load(at) : load(at);
    });
    unrolled<Rows * Packets>([&](int s) {
      const Packet value = splat(column[s / Packets * row_stride]);
      sums[s] = pmadd(value, factors[s % Packets], sums[s]);
    });
  }

  const auto addend = tile.addend;
  const auto result = tile.result;
  if (addend.data) {
    unrolled<Rows * Packets>([&](int s) {
      const float* at = addend.at(s / Packets, first + s % Packets * kWidth);
      sums[s] = padd(sums[s], s % Packets + 1 == Packets ? last.load(at) : load(at));
    });
  }
  unrolled<Rows * Packets>([&](int s) {
    float* at = result.at(s / Packets, first + s % Packets * kWidth);
    s % Packets + 1 == Packets ? last.store(at, sums[s]) : store(at, sums[s]);
  });
}

// The tiles of `Rows` × `width` results, from column `first`: whole ones, and then a narrower one.
template <int Rows, int Packets = tile_packets(Rows)>
void compute_tile_row(const Tile& tile, Index width, Index first) {
  if constexpr (Packets == tile_packets(Rows)) {
    for (; first + Packets * kWidth <= width; first += Packets * kWidth) {
      compute_tile<Rows, Packets>(tile, first, AllLanes());
    }
  }
  if (const Index lanes = width - first - (Packets - 1) * kWidth; lanes > 0) {
    compute_tile<Rows, Packets>(tile, first, FirstLanes(lanes));
  } else if constexpr (Packets > 1) {
    compute_tile_row<Rows, Packets - 1>(tile, width, first);
  }
}

// All tiles of `rows` × `width` results.
inline void compute_tiles(Tile tile, Index rows, Index width) {
  static constexpr auto kKernels = []<int... I>(std::integer_sequence<int, I...>) {
    return std::array{&compute_tile_row<I + 1>...};
  }(std::make_integer_sequence<int, kTileRows>());

  for (; rows > kTileRows; rows -= kTileRows) {
    compute_tile_row<kTileRows>(tile, width, 0);
    tile.left += kTileRows * tile.row_stride;
    tile.addend = tile.addend.from(kTileRows, 0);
    tile.result = tile.result.from(kTileRows, 0);
  }
  if (rows > 0) kKernels[rows - 1](tile, width, 0);
}

}  // namespace pparc::simd
