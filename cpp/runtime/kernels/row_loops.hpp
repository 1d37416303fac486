// The kernels that work on one row at a time.
#pragma once

#include <math.h>

#include "runtime/kernels/activations.hpp"

namespace pparc::runtime {

template <class Isa>
class RowLoops {
  using Floats = typename Isa::Floats;
  using Function = Activations<Isa>;
  static constexpr int kLanes = Isa::kLanes;

 public:
  static void quantise(const float* rows, int stride, QuantisedRows to) {
    for (int row = 0; row < to.count; ++row, rows += stride) quantise_row(rows, to, row);
  }

  static void quantise_row(const float* values, QuantisedRows to, ptrdiff_t row) {
    Floats high = Isa::splat(1e-10f), low = Isa::splat(0);
    for (int i = 0; i < to.width; i += kLanes) {
      high = Isa::max(high, Isa::load(values + i)), low = Isa::min(low, Isa::load(values + i));
    }
    const float largest = Isa::largest(Isa::max(high, Isa::splat(0) - low));
    const Floats factor = Isa::splat(127 / largest);
    uint8_t* const bytes = to.values + row * to.width;
    for (int i = 0; i < to.width; i += kLanes) {
      Isa::store_bytes(bytes + i, Isa::load(values + i) * factor);
    }
    to.scales[row] = largest * (1.f / 127);
  }

  // In two loops, so that the processor sees many short chains of operations at once.
  static void lstm_step(const float* gates, int units, float* cells, float* states) {
    const auto gate = [=](int number, int unit) {
      return Isa::load(gates + number * units + unit);
    };
    for (int i = 0; i < units; i += kLanes) {
      const Floats added = Function::sigmoid(gate(0, i)) * Function::tanh(gate(3, i));
      Isa::store(cells + i, Function::sigmoid(gate(1, i)) * Isa::load(cells + i) + added);
    }
    for (int i = 0; i < units; i += kLanes) {
      Isa::store(states + i, Function::sigmoid(gate(2, i)) * Function::tanh(Isa::load(cells + i)));
    }
  }

  static void add_and_normalise(float* states, const float* added, int added_stride,
                                const Norm& norm, QuantisedRows bytes) {
    for (ptrdiff_t row = 0; row < bytes.count; ++row, states += bytes.width) {
      for (int i = 0; added && i < bytes.width; i += kLanes) {
        Isa::store(states + i, Isa::load(states + i) + Isa::load(added + row * added_stride + i));
      }
      normalise(states, bytes.width, norm);
      quantise_row(states, bytes, row);
    }
  }

 private:
  // Every build keeps 16 partial sums and adds them in one order, whatever its registers hold.
  static constexpr int kRegisters = kFloatMultiple / kLanes;

  static float total(const Floats (&partial)[kRegisters]) {
    float sums[kFloatMultiple];
    for (int r = 0; r < kRegisters; ++r) Isa::store(sums + r * kLanes, partial[r]);
    PPARC_UNROLLED
    for (int half = kFloatMultiple / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) sums[i] += sums[i + half];
    }
    return sums[0];
  }

  static void normalise(float* row, int padded_width, const Norm& norm) {
    Floats sums[kRegisters] = {}, squares[kRegisters] = {};
    for (int i = 0; i < padded_width; i += kFloatMultiple) {
      PPARC_UNROLLED
      for (int r = 0; r < kRegisters; ++r) {
        const Floats x = Isa::load(row + i + r * kLanes);
        sums[r] = sums[r] + x, squares[r] = squares[r] + x * x;
      }
    }
    const auto width = static_cast<float>(norm.width);
    const float mean = total(sums) / width, variance = total(squares) / width - mean * mean;
    // Only damaged weights can overflow. The row is then dropped, so that no NaN goes further.
    if (!(variance < 1e30f)) {
      for (int i = 0; i < padded_width; ++i) row[i] = 0;
      return;
    }
    const Floats factor = Isa::splat(1 / sqrtf((variance > 0 ? variance : 0) + norm.epsilon));
    for (int i = 0; i < padded_width; i += kLanes) {
      const Floats standard = (Isa::load(row + i) - Isa::splat(mean)) * factor;
      Isa::store(row + i, standard * Isa::load(norm.gain + i) + Isa::load(norm.bias + i));
    }
  }
};

}  // namespace pparc::runtime
