#include "runtime/rows/chunks.hpp"

namespace pparc::runtime {
namespace {

bool is_naming(const TreeWord& word) {
  return is_among(word.word_class, {WordClass::noun, WordClass::number, WordClass::symbol});
}

bool is_modifying(const TreeWord& word) {
  return is_naming(word) ||
         is_among(word.word_class, {WordClass::adjective, WordClass::determiner});
}

Extent chunk_of(const Tree& tagged, const PP& pp) {
  auto [first, last] = std::pair<int, int>(std::minmax(pp.preposition, pp.object));
  if (first == pp.object) {
    while (is_modifying(tagged[first - 1])) --first;
  } else if (is_naming(tagged[last])) {
    while (last < tagged.size() && is_naming(tagged[last + 1])) ++last;
  }
  return {first, last};
}

}  // namespace

Extent marker_from_tags(const Tree& tagged, const PP& pp) {
  int last = pp.preposition;
  while (last + 1 < pp.object && tagged[last + 1].word_class == WordClass::adposition) ++last;
  return {pp.preposition, last};
}

Extent phrase_from_tags(const Tree& tagged, const PP& pp, std::span<const PP* const> all,
                        Convention convention) {
  Extent found = chunk_of(tagged, pp);
  for (size_t i = 0; i < all.size(); ++i) {
    const PP& inner = *all[convention.is_prepositional ? i : all.size() - 1 - i];
    const int head = inner.best().head;
    if (found.first <= head && head <= found.last) found.widen(chunk_of(tagged, inner));
  }
  return found;
}

const char* relation_from_tags(const Tree& tagged, int head) {
  return is_naming(tagged[head]) || tagged[head].word_class == WordClass::pronoun ? "nmod" : "obl";
}

}  // namespace pparc::runtime
