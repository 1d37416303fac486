// Classes of Unicode characters, and a view of text that scanners may read past the ends of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

namespace pparc::text {

// Each character is in exactly one of the first twelve.
enum CharacterClass : uint16_t {
  kUpper = 1 << 0,
  kLower = 1 << 1,
  kCaseless = 1 << 2,
  kDigit = 1 << 3,
  kSuperscript = 1 << 4,
  kMark = 1 << 5,       // with the zero-width joiners
  kConnector = 1 << 6,  // the underscore
  kSpace = 1 << 7,      // with control characters
  kFormat = 1 << 8,
  kPicture = 1 << 9,  // emoji and bullets
  kPunctuation = 1 << 10,
  kSymbol = 1 << 11,

  kLetter = kUpper | kLower | kCaseless,
  kAlphanumeric = kLetter | kDigit,
  kWordCharacter = kAlphanumeric | kSuperscript | kMark | kConnector,
  kVisible = 0xffff & ~kSpace,
};

// Written by tables/make_tables.py. A page has a letter for each of 256 characters' classes.
extern const uint8_t kPageOf[];
extern const char kCharacterPages[][257];

constexpr char32_t kLastCharacter = 0x10ffff;

inline bool is(char32_t c, unsigned classes) {
  return classes >> (kCharacterPages[c < 256 ? 0 : kPageOf[c >> 8]][c & 255] - 'a') & 1;
}

constexpr bool is_any(char32_t c, std::u32string_view set) {
  return set.find(c) != std::u32string_view::npos;
}

constexpr char32_t ascii_lower(char32_t c) { return 'A' <= c && c <= 'Z' ? c + ('a' - 'A') : c; }

struct Span {
  int start = 0, end = 0;

  int size() const { return end - start; }
};

class Text {
 public:
  static constexpr int kUnlimited = std::numeric_limits<int>::max();

  Text() = default;
  explicit Text(std::u32string_view characters) : characters_(characters) {}

  int size() const { return static_cast<int>(characters_.size()); }
  auto begin() const { return characters_.begin(); }
  auto end() const { return characters_.end(); }
  std::u32string_view view() const { return characters_; }

  // Outside the text every character is 0, which is a space.
  char32_t operator[](int at) const {
    return static_cast<size_t>(at) < characters_.size() ? characters_[at] : 0;
  }
  Text operator[](Span span) const { return Text(characters_.substr(span.start, span.size())); }
  char32_t back() const { return (*this)[size() - 1]; }

  // The end of a run of at most `most` characters, each in one of the classes or among `also`.
  int skip(int at, unsigned classes, std::u32string_view also = {}, int most = kUnlimited) const {
    const int last = size() - at > most ? at + most : size();
    while (at < last && (is(characters_[at], classes) || is_any(characters_[at], also))) ++at;
    return at;
  }

  // The start of such a run that ends at `at`.
  int skip_back(int at, unsigned classes, int most = kUnlimited) const {
    const int first = at > most ? at - most : 0;
    while (at > first && is((*this)[at - 1], classes)) --at;
    return at;
  }

  // These two ignore the case of ASCII letters, which the argument has in lower case.
  bool has_at(int at, std::u32string_view lower) const {
    return std::ranges::all_of(lower, [&](char32_t c) { return ascii_lower((*this)[at++]) == c; });
  }
  bool spells(std::u32string_view lower) const {
    return characters_.size() == lower.size() && has_at(0, lower);
  }

  bool has(unsigned classes) const {
    return std::ranges::any_of(characters_, [=](char32_t c) { return is(c, classes); });
  }

 private:
  std::u32string_view characters_;
};

}  // namespace pparc::text
