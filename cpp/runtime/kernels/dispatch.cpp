#include "runtime/kernels/kernels.hpp"

#if defined(PPARC_X86_KERNELS)
#include <cpuid.h>
#elif defined(PPARC_ARM_KERNELS) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace pparc::runtime {
namespace {

#if defined(PPARC_X86_KERNELS)
bool has_avx_vnni() {
  unsigned a, b, c, d;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a >> 4 & 1);
}
#elif defined(PPARC_ARM_KERNELS) && defined(__linux__)
bool has_dot_product() { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#elif defined(PPARC_ARM_KERNELS)
bool has_dot_product() { return true; }  // as all of Apple's have
#endif

}  // namespace

const Kernels* supported_kernels(int rank) {
  const Kernels* found[5] = {&kPlainKernels};
  [[maybe_unused]] int count = 1;
#if defined(PPARC_X86_KERNELS)
  if (__builtin_cpu_supports("avx2")) {
    found[count++] = &kAvx2Kernels;
    if (has_avx_vnni()) found[count++] = &kAvxVnniKernels;
  }
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vnni")) {
    found[count++] = &kAvx512VnniKernels;
  }
#elif defined(PPARC_ARM_KERNELS)
  if (has_dot_product()) found[count++] = &kDotProductKernels;
#endif
  return found[rank < count ? rank : count];
}

const Kernels& fastest_kernels() {
  const Kernels* best = &kPlainKernels;
  for (int rank = 1; const Kernels* next = supported_kernels(rank); ++rank) best = next;
  return *best;
}

}  // namespace pparc::runtime
