// The 256-bit registers of x86-64. Its products want unsigned inputs, so those are raised by 128.
#pragma once

#include <immintrin.h>

#include "runtime/kernels/loops.hpp"

namespace pparc::runtime {
namespace {

struct Registers256 {
  using Floats = __m256;
  using Ints = __v8si;
  static constexpr int kLanes = 8, kVectorsOfOneRow = 8;

  static Floats load(const float* from) { return _mm256_loadu_ps(from); }
  static void store(float* to, Floats x) { _mm256_storeu_ps(to, x); }
  static Floats splat(float x) { return _mm256_set1_ps(x); }
  static Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
  static Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
  static float largest(Floats x) {
    x = max(x, _mm256_permute2f128_ps(x, x, 1));
    x = max(x, _mm256_permute_ps(x, 0b01001110));
    return _mm256_cvtss_f32(max(x, _mm256_permute_ps(x, 0b10110001)));
  }
  static void interleave(Floats a, Floats b, Floats& low, Floats& high) {
    const Floats lower_pairs = _mm256_unpacklo_ps(a, b), upper_pairs = _mm256_unpackhi_ps(a, b);
    low = _mm256_permute2f128_ps(lower_pairs, upper_pairs, 0x20);
    high = _mm256_permute2f128_ps(lower_pairs, upper_pairs, 0x31);
  }

  static __m256i load_integers(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i_u*>(from));
  }
  static void store_bytes(uint8_t* to, Floats x) {
    const __m256i raised = _mm256_add_epi32(_mm256_cvtps_epi32(x), _mm256_set1_epi32(128));
    const __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(raised), _mm256_extracti128_si256(raised, 1));
    _mm_storeu_si64(to, _mm_packus_epi16(shorts, shorts));
  }
  static __m256i broadcast(const uint8_t* group) {
    int32_t bytes;
    __builtin_memcpy(&bytes, group, sizeof bytes);
    return _mm256_set1_epi32(bytes);
  }
  static Floats finish(Ints sum, const int32_t* weight_sums) {
    return _mm256_cvtepi32_ps(__m256i(sum - Ints(load_integers(weight_sums)) * 128));
  }
};

}  // namespace
}  // namespace pparc::runtime
