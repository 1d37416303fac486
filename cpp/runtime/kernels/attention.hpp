// Multi-head self-attention (Vaswani et al., 2017), over one sequence.
//
// Each query has a lane of the registers to itself. So the softmax needs no step across lanes, a
// head may have any width, and the result does not depend on how many lanes there are.
#pragma once

#include "runtime/kernels/row_loops.hpp"

namespace pparc::runtime {

template <class Isa>
class Attention {
  using Floats = typename Isa::Floats;
  static constexpr int kLanes = Isa::kLanes;

 public:
  static void attend(const AttentionInputs& inputs, float* scratch, QuantisedRows to) {
    // A column is a register with one number for each query. These arrays are all of columns.
    float* const queries = scratch;
    float* const results = queries + to.width * kLanes;
    float* const weights = results + to.width * kLanes;
    for (int first = 0; first < inputs.count; first += kLanes) {
      const int count = inputs.count - first < kLanes ? inputs.count - first : kLanes;
      rows_to_columns(inputs.rows + ptrdiff_t{first} * inputs.stride, count, inputs.stride,
                      to.width, queries);
      for (int head = 0; head < inputs.heads; ++head) {
        attend_with_head(inputs, head, queries, weights, results);
      }
      for (int i = inputs.width * kLanes; i < to.width * kLanes; ++i) results[i] = 0;

      float* const rows = queries;
      columns_to_rows(results, to.width, rows);
      for (int row = 0; row < count; ++row) {
        RowLoops<Isa>::quantise_row(rows + row * to.width, to, first + row);
      }
    }
  }

 private:
  static void attend_with_head(const AttentionInputs& inputs, int head, const float* queries,
                               float* weights, float* results) {
    const int size = inputs.width / inputs.heads, start = head * size;
    const float* const keys = inputs.rows + inputs.width + start;
    const float* const values = keys + inputs.width;
    const Floats scale = Isa::splat(1 / sqrtf(static_cast<float>(size)));
    combine<8>({keys, inputs.stride, 1}, inputs.count, queries + start * kLanes, size, scale,
               weights);
    const Floats sum = exponentiate(weights, inputs.count);
    combine<8>({values, 1, inputs.stride}, size, weights, inputs.count, Isa::splat(1) / sum,
               results + start * kLanes);
  }

  // The numerators of a softmax, in place. Gives their sum.
  static Floats exponentiate(float* columns, int count) {
    Floats top = Isa::load(columns), sum = Isa::splat(0);
    for (int i = 1; i < count; ++i) top = Isa::max(top, Isa::load(columns + i * kLanes));
    for (int i = 0; i < count; ++i) {
      const Floats power = Activations<Isa>::exp(Isa::load(columns + i * kLanes) - top);
      Isa::store(columns + i * kLanes, power);
      sum = sum + power;
    }
    return sum;
  }

  // A matrix whose entry (i, j) is at `values[i * row_step + j * column_step]`.
  struct Coefficients {
    const float* values;
    ptrdiff_t row_step, column_step;
  };

  // Column i of `to` becomes `scale` times the sum, over j, of coefficient (i, j) times column j.
  template <int Block>
  static void combine(Coefficients matrix, int count, const float* columns, int depth, Floats scale,
                      float* to) {
    for (; count >= Block; count -= Block, to += Block * kLanes) {
      Floats sums[Block] = {};
      const float* coefficients = matrix.values;
      for (int j = 0; j < depth; ++j, coefficients += matrix.column_step) {
        const Floats column = Isa::load(columns + j * kLanes);
        PPARC_UNROLLED
        for (int i = 0; i < Block; ++i) {
          sums[i] = sums[i] + Isa::splat(coefficients[i * matrix.row_step]) * column;
        }
      }
      PPARC_UNROLLED
      for (int i = 0; i < Block; ++i) Isa::store(to + i * kLanes, sums[i] * scale);
      if (count > Block) matrix.values += Block * matrix.row_step;
    }
    if constexpr (Block > 1) combine<Block / 2>(matrix, count, columns, depth, scale, to);
  }

  // The lanes past `count` repeat the last row.
  static void rows_to_columns(const float* rows, int count, ptrdiff_t stride, int width,
                              float* to) {
    for (int first = 0; first < width; first += kLanes) {
      Floats square[kLanes];
      PPARC_UNROLLED
      for (int i = 0; i < kLanes; ++i) {
        square[i] = Isa::load(rows + (i < count ? i : count - 1) * stride + first);
      }
      transpose(square);
      PPARC_UNROLLED
      for (int i = 0; i < kLanes; ++i) Isa::store(to + (first + i) * kLanes, square[i]);
    }
  }

  static void columns_to_rows(const float* columns, int width, float* to) {
    for (int first = 0; first < width; first += kLanes) {
      Floats square[kLanes];
      PPARC_UNROLLED
      for (int i = 0; i < kLanes; ++i) square[i] = Isa::load(columns + (first + i) * kLanes);
      transpose(square);
      PPARC_UNROLLED
      for (int i = 0; i < kLanes; ++i) Isa::store(to + i * width + first, square[i]);
    }
  }

  // Interleaving the upper half of the rows with the lower, log₂ n times, transposes n × n values.
  template <int Size = kLanes>
  static void transpose([[maybe_unused]] Floats (&square)[kLanes]) {
    if constexpr (Size > 1) {
      Floats mixed[kLanes];
      PPARC_UNROLLED
      for (int i = 0; i < kLanes / 2; ++i) {
        Isa::interleave(square[i], square[i + kLanes / 2], mixed[2 * i], mixed[2 * i + 1]);
      }
      PPARC_UNROLLED
      for (int i = 0; i < kLanes; ++i) square[i] = mixed[i];
      transpose<Size / 2>(square);
    }
  }
};

}  // namespace pparc::runtime
