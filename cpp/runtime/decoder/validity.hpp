// The rules of Universal Dependencies v2 that heads and relations can break: those that UD's
// validator reports as errors at level 3.
#pragma once

#include <functional>

#include "runtime/decoder/tree.hpp"

namespace pparc::runtime {

// Whether a word with this tag may have the relation. Tags of other sets suit all.
bool suits_tag(Deprel relation, Upos tag);

// Whether a word whose own relation is `of_head` may have a dependent with this relation.
bool suits_head(Deprel relation, Deprel of_head);

// Calls visit(word, other) for each rule that the relations break, until it returns true. The arcs
// of the two words break it together; `other` is 0 if the first does so alone.
void find_violations(const Tree& tree, const std::function<bool(int, int)>& visit);

// Gives each punctuation mark that breaks a rule of projectivity a head at which it does not: that
// of a neighbouring phrase, the nearest in the tree to its old head.
void reattach_punctuation(Tree& tree);

}  // namespace pparc::runtime
