// FNV-1a. Model files hold its values, so it must not change.
#pragma once

#include <cstdint>
#include <string_view>

namespace pparc::runtime {

inline uint32_t hash_bytes(std::string_view bytes, uint32_t seed = 0) {
  uint32_t hash = 2166136261u + seed;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 16777619u;
  return hash;
}

// The hash of a list of strings, in 64 bits.
class ListHash {
 public:
  [[nodiscard]] ListHash with(std::string_view text) const {
    ListHash longer = *this;
    for (const unsigned char byte : text) longer.add(byte);
    longer.add(kEndOfString);
    return longer;
  }

  uint64_t value() const { return value_; }

 private:
  static constexpr unsigned char kEndOfString = 0xff;  // UTF-8 never holds this byte.

  void add(unsigned char byte) { value_ = (value_ ^ byte) * 1099511628211u; }

  uint64_t value_ = 14695981039346656037u;
};

}  // namespace pparc::runtime
