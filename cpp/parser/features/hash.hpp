// The hashes behind every feature. Saved weights depend on them: a change needs a new model format.
#pragma once

#include <cstdint>
#include <string_view>

namespace pparc::parser {

using Hash = uint32_t;

constexpr Hash mix(Hash x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

// Order matters.
template <class... Rest>
constexpr Hash combine(Hash first, Rest... rest) {
  ((first = first * 0x9e3779b1u + static_cast<Hash>(rest) + 1), ...);
  return mix(first);
}

// FNV-1a, mixed.
constexpr Hash hash_text(std::string_view text) {
  Hash hash = 0x811c9dc5u;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x01000193u;
  return mix(hash);
}

}  // namespace pparc::parser
