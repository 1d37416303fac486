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

// Of a tile's last packet, only `last_lanes` columns exist. Without masks, the right factor must
// nevertheless be readable to the end of that packet.
template <int Rows, int Packets>
void compute_tile(const Tile& tile, Index last_lanes) {
  const Index row_stride = tile.row_stride, depth_stride = tile.depth_stride;
  const Panels right = tile.right;
  const FirstLanes last(last_lanes);
  Packet sums[Rows * Packets], factors[Packets];
  unrolled<Rows * Packets>([&](int s) { sums[s] = splat(0.f); });

  const float *column = tile.left, *row = right.data;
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
      const float* at = addend.at(s / Packets, s % Packets * kWidth);
      sums[s] = padd(sums[s], s % Packets + 1 == Packets ? last.load(at) : load(at));
    });
  }
  unrolled<Rows * Packets>([&](int s) {
    float* at = result.at(s / Packets, s % Packets * kWidth);
    s % Packets + 1 == Packets ? last.store(at, sums[s]) : store(at, sums[s]);
  });
}

// All tiles of `rows` × `width` results.
inline void compute_tiles(const Tile& block, Index rows, Index width) {
  static constexpr auto kKernels = []<int... I>(std::integer_sequence<int, I...>) {
    return std::array{
        &compute_tile<I / kMostPackets + 1,
                      std::min(I % kMostPackets + 1, tile_packets(I / kMostPackets + 1))>...};
  }(std::make_integer_sequence<int, kTileRows * kMostPackets>());

  Tile tile = block;
  for (Index i = 0; i < rows; i += kTileRows) {
    const Index height = std::min<Index>(kTileRows, rows - i), step = tile_packets(height) * kWidth;
    tile.left = block.left + i * block.row_stride;
    for (Index j = 0; j < width; j += step) {
      const Index last = std::min(step, width - j) - 1;
      tile.right.data = block.right.data + j / kPanelWidth * block.right.panel_stride;
      tile.addend = block.addend.from(i, j);
      tile.result = block.result.from(i, j);
      kKernels[(height - 1) * kMostPackets + last / kWidth](tile, last % kWidth + 1);
    }
  }
}

}  // namespace pparc::simd
