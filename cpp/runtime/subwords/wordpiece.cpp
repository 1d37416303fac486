#include "runtime/subwords/algorithms.hpp"

namespace pparc::runtime::subwords {

WordPiece::WordPiece(const NamedArrays& arrays, int32_t size)
    : vocabulary_(read_vocabulary(arrays, size)),
      unknown_(read_id(arrays, "subwords.unknown", size)),
      longest_token_(arrays.integers("subwords.longest_token", 1)[0]) {}

// Spaces part the tokens, and each punctuation mark is a token.
void WordPiece::cut(std::string_view text, const CharacterTable& characters, size_t enough,
                    Scratch& scratch) const {
  while (!text.empty() && scratch.ids.size() < enough) {
    const Character first = characters.first(text);
    size_t size = first.size;
    int n_characters = 1;
    for (; !first.is(kSpace | kPunctuation) && size < text.size(); ++n_characters) {
      const Character next = characters.first(text.substr(size));
      if (next.is(kSpace | kPunctuation)) break;
      size += next.size;
    }
    const size_t before = scratch.ids.size();
    if (!first.is(kSpace) &&
        (n_characters > longest_token_ || !cut_token(text.substr(0, size), scratch))) {
      scratch.ids.resize(before);
      scratch.ids.push_back(unknown_);
    }
    text.remove_prefix(size);
  }
}

// Returns whether the vocabulary covers the whole token.
bool WordPiece::cut_token(std::string_view token, Scratch& scratch) const {
  if (const int32_t whole = vocabulary_.find(token); whole != StringTable::kAbsent) {
    scratch.ids.push_back(whole);
    return true;
  }
  for (std::string_view mark; !token.empty(); mark = "##") {
    scratch.token.assign(mark).append(token);
    size_t longest = 0;
    int32_t id = unknown_;
    vocabulary_.for_each_prefix(scratch.token, [&](size_t size, int32_t number) {
      longest = size;
      id = number;
    });
    if (longest <= mark.size()) return false;
    scratch.ids.push_back(id);
    token.remove_prefix(longest - mark.size());
  }
  return true;
}

}  // namespace pparc::runtime::subwords
