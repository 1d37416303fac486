#include "runtime/rows/phrases.hpp"

namespace pparc::runtime {
namespace {

struct PairedMarks {
  std::string_view opening, closing;
  bool is_quotation;
};

// clang-format off
constexpr PairedMarks kPairedMarks[] = {
    {"(", ")", false}, {"[", "]", false}, {"{", "}", false}, {"（", "）", false}, {"【", "】", false},
    {"\"", "\"", true}, {"'", "'", true}, {"“", "”", true}, {"‘", "’", true}, {"«", "»", true},
    {"„", "“", true}, {"„", "”", true}, {"»", "«", true}, {"”", "”", true}, {"「", "」", true},
    {"『", "』", true}, {"《", "》", true}};
// clang-format on

}  // namespace

Brackets::Brackets(const Tree& tree, const WordColumns& words) : tree_(tree) {
  std::vector<int> open;
  for (int word = 1; word <= tree.size(); ++word) {
    if (!is_among(tree[word].word_class, {WordClass::punctuation, WordClass::symbol})) continue;
    const std::string_view form = words.form(word);
    const auto closes = [&](const PairedMarks& marks) {
      if (marks.closing != form) return false;
      const auto last = std::ranges::find(open.rbegin(), open.rend(), marks.opening,
                                          [&](int earlier) { return words.form(earlier); });
      if (last == open.rend()) return false;
      pairs_.push_back({*last, word, marks.is_quotation});
      open.erase(last.base() - 1, open.end());
      return true;
    };
    if (std::ranges::any_of(kPairedMarks, closes)) continue;
    if (std::ranges::count(kPairedMarks, form, &PairedMarks::opening)) open.push_back(word);
  }
}

// Only a closing bracket is worth taking in other words for. A quotation may run on and on.
Extent Brackets::closed(Extent extent) const {
  for (const auto [opening, closing, is_quotation] : pairs_) {
    if (extent.first <= opening && opening <= extent.last && extent.last < closing) {
      if (!is_quotation || has_only_punctuation(extent.last + 1, closing - 1))
        extent.last = closing;
    } else if (opening < extent.first && extent.first <= closing && closing <= extent.last) {
      if (has_only_punctuation(opening + 1, extent.first - 1)) extent.first = opening;
    }
  }
  return extent;
}

bool Brackets::has_only_punctuation(int first, int last) const {
  while (first <= last && tree_[first].word_class == WordClass::punctuation) ++first;
  return first > last;
}

Constituents::Constituents(const Tree& tree, Convention convention)
    : tree_(tree),
      convention_(convention),
      is_labelled_(tree.size() > 0 && tree[1].relation != &Relation::blank()),
      subtrees_(tree.size() + 1, {tree.size() + 1, 0}) {
  for (int word = 1; word <= tree.size(); ++word) {
    if (tree[word].word_class == WordClass::punctuation) continue;
    for (int above = word; above != 0; above = tree[above].head) {
      subtrees_[above].widen({word, word});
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
      found.widen(subtrees_[word]);
    }
  }
  return found;
}

Extent Constituents::argument(int word, int predicate) const {
  using enum Deprel;
  if (word == 0) return {};
  // The antecedent of a relative clause may be a predicate, a conjunct or an object itself.
  const bool heads_clause = tree_.dominates(word, predicate) && tree_.child(word, cop) != 0;
  const auto belongs = [&](int other) {
    while (other != 0 && tree_[other].head != word) other = tree_[other].head;
    if (other == 0 || tree_.dominates(other, predicate) || tree_[other].is_preposition())
      return false;
    if (tree_[other].base() == cc && tree_[word].base() == conj) return false;
    return tree_[other].base() != parataxis && !(heads_clause && is_clausal(other, word, word));
  };
  Extent found{word, word};
  for (const int step : {-1, 1}) {
    for (int next = word + step; 1 <= next && next <= tree_.size(); next += step) {
      if (tree_[next].word_class == WordClass::punctuation) continue;
      if (!belongs(next)) break;
      found.widen({next, next});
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
