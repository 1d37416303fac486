#include "runtime/subwords/characters.hpp"

#include <algorithm>
#include <bit>

namespace pparc::runtime::subwords {
namespace {

constexpr int32_t kBasicPlaneSize = 0x10000;

}  // namespace

CharacterTable::CharacterTable(const NamedArrays& arrays)
    : run_starts_(arrays.integers("subwords.run_starts")),
      run_properties_(arrays.integers("subwords.run_properties", std::ssize(run_starts_))) {
  NamedArrays::require(
      !run_starts_.empty() && run_starts_[0] == 0 && std::ranges::is_sorted(run_starts_),
      "subwords.run_starts", "does not rise from 0");
  basic_plane_.reserve(kBasicPlaneSize);
  for (size_t run = 0; run < run_starts_.size(); ++run) {
    const int32_t end = run + 1 < run_starts_.size() ? run_starts_[run + 1] : kBasicPlaneSize;
    basic_plane_.resize(std::min(end, kBasicPlaneSize),
                        static_cast<uint16_t>(run_properties_[run]));
  }
}

Character CharacterTable::first_beyond_ascii(std::string_view text) const {
  constexpr int32_t kSmallestOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  const Character invalid{'?', 1, basic_plane_['?']};
  const int size = std::countl_one(static_cast<uint8_t>(text[0]));
  if (size < 2 || size > 4 || size > std::ssize(text)) return invalid;
  int32_t code = text[0] & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!is_continuation_byte(byte)) return invalid;
    code = code << 6 | (byte & 0x3F);
  }
  const bool is_surrogate = 0xD800 <= code && code < 0xE000;
  if (code < kSmallestOfSize[size] || code > 0x10FFFF || is_surrogate) return invalid;
  const int32_t properties =
      code < kBasicPlaneSize
          ? basic_plane_[code]
          : run_properties_[std::ranges::upper_bound(run_starts_, code) - run_starts_.begin() - 1];
  return {char32_t(code), uint16_t(size), uint16_t(properties)};
}

// The three tests are those of Python's `str.lower`, `str.istitle` and `str.isupper`.
int CharacterTable::casing(std::string_view word) const {
  int seen = 0;
  bool is_title = true, follows_cased = false;
  while (!word.empty()) {
    const Character character = first(word);
    word.remove_prefix(character.size);
    seen |= character.properties;
    const bool is_cased = character.is(kLowerCase | kUpperCase | kTitleCase);
    if (is_cased && character.is(kLowerCase) != follows_cased) is_title = false;
    follows_cased = is_cased;
  }
  if (!(seen & kChangesWhenLowered)) return 0;
  if (is_title) return 1;
  return seen & (kLowerCase | kTitleCase) ? 3 : 2;
}

}  // namespace pparc::runtime::subwords
