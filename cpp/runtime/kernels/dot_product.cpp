// ARMv8.2's dot product.
#include <arm_neon.h>

#include "runtime/kernels/loops.hpp"

namespace pparc::runtime {
namespace {

struct DotProduct {
  using Floats = float32x4_t;
  using Ints = int32x4_t;
  static constexpr int kLanes = 4, kTileRows = 5, kTileVectors = 4, kVectorsOfOneRow = 16;

  static Floats load(const float* from) { return vld1q_f32(from); }
  static void store(float* to, Floats x) { vst1q_f32(to, x); }
  static Floats splat(float x) { return vdupq_n_f32(x); }
  static Floats min(Floats a, Floats b) { return vminq_f32(a, b); }
  static Floats max(Floats a, Floats b) { return vmaxq_f32(a, b); }
  static float largest(Floats x) { return vmaxvq_f32(x); }
  static void interleave(Floats a, Floats b, Floats& low, Floats& high) {
    low = vzip1q_f32(a, b), high = vzip2q_f32(a, b);
  }

  static void store_bytes(uint8_t* to, Floats x) {
    const int16x4_t shorts = vmovn_s32(vcvtnq_s32_f32(x));
    const int8x8_t bytes = vmovn_s16(vcombine_s16(shorts, shorts));
    __builtin_memcpy(to, &bytes, kLanes);
  }
  static int8x16_t broadcast(const uint8_t* group) {
    int32_t bytes;
    __builtin_memcpy(&bytes, group, sizeof bytes);
    return vreinterpretq_s8_s32(vdupq_n_s32(bytes));
  }
  static Ints dot(Ints sum, int8x16_t group, const int8_t* weights) {
    return vdotq_s32(sum, group, vld1q_s8(weights));
  }
  static Floats finish(Ints sum, const int32_t*) { return vcvtq_f32_s32(sum); }
};

}  // namespace

constinit const Kernels kDotProductKernels = kernels_for<DotProduct>("dot-product");

}  // namespace pparc::runtime
