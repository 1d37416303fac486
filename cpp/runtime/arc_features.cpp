#include "runtime/arc_features.hpp"

namespace pparc::runtime {

std::vector<std::string> feature_names() {
  std::vector<std::string> names{"best",     "runner_up", "above_2",   "above_10",
                                 "above_25", "above_50",  "above_75",  "above_90",
                                 "above_97", "best_noun", "best_verb", "best_adjective"};
  for (uint8_t number = 1; number < kDeprelCount; ++number) {
    names.emplace_back("relation_").append(name_of(Deprel{number}));
  }
  for (uint8_t number = 1; number < kUposCount; ++number) {
    names.emplace_back("tag_").append(name_of(Upos{number}));
  }
  return names;
}

std::vector<Candidate> best_first(int dependent, std::span<const Candidate> heads) {
  std::vector<Candidate> ranked(heads.begin(), heads.end());
  std::ranges::sort(ranked, std::greater{}, [=](const Candidate& candidate) {
    return std::pair(candidate.probability, candidate.head == 0 ? dependent : candidate.head);
  });
  return ranked;
}

void add_arc_features(const Tree& tree, int dependent, std::span<const Candidate> heads,
                      float weight, std::vector<ArcFeature>& rows) {
  constexpr std::array kClasses{WordClass::noun, WordClass::verb, WordClass::adjective};
  constexpr int kFirstLevel = 2, kFirstClass = kFirstLevel + int{kFeatureLevels.size()};
  for (int rank = 0; const auto [head, probability] : best_first(dependent, heads)) {
    const auto fire = [&, head = head](int feature) { rows.push_back({dependent, head, feature}); };
    const auto levels =
        std::ranges::upper_bound(kFeatureLevels, probability * weight) - kFeatureLevels.begin();
    if (rank == 0 || (rank == 1 && levels > 0)) fire(rank);
    for (int level = 0; level < levels; ++level) fire(kFirstLevel + level);
    for (int c = 0; rank == 0 && c < std::ssize(kClasses); ++c) {
      if (tree[head].word_class == kClasses[c]) fire(kFirstClass + c);
    }
    ++rank;
  }
}

void add_label_features(int dependent, std::span<const Candidate> heads,
                        std::span<const Deprel> relations, Upos tag,
                        std::vector<ArcFeature>& rows) {
  // Neither `Deprel::none` nor `Upos::none`, which are 0, has a feature.
  constexpr int kBeforeRelations = kPPFeatures - 1, kBeforeTags = kPPFeatures + kDeprelCount - 2;
  if (heads.empty()) return;
  const int best = best_first(dependent, heads).front().head;
  for (size_t i = 0; const auto [head, probability] : heads) {
    const auto relation = static_cast<int>(relations[i++]);
    const bool is_proposed = probability >= kFeatureLevels[0] || (head == best && probability > 0);
    if (is_proposed && relation != 0)
      rows.push_back({dependent, head, kBeforeRelations + relation});
  }
  if (tag != Upos::none) rows.push_back({dependent, best, kBeforeTags + static_cast<int>(tag)});
}

void add_pp_features(const Analysis& analysis, Convention convention,
                     std::vector<ArcFeature>& rows) {
  for (const PP& pp : analysis.pps) {
    add_arc_features(analysis.tree, pp.upper(convention), pp.candidates, pp.probability, rows);
  }
}

void add_stack_features(const Analysis& analysis, std::vector<ArcFeature>& rows) {
  for (int word = 0; const auto& heads : analysis.heads) {
    const ProposedLabels& labels = analysis.labels[word++];
    std::array<Deprel, kLikeliestHeads> relations;
    std::ranges::transform(labels.relations, relations.begin(), &Relation::base);
    add_arc_features(analysis.tree, word, heads, 1, rows);
    add_label_features(word, heads, relations, labels.tag, rows);
  }
}

}  // namespace pparc::runtime
