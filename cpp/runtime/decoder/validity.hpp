// The rules of Universal Dependencies v2 that heads and relations can break: those that UD's
// validator reports as errors at level 3.
#pragma once

#include <functional>
#include <span>

#include "runtime/decoder/tree.hpp"

namespace pparc::runtime {

enum class Rule : uint8_t {
  // clang-format off
  root, tag, direction, fixed_name, goeswith, leaf, oblique, one_argument,
  crossing_punctuation, punctuation_in_gap,
  // clang-format on
};

// The arcs of two words break a rule together. `other` is 0 if the first arc does so alone.
struct Violation {
  Rule rule;
  int word, other = 0;
};

// The name of the broken rule, such as "leaf-det", in the style of the validator's messages.
std::string rule_name(const Violation& violation, const Tree& tree);

// Whether these are UD v2's relations. `root` and `dep` alone are not enough to tell.
bool is_universal(std::span<const Relation> relations);

// Whether a word with this tag may have the relation. A tag that is not UD's suits every relation.
bool suits_tag(Deprel relation, Upos tag);

// Whether a word whose own relation is `of_head` may have a dependent with this relation.
bool suits_head(Deprel relation, Deprel of_head);

// Calls `visit` for each rule that the relations break, until it returns true.
void find_violations(const Tree& tree, const std::function<bool(const Violation&)>& visit);

// The words whose arcs are not projective, in ascending order.
std::vector<int> nonprojective_words(const Tree& tree);

// The punctuation marks whose arcs are not projective, or make another arc so, in ascending order.
std::vector<Violation> punctuation_violations(const Tree& tree);

// Gives each of those marks, unless it is pinned, a head at which it breaks neither rule. That is
// the word `phrase` if the mark stands at the edge of its phrase. Otherwise it is the head of a
// neighbouring phrase, and the nearest such word in the tree to the mark's old head.
void reattach_punctuation(Tree& tree, int phrase = 0);

}  // namespace pparc::runtime
