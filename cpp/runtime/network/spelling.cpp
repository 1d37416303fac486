#include "runtime/network/spelling.hpp"

#include <algorithm>
#include <bit>

namespace pparc::runtime {
namespace {

constexpr int kMostCharacters = 48, kLongestShape = 5;

// Removes the first character. A byte that begins none stands for itself.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  size_t size = std::countl_one(lead);
  if (size < 2 || size > 4 || size > text.size()) size = 1;
  char32_t character = size == 1 ? lead : lead & (0x7f >> size);
  for (size_t i = 1; i < size; ++i) character = character << 6 | (text[i] & 0x3f);
  text.remove_prefix(size);
  return character;
}

void append_character(std::string& text, char32_t c) {
  const int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
  text += static_cast<char>(more == 0 ? c : 0xff80 >> more | c >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (c >> 6 * i & 0x3f));
}

// Roughly: the blocks of Unicode that hold punctuation, symbols and emoji.
bool is_sign(char32_t c) {
  return (c < 0xc0 && !(U'a' <= c && c <= U'z')) || (0x2000 <= c && c < 0x2c00) ||
         (0x3000 <= c && c < 0x3040) || (0x1f000 <= c && c < 0x20000);
}

}  // namespace

Speller::Speller(std::span<const int32_t> lower_case) {
  for (size_t i = 0; i + 1 < lower_case.size(); i += 2) {
    lower_case_.emplace(lower_case[i], lower_case[i + 1]);
  }
}

void Speller::spell(std::string_view word, Spelling& to) const {
  std::string shape;
  size_t starts[kMostCharacters + 1];
  int length = 0, shape_length = 0;
  to.key.clear();
  for (char32_t last_kind = 0; !word.empty() && length < kMostCharacters; ++length) {
    char32_t c = take_character(word);
    bool is_capital = U'A' <= c && c <= U'Z';
    if (is_capital) {
      c += U'a' - U'A';
    } else if (c < 0x80) {
      c = U'0' <= c && c <= U'9' ? U'0' : c == 0 ? U' ' : c;
    } else if (const auto small = lower_case_.find(c); small != lower_case_.end()) {
      c = small->second, is_capital = true;
    } else {
      c = c == U'\u2018' || c == U'\u2019' ? U'\'' : c == U'\u201c' || c == U'\u201d' ? U'"' : c;
    }
    starts[length] = to.key.size();
    append_character(to.key, c);
    const char32_t kind = is_capital ? U'A' : is_sign(c) ? c : U'a';
    if (kind != last_kind && shape_length++ < kLongestShape) append_character(shape, kind);
    last_kind = kind;
  }
  starts[length] = to.key.size();

  const std::string_view key = to.key;
  to.hashes[0] = hash_bytes(shape);
  to.hashes[1] = hash_bytes(key.substr(0, starts[std::min(length, 2)]), 1 << 8);
  for (int size = 1; size <= kSpellingFeatures - 2; ++size) {
    to.hashes[1 + size] = hash_bytes(key.substr(starts[std::max(length - size, 0)]), size << 16);
  }
}

}  // namespace pparc::runtime
