#include "runtime/subwords/normaliser.hpp"

#include <algorithm>

namespace pparc::runtime::subwords {
namespace {

constexpr int kMostCharacters = 64;
constexpr size_t kLongestReplacement = 64;
// `tokenizers` replaces a grapheme cluster as a whole only if it has at most so many bytes.
constexpr size_t kLongestReplacedCluster = 5;

// These are rules 3 to 9b of Unicode's annex 29, without those for Hangul. The other rules only
// build clusters that are too long to be replaced as a whole. Leaving them out matters only where
// an accent follows a replaced character at the end of an emoji sequence or an Indic conjunct.
bool share_cluster(Character left, Character right) {
  if (left.is(kGraphemeControl)) return left.code == '\r' && right.code == '\n';
  return right.is(kGraphemeExtend) || (left.is(kGraphemePrepend) && !right.is(kGraphemeControl));
}

std::string_view first_cluster(std::string_view text, const CharacterTable& characters) {
  Character last = characters.first(text);
  size_t size = last.size;
  for (; size < text.size(); size += last.size) {
    const Character next = characters.first(text.substr(size));
    if (!share_cluster(last, next)) break;
    last = next;
  }
  return text.substr(0, size);
}

void copy_without_points(std::string_view word, const CharacterTable& characters, std::string& to) {
  for (int count = 0; count < kMostCharacters && !word.empty(); ++count) {
    const Character character = characters.first(word);
    if (character.size == 1) {
      to += static_cast<char>(character.code);
    } else if (!character.is(kVowelPoint)) {
      to += word.substr(0, character.size);
    }
    word.remove_prefix(character.size);
  }
}

}  // namespace

Normaliser::Normaliser(const NamedArrays& arrays)
    : replaced_(arrays, "subwords.replaced"),
      replacements_(arrays, "subwords.replacements"),
      strips_end_(arrays.integers("subwords.strips_end", 1)[0] != 0) {
  NamedArrays::require(
      replacements_.size() == replaced_.size() && replacements_.longest() <= kLongestReplacement,
      "subwords.replacements", "has the wrong size");
  const auto repeated = arrays.strings("subwords.repeated_spaces");
  NamedArrays::require(repeated.size() == 1 && repeated[0].size() <= kLongestReplacement,
                       "subwords.repeated_spaces", "has the wrong size");
  repeated_spaces_ = repeated[0];
}

std::string_view Normaliser::normalise(std::string_view word, const CharacterTable& characters,
                                       Workspace& workspace) const {
  auto& [plain, normalised] = workspace;
  plain.assign(1, ' ');
  copy_without_points(word, characters, plain);
  normalised.clear();
  for (std::string_view rest = plain; !rest.empty();) {
    const std::string_view cluster = first_cluster(rest, characters);
    rest.remove_prefix(cluster.size());
    const Character base = characters.first(cluster);
    const bool may_be_replaced = base.is(kReplaced) && base.size < cluster.size() &&
                                 cluster.size() <= kLongestReplacedCluster;
    if (!may_be_replaced || !append_replacement(cluster, normalised)) {
      append_characters(cluster, characters, normalised);
    }
  }
  tidy_spaces(normalised, characters);
  return normalised;
}

// As in `tokenizers`, the shortest beginning that has a replacement stands for the whole text.
bool Normaliser::append_replacement(std::string_view text, std::string& to) const {
  bool found = false;
  replaced_.for_each_prefix(text, [&](size_t, int32_t number) {
    if (!found) to += replacements_[number];
    found = true;
  });
  return found;
}

void Normaliser::append_characters(std::string_view text, const CharacterTable& characters,
                                   std::string& to) const {
  while (!text.empty()) {
    const Character character = characters.first(text);
    const std::string_view bytes = text.substr(0, character.size);
    text.remove_prefix(character.size);
    if (character.is(kRemoved)) continue;
    if (character.is(kPadded)) to += ' ';
    if (!character.is(kReplaced) || !append_replacement(bytes, to)) {
      for (const char byte : bytes) to += byte;
    }
    if (character.is(kPadded)) to += ' ';
  }
}

void Normaliser::tidy_spaces(std::string& text, const CharacterTable& characters) const {
  if (strips_end_) {
    size_t kept = 0;
    for (size_t end = 0; end < text.size();) {
      const Character character = characters.first(std::string_view(text).substr(end));
      end += character.size;
      if (!character.is(kSpace)) kept = end;
    }
    text.resize(kept);
  }
  if (repeated_spaces_.empty()) return;
  for (size_t at = 0; (at = text.find("  ", at)) != text.npos; at += repeated_spaces_.size()) {
    const size_t end = std::min(text.find_first_not_of(' ', at), text.size());
    text.replace(at, end - at, repeated_spaces_);
  }
}

}  // namespace pparc::runtime::subwords
