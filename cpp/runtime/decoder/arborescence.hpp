// The best tree by arc scores alone, projective or not: Chu, Liu and Edmonds.
#pragma once

#include <span>
#include <vector>

namespace pparc::runtime {

// Words count from 1, and the head 0 is the root.
struct ScoredArc {
  int head, dependent;
  float score;
};

// Writes each word's head; entry 0 is unused. False if the arcs hold no tree with a single root.
bool best_arborescence(std::span<const ScoredArc> arcs, int words, std::vector<int>& heads);

}  // namespace pparc::runtime
