// Characters in UTF-8, and their lower case.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace pparc::runtime {

// Removes the first character, and gives it. A byte that begins no character stands for itself.
inline char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  size_t size = std::countl_one(lead);
  if (size < 2 || size > 4 || size > text.size()) size = 1;
  char32_t character = size == 1 ? lead : lead & (0x7f >> size);
  for (size_t i = 1; i < size; ++i) character = character << 6 | (text[i] & 0x3f);
  text.remove_prefix(size);
  return character;
}

inline void append_character(std::string& text, char32_t c) {
  const int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
  text += static_cast<char>(more == 0 ? c : 0xff80 >> more | c >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (c >> 6 * i & 0x3f));
}

// A model carries its own table of capitals, so its answers do not change with the version of
// Unicode.
class LowerCase {
 public:
  // Takes pairs of a capital outside ASCII and its small letter.
  explicit LowerCase(std::span<const int32_t> pairs) {
    for (size_t i = 0; i + 1 < pairs.size(); i += 2) small_.emplace(pairs[i], pairs[i + 1]);
  }

  char32_t operator()(char32_t c) const {
    if (c < 0x80) return U'A' <= c && c <= U'Z' ? c + (U'a' - U'A') : c;
    const auto found = small_.find(c);
    return found == small_.end() ? c : found->second;
  }

  std::string operator()(std::string_view word) const {
    std::string lowered;
    while (!word.empty()) append_character(lowered, (*this)(take_character(word)));
    return lowered;
  }

 private:
  std::unordered_map<char32_t, char32_t> small_;
};

}  // namespace pparc::runtime
