// Products in 16-bit integers. A lane of 32 bits holds two neighbours along the sum, which one
// instruction multiplies and adds. Lanes travel as floats, so that the product's tiles serve both.
#pragma once

#include <cmath>

#include "simd/tile.hpp"
#include "simd/vector_ops.hpp"

namespace pparc::simd {

#if defined(EIGEN_VECTORIZE_AVX512)
#define PPARC_X86(name) _mm512_##name
#define PPARC_AS_INTEGERS _mm512_castps_si512
#define PPARC_AS_FLOATS _mm512_castsi512_ps
#elif defined(EIGEN_VECTORIZE_AVX2)
#define PPARC_X86(name) _mm256_##name
#define PPARC_AS_INTEGERS _mm256_castps_si256
#define PPARC_AS_FLOATS _mm256_castsi256_ps
#elif defined(EIGEN_VECTORIZE_SSE2) && !defined(EIGEN_VECTORIZE_AVX)
#define PPARC_X86(name) _mm_##name
#define PPARC_AS_INTEGERS _mm_castps_si128
#define PPARC_AS_FLOATS _mm_castsi128_ps
#endif

#if defined(PPARC_X86)
struct FixedPoint {
  static constexpr bool kIsMasked = false;

  static EIGEN_ALWAYS_INLINE Packet multiply_add(Packet a, Packet b, Packet sum) {
    const auto products = PPARC_X86(madd_epi16)(PPARC_AS_INTEGERS(a), PPARC_AS_INTEGERS(b));
    return PPARC_AS_FLOATS(PPARC_X86(add_epi32)(products, PPARC_AS_INTEGERS(sum)));
  }

  static EIGEN_ALWAYS_INLINE Packet finish(Packet sum, const Tile& tile, Index row, Index col) {
    const Packet scale = pmul(splat(tile.row_scales[row]), load(tile.col_scales + col));
    return pmul(PPARC_X86(cvtepi32_ps)(PPARC_AS_INTEGERS(sum)), scale);
  }

  // Rounds `size` values, and returns the value of one unit. They get a length of 32,000, so that
  // each fits in 16 bits, and by Cauchy and Schwarz no sum of products can overflow 32.
  static float round(const float* values, Index size, float* pairs) {
    const float unit = std::max(std::sqrt(dot(values, values, size)), 1e-15f) / 32'000;
    const Packet factor = splat(1 / unit);
    const auto rounded = [&](Index i) {
      const Packet packet = FirstLanes(std::clamp<Index>(size - i, 0, kWidth)).load(values + i);
      return PPARC_X86(cvtps_epi32)(pmul(packet, factor));
    };
    // Packing interleaves two packets. Both factors get the same order, so the sum does not mind.
    for (Index i = 0; i < size; i += 2 * kWidth) {
      store(pairs + i / 2,
            PPARC_AS_FLOATS(PPARC_X86(packs_epi32)(rounded(i), rounded(i + kWidth))));
    }
    return unit;
  }

  // How many lanes `round` writes.
  static Index depth(Index size) { return round_up(size, 2 * kWidth) / 2; }
};
#endif

}  // namespace pparc::simd
