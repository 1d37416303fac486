// The best tree with a single root when every arc has a score, as a biaffine parser gives them.
#pragma once

#include "math/threads.hpp"
#include "parser/decoding/graph.hpp"

namespace pparc::parser {

// `scores` is n × n, indexed [dependent, head] from 0, and a word's own place stands for the root.
// False if the arcs that are not `kImpossible` hold no such tree. O(n²) when each word's best head
// already makes one, and O(n³) otherwise.
bool decode_dense(std::span<const float> scores, int words, bool projective,
                  const InterruptCheck& check_interrupt, Heads& heads);

}  // namespace pparc::parser
