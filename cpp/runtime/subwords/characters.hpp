// What a tokeniser knows of each code point. It all comes from the model's arrays, so that no
// answer depends on the machine's version of Unicode.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/arrays.hpp"

namespace pparc::runtime::subwords {

// These are the bits of `Property` in character_tables.py, which explains them.
enum Property : uint16_t {
  kLowerCase = 1 << 0,
  kUpperCase = 1 << 1,
  kTitleCase = 1 << 2,
  kChangesWhenLowered = 1 << 3,
  kVowelPoint = 1 << 4,
  kRemoved = 1 << 5,
  kReplaced = 1 << 6,
  kPadded = 1 << 7,
  kGraphemeExtend = 1 << 8,
  kGraphemePrepend = 1 << 9,
  kGraphemeControl = 1 << 10,
  kSpace = 1 << 11,
  kPunctuation = 1 << 12,
  kLetter = 1 << 13,
  kNumber = 1 << 14,
};

struct Character {
  bool is(int any_of) const { return (properties & any_of) != 0; }

  char32_t code;
  uint16_t size;  // in bytes
  uint16_t properties;
};

inline bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }

class CharacterTable {
 public:
  explicit CharacterTable(const NamedArrays& arrays);

  // The first character of a text that is not empty. A byte that is not UTF-8 reads as "?".
  Character first(std::string_view text) const {
    const auto byte = static_cast<uint8_t>(text.front());
    return byte < 0x80 ? Character{byte, 1, basic_plane_[byte]} : first_beyond_ascii(text);
  }

  // 0 for lower case or none, 1 for a capital first, 2 for all capitals, and 3 for a mixture.
  int casing(std::string_view word) const;

 private:
  Character first_beyond_ascii(std::string_view text) const;

  std::vector<int32_t> run_starts_, run_properties_;
  std::vector<uint16_t> basic_plane_;
};

}  // namespace pparc::runtime::subwords
