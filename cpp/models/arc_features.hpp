// A hook's last step: from a model's probabilities to binary features on arcs.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace pparc {

// For each of some dependents, in the order of their sentences, a run of possible heads. Words are
// numbered through all the sentences, and a dependent that is its own head is the root's.
struct ArcProposals {
  std::span<const int32_t> starts, dependents, offsets, heads;
  std::span<const double> probabilities;  // per head, given that the dependent has such an arc
  std::span<const float> weights;         // per dependent: the probability that it has
  std::span<const uint8_t> classes;       // per word
};

// Feature 0 marks each dependent's best head. If there are `levels`, feature 1 marks a runner-up
// that reaches the first; then comes one for each level that an arc reaches, and one for each of
// `classes` that the best head has.
struct ArcFeatureSet {
  std::span<const double> levels;
  std::span<const uint8_t> classes;
};

struct FeatureRows {
  std::vector<std::array<int32_t, 3>> rows;  // dependent, head and feature; words count from 1
  std::vector<int32_t> starts;               // each sentence's first row, and then the total
};

FeatureRows arc_features(const ArcProposals& arcs, const ArcFeatureSet& features);

}  // namespace pparc
