#pragma once

#include "math/matrix.hpp"
#include "math/random.hpp"

namespace pparc {

// Inverted dropout. The mask is a hash of each value's place, so it is never stored: applying the
// same DropoutMask to the gradient at the same place is the backward pass.
class DropoutMask {
 public:
  DropoutMask() = default;
  DropoutMask(float rate, Random& random)
      : key_(static_cast<uint32_t>(random.next())),
        threshold_(static_cast<int32_t>(static_cast<double>(rate) * 0x1p32 - 0x1p31)),
        scale_(1 / (1 - rate)) {}

  void apply(float* values, Index size, Index place = 0) const {
    if (scale_ != 1) mask(values, size, place);
  }

 private:
  void mask(float* values, Index size, Index place) const;

  uint32_t key_ = 0;
  int32_t threshold_ = 0;
  float scale_ = 1;
};

}  // namespace pparc
