// How far phrases reach in a labelled tree: a whole preposition, a PP, a subject or an object.
#pragma once

#include <algorithm>

#include "runtime/decoder/tree.hpp"
#include "runtime/rows/word_columns.hpp"

namespace pparc::runtime {

// The positions of the first and the last of a run of words. Both are 0 if there is none.
struct Extent {
  void widen(Extent more) { first = std::min(first, more.first), last = std::max(last, more.last); }

  int first = 0, last = 0;
};

// The pairs of brackets and of quotation marks in a sentence.
class Brackets {
 public:
  Brackets(const Tree& tree, const WordColumns& words);

  // The extent, with the other half of each pair of which it holds one half.
  Extent closed(Extent extent) const;

 private:
  struct Pair {
    int opening, closing;
    bool is_quotation;
  };

  bool has_only_punctuation(int first, int last) const;

  const Tree& tree_;
  std::vector<Pair> pairs_;  // Inner ones come first.
};

// No phrase has punctuation at its ends.
class Constituents {
 public:
  Constituents(const Tree& tree, Convention convention);

  // The whole preposition: "according to", "out of", "in front of".
  Extent marker(int preposition, int object) const;

  // The PP with everything inside it.
  Extent phrase(int preposition, int object) const;

  // The phrase of a predicate's subject or direct object. It stops short of the predicate, so that
  // of "Ann, who slept" is "Ann".
  Extent argument(int word, int predicate) const;

  // Whether the PP is a predicate and `head` its subject, as in "She is in Rome".
  bool is_predicate(int head, int object) const {
    return tree_[head].head == object && tree_.child(object, Deprel::cop) != 0;
  }

 private:
  bool marks(int word, int preposition, int object) const;
  bool is_clausal(int word, int preposition, int object) const;

  const Tree& tree_;
  Convention convention_;
  bool is_labelled_;
  std::vector<Extent> subtrees_;  // of each word, without punctuation
};

}  // namespace pparc::runtime
