#include "runtime/phrases.hpp"

#include <algorithm>

namespace pparc::runtime {
namespace {

void widen(Extent& extent, Extent more) {
  extent = {std::min(extent.first, more.first), std::max(extent.last, more.last)};
}

}  // namespace

Constituents::Constituents(const Tree& tree, Convention convention)
    : tree_(tree),
      convention_(convention),
      is_labelled_(tree.size() > 0 && tree[1].relation != &Relation::blank()),
      subtrees_(tree.size() + 1, {tree.size() + 1, 0}) {
  for (int word = 1; word <= tree.size(); ++word) {
    if (tree[word].word_class == WordClass::punctuation) continue;
    for (int above = word; above != 0; above = tree[above].head) {
      widen(subtrees_[above], {word, word});
    }
  }
}

Extent Constituents::marker(int preposition, int object) const {
  Extent found{preposition, preposition};
  while (found.last < tree_.size() && marks(found.last + 1, preposition, object)) ++found.last;
  while (found.first > 1 && marks(found.first - 1, preposition, object)) --found.first;
  return found;
}

Extent Constituents::phrase(int preposition, int object) const {
  const int top = convention_.attaches_objects ? object : preposition;
  const bool heads_clause = tree_.child(top, Deprel::cop) != 0;
  Extent found{std::min(preposition, object), std::max(preposition, object)};
  for (int word = 1; word <= tree_.size(); ++word) {
    if (tree_[word].head == top && !(heads_clause && is_clausal(word, preposition, object))) {
      widen(found, subtrees_[word]);
    }
  }
  return found;
}

// Whether a word next to the preposition is a part of it.
bool Constituents::marks(int word, int preposition, int object) const {
  if (word == object) return false;
  if (is_labelled_ && convention_.attaches_objects) {
    const TreeWord& owner = tree_[tree_[word].base() == Deprel::fixed ? tree_[word].head : word];
    return owner.is_preposition() && owner.head == object;
  }
  return preposition < word && word < object && tree_[word].word_class == WordClass::adposition;
}

// Whether a predicate has this dependent as the head of its clause, and not of its phrase.
bool Constituents::is_clausal(int word, int preposition, int object) const {
  using enum Deprel;
  if (std::min(preposition, object) < word && word < std::max(preposition, object)) return false;
  if (tree_[word].base() == conj) {
    const bool names =
        is_among(tree_[word].word_class, {WordClass::noun, WordClass::number, WordClass::symbol});
    return !names || tree_.child(word, cop) != 0;
  }
  return is_among(tree_[word].base(), {nsubj, csubj, expl, cop, aux, mark, cc, advcl, advmod, obl,
                                       ccomp, parataxis, discourse, vocative, dislocated, punct});
}

}  // namespace pparc::runtime
