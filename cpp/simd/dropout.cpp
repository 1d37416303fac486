#include "simd/dropout.hpp"

#include <bit>

namespace pparc {
namespace {

// Compilers vectorise this, where they would make a branch of `keep ? value : 0`.
float zero_unless(bool keep, float value) {
  return std::bit_cast<float>(std::bit_cast<int32_t>(value) & -static_cast<int32_t>(keep));
}

}  // namespace

void DropoutMask::mask(float* values, Index size, Index place) const {
  constexpr uint32_t kStep = 0x9e3779b1u;
  const int32_t threshold = threshold_;
  const float scale = scale_;
  uint32_t counter = key_ + static_cast<uint32_t>(place) * kStep;
  for (Index i = 0; i < size; ++i, counter += kStep) {
    uint32_t hash = (counter ^ (counter >> 16)) * 0x21f0aaadu;
    hash = (hash ^ (hash >> 15)) * 0x735a2d97u;
    values[i] = zero_unless(static_cast<int32_t>(hash) >= threshold, scale * values[i]);
  }
}

}  // namespace pparc
