#include "runtime/kernels/x86_256.hpp"

namespace pparc::runtime {
namespace {

struct AvxVnni : Registers256 {
  static constexpr int kTileRows = 6, kTileVectors = 2;

  static Ints dot(Ints sum, __m256i group, const int8_t* weights) {
    return Ints(_mm256_dpbusd_avx_epi32(__m256i(sum), group, load_integers(weights)));
  }
};

}  // namespace

constinit const Kernels kAvxVnniKernels = kernels_for<AvxVnni>("avx-vnni");

}  // namespace pparc::runtime
