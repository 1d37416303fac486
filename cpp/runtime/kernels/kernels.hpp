// The runtime's inner loops, built once for each instruction set and chosen at run time.
//
// Every build gives the same bits. Products of bytes are exact, and floats go through the same
// operations in the same order, with no fused multiply-add.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pparc::runtime {

inline constexpr int kFloatMultiple = 16;  // of the length of every row of floats
inline constexpr int kPanelOutputs = 64, kGroupInputs = 4;

// AVX2 adds two products of bytes in 16 bits, which weights of up to 63 cannot overflow.
inline constexpr int kLargestWeight = 63;

// A matrix of weights, in the order [outputs / 64][inputs / 4][64][4].
struct Panels {
  const int8_t* weights;
  const float* scales;  // of each output
  const int32_t* sums;  // of each output's weights
  int inputs, outputs;
};

// Rows of floats as bytes, with a scale for each row.
struct QuantisedRows {
  uint8_t* values;
  float* scales;
  int count;
};

struct Kernels {
  const char* name;

  void (*quantise)(const float* rows, int width, QuantisedRows to);

  // Each row of `to` becomes a row of `inputs` · `matrix`, plus `bias`. With `backwards`, the
  // panels are read from last to first, which changes only what stays in the cache.
  void (*multiply)(QuantisedRows inputs, const Panels& matrix, const float* bias, bool backwards,
                   float* to);

  // `to` = `left` · `right`, which has `depth` dense rows of `width` floats.
  void (*multiply_floats)(const float* left, int rows, int stride, const float* right, int depth,
                          int width, float* to);

  // One step of an LSTM. `gates` has the input, forget, output and cell gates of each unit.
  void (*lstm_step)(const float* gates, int units, float* cells, float* states);
};

// The first `rank` + 1 builds that this processor runs grow ever faster; past the last, null.
const Kernels* supported_kernels(int rank);
const Kernels& fastest_kernels();

extern const Kernels kPlainKernels, kAvx2Kernels, kAvxVnniKernels, kAvx512VnniKernels,
    kDotProductKernels;

}  // namespace pparc::runtime
