// For any processor, one number at a time. The tests hold the other builds to its results.
#include <cmath>

#include "runtime/kernels/loops.hpp"

namespace pparc::runtime {
namespace {

struct Plain {
  using Floats = float;
  using Ints = int32_t;
  static constexpr int kLanes = 1, kTileRows = 1, kTileVectors = 16, kVectorsOfOneRow = 16;

  static Floats load(const float* from) { return *from; }
  static void store(float* to, Floats x) { *to = x; }
  static Floats splat(float x) { return x; }
  static Floats min(Floats a, Floats b) { return a < b ? a : b; }
  static Floats max(Floats a, Floats b) { return a > b ? a : b; }
  static float largest(Floats x) { return x; }

  static void store_bytes(uint8_t* to, Floats x) { *to = static_cast<uint8_t>(std::lrintf(x)); }
  static const int8_t* broadcast(const uint8_t* group) {
    return reinterpret_cast<const int8_t*>(group);
  }
  static Ints dot(Ints sum, const int8_t* x, const int8_t* w) {
    return sum + x[0] * w[0] + x[1] * w[1] + x[2] * w[2] + x[3] * w[3];
  }
  static Floats finish(Ints sum, const int32_t*) { return static_cast<float>(sum); }
};

}  // namespace

constinit const Kernels kPlainKernels = kernels_for<Plain>("plain");

}  // namespace pparc::runtime
