// A hook's last step: from a model's probabilities to binary features on arcs.
//
// Feature 0 marks a dependent's best head, and is the first paper's. Feature 1 marks a runner-up
// that reaches the first level. Then comes one for each level of probability that an arc reaches,
// so that rare levels lean on common ones, and one for each word class that the best head may have.
#pragma once

#include "runtime/decoder/scores.hpp"

namespace pparc::runtime {

inline constexpr std::array kFeatureLevels{0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97};
// Each hook puts its own prefix before these. A feature's number is its place here.
inline constexpr auto kFeatureNames = std::to_array<std::string_view>(
    {"best", "runner_up", "above_2", "above_10", "above_25", "above_50", "above_75", "above_90",
     "above_97", "best_noun", "best_verb", "best_adjective"});

struct ArcFeature {
  int32_t dependent, head, feature;
};

// Of equals, the later word comes first.
std::vector<Candidate> best_first(int dependent, std::span<const Candidate> heads);

// Appends the features of one dependent's possible heads. `weight` is the probability that it has
// such an arc at all. A head may be 0, the root. Of the tree, only word classes are read.
void add_arc_features(const Tree& tree, int dependent, std::span<const Candidate> heads,
                      float weight, std::vector<ArcFeature>& rows);

// Those of the arcs that attach an analysis's PPs, and those of every word's likeliest heads.
void add_pp_features(const Analysis& analysis, Convention convention,
                     std::vector<ArcFeature>& rows);
void add_stack_features(const Analysis& analysis, std::vector<ArcFeature>& rows);

}  // namespace pparc::runtime
