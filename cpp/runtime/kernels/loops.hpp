// The kernels, over the registers of any instruction set.
//
// Each build includes this with an `Isa` of internal linkage. Nothing here may call an inline
// function from elsewhere, such as std::max: the linker would keep just one build's copy of it.
#pragma once

#include "runtime/kernels/kernels.hpp"

#if defined(__GNUC__)
#define PPARC_UNROLLED _Pragma("GCC unroll 16")
#else
#define PPARC_UNROLLED
#endif

namespace pparc::runtime {

template <class Isa>
class Loops {
 public:
  static constexpr Kernels named(const char* name) {
    return {name, quantise, multiply, multiply_floats, lstm_step};
  }

 private:
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  static constexpr int kLanes = Isa::kLanes;

  static void quantise(const float* rows, int width, QuantisedRows to) {
    for (int row = 0; row < to.count; ++row, rows += width, to.values += width) {
      Floats high = Isa::splat(1e-10f), low = Isa::splat(0);
      for (int i = 0; i < width; i += kLanes) {
        high = Isa::max(high, Isa::load(rows + i)), low = Isa::min(low, Isa::load(rows + i));
      }
      const float largest = Isa::largest(Isa::max(high, Isa::splat(0) - low));
      const Floats factor = Isa::splat(127 / largest);
      for (int i = 0; i < width; i += kLanes) {
        Isa::store_bytes(to.values + i, Isa::load(rows + i) * factor);
      }
      to.scales[row] = largest * (1.f / 127);
    }
  }

  // `Rows` rows from `row`, by `Vectors` registers of outputs from `output`.
  template <int Rows, int Vectors>
  static void tile(QuantisedRows inputs, ptrdiff_t row, const Panels& matrix, int output,
                   const float* bias, float* to) {
    const ptrdiff_t depth = matrix.inputs, within = output % kPanelOutputs;
    const int8_t* weights = matrix.weights + (output - within) * depth + within * kGroupInputs;
    const uint8_t* values = inputs.values + row * depth;
    Ints sums[Rows][Vectors] = {};
    for (int i = 0; i < depth; i += kGroupInputs, weights += kPanelOutputs * kGroupInputs) {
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
        Isa::store(to + (row + r) * matrix.outputs + at,
                   Isa::finish(sums[r][v], matrix.sums + at) * scale + Isa::load(bias + at));
      }
    }
  }

  // One panel, in tiles of `Rows` rows and then in one lower tile.
  template <int Rows>
  static void panel(QuantisedRows inputs, int row, const Panels& matrix, int first,
                    const float* bias, float* to) {
    constexpr int kVectors = Rows == 1 ? Isa::kVectorsOfOneRow : Isa::kTileVectors;
    for (; row + Rows <= inputs.count; row += Rows) {
      for (int output = first; output < first + kPanelOutputs; output += kVectors * kLanes) {
        tile<Rows, kVectors>(inputs, row, matrix, output, bias, to);
      }
    }
    if constexpr (Rows > 1) {
      if (row < inputs.count) panel<Rows - 1>(inputs, row, matrix, first, bias, to);
    }
  }

  static void multiply(QuantisedRows inputs, const Panels& matrix, const float* bias,
                       bool backwards, float* to) {
    for (int done = 0; done < matrix.outputs; done += kPanelOutputs) {
      const int first = backwards ? matrix.outputs - kPanelOutputs - done : done;
      panel<Isa::kTileRows>(inputs, 0, matrix, first, bias, to);
    }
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

  static void multiply_floats(const float* left, int rows, int stride, const float* right,
                              int depth, int width, float* to) {
    float_rows<6>(left, rows, stride, right, depth, width, to);
  }

  // Lambert's continued fraction, cut where its error is under 1e-4.
  static Floats tanh(Floats x) {
    x = Isa::min(Isa::max(x, Isa::splat(-4.97f)), Isa::splat(4.97f));
    const Floats s = x * x;
    const Floats odd = ((s + Isa::splat(378)) * s + Isa::splat(17325)) * s + Isa::splat(135135);
    const Floats even =
        ((s * Isa::splat(28) + Isa::splat(3150)) * s + Isa::splat(62370)) * s + Isa::splat(135135);
    return x * odd / even;
  }

  static Floats sigmoid(Floats x) {
    const Floats half = Isa::splat(0.5f);
    return tanh(x * half) * half + half;
  }

  // In two loops, so that the processor sees many short chains of operations at once.
  static void lstm_step(const float* gates, int units, float* cells, float* states) {
    for (int i = 0; i < units; i += kLanes) {
      const Floats added = sigmoid(Isa::load(gates + i)) * tanh(Isa::load(gates + 3 * units + i));
      Isa::store(cells + i, sigmoid(Isa::load(gates + units + i)) * Isa::load(cells + i) + added);
    }
    for (int i = 0; i < units; i += kLanes) {
      Isa::store(states + i,
                 sigmoid(Isa::load(gates + 2 * units + i)) * tanh(Isa::load(cells + i)));
    }
  }
};

}  // namespace pparc::runtime
