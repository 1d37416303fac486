// The classes of distance between a word and its head. Each class adds a term to an arc's score.
#pragma once

#include <cstdint>

namespace pparc::runtime {

inline constexpr int kDistanceBuckets = 32;
inline constexpr int kFarthestDistance = 31;  // Any that is farther shares its bucket.

// Exact up to 10 words on either side, then ever coarser.
inline int32_t distance_bucket(int64_t offset) {
  const int64_t far = offset < 0 ? -offset : offset;
  const int64_t step =
      far <= 10 ? far : 11 + (far > 12) + (far > 15) + (far > 20) + (far >= kFarthestDistance);
  return static_cast<int32_t>(kDistanceBuckets / 2 + (offset < 0 ? -step : step));
}

}  // namespace pparc::runtime
