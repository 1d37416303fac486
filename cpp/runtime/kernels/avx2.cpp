#include "runtime/kernels/x86_256.hpp"

namespace pparc::runtime {
namespace {

struct Avx2 : Registers256 {
  static constexpr int kTileRows = 4, kTileVectors = 2;

  static Ints dot(Ints sum, __m256i group, const int8_t* weights) {
    const __m256i pairs = _mm256_maddubs_epi16(group, load_integers(weights));
    return sum + Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

}  // namespace

constinit const Kernels kAvx2Kernels = kernels_for<Avx2>("avx2");

}  // namespace pparc::runtime
