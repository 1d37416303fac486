// Chooses the relations of a tree.
#pragma once

#include "runtime/decoder/scores.hpp"

namespace pparc::runtime {

class Labeller {
 public:
  // There must be at least one relation.
  explicit Labeller(const std::vector<std::string>& names);

  const std::vector<Relation>& relations() const { return relations_; }

  // `scores` has a row for each word, in which -inf forbids a relation. If the relations are not
  // those of UD v2, each word just gets its best. If they are, words move out from under
  // punctuation, which is made projective, and the relations are the highest-scoring ones that
  // break no rule.
  void label(Rows scores, Tree& tree) const;

  // Labels the tree again, if it has a subtype or demands a feature that the language lacks. No
  // head moves, so heads are the same whether or not a sentence's language is known.
  void keep_to(const LanguageUsage& usage, Rows scores, Tree& tree) const;

  // The relation of one arc by itself. A subtype that the language lacks is left off.
  const Relation& best(const float* scores, bool is_root, const LanguageUsage* usage) const;

 private:
  std::vector<Relation> relations_;
  std::vector<size_t> without_subtype_;  // for each relation, the number of its universal one
  bool is_universal_;
};

}  // namespace pparc::runtime
