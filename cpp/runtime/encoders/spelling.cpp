#include "runtime/encoders/spelling.hpp"

#include <algorithm>

#include "runtime/hash.hpp"

namespace pparc::runtime {
namespace {

constexpr int kMostCharacters = 48, kLongestShape = 5;

// Digits become 0, and curly quotation marks straight ones.
char32_t plain(char32_t c) {
  if (c < 0x80) return U'0' <= c && c <= U'9' ? U'0' : c == 0 ? U' ' : c;
  return c == U'\u2018' || c == U'\u2019' ? U'\'' : c == U'\u201c' || c == U'\u201d' ? U'"' : c;
}

// Roughly: the blocks of Unicode that hold punctuation, symbols and emoji.
bool is_sign(char32_t c) {
  return (c < 0xc0 && !(U'a' <= c && c <= U'z')) || (0x2000 <= c && c < 0x2c00) ||
         (0x3000 <= c && c < 0x3040) || (0x1f000 <= c && c < 0x20000);
}

}  // namespace

void Speller::spell(std::string_view word, Spelling& to) const {
  std::string shape, folded;
  word = folding_(word, folded);
  size_t starts[kMostCharacters + 1];
  int length = 0, shape_length = 0;
  to.key.clear();
  for (char32_t last_kind = 0; !word.empty() && length < kMostCharacters; ++length) {
    const char32_t written = take_character(word), small = lower_case_(written), c = plain(small);
    const bool is_capital = small != written;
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
