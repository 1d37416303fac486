// The strings of an array, which can be found by their number or by their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/arrays.hpp"
#include "runtime/subwords/characters.hpp"

namespace pparc::runtime::subwords {

// Chance never puts an entry of a half-empty hash table this far from its first choice of slot.
// A file that does is refused, since filling its table could take hours.
inline constexpr size_t kMostProbes = 1000;

class StringTable {
 public:
  static constexpr int32_t kAbsent = -1;

  StringTable(const NamedArrays& arrays, const std::string& name);

  int32_t size() const { return static_cast<int32_t>(starts_.size()) - 1; }
  size_t longest() const { return longest_; }

  std::string_view operator[](int32_t number) const {
    return {text_.data() + starts_[number], starts_[number + 1] - starts_[number]};
  }

  // The number of the last string that equals `text`.
  int32_t find(std::string_view text) const { return number_in(slot_of(text, hash_of(text))); }

  // Calls `visit(size, number)` for each string that `text` begins with, the shortest first.
  void for_each_prefix(std::string_view text, auto visit) const {
    uint64_t hash = kEmptyHash;
    for (size_t size = 1; size <= text.size() && size <= longest_; ++size) {
      hash = extended(hash, text[size - 1]);
      if (size < text.size() && is_continuation_byte(text[size])) continue;
      const int32_t number = number_in(slot_of(text.substr(0, size), hash));
      if (number != kAbsent) visit(size, number);
    }
  }

 private:
  // A slot holds a string's number plus one, or else zero. Its top bits hold a part of the hash,
  // which spares most comparisons of text.
  static constexpr uint32_t kNumberBits = (1 << 22) - 1;
  static constexpr uint64_t kEmptyHash = 0x243F6A8885A308D3;

  static uint64_t extended(uint64_t hash, char byte) {
    return (hash ^ static_cast<uint8_t>(byte)) * 0x9E3779B97F4A7C15;
  }
  static uint64_t hash_of(std::string_view text) {
    uint64_t hash = kEmptyHash;
    for (const char byte : text) hash = extended(hash, byte);
    return hash;
  }
  static uint32_t tag_of(uint64_t hash) { return static_cast<uint32_t>(hash >> 8) & ~kNumberBits; }

  int32_t number_in(size_t slot) const { return int32_t(slots_[slot] & kNumberBits) - 1; }

  // The slot that holds `text`, or the empty one where it belongs.
  size_t slot_of(std::string_view text, uint64_t hash) const {
    for (size_t slot = hash >> shift_;; slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot] == 0) return slot;
      const bool tags_agree = (slots_[slot] & ~kNumberBits) == tag_of(hash);
      if (tags_agree && (*this)[number_in(slot)] == text) return slot;
    }
  }

  std::string text_;
  std::vector<uint32_t> starts_{0}, slots_;
  size_t longest_ = 0;
  int shift_;
};

}  // namespace pparc::runtime::subwords
