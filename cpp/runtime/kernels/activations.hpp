// Approximations of the activation functions, for a register of floats at a time.
#pragma once

#include "runtime/kernels/kernels.hpp"

#if defined(__GNUC__)
#define PPARC_UNROLLED _Pragma("GCC unroll 16")
#else
#define PPARC_UNROLLED
#endif

namespace pparc::runtime {

template <class Isa>
class Activations {
  using Floats = typename Isa::Floats;

 public:
  // Lambert's continued fraction, cut where its error is under 1e-4.
  static Floats tanh(Floats x) {
    x = Isa::min(Isa::max(x, Isa::splat(-4.97f)), Isa::splat(4.97f));
    const Floats s = x * x;
    const Floats odd = ((s + Isa::splat(378)) * s + Isa::splat(17325)) * s + Isa::splat(135135);
    return x * odd / polynomial(s, 135135, 62370, 3150, 28);
  }

  static Floats sigmoid(Floats x) {
    const Floats half = Isa::splat(0.5f);
    return tanh(x * half) * half + half;
  }

  // gelu(x) = relu(x) − |x| Φ(−|x|). The polynomial is fitted to the fourth root of Φ(−|x|), and
  // leaves an error under 4e-4.
  static Floats gelu(Floats x) {
    const Floats zero = Isa::splat(0), size = Isa::min(Isa::max(x, zero - x), Isa::splat(4));
    const Floats root =
        polynomial(size, 0.8408964f, -0.1637135f, -0.0627581f, 0.0172420f, -0.0007388f);
    const Floats square = root * root;
    return Isa::max(x, zero) - size * (square * square);
  }

  // For x ≤ 0: the Taylor series of exp(x / 32), squared five times. Its error is under 1e-5.
  static Floats exp(Floats x) {
    x = Isa::max(x, Isa::splat(-20)) * Isa::splat(1.f / 32);
    x = polynomial(x, 1, 1, 1.f / 2, 1.f / 6, 1.f / 24);
    PPARC_UNROLLED
    for (int i = 0; i < 5; ++i) x = x * x;
    return x;
  }

 private:
  // The coefficients begin with the constant one.
  static Floats polynomial(Floats, float last) { return Isa::splat(last); }
  static Floats polynomial(Floats x, float first, float second, auto... rest) {
    return polynomial(x, second, rest...) * x + Isa::splat(first);
  }
};

}  // namespace pparc::runtime
