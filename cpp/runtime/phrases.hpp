// How far a PP reaches in a labelled tree: its whole preposition, and all the words of its phrase.
#pragma once

#include "runtime/decoder/tree.hpp"

namespace pparc::runtime {

// The positions of the first and the last of a run of words.
struct Extent {
  int first, last;
};

class Constituents {
 public:
  Constituents(const Tree& tree, Convention convention);

  // The whole preposition: "according to", "out of", "in front of".
  Extent marker(int preposition, int object) const;

  // The PP with everything inside it, less any punctuation at its ends.
  Extent phrase(int preposition, int object) const;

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
