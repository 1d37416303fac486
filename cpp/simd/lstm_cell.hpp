// One word's step through an LSTM. Its gates are input, forget, output and candidate, each of
// `units` values, which must be a multiple of 16.
#pragma once

#include "math/matrix.hpp"

namespace pparc::simd {

// `gates` holds what the previous output adds to them, and is left holding their activations.
// `next_inputs` is only prefetched. `cell` may be `old_cell`.
void lstm_forward(Index units, const float* inputs, const float* next_inputs, const float* old_cell,
                  float* gates, float* cell, float* output);

// The output's gradient is the sum of `from_above` and `from_later`. Overwrites each gate with the
// gradient of its argument, and `cell_grad` with that of the old cell.
void lstm_backward(Index units, const float* from_above, const float* from_later,
                   const float* old_cell, const float* cell, float* gates, float* cell_grad);

}  // namespace pparc::simd
