// As in x86_256.hpp, inputs are raised by 128.
#include <immintrin.h>

#include "runtime/kernels/loops.hpp"

namespace pparc::runtime {
namespace {

struct Avx512Vnni {
  using Floats = __m512;
  using Ints = __v16si;
  static constexpr int kLanes = 16, kTileRows = 6, kTileVectors = 4, kVectorsOfOneRow = 4;

  static Floats load(const float* from) { return _mm512_loadu_ps(from); }
  static void store(float* to, Floats x) { _mm512_storeu_ps(to, x); }
  static Floats splat(float x) { return _mm512_set1_ps(x); }
  static Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
  static Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
  static float largest(Floats x) { return _mm512_reduce_max_ps(x); }
  static void interleave(Floats a, Floats b, Floats& low, Floats& high) {
    const Ints places{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    low = _mm512_permutex2var_ps(a, __m512i(places), b);
    high = _mm512_permutex2var_ps(a, __m512i(places + 8), b);
  }

  static void store_bytes(uint8_t* to, Floats x) {
    const Ints raised = Ints(_mm512_cvtps_epi32(x)) + 128;
    _mm_storeu_si128(reinterpret_cast<__m128i_u*>(to), _mm512_cvtepi32_epi8(__m512i(raised)));
  }
  static __m512i broadcast(const uint8_t* group) {
    int32_t bytes;
    __builtin_memcpy(&bytes, group, sizeof bytes);
    return _mm512_set1_epi32(bytes);
  }
  static Ints dot(Ints sum, __m512i group, const int8_t* weights) {
    return Ints(_mm512_dpbusd_epi32(__m512i(sum), group, _mm512_loadu_si512(weights)));
  }
  static Floats finish(Ints sum, const int32_t* weight_sums) {
    return _mm512_cvtepi32_ps(__m512i(sum - Ints(_mm512_loadu_si512(weight_sums)) * 128));
  }
};

}  // namespace

constinit const Kernels kAvx512VnniKernels = kernels_for<Avx512Vnni>("avx512-vnni");

}  // namespace pparc::runtime
