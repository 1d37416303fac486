// The kernels that multiply matrices.
#pragma once

#include "runtime/kernels/activations.hpp"

namespace pparc::runtime {

template <class Isa>
class Products {
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  static constexpr int kLanes = Isa::kLanes;

 public:
  static void multiply(QuantisedRows inputs, const Panels& matrix, const float* bias,
                       bool backwards, float* to) {
    for (int done = 0; done < matrix.outputs; done += kPanelOutputs) {
      const int first = backwards ? matrix.outputs - kPanelOutputs - done : done;
      panel<Isa::kTileRows, false>(inputs, 0, matrix, first, bias, to);
    }
  }

  static void multiply_with_gelu(QuantisedRows inputs, const Panels& matrix, const float* bias,
                                 float* to) {
    for (int first = 0; first < matrix.outputs; first += kPanelOutputs) {
      panel<Isa::kTileRows, true>(inputs, 0, matrix, first, bias, to);
    }
  }

  static void multiply_floats(const float* left, int rows, int stride, const float* right,
                              int depth, int width, float* to) {
    float_rows<6>(left, rows, stride, right, depth, width, to);
  }

 private:
  static constexpr int kStepBytes = kPanelOutputs * kGroupInputs, kCacheLine = 64;

  // One panel, in tiles of `Rows` rows and then in one lower tile.
  template <int Rows, bool WithGelu>
  static void panel(QuantisedRows inputs, int row, const Panels& matrix, int first,
                    const float* bias, float* to) {
    constexpr int kVectors = Rows == 1 ? Isa::kVectorsOfOneRow : Isa::kTileVectors;
    for (; row + Rows <= inputs.count; row += Rows) {
      for (int output = first; output < first + kPanelOutputs; output += kVectors * kLanes) {
        tile<Rows, kVectors, WithGelu>(inputs, row, matrix, output, bias, to);
      }
    }
    if constexpr (Rows > 1) {
      if (row < inputs.count) panel<Rows - 1, WithGelu>(inputs, row, matrix, first, bias, to);
    }
  }

  // `Rows` rows from `row`, by `Vectors` registers of outputs from `output`.
  template <int Rows, int Vectors, bool WithGelu>
  static void tile(QuantisedRows inputs, ptrdiff_t row, const Panels& matrix, int output,
                   const float* bias, float* to) {
    const ptrdiff_t depth = matrix.inputs, within = output % kPanelOutputs;
    const int8_t* weights = matrix.weights + (output - within) * depth + within * kGroupInputs;
    const uint8_t* values = inputs.values + row * depth;
    // A large encoder's weights are far from the cache, so each tile fetches a quarter of the next
    // panel while it works on this one.
    const bool is_last_panel = output + kPanelOutputs >= matrix.outputs;
    const int8_t* ahead = matrix.weights + (output - within) * depth +
                          (is_last_panel ? 0 : kPanelOutputs * depth) +
                          row / Isa::kTileRows % 4 * (kPanelOutputs / 4 * depth);
    Ints sums[Rows][Vectors] = {};
    for (int i = 0; i < depth; i += kGroupInputs, weights += kStepBytes, ahead += kCacheLine) {
      if constexpr (Rows > 1) prefetch(ahead);
      PPARC_UNROLLED
      for (int r = 0; r < Rows; ++r) {
        const auto group = Isa::broadcast(values + r * depth + i);
        PPARC_UNROLLED
        for (int v = 0; v < Vectors; ++v) {
          sums[r][v] = Isa::dot(sums[r][v], group, weights + v * kLanes * kGroupInputs);
        }
      }
    }
    PPARC_UNROLLED
    for (int r = 0; r < Rows; ++r) {
      PPARC_UNROLLED
      for (int v = 0; v < Vectors; ++v) {
        const int at = output + v * kLanes;
        const Floats scale = Isa::load(matrix.scales + at) * Isa::splat(inputs.scales[row + r]);
        Floats result = Isa::finish(sums[r][v], matrix.sums + at) * scale + Isa::load(bias + at);
        if constexpr (WithGelu) result = Activations<Isa>::gelu(result);
        Isa::store(to + (row + r) * matrix.outputs + at, result);
      }
    }
  }

  static void prefetch([[maybe_unused]] const int8_t* line) {
#if defined(__GNUC__)
    __builtin_prefetch(line, 0, 2);
#endif
  }

  template <int Rows>
  static void float_rows(const float* left, int rows, ptrdiff_t stride, const float* right,
                         int depth, ptrdiff_t width, float* to) {
    for (; rows >= Rows; rows -= Rows, left += Rows * stride, to += Rows * width) {
      for (int column = 0; column < width; column += kLanes) {
        Floats sums[Rows] = {};
        for (int i = 0; i < depth; ++i) {
          const Floats factor = Isa::load(right + i * width + column);
          PPARC_UNROLLED
          for (int r = 0; r < Rows; ++r) {
            sums[r] = sums[r] + Isa::splat(left[r * stride + i]) * factor;
          }
        }
        PPARC_UNROLLED
        for (int r = 0; r < Rows; ++r) Isa::store(to + r * width + column, sums[r]);
      }
    }
    if constexpr (Rows > 1) float_rows<Rows - 1>(left, rows, stride, right, depth, width, to);
  }
};

}  // namespace pparc::runtime
