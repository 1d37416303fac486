// The runtime's inner loops, built once for each instruction set and chosen at run time.
//
// Every build gives the same bits. Products of bytes are exact, and floats go through the same
// operations in the same order, with no fused multiply-add.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pparc::runtime {

// Every row of floats is padded with zeros to a multiple of this length.
inline constexpr int kFloatMultiple = 16;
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
  int count, width;
};

// A layer norm. `width` leaves out the padding, where the gain and the bias are zero.
struct Norm {
  const float *gain, *bias;
  int width;
  float epsilon;
};

// One sequence's self-attention. Each row has `width` queries, and as many keys and values.
struct AttentionInputs {
  const float* rows;
  int count, stride, width, heads;
};

struct Kernels {
  const char* name;

  void (*quantise)(const float* rows, int stride, QuantisedRows to);

  // Each row of `to` becomes a row of `inputs` · `matrix`, plus `bias`. With `backwards`, the
  // panels are read from last to first, which changes only what stays in the cache.
  void (*multiply)(QuantisedRows inputs, const Panels& matrix, const float* bias, bool backwards,
                   float* to);
  void (*multiply_with_gelu)(QuantisedRows inputs, const Panels& matrix, const float* bias,
                             float* to);

  // `to` = `left` · `right`, which has `depth` dense rows of `width` floats.
  void (*multiply_floats)(const float* left, int rows, int stride, const float* right, int depth,
                          int width, float* to);

  // One step of an LSTM. `gates` has the input, forget, output and cell gates of each unit.
  void (*lstm_step)(const float* gates, int units, float* cells, float* states);

  // Adds a row of `added`, unless that is null, to each row of `states`, and normalises the sum.
  // The result stays in `states`, and is also written to `bytes` for the next product.
  void (*add_and_normalise)(float* states, const float* added, int added_stride, const Norm& norm,
                            QuantisedRows bytes);

  // Writes a row to `to` for each input. `scratch` needs `kFloatMultiple` rows, each as long as
  // two rows of `to` and the number of inputs together.
  void (*attend)(const AttentionInputs& inputs, float* scratch, QuantisedRows to);
};

// The first `rank` + 1 builds that this processor runs grow ever faster; past the last, null.
const Kernels* supported_kernels(int rank);
const Kernels& fastest_kernels();

extern const Kernels kPlainKernels, kAvx2Kernels, kAvxVnniKernels, kAvx512VnniKernels,
    kDotProductKernels;

}  // namespace pparc::runtime
