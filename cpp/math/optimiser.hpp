// Update rules, each fused with the ℓ2 prox into one pass that also clears the gradient.
#pragma once

#include <cmath>
#include <utility>

#include "math/matrix.hpp"

namespace pparc {

enum class Optimiser {
  sgd,           // with a 1/√t schedule and a prox, this is FOBOS
  adagrad,       // a step per coordinate
  adagrad_norm,  // one step for all coordinates, under which the nuclear prox stays exact
  adamw,
};

// What a rule remembers between steps; Python owns it, so a checkpoint is these arrays.
struct OptimiserState {
  std::span<float> means;    // AdamW
  std::span<float> squares;  // one a parameter; AdaGrad-norm has a single sum
};

class OptimiserStep {
 public:
  // `scale` turns summed gradients into means; `step` counts from 1.
  OptimiserStep(Optimiser optimiser, OptimiserState state, float scale, float l2, int64_t step)
      : optimiser_(optimiser),
        state_(state),
        scale_(scale),
        l2_(l2),
        mean_bias_(1 - std::pow(kMeanDecay, static_cast<float>(step))),
        square_bias_(1 - std::pow(kSquareDecay, static_cast<float>(step))) {}

  void apply(float* parameters, float* gradient, Index begin, Index size, float rate) const {
    float* __restrict w = parameters + begin;
    float* __restrict sums = gradient + begin;
    const float scale = scale_, l2 = l2_, shrink = 1 / (1 + rate * l2);
    if (optimiser_ == Optimiser::adagrad) {
      float* __restrict squares = state_.squares.data() + begin;
      for (Index i = 0; i < size; ++i) {
        const float g = scale * std::exchange(sums[i], 0.0f);
        const float root = std::sqrt(squares[i] += g * g);
        w[i] = (w[i] * root - rate * g) / (root + rate * l2);
      }
    } else if (optimiser_ == Optimiser::adamw) {
      float* __restrict means = state_.means.data() + begin;
      float* __restrict squares = state_.squares.data() + begin;
      const float step = rate * std::sqrt(square_bias_) / mean_bias_;
      for (Index i = 0; i < size; ++i) {
        const float g = scale * std::exchange(sums[i], 0.0f) + kFloor;
        means[i] += (1 - kMeanDecay) * (g - means[i]);
        squares[i] += (1 - kSquareDecay) * (g * g - squares[i]);
        w[i] = shrink * w[i] - step * means[i] / (std::sqrt(squares[i]) + 1e-8f);
      }
    } else {
      for (Index i = 0; i < size; ++i) {
        w[i] = shrink * (w[i] - rate * scale * std::exchange(sums[i], 0.0f));
      }
    }
  }

 private:
  static constexpr float kMeanDecay = 0.9f, kSquareDecay = 0.98f;
  static constexpr float kFloor = 1e-16f;  // keeps idle moments from decaying into slow subnormals

  Optimiser optimiser_;
  OptimiserState state_;
  float scale_, l2_, mean_bias_, square_bias_;
};

}  // namespace pparc
