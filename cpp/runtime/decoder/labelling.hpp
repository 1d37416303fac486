// Chooses the relations of a tree.
#pragma once

#include "runtime/decoder/scores.hpp"

namespace pparc::runtime {

class Labeller {
 public:
  // There must be at least one.
  explicit Labeller(const std::vector<std::string>& names);

  const std::vector<Relation>& relations() const { return relations_; }

  // `scores` has a row for each word, in which -inf forbids a relation. If the relations are not
  // those of UD v2, each word just gets its best. If they are, words move out from under
  // punctuation, which is made projective, and the relations are the highest-scoring ones that
  // break no rule.
  void label(Rows scores, Tree& tree) const;

 private:
  std::vector<Relation> relations_;
  bool is_universal_;
};

}  // namespace pparc::runtime
