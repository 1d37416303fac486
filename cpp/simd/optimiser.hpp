// Update rules, each fused with the ℓ2 prox into one pass that can also clear the gradient.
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

// What an optimiser keeps between steps; Python owns it, so a checkpoint is these arrays.
struct OptimiserState {
  std::span<float> means;    // AdamW's first moments
  std::span<float> squares;  // second moments, one a parameter; AdaGrad-norm has a single sum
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

  void apply(float* parameters, float* gradient, Index begin, Index size, float rate,
             bool clears) const;

 private:
  // `take(i)` gives a summed gradient.
  template <class Take>
  void update(float* __restrict w, Take take, Index begin, Index size, float rate) const;

  static constexpr float kMeanDecay = 0.9f, kSquareDecay = 0.98f;
  static constexpr float kFloor = 1e-16f;  // keeps idle moments from decaying into slow subnormals

  Optimiser optimiser_;
  OptimiserState state_;
  float scale_, l2_, mean_bias_, square_bias_;
};

}  // namespace pparc
