// The vector registers of one instruction set, through Eigen's packets.
//
// Only the sources of this folder are compiled for each instruction set, and only they may include
// this file. They must not evaluate Eigen's expressions or own its matrices: the rest of the core
// instantiates the same templates for narrower packets, and the linker would keep only one copy.
#pragma once

#include "math/matrix.hpp"

#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wignored-attributes"  // a packet's alignment, which it keeps
#endif

namespace pparc::simd {

template <class Scalar>
using PacketOf = typename Eigen::internal::packet_traits<Scalar>::type;
template <class Scalar>
inline constexpr Index kLanes = Eigen::internal::packet_traits<Scalar>::size;

using Packet = PacketOf<float>;
inline constexpr Index kWidth = kLanes<float>;

using Eigen::internal::padd;
using Eigen::internal::pmadd;
using Eigen::internal::pmul;
using Eigen::internal::predux;
using Eigen::internal::psub;
using Eigen::internal::ptanh;

template <class Scalar>
EIGEN_ALWAYS_INLINE PacketOf<Scalar> load(const Scalar* from) {
  return Eigen::internal::ploadu<PacketOf<Scalar>>(from);
}
template <class Scalar>
EIGEN_ALWAYS_INLINE void store(Scalar* to, PacketOf<Scalar> value) {
  Eigen::internal::pstoreu(to, value);
}
template <class Scalar>
EIGEN_ALWAYS_INLINE PacketOf<Scalar> splat(Scalar value) {
  return Eigen::internal::pset1<PacketOf<Scalar>>(value);
}

// Reads and writes all of a packet's lanes.
struct AllLanes {
  Packet load(const float* from) const { return simd::load(from); }
  void store(float* to, Packet value) const { simd::store(to, value); }
};

// Reads and writes only the first `count`. The others read as zero.
#if defined(EIGEN_VECTORIZE_AVX512)
inline constexpr bool kHasMasks = true;
struct FirstLanes {
  explicit FirstLanes(Index count) : mask(static_cast<__mmask16>((1u << count) - 1)) {}
  Packet load(const float* from) const { return _mm512_maskz_loadu_ps(mask, from); }
  void store(float* to, Packet value) const { _mm512_mask_storeu_ps(to, mask, value); }

  __mmask16 mask;
};
#elif defined(EIGEN_VECTORIZE_AVX2)
inline constexpr bool kHasMasks = true;
struct FirstLanes {
  explicit FirstLanes(Index count)
      : count(count),
        mask(_mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)),
                                _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))) {}
  Packet load(const float* from) const { return _mm256_maskload_ps(from, mask); }

  // AMD's masked store is slow, so this writes four, two and one values as needed.
  EIGEN_ALWAYS_INLINE void store(float* to, Packet value) const {
    if (count == kWidth) return simd::store(to, value);
    __m128 rest = _mm256_castps256_ps128(value);
    if (count & 4) {
      _mm_storeu_ps(to, rest);
      rest = _mm256_extractf128_ps(value, 1);
    }
    if (count & 2) {
      _mm_storeu_si64(to + (count & 4), _mm_castps_si128(rest));
      rest = _mm_movehl_ps(rest, rest);
    }
    if (count & 1) _mm_store_ss(to + (count & 6), rest);
  }

  Index count;
  __m256i mask;
};
#else
inline constexpr bool kHasMasks = false;
struct FirstLanes {
  explicit FirstLanes(Index count) : count(count) {}
  Packet load(const float* from) const {
    if (count == kWidth) return simd::load(from);
    float lanes[kWidth] = {};
    std::copy_n(from, count, lanes);
    return simd::load(lanes);
  }
  void store(float* to, Packet value) const {
    if (count == kWidth) return simd::store(to, value);
    float lanes[kWidth];
    simd::store(lanes, value);
    std::copy_n(lanes, count, to);
  }

  Index count;
};
#endif

// Calls visit(i, lanes) for the packet at each i of a row. Unlike Eigen's expressions it never
// splits a row by its address, so a row's result does not depend on where in a batch it lies.
template <class Visit>
EIGEN_ALWAYS_INLINE void for_each_packet(Index size, Visit visit) {
  Index i = 0;
  for (; i + kWidth <= size; i += kWidth) visit(i, AllLanes());
  if (i < size) visit(i, FirstLanes(size - i));
}

// Calls visit(0) ... visit(Count - 1) with no loop, so that arrays which it indexes are registers.
template <int Count, class Visit>
EIGEN_ALWAYS_INLINE void unrolled(Visit visit) {
  [&]<int... I>(std::integer_sequence<int, I...>) {
    (visit(I), ...);
  }(std::make_integer_sequence<int, Count>());
}

}  // namespace pparc::simd
