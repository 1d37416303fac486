#include "simd/optimiser.hpp"

namespace pparc {

template <class Take>
void OptimiserStep::update(float* __restrict w, Take take, Index begin, Index size,
                           float rate) const {
  const float scale = scale_, l2 = l2_, shrink = 1 / (1 + rate * l2);
  if (optimiser_ == Optimiser::adagrad) {
    float* __restrict squares = state_.squares.data() + begin;
    for (Index i = 0; i < size; ++i) {
      const float g = scale * take(i);
      const float root = std::sqrt(squares[i] += g * g);
      w[i] = (w[i] * root - rate * g) / (root + rate * l2);
    }
  } else if (optimiser_ == Optimiser::adamw) {
    float* __restrict means = state_.means.data() + begin;
    float* __restrict squares = state_.squares.data() + begin;
    const float step = rate * std::sqrt(square_bias_) / mean_bias_;
    for (Index i = 0; i < size; ++i) {
      const float g = scale * take(i) + kFloor;
      means[i] += (1 - kMeanDecay) * (g - means[i]);
      squares[i] += (1 - kSquareDecay) * (g * g - squares[i]);
      w[i] = shrink * w[i] - step * means[i] / (std::sqrt(squares[i]) + 1e-8f);
    }
  } else {
    for (Index i = 0; i < size; ++i) {
      w[i] = shrink * (w[i] - rate * scale * take(i));
    }
  }
}

void OptimiserStep::apply(float* parameters, float* gradient, Index begin, Index size, float rate,
                          bool clears) const {
  float *const w = parameters + begin, *const sums = gradient + begin;
  if (clears) {
    update(w, [=](Index i) { return std::exchange(sums[i], 0.0f); }, begin, size, rate);
  } else {
    update(w, [=](Index i) { return sums[i]; }, begin, size, rate);
  }
}

}  // namespace pparc
