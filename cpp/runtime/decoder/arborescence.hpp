// The Chu-Liu-Edmonds algorithm, which finds the best tree, projective or not, from arc scores.
#pragma once

#include <span>
#include <vector>

namespace pparc::runtime {

// Words count from 1, and the head 0 is the root.
struct ScoredArc {
  int head, dependent;
  float score;
};

// Writes each word's head; entry 0 is unused. Returns false if no tree has a single root.
bool best_arborescence(std::span<const ScoredArc> arcs, int words, std::vector<int>& heads);

}  // namespace pparc::runtime
