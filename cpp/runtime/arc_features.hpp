// A hook's last step: from a model's probabilities to binary features on arcs.
//
// Feature 0 marks a dependent's best head, and is the first paper's. Feature 1 marks a runner-up
// that reaches the first level. Then comes one for each level of probability that an arc reaches,
// so that rare levels lean on common ones, and one for each word class that the best head may have.
//
// The stack goes on with one for each universal relation, on every arc that has any feature, and
// one for each universal tag, which is the dependent's and stands on its best arc.
#pragma once

#include "runtime/decoder/scores.hpp"

namespace pparc::runtime {

inline constexpr std::array kFeatureLevels{0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97};
inline constexpr int32_t kPPFeatures = 12;
inline constexpr auto kStackFeatures = int32_t{kPPFeatures + kDeprelCount - 1 + kUposCount - 1};

// A feature's number is its place here. Each hook has the first so many, after a prefix of its own.
std::vector<std::string> feature_names();

struct ArcFeature {
  int32_t dependent, head, feature;
};

// Of equals, the later word comes first.
std::vector<Candidate> best_first(int dependent, std::span<const Candidate> heads);

// Appends the features of one dependent's possible heads. `weight` is the probability that it has
// such an arc at all. A head may be 0, the root. Of the tree, only word classes are read.
void add_arc_features(const Tree& tree, int dependent, std::span<const Candidate> heads,
                      float weight, std::vector<ArcFeature>& rows);

// Appends the features of a dependent's tag, and of the relation under each of its heads.
void add_label_features(int dependent, std::span<const Candidate> heads,
                        std::span<const Deprel> relations, Upos tag, std::vector<ArcFeature>& rows);

// Those of the arcs that attach an analysis's PPs, and those of every word's likeliest heads.
void add_pp_features(const Analysis& analysis, Convention convention,
                     std::vector<ArcFeature>& rows);
void add_stack_features(const Analysis& analysis, std::vector<ArcFeature>& rows);

}  // namespace pparc::runtime
