#pragma once

#include <cstddef>

// GCC deletes a call that only prefetches, unless it is inlined first.
#if defined(__GNUC__)
#define PPARC_PREFETCHER [[gnu::always_inline]] inline
#else
#define PPARC_PREFETCHER inline
#endif

namespace pparc {

PPARC_PREFETCHER void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

template <class Value>
PPARC_PREFETCHER void prefetch(const Value* values, std::ptrdiff_t count) {
  for (std::ptrdiff_t i = 0; i < count; i += 64 / std::ptrdiff_t{sizeof(Value)})
    prefetch(values + i);
  prefetch(values + count - 1);
}

}  // namespace pparc
