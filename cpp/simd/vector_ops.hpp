// Loops over rows of floats.
#pragma once

#include "math/matrix.hpp"

namespace pparc::simd {

float dot(const float* a, const float* b, Index size);
bool is_finite(const float* values, Index size);

// to += factor · from
void add(float* to, const float* from, Index size, float factor = 1);
void scale(float* values, Index size, float factor);
void tanh(float* values, Index size);
void relu(float* values, Index size);

// From the gradient of a tanh's output, times `factor`, to that of its argument.
void tanh_backward(const float* output, const float* grad, float factor, float* to, Index size);
void relu_backward(const float* output, float* grad, Index size);

}  // namespace pparc::simd
