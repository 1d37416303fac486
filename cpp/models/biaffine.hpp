// The last step of a biaffine parser (Dozat and Manning, 2017), over states from any encoder.
#pragma once

#include "math/matrix.hpp"
#include "math/threads.hpp"

namespace pparc {

// For each sentence of n words, writes an n × n block, indexed [dependent, head]:
//
//   log softmax over heads of (dependent · head + distance_bias[clip(head − dependent, ±D) + D])
//
// `distance_bias` has 2D + 1 values. A sentence's block does not depend on the others.
void biaffine_log_probabilities(ConstDense dependents, ConstDense heads, const Indices& starts,
                                std::span<const float> distance_bias, float* blocks,
                                const Poll& poll);

}  // namespace pparc
