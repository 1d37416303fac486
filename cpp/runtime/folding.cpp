#include "runtime/folding.hpp"

#include <algorithm>

#include "runtime/characters.hpp"

namespace pparc::runtime {
namespace {

std::u32string code_points_of(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  return characters;
}

uint64_t key_of_pair(char32_t first, char32_t second) { return uint64_t{first} << 32 | second; }

// Korean syllables are composed by arithmetic (Unicode, section 3.12). Gives 0 for any other pair.
char32_t hangul_syllable(char32_t first, char32_t second) {
  constexpr char32_t kSyllable = 0xac00, kLeading = 0x1100, kVowel = 0x1161, kTrailing = 0x11a7;
  constexpr char32_t kLeadings = 19, kVowels = 21, kTrailings = 28;
  if (first - kLeading < kLeadings && second - kVowel < kVowels) {
    return kSyllable + ((first - kLeading) * kVowels + second - kVowel) * kTrailings;
  }
  const char32_t number = first - kSyllable;
  const bool is_open = number < kLeadings * kVowels * kTrailings && number % kTrailings == 0;
  return is_open && second - kTrailing - 1 < kTrailings - 1 ? first + second - kTrailing : 0;
}

}  // namespace

Folding::Folding(const NamedArrays& arrays, const std::string& name) {
  if (!arrays.has(name)) return;
  const std::vector<std::string_view> strings = arrays.strings(name);
  for (size_t i = 0; i + 1 < strings.size(); i += 2) {
    const std::u32string from = code_points_of(strings[i]), to = code_points_of(strings[i + 1]);
    NamedArrays::require(from.size() == 1 || (from.size() == 2 && to.size() == 1), name,
                         "has an entry that neither replaces nor composes characters");
    if (from.size() == 1) replacements_.emplace(from[0], to);
    if (from.size() == 2) compositions_.emplace(key_of_pair(from[0], from[1]), to[0]);
  }
}

std::string_view Folding::operator()(std::string_view word, std::string& scratch) const {
  const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
  if (replacements_.empty() || std::ranges::all_of(word, is_ascii)) return word;
  std::u32string folded;
  for (const char32_t written : code_points_of(word)) {
    if (compose(folded, written)) continue;
    const auto found = replacements_.find(written);
    const bool is_kept = found == replacements_.end();
    for (const char32_t c : is_kept ? std::u32string_view(&written, 1) : found->second) {
      if (is_kept || !compose(folded, c)) folded += c;
    }
  }
  scratch.clear();
  for (const char32_t c : folded) append_character(scratch, c);
  return scratch;
}

// Merges a character into the last one of the text, and says whether it could.
bool Folding::compose(std::u32string& text, char32_t next) const {
  if (text.empty()) return false;
  const auto found = compositions_.find(key_of_pair(text.back(), next));
  const char32_t both =
      found == compositions_.end() ? hangul_syllable(text.back(), next) : found->second;
  if (both != 0) text.back() = both;
  return both != 0;
}

}  // namespace pparc::runtime
